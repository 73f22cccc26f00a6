"""Methods made of other methods: both orders, an ensemble, and a user's own function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairslate.core.errors import InputError
from fairslate.preferences.comparison import (
    CLASSES,
    Comparer,
    Comparison,
    Judgement,
    Preference,
    likeliest,
)


@dataclass(frozen=True)
class BothOrders:
    """Ask about (A, B) and about (B, A). A preference counts only if it survives the swap."""

    inner: Comparer

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        given = self.inner.judge(comparisons)
        swapped = self.inner.judge([comparison.swapped for comparison in comparisons])
        return [_reconcile(*pair) for pair in zip(given, swapped, strict=True)]


def _reconcile(given: Judgement, swapped: Judgement) -> Judgement:
    first = given.preference
    second = None if swapped.preference is None else swapped.preference.mirrored
    both = replace(given, orders=(first, second), retries=given.retries + swapped.retries)
    if first == second:
        return both
    if first is None or second is None:
        # One readable answer cannot show that it survives the swap, and is no evidence of "none" either.
        failed = given if first is None else swapped
        return replace(both, preference=None, probabilities=None, failure=failed.failure, note=failed.note)
    note = "The answer changed with the order of the options, so no preference is recorded."
    return replace(both, preference=Preference.NONE, probabilities=None, note=note)


@dataclass(frozen=True)
class Ensemble:
    """Average the members' probabilities. A bare answer counts as certain, and a failure abstains."""

    members: tuple[Comparer, ...]

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        answers = [member.judge(comparisons) for member in self.members]
        return [_pool_judgements(judgements) for judgements in zip(*answers, strict=True)]


def _pool_judgements(judgements: Sequence[Judgement]) -> Judgement:
    retries = sum(judgement.retries for judgement in judgements)
    votes = [
        judgement.probabilities or [float(label is judgement.preference) for label in CLASSES]
        for judgement in judgements
        if judgement.preference is not None
    ]
    if not votes:
        return replace(judgements[0], retries=retries)
    probabilities = tuple(np.mean(votes, axis=0).tolist())
    return Judgement(
        likeliest(probabilities),
        probabilities,
        " ".join(dict.fromkeys(f"One member: {j.note}" for j in judgements if j.note)),
        retries=retries,
        summarised=any(judgement.summarised for judgement in judgements),
    )


@dataclass(frozen=True)
class FromFunction:
    """`function(text, a, b)` returns "a", "b", "equal" or "none", or None if it has no answer."""

    function: Callable[[str, str, str], str | None]

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        return [self._judgement(self.function(row.text, row.a.name, row.b.name)) for row in comparisons]

    @staticmethod
    def _judgement(answer: str | None) -> Judgement:
        if answer is None:
            return Judgement(None, note="The function gave no answer.", failure="unreadable")
        if str(answer).lower() not in CLASSES:
            raise InputError(
                f'The method returned {answer!r}. It must return "a", "b", "equal", "none" or None.'
            )
        return Judgement(Preference(str(answer).lower()))
