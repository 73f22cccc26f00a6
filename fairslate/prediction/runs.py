"""Put trials to a method, a few people at a time, and count what that takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from fairslate.core import progress
from fairslate.core.questionnaire import Case, Prediction, Predictor
from fairslate.models import Ledger
from fairslate.prediction.protocol import HiddenAnswer

# Enough to keep every connection busy, and few enough that a broken model is noticed early.
BATCH = 64


@dataclass(frozen=True)
class Cost:
    """Model calls and their tokens, whether they were sent or found in the cache."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True)
class MethodRun:
    """One method's prediction for each trial. `setting` says what the method was allowed to know."""

    method: str
    setting: str
    predictions: tuple[Prediction, ...] = ()
    cost: Cost = Cost()

    def __add__(self, other: MethodRun) -> MethodRun:
        return MethodRun(
            self.method, self.setting, self.predictions + other.predictions, self.cost + other.cost
        )


def batches(trials: Sequence[HiddenAnswer]) -> Iterator[list[Case]]:
    """The cases in order, with each person's kept together."""
    batch: list[Case] = []
    for _, own in groupby(trials, key=lambda trial: trial.case.person):
        batch += [trial.case for trial in own]
        if len(batch) >= BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def run_method(
    method: str, setting: str, predictor: Predictor, trials: Sequence[HiddenAnswer], ledger: Ledger
) -> MethodRun:
    predictions: list[Prediction] = []
    before = len(ledger.exchanges)
    with progress.step(f"Predicting with {method}", len(trials)) as advance:
        for batch in batches(trials):
            predictions += predictor.predict(batch)
            advance(len(batch))
    replies = [exchange.completion for exchange in ledger.exchanges[before:]]
    cost = Cost(len(replies), sum(r.input_tokens for r in replies), sum(r.output_tokens for r in replies))
    return MethodRun(method, setting, tuple(predictions), cost)
