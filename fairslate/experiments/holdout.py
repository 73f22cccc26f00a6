"""Hide a quarter of the votes, choose a slate on the rest, and see whether the hidden votes bear it out."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.audit.verdicts import audit_slate
from fairslate.analysis.plots.holdout import likeness_against_blind_lift
from fairslate.analysis.slates.camps import blind_agreement, has_camps, likeness
from fairslate.analysis.slates.represented import estimate_represented
from fairslate.analysis.slates.reruns import Rerun, cross_validate, rerun
from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, Votes
from fairslate.experiments.study import Chart, Dataset, Findings, Lab, ResultTable, Study
from fairslate.experiments.trials import Named, Names, datasets_or_town
from fairslate.prediction.statistics import calibration_error

HIDDEN_SHARE = 0.25
SHUFFLED = ", shuffled votes"
_CAMPS = ["camps_found", "likeness", "blind_agreement", "blind_lift"]
_MEASURES = [
    *_CAMPS,
    "represented",
    "lift",
    "estimate",
    "estimate_error",
    "accuracy",
    "log_loss",
    "calibration_error",
]


@dataclass(frozen=True)
class HoldoutSettings:
    k: Annotated[int, "seats on the slate"] = 5
    processes: Annotated[Names, "the processes to compare"] = (
        "balanced",
        "jr",
        "ejr",
        "top",
        "random",
    )
    repeats: Annotated[int, "times that other votes are hidden"] = 3


def shuffle_votes(scenario: Scenario, rng: np.random.Generator) -> Scenario:
    """Each statement's votes dealt anew among its voters: the same totals, and no camps."""

    def dealt(votes: Votes) -> Votes:
        return replace(votes, value=votes.value[np.lexsort((rng.random(len(votes)), votes.statement))])

    return replace(
        scenario,
        votes=scenario.votes and dealt(scenario.votes),
        ratings=scenario.ratings and replace(scenario.ratings, entries=dealt(scenario.ratings.entries)),
        aside_votes=scenario.aside_votes and dealt(scenario.aside_votes),
    )


@dataclass(frozen=True, eq=False)
class _Arm:
    """A process, on real or shuffled votes. In a grid, it shows as its name."""

    name: str
    function: Named
    shuffled: bool = False


def _cell(dataset: Dataset, process: _Arm, k: int, seed: int) -> dict[str, Any]:
    scenario, procedure, rng = dataset.scenario, Procedure(k, process.function), np.random.default_rng(seed)
    assert scenario.real_votes is not None
    hidden = rng.random(len(scenario.real_votes)) < HIDDEN_SHARE
    scenario = shuffle_votes(scenario, rng) if process.shuffled else scenario
    done = rerun(scenario, hidden, procedure, seed)
    if done is None:
        raise InputError(f"{dataset.name} has too few votes to hide a quarter of them.")
    # What a report would have claimed, had it seen only the visible votes.
    reruns = cross_validate(done.visible, procedure, seed)
    claimed = estimate_represented(done.visible, done.pool, done.slate, reruns)
    blind = blind_agreement(scenario, done.slate, seed)
    verdicts = audit_slate(done.pool, done.slate).verdicts
    return {
        "camps_found": bool(reruns) and has_camps(reruns, seed),
        "likeness": np.nan if (alike := likeness([done])) is None else alike,
        "blind_agreement": blind[0].estimate if blind else np.nan,
        "blind_lift": blind[0].estimate - blind[1] if blind else np.nan,
        "represented": done.represented,
        "lift": done.lift,
        "estimate": claimed.estimate if claimed else np.nan,
        "estimate_error": abs(claimed.estimate - done.represented) if claimed else np.nan,
        **{
            axiom: verdicts[axiom].holds if axiom in verdicts else None for axiom in ("jr", "ejr_plus", "bjr")
        },
        **_model_scores(done),
    }


def _model_scores(done: Rerun) -> dict[str, float]:
    """How well the vote model predicts agreeing against anything else, on the hidden votes."""
    asked, predicted = done.hidden, done.pool.predicted
    assert predicted is not None
    chance = np.concatenate([predicted(np.array([j]), asked.on(j)[0])[0] for j in range(asked.m)])
    chance, agreed = chance.astype(float).clip(1e-6, 1 - 1e-6), asked.value == AGREE
    weights = np.ones(len(asked)) if done.visible.weights is None else done.visible.weights[asked.participant]
    return {
        "accuracy": float(np.average((chance >= 0.5) == agreed, weights=weights)),
        "log_loss": float(np.average(-np.log(np.where(agreed, chance, 1 - chance)), weights=weights)),
        "calibration_error": calibration_error(chance, agreed.astype(float), weights=weights),
    }


def run(settings: HoldoutSettings, lab: Lab) -> Findings:
    datasets = datasets_or_town(lab)
    for dataset in datasets:
        if dataset.scenario.real_votes is None:
            raise InputError(
                f"{dataset.name} has no votes or ratings to hide. Give a Polis export or a table of votes."
            )
        check_seats(settings.k, dataset.scenario.n)
    for process in settings.processes:
        Procedure(settings.k, process).check()
    arms = [_Arm(Procedure(process=each).name, each) for each in settings.processes]
    arms.append(replace(arms[0], name=arms[0].name + SHUFFLED, shuffled=True))
    grid = {"dataset": datasets, "process": arms, "k": [settings.k]}
    rows = lab.sweep(_cell, grid, repeats=settings.repeats, label="Hiding votes")
    numbers = rows.astype({"camps_found": float, "jr": float, "bjr": float})
    each = numbers.groupby(["dataset", "process"], sort=False, as_index=False)[
        [*_MEASURES, "jr", "bjr"]
    ].mean()
    overall = each.drop(columns="dataset").groupby("process", sort=False, as_index=False).mean()
    first, noise = overall.iloc[0], overall.iloc[-1]
    slates = [*_CAMPS, "represented", "jr", "bjr"]
    model = each[each["process"] == first["process"]][
        ["dataset", "accuracy", "log_loss", "calibration_error"]
    ]
    return Findings(
        rows,
        summary=[
            f"The groups of {first['process']} have a likeness of {first['likeness']:.3f} on hidden votes. "
            f"With the votes shuffled, it is {noise['likeness']:.3f}.",
            f"Placed by their other votes, {first['blind_agreement']:.1%} agree with their statement, "
            f"{100 * first['blind_lift']:.1f} points more than by chance. "
            f"With the votes shuffled, the gain is {100 * noise['blind_lift']:.1f}.",
            f"Represented is no evidence of camps: it is {first['represented']:.1%} on the real votes, and "
            f"{noise['represented']:.1%} on the shuffled ones.",
        ],
        tables=[
            _table("processes", "Means over the inputs", overall[["process", *slates]]),
            _table("inputs", "Each input", each[["dataset", "process", *slates]]),
            _table("vote-model", "The vote model on hidden votes", model),
        ],
        charts=[
            Chart(
                "lift",
                "Up means that a group thinks alike, and right that its statement sets it apart. "
                "Small marks are single inputs.",
                partial(likeness_against_blind_lift, each),
            )
        ],
        measures={
            row["process"]: {
                name: None if pd.isna(value) else value for name, value in row.items() if name != "process"
            }
            for row in overall.to_dict("records")
        },
    )


def _table(name: str, title: str, frame: pd.DataFrame) -> ResultTable:
    shown = frame.map(lambda cell: cell if isinstance(cell, str) else "" if pd.isna(cell) else f"{cell:.3f}")
    note = "camps_found, jr and bjr are shares of the runs." if "jr" in frame else ""
    return ResultTable(name, title, frame, note, shown)


STUDY = Study(
    settings=HoldoutSettings,
    run=run,
    quick={"processes": ("balanced", "top"), "repeats": 1},
    question="Are the groups camps, on votes that did not form them?",
    inputs=True,
)
