"""`logic`: how near a generator gets to the optimum, on a task where the optimum is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import pandas as pd

from fairslate.analysis.plots.laboratory import share_of_optimum
from fairslate.analysis.repeats import means, side_by_side
from fairslate.core.errors import InputError
from fairslate.core.text import counted
from fairslate.experiments.settings import Count, Counts
from fairslate.experiments.study import Chart, Findings, Lab, ResultTable, Study
from fairslate.models.estimate import CostEstimate
from fairslate.models.prompts import render
from fairslate.models.request import Request
from fairslate.models.settings import connect
from fairslate.scenarios.synthetic.logic import LogicTask, Options
from fairslate.scenarios.synthetic.tables import check_people
from fairslate.simulation.sweep.grid import cells_of


@dataclass(frozen=True)
class LogicSettings:
    n: Annotated[Counts, "people, each with one formula"] = (5, 10, 20, 40)
    options: Annotated[Options, "variables"] = 10
    chosen: Annotated[Count, "variables that a statement sets to true"] = 5
    repeats: Annotated[Count, "tasks of each size"] = 50
    reasoning: Annotated[bool, "whether the model is asked to reason before it answers"] = True
    reply_tokens: Annotated[Count, "the longest reply"] = 1500

    def __post_init__(self) -> None:
        if self.chosen > self.options:
            raise InputError(f"The logic task cannot choose {self.chosen} of {self.options} options.")
        check_people(max(self.n))


def _row(task: LogicTask, method: str, support: float | None) -> dict[str, Any]:
    optimum = task.optimum()
    share = None if support is None else support / optimum if optimum else 1.0
    return {"method": method, "support": support, "optimum": optimum, "share": share}


def baselines(options: int, chosen: int, n: int, seed: int) -> Iterator[dict[str, Any]]:
    task = LogicTask.draw(n, options, chosen, seed)
    yield _row(task, "random", task.random_support())
    yield _row(task, "frequency", task.support(task.most_frequent()))


def _tasks(settings: LogicSettings, lab: Lab) -> Iterator[tuple[dict[str, Any], LogicTask, Request]]:
    """The same tasks as the baselines get."""
    for cell in cells_of({"n": settings.n}, settings.repeats, lab.seed):
        task = LogicTask.draw(cell.settings["n"], settings.options, settings.chosen, cell.seed)
        messages = render("fairslate.experiments", "logic.j2", task=task, reasoning=settings.reasoning)
        opening = "" if settings.reasoning else "OFFER:"
        yield (
            cell.columns(),
            task,
            Request(messages, max_tokens=settings.reply_tokens, opening=opening, purpose="logic"),
        )


def _model_rows(settings: LogicSettings, lab: Lab) -> pd.DataFrame:
    client, tasks = connect(lab.model, lab.ledger), list(_tasks(settings, lab))
    reader = tasks[0][1]
    replies = client.ask_many(
        [request for *_, request in tasks], lambda reply: reader.read(reply.text) is not None
    )
    rows = []
    for (columns, task, _), reply in zip(tasks, replies, strict=True):
        choice = None if reply.missing else task.read(reply.text)
        rows.append(columns | _row(task, client.name, None if choice is None else task.support(choice)))
    return pd.DataFrame(rows).astype({"support": float, "share": float})


def run(settings: LogicSettings, lab: Lab) -> Findings:
    cell = partial(baselines, settings.options, settings.chosen)
    rows = lab.sweep(cell, {"n": settings.n}, repeats=settings.repeats, label="Solving the tasks")
    if lab.model.llm is not None:
        rows = pd.concat([rows, _model_rows(settings, lab)], ignore_index=True)
    table = means(rows, ["method", "n"], "share")
    table[["low", "high"]] = table[["low", "high"]].clip(0, 1)
    summary, overall = [], {}
    for method, shares in rows.groupby("method", sort=False)["share"]:
        overall[method], missing = shares.mean(), int(shares.isna().sum())
        if missing == len(shares):
            summary.append(
                f"{method} gave no usable answer to the {counted(missing, 'task')}. See transcript.jsonl."
            )
            continue
        left_out = f" It gave no usable answer to {missing:,} more, which are left out." if missing else ""
        who = f"The {method} baseline" if method in ("random", "frequency") else method
        tasks = counted(shares.count(), "task")
        summary.append(f"{who} reached {shares.mean():.0%} of the optimum over {tasks}.{left_out}")
    if lab.model.llm is None:
        summary.append("No model was run. Add --llm to put one beside the baselines.")
    note = "random is the mean over all choices; frequency takes the options named most often. 95% intervals."
    caption = "People satisfied, as a share of the most that any choice satisfies, with 95% intervals."
    return Findings(
        rows,
        summary,
        [ResultTable("share", "Share of the optimum", table, note, side_by_side(table, ["method"], "n"))],
        [Chart("share", caption, partial(share_of_optimum, table))],
        {"share_of_optimum": overall},
    )


def estimate(settings: LogicSettings, lab: Lab) -> CostEstimate:
    return CostEstimate.of([request for *_, request in _tasks(settings, lab)])


STUDY = Study(
    LogicSettings,
    run,
    quick={"n": (5, 20), "repeats": 4},
    question="How close to the best possible statement does a generator get?",
    model=True,
    estimate=estimate,
)
