"""Find statements that say the same: alike in their words, and agreed with by the same people.

Words alone would merge "we need the ordinance" with "no to the ordinance". Votes alone would merge
everything that one camp believes.
"""

from collections.abc import Sequence

import numpy as np

from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.core.pool import Measure
from fairslate.core.votes import AGREE, Votes
from fairslate.oracles.terms import term_vectors

#: The least cosine between two texts' terms.
LEAST_WORDING = 0.1
#: People's chances of agreeing may differ on average by the first, plus the second times that cosine.
GAP_ALLOWED = (0.035, 0.3)
#: The least correlation between those chances is the first, or the second less the cosine if that is more.
#: Texts that are all but the same need none.
LEAST_CORRELATION = (0.8, 1.05)
_SAME_TEXT = 0.8
#: Whatever is predicted, two statements differ if this share of those who voted on both split their votes.
MOST_SPLIT, _FEWEST_COMMON_VOTERS = 0.4, 10
_SAMPLE = 500


class NearDuplicates:
    """Call it with a statement's position for those of its near-duplicates. The relation is symmetric."""

    def __init__(self, texts: Sequence[str], n: int, chance: Measure, votes: Votes | None = None) -> None:
        self._terms = term_vectors(texts)
        self._sample = np.unique(np.linspace(0, n - 1, _SAMPLE).astype(np.intp))
        self._chance, self._votes = chance, votes
        self._found: dict[int, tuple[int, ...]] = {}

    def __call__(self, column: int) -> tuple[int, ...]:
        if column not in self._found:
            wording = self._terms @ self._terms[[column]].toarray()[0]
            wording[column] = 0
            alike = np.flatnonzero(wording >= LEAST_WORDING)
            if len(alike):
                alike = alike[self._same_people(column, alike, wording[alike])]
            self._found[column] = tuple(other for other in alike.tolist() if not self._split(column, other))
        return self._found[column]

    def _same_people(self, column: int, others: Integers, wording: Floats) -> Flags:
        chances = self._chance(np.append(column, others), self._sample).astype(float)
        gap = np.abs(chances[1:] - chances[0]).mean(axis=1)
        chances -= chances.mean(axis=1, keepdims=True)
        chances /= np.linalg.norm(chances, axis=1, keepdims=True) + 1e-9
        least = np.maximum(LEAST_CORRELATION[0], LEAST_CORRELATION[1] - wording)
        in_step = (chances[1:] @ chances[0] >= least) | (wording >= _SAME_TEXT)
        return in_step & (gap <= GAP_ALLOWED[0] + GAP_ALLOWED[1] * wording)

    def _split(self, one: int, other: int) -> bool:
        if self._votes is None:
            return False
        (these, these_votes), (those, those_votes) = self._votes.on(one), self._votes.on(other)
        _, here, there = np.intersect1d(these, those, assume_unique=True, return_indices=True)
        split = (these_votes[here] == AGREE) != (those_votes[there] == AGREE)
        return len(split) >= _FEWEST_COMMON_VOTERS and bool(split.mean() > MOST_SPLIT)
