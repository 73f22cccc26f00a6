"""Find statements that say the same: alike in their words or meaning, and voted on alike by each person.

Words alone would merge "we need the ordinance" with "no to the ordinance". Shared supporters are no
evidence either, since all popular statements have them, as does everything that one camp believes.
What counts is that the same individuals agree with both, and the same individuals with neither.
"""

from collections.abc import Sequence

import numpy as np

from fairslate.core.arrays import Floats, Integers
from fairslate.core.pool import Measure, evenly
from fairslate.core.scenario import Embed
from fairslate.core.votes import AGREE, Votes
from fairslate.text.tfidf import unit_rows

#: Near-duplicates need this cosine between their terms, and this correlation between their real votes.
#: Few shared words and few common voters raise the second.
LEAST_WORDING, LEAST_CORRELATION = 0.3, 0.7
#: Where too few voted on both to tell, predictions must be as alike, and the cosine must be this.
WORDING_WITHOUT_VOTES = 0.6
#: Texts with this cosine are all but the same, and it is enough that few people split their votes.
SAME_TEXT, MOST_SPLIT = 0.85, 0.3
#: Predicted chances of agreeing that differ by more than this, on average, belong to different demands.
MOST_GAP = 0.12
#: From the first of each pair to the second, a statement goes from no echo of another to a full one: by
#: the cosine of their terms, and by how votes on them go together beyond what the vote model expects.
ECHO_WORDING, ECHO_VOTES = (0.08, 0.25), (0.1, 0.25)
#: With embeddings, paraphrases of these cosines count as if their terms had the second ones. They never
#: count as the same text, since embeddings hardly see a "not".
PARAPHRASE = (0.3, 0.5, 0.75), (0.0, LEAST_WORDING, WORDING_WITHOUT_VOTES)
_FEWEST_COMMON_VOTERS = 30
_SAMPLE, _VOTERS_SAMPLED = 500, 2500


class NearDuplicates:
    """Call it with a statement's position for those of its near-duplicates. The relation is symmetric."""

    def __init__(
        self,
        texts: Sequence[str],
        n: int,
        predicted: Measure,
        votes: Votes | None = None,
        embed: Embed | None = None,
    ) -> None:
        self._terms = unit_rows(texts)
        self._meanings = None if embed is None else _beyond_the_topic(embed(texts))
        self._n, self._predicted, self._votes = n, predicted, votes
        self._found: dict[int, tuple[int, ...]] = {}
        self._echoes: dict[int, Floats] = {}
        self._surprises: tuple[Floats, Floats] | None = None

    def __call__(self, column: int) -> tuple[int, ...]:
        if column not in self._found:
            wording = self._wording(column)
            alike = np.flatnonzero(wording >= LEAST_WORDING).tolist()
            self._found[column] = tuple(
                other for other in alike if other != column and self._same(column, other, wording[other])
            )
        return self._found[column]

    def echoes(self, column: int) -> Floats:
        """From 0 to 1, how nearly each statement repeats this one. It is a hint, which bars nothing."""
        if column not in self._echoes:
            echo = np.interp(self._wording(column), ECHO_WORDING, (0, 1))
            worded = np.flatnonzero(echo)
            chances = self._predicted(np.append(column, worded), evenly(self._n, _SAMPLE))
            chances = chances - chances.mean(axis=1, keepdims=True)
            echo[worded] *= chances[1:] @ chances[0] >= 0  # The two sides of a dispute share its words.
            if self._votes is not None:
                echo = np.maximum(echo, np.interp(self._shared_surprise(column), ECHO_VOTES, (0, 1)))
            self._echoes[column] = echo
        return self._echoes[column]

    def _wording(self, column: int) -> Floats:
        wording = self._terms @ self._terms[[column]].toarray()[0]
        if self._meanings is None:
            return wording
        return np.maximum(wording, np.interp(self._meanings @ self._meanings[column], *PARAPHRASE))

    def _same(self, one: int, other: int, wording: float) -> bool:
        these, those = self._common_votes(one, other)
        if len(these) >= _FEWEST_COMMON_VOTERS:
            if wording >= SAME_TEXT:
                return bool((these != those).mean() <= MOST_SPLIT)
            return _correlation(these, those) >= LEAST_CORRELATION + 1 / len(these) ** 0.5 * (1 - wording)
        if wording < WORDING_WITHOUT_VOTES or np.count_nonzero(these != those) > 3 + MOST_SPLIT * len(these):
            return False
        these, those = self._predicted(np.array([one, other]), evenly(self._n, _SAMPLE))
        if wording >= SAME_TEXT:
            return bool(np.abs(these - those).mean() <= MOST_SPLIT)
        return bool(np.abs(these - those).mean() <= MOST_GAP) and _correlation(these, those) >= 0.9

    def _common_votes(self, one: int, other: int) -> tuple[Floats, Floats]:
        """1 for agree and 0 otherwise, of the people who voted on both."""
        if self._votes is None:
            return np.zeros(0), np.zeros(0)
        (these, these_votes), (those, those_votes) = self._votes.on(one), self._votes.on(other)
        _, here, there = np.intersect1d(these, those, assume_unique=True, return_indices=True)
        return (these_votes[here] == AGREE).astype(float), (those_votes[there] == AGREE).astype(float)

    def _shared_surprise(self, column: int) -> Floats:
        """The correlation of each statement's residuals with this one's, less two standard errors."""
        assert self._votes is not None
        if self._surprises is None:
            group = evenly(self._n, _VOTERS_SAMPLED)
            cast = self._votes if len(group) == self._n else self._votes.restricted(group)
            cells: tuple[Integers, Integers] = cast.statement, cast.participant
            seen = np.zeros((cast.m, cast.n), np.float32)
            seen[cells] = 1
            residuals = -self._predicted(np.arange(cast.m), group) * seen
            residuals[cells] += cast.value == AGREE
            self._surprises = residuals, seen
        residuals, seen = self._surprises
        voters = np.flatnonzero(seen[column])
        residuals, seen = residuals[:, voters], seen[:, voters]
        spread = np.square(residuals).sum(axis=1) * (seen @ np.square(residuals[column]))
        return residuals @ residuals[column] / np.sqrt(spread + 1e-3) - 2 / np.sqrt(seen.sum(axis=1) + 1)


def _beyond_the_topic(vectors: Floats) -> Floats:
    """Unit vectors, less what all the statements share. A few statements tell little of that."""
    vectors = vectors - vectors.sum(axis=0) / (len(vectors) + 10)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _correlation(these: Floats, those: Floats) -> float:
    these, those = these - these.mean(), those - those.mean()
    return float(these @ those / np.sqrt((these @ these) * (those @ those) + 1e-12))
