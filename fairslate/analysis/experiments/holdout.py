"""Hide a quarter of the votes, choose a slate on the rest, and see whether the hidden votes bear it out."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.audit import audit_slate
from fairslate.analysis.experiments.study import Chart, Dataset, Findings, Lab, Study, Table
from fairslate.analysis.plots.holdout import represented_against_lift
from fairslate.analysis.represented import Trial, estimate_represented, trial
from fairslate.core.errors import InputError
from fairslate.core.votes import AGREE, Votes
from fairslate.oracles.pools import model_of
from fairslate.scenarios.bundled import town
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import ReadOptions

HIDDEN_SHARE = 0.25
_MEASURES = ["represented", "lift", "estimate", "estimate_error", "accuracy", "log_loss", "calibration_error"]


@dataclass(frozen=True)
class Settings:
    k: Annotated[int, "seats on the slate"] = 5
    processes: Annotated[tuple[str, ...], "the processes to compare"] = (
        "balanced",
        "jr",
        "ejr",
        "top",
        "random",
    )
    repeats: Annotated[int, "times that other votes are hidden"] = 3


def _cell(dataset: Dataset, process: str, k: int, seed: int) -> dict[str, Any]:
    scenario, procedure = dataset.scenario, Procedure(k, process)
    assert scenario.real_votes is not None
    hidden = np.random.default_rng(seed).random(len(scenario.real_votes)) < HIDDEN_SHARE
    done = trial(scenario, hidden, procedure, seed)
    if done is None:
        raise InputError(f"{dataset.name} has too few votes to hide a quarter of them.")
    # What a report would have claimed, had it seen only the visible votes.
    claimed = estimate_represented(done.visible, done.pool, done.slate, procedure, seed)
    verdicts = audit_slate(done.pool, done.slate).verdicts
    return {
        "represented": done.represented,
        "lift": done.lift,
        "estimate": claimed.estimate if claimed else np.nan,
        "estimate_error": abs(claimed.estimate - done.represented) if claimed else np.nan,
        **{
            axiom: verdicts[axiom].holds if axiom in verdicts else None for axiom in ("jr", "ejr_plus", "bjr")
        },
        **_model_scores(
            done, scenario.real_votes.where(hidden), [scenario.columns[s.id] for s in done.visible.statements]
        ),
    }


def _model_scores(done: Trial, hidden: Votes, columns: list[int]) -> dict[str, float]:
    """How well the vote model predicts agreeing against anything else, on the hidden votes."""
    model, asked = model_of(done.visible), hidden.restricted(statements=np.array(columns))
    assert model is not None
    chance, agreed = model.chances_of(asked).astype(float).clip(1e-6, 1 - 1e-6), asked.value == AGREE
    return {
        "accuracy": float(np.mean((chance >= 0.5) == agreed)),
        "log_loss": float(-np.log(np.where(agreed, chance, 1 - chance)).mean()),
        "calibration_error": float(
            np.abs(np.bincount((10 * chance).astype(int), chance - agreed)).sum() / len(asked)
        ),
    }


def run(settings: Settings, lab: Lab) -> Findings:
    datasets = list(lab.datasets) or [Dataset("fictional town", read_scenario(town(), ReadOptions()))]
    for dataset in datasets:
        if dataset.scenario.real_votes is None:
            raise InputError(
                f"{dataset.name} has no votes or ratings to hide. Give a Polis export or a table of votes."
            )
        check_seats(settings.k, dataset.scenario.n)
    for process in settings.processes:
        Procedure(settings.k, process).function()
    grid = {"dataset": datasets, "process": list(settings.processes), "k": [settings.k]}
    rows = lab.sweep(_cell, grid, repeats=settings.repeats, label="Hiding votes")
    numbers = rows.astype({"jr": float, "bjr": float})
    each = numbers.groupby(["dataset", "process"], sort=False, as_index=False)[
        [*_MEASURES, "jr", "bjr"]
    ].mean()
    overall = each.drop(columns="dataset").groupby("process", sort=False, as_index=False).mean()
    first = overall.iloc[0]
    slates = ["represented", "lift", "estimate", "estimate_error", "jr", "bjr"]
    model = each[each["process"] == first["process"]][
        ["dataset", "accuracy", "log_loss", "calibration_error"]
    ]
    return Findings(
        rows,
        summary=[
            f"On hidden votes, {first['represented']:.1%} agree with the statement that "
            f"{first['process']} gives them, {100 * first['lift']:.1f} points more than would at random.",
            f"A report's own estimate was off by {100 * first['estimate_error']:.1f} points on average.",
        ],
        tables=[
            _table("processes", "Means over the inputs", overall[["process", *slates]]),
            _table("inputs", "Each input", each[["dataset", "process", *slates]]),
            _table("vote-model", "The vote model on hidden votes", model),
        ],
        charts=[
            Chart(
                "lift",
                "Up means that more people agree with their statement, and right that it sets them apart. "
                "Small marks are single inputs.",
                partial(represented_against_lift, each),
            )
        ],
        measures={
            row["process"]: {
                name: None if pd.isna(value) else value for name, value in row.items() if name != "process"
            }
            for row in overall.to_dict("records")
        },
    )


def _table(name: str, title: str, frame: pd.DataFrame) -> Table:
    shown = frame.map(lambda cell: cell if isinstance(cell, str) else "" if pd.isna(cell) else f"{cell:.3f}")
    note = "jr and bjr are the shares of runs in which the axiom held." if "jr" in frame else ""
    return Table(name, title, frame, note, shown)


STUDY = Study(
    settings=Settings,
    run=run,
    quick={"processes": ("balanced", "top"), "repeats": 1},
    question="Do people agree with their statement, on votes that did not choose it?",
    inputs=True,
)
