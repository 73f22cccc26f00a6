"""`coverage`: Figures 2 and 8 of Fish et al. and their table of JR violations, on any input or world."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

import pandas as pd
from pydantic import Field

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.plots.laboratory import coverage_curves
from fairslate.analysis.repeats import means, rates, side_by_side
from fairslate.core.errors import InputError
from fairslate.experiments.coverage_cells import CoverageOutcome, on_data, on_world, with_model
from fairslate.experiments.settings import Count, Counts
from fairslate.experiments.study import Chart, Dataset, Findings, Lab, ResultTable, Study
from fairslate.experiments.trials import Named, Names, check_processes, predicted_note, world_with
from fairslate.models.estimate import CostEstimate
from fairslate.oracles.proxies.votes.pools import pool_of

if TYPE_CHECKING:
    from fairslate.oracles.generative.assembly import ModelOracles

_METHOD = ["source", "process", "statements"]
_CAPTIONS = {
    "coverage": "the share of people who approve something on the slate",
    "largest_uncovered": "the largest share who approve nothing on the slate and agree on one statement",
}


@dataclass(frozen=True)
class CoverageSettings:
    worlds: Annotated[tuple[Named, ...], "worlds to run on; with no input, boxes by default"] = ()
    n: Annotated[Count, "people in a world"] = 1000
    k: Annotated[Counts, "seats"] = (1, 2, 3, 4, 5, 6, 8, 10)
    processes: Annotated[Names, "processes, beside the baselines"] = ("jr", "balanced")
    writers: Annotated[Count, "people whose own statement exists, in a world or in free text"] = 25
    subsample: Annotated[
        float, Field(gt=0, le=1), "share of an input's people in each repeat, with no model"
    ] = 0.8
    repeats: Annotated[Count, "runs of each setting"] = 20
    model_repeats: Annotated[Count, "runs of each setting with a model"] = 3
    judge: Annotated[str, "the model behind the proxies, if not the default for --llm"] = ""


def _oracles(settings: CoverageSettings, lab: Lab, dataset: Dataset, seed: int) -> "ModelOracles":
    # Imported here, since they take seconds to load and most runs ask no model.
    from fairslate.oracles.generative.assembly import model_oracles
    from fairslate.oracles.generative.settings import GenerationSettings

    options = GenerationSettings(judge=settings.judge or None)
    return model_oracles(dataset.scenario, lab.model, options, seed=seed, ledger=lab.ledger)


def _asking(settings: CoverageSettings, lab: Lab) -> tuple[pd.DataFrame, list[str]]:
    """The rows, and a sentence on how far each input's judge can be trusted."""
    from fairslate.experiments.model_studies import judge_sentence

    judged: dict[str, str] = {}

    def cell(source: Dataset, seed: int) -> Iterator[CoverageOutcome]:
        oracles = _oracles(settings, lab, source, seed)
        judged.setdefault(source.name, judge_sentence(source.name, oracles))
        return with_model(oracles, settings.writers, settings.k, settings.processes)

    rows = lab.sweep(cell, {"source": lab.datasets}, repeats=settings.model_repeats, here=True)
    return rows, ["Statements that have no real votes are scored by proxies.", *judged.values()]


def _on_data(settings: CoverageSettings, source: Dataset, seed: int) -> Iterator[CoverageOutcome]:
    return on_data(source, settings.subsample, settings.k, settings.processes, seed)


def _on_world(settings: CoverageSettings, source: Named, seed: int) -> Iterator[CoverageOutcome]:
    return on_world(source, settings.n, settings.writers, settings.k, settings.processes, seed)


def _check(settings: CoverageSettings, lab: Lab) -> None:
    check_processes(settings.processes)
    if lab.model.llm is not None and not lab.datasets:
        raise InputError(
            "A model needs opinions in words. Give an input, or leave out [[--llm]] to use a world."
        )
    for dataset in lab.datasets:
        check_seats(max(settings.k), dataset.scenario.n)
        if lab.model.llm is None and dataset.scenario.real_votes is None:
            pool_of(dataset.scenario)  # Free text is refused here, with the advice to add a model.


def run(settings: CoverageSettings, lab: Lab) -> Findings:
    _check(settings, lab)
    worlds = settings.worlds or (() if lab.datasets else ("boxes",))
    for world in worlds:
        check_seats(max(settings.k), world_with(world, settings.n, 0).n)
    parts: list[pd.DataFrame] = []
    summary: list[str] = []
    if lab.model.llm is not None:
        rows, summary = _asking(settings, lab)
        parts.append(rows)
    elif lab.datasets:
        parts.append(
            lab.sweep(partial(_on_data, settings), {"source": lab.datasets}, repeats=settings.repeats)
        )
        summary += predicted_note(list(lab.datasets))
        summary.append(
            "With no model, an input has only its existing statements. Add --llm for generative ones."
        )
    if worlds:
        parts.append(lab.sweep(partial(_on_world, settings), {"source": worlds}, repeats=settings.repeats))
    rows = pd.concat(parts, ignore_index=True)

    curves = pd.concat([means(rows, [*_METHOD, "k"], name).assign(measure=name) for name in _CAPTIONS])
    curves[["low", "high"]] = curves[["low", "high"]].clip(0, 1)
    tables = [
        _violations(rows, "jr_violated", "jr", "Runs whose slate violates JR"),
        ResultTable("curves", "Coverage and the largest uncovered coalition", curves, listed=False),
    ]
    if (rows["statements"] == "generative").any():
        title = "The same, if only participants' own statements may challenge"
        tables.insert(1, _violations(rows, "jr_violated_existing", "jr-existing", title))
    charts = [
        Chart(
            f"{number}-{measure.replace('_', '-')}",
            f"{source}: {caption}, with 95% intervals.",
            partial(coverage_curves, table, measure),
            (6.6, 3.8),
        )
        for number, (source, table) in enumerate(curves.groupby("source", sort=False), 1)
        for measure, caption in _CAPTIONS.items()
    ]
    return Findings(rows, [*_sentences(rows), *summary], tables, charts)


def _violations(rows: pd.DataFrame, column: str, name: str, title: str) -> ResultTable:
    table = rates(rows, [*_METHOD, "k"], column)
    note = f"Out of {table['runs'].max():,} runs each. The CSV has the intervals."
    return ResultTable(name, title, table, note, side_by_side(table.assign(low=float("nan")), _METHOD, "k"))


def _sentences(rows: pd.DataFrame) -> Iterator[str]:
    k = min(rows["k"].unique(), key=lambda size: abs(size - 5))
    for source, table in rows[rows["k"] == k].groupby("source", sort=False):
        mean = table.groupby(["statements", "process"], sort=False)["coverage"].mean()
        lists = [
            f"with {kind} statements, "
            + ", ".join(f"{name} {share:.0%}" for name, share in mean[kind].items())
            for kind in table["statements"].unique()
        ]
        yield f"Coverage on {source} at k = {k}: {'; '.join(lists)}."


def estimate(settings: CoverageSettings, lab: Lab) -> CostEstimate:
    from fairslate.pipeline.evidence.cost import forecast, judging

    _check(settings, lab)
    if lab.model.llm is None:
        raise InputError("With no [[--llm]] this study sends nothing. Leave out [[--dry-run]].")
    total = CostEstimate()
    for dataset in lab.datasets:
        oracles = _oracles(settings, lab, dataset, lab.seed)
        own = 0 if oracles.has_votes else min(settings.writers, oracles.scenario.m) * oracles.panel_size
        total += judging(oracles, (own, own))
        for k in settings.k:
            for process in (*settings.processes, "one-shot"):
                total += forecast(oracles, Procedure(k, process))
    # Repeats and sizes share some questions, which the cache then answers.
    total = total.times(1 / len(settings.k), settings.model_repeats)
    return CostEstimate(total.calls, total.input_tokens, total.output_tokens, total.samples[:3])


STUDY = Study(
    CoverageSettings,
    run,
    quick={"n": 300, "k": (2, 3, 5), "repeats": 4, "model_repeats": 1, "writers": 10},
    question="How many people does a slate cover, and does writing new statements help?",
    inputs=True,
    model=True,
    estimate=estimate,
)
