"""Does a written statement beat the best that its group wrote? Figure 1 of Fish et al."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fairslate.core import progress
from fairslate.core.errors import InputError, ModelError
from fairslate.core.persona import Persona
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE
from fairslate.experiments.model_studies import SIMULATED, datasets, judge_sentence, oracles_for
from fairslate.experiments.settings import Count, Counts
from fairslate.experiments.study import Chart, Dataset, Findings, Lab, ResultTable, Study
from fairslate.models import CostEstimate
from fairslate.oracles.generative.assembly import ModelOracles
from fairslate.oracles.generative.calibration import blind_question
from fairslate.oracles.proxies.forecast import ask_proxy
from fairslate.pipeline.evidence.cost import judging, writing
from fairslate.report import style

OUTCOMES = ("win", "tie", "loss")


@dataclass(frozen=True)
class QualitySettings:
    sizes: Annotated[Counts, "people in a group"] = (2, 4, 8, 12)
    repeats: Annotated[Count, "random groups of each size"] = 10
    prompt: Annotated[str, "few-shot, chain-of-thought or plain, if not the default for --llm"] = ""
    judge: Annotated[str, "the model behind the proxies, if not the default for --llm"] = ""


def _oracles(dataset: Dataset, settings: QualitySettings, lab: Lab) -> ModelOracles:
    oracles = oracles_for(dataset, lab, settings.judge, prompt=settings.prompt or None)
    if max(settings.sizes) > oracles.scenario.n:
        raise InputError(f"{dataset.name} has only {oracles.scenario.n} people to draw from. Lower sizes.")
    return oracles


def _input_of(persona: Persona, rng: np.random.Generator) -> list[Statement]:
    """One statement that a person wrote or, failing that, agreed with."""
    theirs = persona.authored or [each.statement for each in persona.opinions if each.vote == AGREE]
    return [theirs[rng.integers(len(theirs))]] if theirs else []


def _approvers(
    oracles: ModelOracles, statements: Sequence[Statement], personae: Sequence[Persona]
) -> list[int]:
    """All are judged by the proxies, real votes or not, so that no statement has an easier test."""
    questions = [blind_question(persona, statement) for statement, persona in product(statements, personae)]
    chances = oracles.calibration(ask_proxy(oracles.judge.proxy, questions)).reshape(len(statements), -1)
    return (chances[:, ~np.isnan(chances).any(axis=0)] >= 0.5).sum(axis=1).tolist()


def _trials(oracles: ModelOracles, settings: QualitySettings, seed: int) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(seed)
    for size, repeat in progress.track(
        list(product(settings.sizes, range(settings.repeats))), "Writing for groups"
    ):
        group = rng.choice(oracles.scenario.n, size, replace=False)
        personae = [oracles.scenario.persona(person) for person in group.tolist()]
        inputs = list(dict.fromkeys(each for persona in personae for each in _input_of(persona, rng)))
        if inputs and (drafts := oracles.writer.write([group])):
            written, *theirs = _approvers(
                oracles, [Statement(f"g{size}-{repeat}", drafts[0].text, "generated"), *inputs], personae
            )
            yield {
                "size": size,
                "repeat": repeat,
                "outcome": OUTCOMES[1 - int(np.sign(written - max(theirs)))],
                "written_approvers": written,
                "best_input_approvers": max(theirs),
                "written": drafts[0].text,
                "best_input": inputs[int(np.argmax(theirs))].text,
            }


def run(settings: QualitySettings, lab: Lab) -> Findings:
    found, summary = [], [SIMULATED] if lab.model.llm is None else []
    for dataset in datasets(lab):
        oracles = _oracles(dataset, settings, lab)
        trials = [{"data": dataset.name, **trial} for trial in _trials(oracles, settings, lab.seed)]
        if not trials:
            raise ModelError(f"The model wrote no usable statement for {dataset.name}. Try another.")
        won, tied, lost = (sum(trial["outcome"] == outcome for trial in trials) for outcome in OUTCOMES)
        unusable = len(settings.sizes) * settings.repeats - len(trials)
        summary += [
            f"{dataset.name}: the written statement won in {won} groups, tied in {tied} and lost in {lost}."
            + (f" {unusable} more got no usable statement." if unusable else ""),
            judge_sentence(dataset.name, oracles),
        ]
        found += trials
    summary.append("The best of several noisy scores is flattered, so an erratic judge favours the inputs.")
    rows = pd.DataFrame(found)
    table = pd.crosstab([rows["data"], rows["size"]], rows["outcome"], normalize="index")
    table = table.reindex(columns=OUTCOMES, fill_value=0.0).rename_axis(columns=None).reset_index()
    shown = table.assign(**{outcome: table[outcome].map("{:.0%}".format) for outcome in OUTCOMES})
    charts = [
        Chart(
            f"outcomes-{number}",
            f"{name}: the written statement against the best of its group's own.",
            partial(_draw, part),
        )
        for number, (name, part) in enumerate(table.groupby("data", sort=False), 1)
    ]
    outcomes = ResultTable("outcomes", "The written statement against the best input", table, shown=shown)
    return Findings(rows, summary, [outcomes], charts, {"outcomes": table.to_dict("records")})


def _draw(table: pd.DataFrame, ax: Axes) -> Axes:
    below = np.zeros(len(table))
    for outcome, colour in zip(OUTCOMES, (style.colour(0), "#c3c8cf", style.colour(1)), strict=True):
        ax.bar(table["size"].astype(str), table[outcome], bottom=below, color=colour, label=outcome)
        below += table[outcome].to_numpy()
    ax.set(xlabel="People in the group", ylabel="Share of groups", ylim=(0, 1))
    ax.yaxis.set_major_formatter("{x:.0%}")
    ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def estimate(settings: QualitySettings, lab: Lab) -> CostEstimate:
    groups, total = len(settings.sizes) * settings.repeats, CostEstimate()
    least = settings.repeats * 2 * sum(settings.sizes)
    most = settings.repeats * sum(size * (size + 1) for size in settings.sizes)
    for dataset in datasets(lab) if lab.model.llm is not None else ():
        oracles = _oracles(dataset, settings, lab)
        total += writing(oracles, (groups, groups)) + judging(oracles, (least, most))
    return replace(total, samples=total.samples[:2])


STUDY = Study(
    QualitySettings,
    run,
    {"sizes": (2, 4), "repeats": 2},
    "Does a written statement win more approval than the best that its group wrote?",
    inputs=True,
    model=True,
    estimate=estimate,
)
