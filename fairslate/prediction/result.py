"""What `predict` returns, and the files that it saves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from fairslate.core import progress
from fairslate.core.intervals import Interval
from fairslate.core.names import unknown
from fairslate.core.scenario import Scenario
from fairslate.models import Ledger
from fairslate.prediction.protocol import HiddenAnswer
from fairslate.prediction.runs import MethodRun
from fairslate.prediction.scores import Gap, Marking, Score

FORMAT = 1
COLUMNS = (
    "method", "seed", "participant", "question_id", "question", "predicted", "chance", "real_answer",
    "correct", "explanation", "chances", "votes", "attributes_kept", "opinions_shown",
)  # fmt: skip


@dataclass(frozen=True, repr=False)
class PredictionResult:
    """Every method's predictions for the same trials. `accuracy` and the like are the first method's."""

    trials: tuple[HiddenAnswer, ...]
    runs: tuple[MethodRun, ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    ledger: Ledger = field(default_factory=Ledger)
    #: Writes the folder. The API hands it over, so that a result knows nothing of reports.
    writer: Callable[..., Any] = field(kw_only=True, repr=False, compare=False)

    def __repr__(self) -> str:
        return (
            "<PredictionResult: "
            f"{', '.join(run.method for run in self.runs)} on {len(self.trials):,} answers>"
        )

    @cached_property
    def _marking(self) -> Marking:
        return Marking(self.trials, self.runs)

    @cached_property
    def scores(self) -> dict[str, Score]:
        with progress.step("Scoring"):
            return {score.method: score for score in self._marking.scores()}

    @cached_property
    def gaps(self) -> list[Gap]:
        return self._marking.gaps()

    @property
    def accuracy(self) -> float | None:
        interval = self.scores[self.runs[0].method].accuracy
        return interval.estimate if interval else None

    @property
    def people(self) -> int:
        return len({trial.case.person for trial in self.trials})

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """A row for each prediction, under `COLUMNS`."""
        for run in self.runs:
            for trial, made in zip(self.trials, run.predictions, strict=True):
                question, chances = trial.case.question, made.probabilities
                named: dict[int | None, str] = dict(enumerate(question.choices))
                yield (
                    run.method,
                    trial.seed,
                    trial.case.person,
                    question.id,
                    question.text,
                    named.get(made.choice),
                    round(chances[made.choice], 4) if chances and made.choice is not None else None,
                    named.get(trial.truth),
                    None if trial.truth is None else int(made.choice == trial.truth),
                    made.explanation,
                    " | ".join(
                        f"{c}: {p:.3f}" for c, p in zip(question.choices, chances or (), strict=False)
                    ),
                    " | ".join(named.get(vote, "(none)") for vote in made.votes),
                    None if made.kept is None else " | ".join(made.kept) or "(none)",
                    " | ".join(made.shown),
                )

    def to_frame(self) -> Any:
        """The predictions as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.rows(), columns=list(COLUMNS))

    def to_scenario(self, method: str | None = None) -> Scenario:
        """A scenario of one method's chances, by default the first's. Hidden real answers stay out of it."""
        from fairslate.prediction.scenario import scenario_from

        runs = {run.method: run for run in self.runs}
        if method is not None and method not in runs:
            raise unknown("method", method, runs)
        return scenario_from(self.trials, runs[method or self.runs[0].method].predictions)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. It lists the predictions themselves only for new questions."""
        methods = [_flat(score) for score in self.scores.values()]
        headline = ("method", "accuracy", "accuracy_interval", "collapsed_accuracy", "unanswered")
        summary = {
            "format": FORMAT,
            **{key: methods[0][key] for key in headline},
            "people": self.people,
            "answers": len(self.trials),
            **self.settings,
            "methods": methods,
            "gaps": [asdict(gap) for gap in self.gaps],
            "usage": asdict(self.ledger.usage),
            "notes": list(self.notes),
        }
        if self.accuracy is None:
            kept = ("method", "participant", "question_id", "predicted", "chance", "explanation")
            summary["predictions"] = [{key: row[COLUMNS.index(key)] for key in kept} for row in self.rows()]
        return summary

    def save(self, folder: str | Path) -> None:
        """Write result.json, predictions.csv, scores.csv, report.html, the figure and any transcript."""
        self.writer(self, folder)


def _flat(score: Score) -> dict[str, Any]:
    """A score in which `accuracy` is a plain number, with its interval beside it."""
    fields: dict[str, Any] = {}
    for name, value in asdict(score).items():
        fields[name] = value
        if name.endswith("accuracy"):
            interval: Interval | None = getattr(score, name)
            fields[name] = interval.estimate if interval else None
            fields[f"{name}_interval"] = {"low": interval.low, "high": interval.high} if interval else None
    return fields
