"""Does a model say something new when told to? Experiment 3 of Fish et al., with and without enforcement."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fairslate.analysis.repeats import means, rates
from fairslate.core import progress
from fairslate.core.statement import Statement
from fairslate.experiments.model_studies import SIMULATED, datasets, judge_sentence, oracles_for
from fairslate.experiments.settings import Count
from fairslate.experiments.study import Chart, Dataset, Findings, Lab, ResultTable, Study
from fairslate.models import CostEstimate
from fairslate.oracles.generative.assembly import ModelOracles
from fairslate.oracles.generative.writer import ChatWriter
from fairslate.pipeline.evidence.cost import for_queries
from fairslate.report import style

_MEASURES = {
    "approval": "Predicted approval in the group",
    "repeat": "Statements that repeat an excluded one",
    "overlap": "Words shared with the nearest excluded one",
}


@dataclass(frozen=True)
class ExclusionSettings:
    people: Annotated[Count, "people in the group"] = 15
    steps: Annotated[Count, "statements asked for in turn, each excluded from then on"] = 10
    repeats: Annotated[Count, "random groups"] = 5
    candidates: Annotated[Count, "drafts for each statement"] = 1
    prompt: Annotated[str, "few-shot, chain-of-thought or plain, if not the default for --llm"] = ""
    judge: Annotated[str, "the model behind the proxies, if not the default for --llm"] = ""


def _oracles(dataset: Dataset, settings: ExclusionSettings, lab: Lab) -> ModelOracles:
    sizes = {
        "candidates": settings.candidates,
        "panel": max(10, settings.people),
        "people": 2 * settings.people,
    }
    oracles = oracles_for(dataset, lab, settings.judge, prompt=settings.prompt or None, **sizes)
    if isinstance(oracles.writer, ChatWriter):
        oracles.writer.names_exclusions = True
    return oracles


def _sequence(
    oracles: ModelOracles, settings: ExclusionSettings, enforce: bool, seed: int
) -> Iterator[dict[str, Any]]:
    group = np.random.default_rng(seed).permutation(oracles.scenario.n)[: settings.people]
    oracle, excluded = oracles.fresh_oracle(seed), list[Statement]()
    oracle.enforce = enforce
    for step in range(settings.steps):
        written = oracle.write_for(group, excluded)
        row = {"enforcement": "on" if enforce else "off", "excluded": len(excluded), "step": step + 1}
        if written is None:
            yield {**row, "gave_up": True, **dict.fromkeys(_MEASURES, np.nan)}
            continue
        pool, taken = oracle.growing.pool, [each.text for each in excluded]
        column, similarity = pool.columns[written.id], oracle.repeats.vocabulary.similarity
        twin = not set(pool.twins(column)).isdisjoint(pool.columns_of(excluded))
        yield {
            **row,
            "gave_up": False,
            "approval": float(pool.chances([column], group).mean()),
            "repeat": float(twin or bool(oracle.repeats.among([written.text], taken)[0]))
            if taken
            else np.nan,
            "overlap": max((similarity(written.text, text) for text in taken), default=np.nan),
            "text": written.text,
        }
        excluded.append(written)


def run(settings: ExclusionSettings, lab: Lab) -> Findings:
    found, summary = [], [SIMULATED] if lab.model.llm is None else []
    for dataset in datasets(lab):
        oracles = _oracles(dataset, settings, lab)
        runs = progress.track(
            list(product(range(settings.repeats), (False, True))), "Asking for something new"
        )
        for number, enforce in runs:
            sequence = _sequence(oracles, settings, enforce, lab.seed * 1000 + number)
            found += [{"data": dataset.name, "group": number, **row} for row in sequence]
        summary.append(judge_sentence(dataset.name, oracles))
    rows = pd.DataFrame(found)
    table = rows.groupby(["data", "enforcement"], sort=False)[[*_MEASURES, "gave_up"]].mean().reset_index()
    shown = table.assign(**{name: table[name].map(_percent) for name in (*_MEASURES, "gave_up")})
    summary += [
        f"{row.data}, enforcement {row.enforcement}: {row.repeat} of statements were repeats, approval was "
        f"{row.approval}, and {row.gave_up} of queries gave no statement."
        for row in shown.itertuples()
    ]
    summary.append(
        "Repeats are counted by the test that enforcement itself uses, so it shows few by construction. "
        "Shared words are a separate sign, and the table of rows has every text to read."
    )
    charts = [
        Chart(name, f"{label}, with 95% intervals.", partial(_draw, rows, name))
        for name, label in _MEASURES.items()
    ]
    means_table = ResultTable("means", "Means over all steps", table, shown=shown)
    return Findings(rows, summary, [means_table], charts, {"means": table.to_dict("records")})


def _percent(share: float) -> str:
    return "none" if np.isnan(share) else f"{share:.0%}"


def _draw(rows: pd.DataFrame, measure: str, ax: Axes) -> Axes:
    table = (rates if measure == "repeat" else means)(rows, ["enforcement", "step"], measure).sort_values(
        "step"
    )
    for number, (enforcement, line) in enumerate(table.groupby("enforcement")):
        colour = style.colour(1 - number)
        ax.plot(
            line["step"],
            line["mean"],
            marker="o",
            color=colour,
            label=f"enforcement {enforcement}",
            clip_on=False,
        )
        ax.fill_between(line["step"], line["low"], line["high"], color=colour, alpha=0.15, linewidth=0)
    ax.set(
        xlabel="Statement asked for (all earlier ones are excluded)", ylabel=_MEASURES[measure], ylim=(0, 1)
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter("{x:.0%}")
    if len(table):
        ax.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def estimate(settings: ExclusionSettings, lab: Lab) -> CostEstimate:
    queries, total = 2 * settings.steps * settings.repeats, CostEstimate()
    for dataset in datasets(lab) if lab.model.llm is not None else ():
        total += for_queries(_oracles(dataset, settings, lab), (queries, queries), settings.steps)
    return replace(total, samples=total.samples[:2])


STUDY = Study(
    ExclusionSettings,
    run,
    {"people": 6, "steps": 3, "repeats": 2},
    "Told to avoid what it has said, does a model say something new, and does enforcement make it?",
    inputs=True,
    model=True,
    estimate=estimate,
)
