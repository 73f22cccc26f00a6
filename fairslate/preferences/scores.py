"""F1, confusion and position bias. An answer that is missing counts as wrong, never as "no preference"."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.preferences.comparison import CLASSES, Comparison, Judgement, Preference
from fairslate.text.sentences import word_count

#: The paper's three classes: "equal" counts as "none".
THREE = CLASSES[:3]
LENGTHS = ((0, 25), (26, 50), (51, 100), (101, 200), (201, 400), (401, None))
_RESAMPLES = 1000

Answered = tuple[Comparison, Judgement]


@dataclass(frozen=True)
class Scores:
    """`confusion` has a row for each true class, and a column for each class and then for no answer.

    A class that is neither among the labels nor among the answers has no F1, and is not averaged.
    """

    n: int
    macro_f1: float
    micro_f1: float
    macro_f1_interval: tuple[float, float]
    f1: Mapping[str, float | None]
    confusion: list[list[int]]


@dataclass(frozen=True)
class LengthBand:
    from_words: int
    to_words: int | None
    n: int
    macro_f1: float
    micro_f1: float

    @property
    def name(self) -> str:
        return f"{self.from_words}+" if self.to_words is None else f"{self.from_words}–{self.to_words}"


@dataclass(frozen=True)
class PositionBias:
    """Of the `n` texts answered in both orders, the share with the same answer, and how the rest differed.

    `first_share` is how often an answer that takes a side takes the option listed first: 0.5 is no bias.
    """

    n: int
    consistent: float | None
    first_share: float | None
    always_first: int
    always_second: int


def score(answered: Sequence[Answered], classes: Sequence[Preference] = THREE) -> Scores:
    """Scores for labelled comparisons. The interval is a 95% bootstrap over rows."""

    def position(preference: Preference | None) -> int:
        if preference is None:
            return len(classes)
        return classes.index(preference if preference in classes else Preference.NONE)

    confusion = np.zeros((len(classes), len(classes) + 1), int)
    for comparison, judgement in answered:
        confusion[position(comparison.label), position(judgement.preference)] += 1
    n = len(answered)
    draws = np.random.default_rng(0).multinomial(n, confusion.ravel() / n, _RESAMPLES)
    low, high = np.quantile(np.nanmean(_f1(draws.reshape(-1, *confusion.shape)), axis=1), [0.025, 0.975])
    f1 = _f1(confusion)
    return Scores(
        n,
        float(np.nanmean(f1)),
        float(np.trace(confusion) / n),
        (float(low), float(high)),
        {
            label.value: None if np.isnan(value) else float(value)
            for label, value in zip(classes, f1, strict=True)
        },
        confusion.tolist(),
    )


def _f1(confusion: np.ndarray) -> np.ndarray:
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    with np.errstate(invalid="ignore"):
        return 2 * right / (confusion.sum(axis=-1) + confusion.sum(axis=-2)[..., :-1])


def by_length(answered: Sequence[Answered]) -> list[LengthBand]:
    bands = []
    lengths = [word_count(comparison.text) for comparison, _ in answered]
    for low, high in LENGTHS:
        rows = [row for row, words in zip(answered, lengths, strict=True) if low <= words <= (high or words)]
        if rows:
            scores = score(rows)
            bands.append(LengthBand(low, high, scores.n, scores.macro_f1, scores.micro_f1))
    return bands


def position_bias(judgements: Sequence[Judgement]) -> PositionBias | None:
    """None unless both orders were asked."""
    asked = [judgement.orders for judgement in judgements if judgement.orders]
    if not asked:
        return None
    pairs = Counter(orders for orders in asked if None not in orders)
    n = pairs.total()
    # In the second order B is listed first.
    first = sum(
        count * ((one is Preference.A) + (two is Preference.B)) for (one, two), count in pairs.items()
    )
    second = sum(
        count * ((one is Preference.B) + (two is Preference.A)) for (one, two), count in pairs.items()
    )
    return PositionBias(
        n,
        sum(count for (one, two), count in pairs.items() if one is two) / n if n else None,
        first / (first + second) if first + second else None,
        pairs[Preference.A, Preference.B],
        pairs[Preference.B, Preference.A],
    )
