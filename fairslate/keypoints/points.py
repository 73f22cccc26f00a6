"""Find the sentences that several people's passages bear out, within each theme."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.keypoints.grouping import REPEAT
from fairslate.keypoints.passages import COPIES, Passages
from fairslate.keypoints.quotes import best_sentence
from fairslate.keypoints.space import Space
from fairslate.oracles.proxies.word_judge import Judge, say_the_same
from fairslate.text.terms import plain

#: A passage makes a point if it entails it with this chance. The other two give a count its interval.
ENTAILED, SURELY, PERHAPS = 0.85, 0.97, 0.3
#: The judge checks about this many passages of a question. A point's count is scaled up from them.
MOST_CHECKED = 1000
#: A sentence is tried for every so many passages, on this many passages near it.
_PASSAGES_A_CANDIDATE, _AUDITION = 5, 3
#: Each passage is then checked against this many of the sentences that passed.
_TRIES = 2
# The chance that a sentence already speaks for a passage is taken as their likeness, up to this.
_REACH = 0.6
_MOST_CANDIDATES, _READABLE, _AKIN = 24, 0.12, 0.25


@dataclass(eq=False)
class Point:
    """A sentence, with the chance that each checked passage entails it, and the passages placed under it.

    `source` is the passage that it was taken from, or None if a language model wrote it.
    """

    text: str
    theme: int
    source: int | None
    chances: dict[int, float] = field(default_factory=dict)
    members: list[int] = field(default_factory=list)

    def makers(self, least: float = ENTAILED) -> list[int]:
        """The passages that entail it with at least this chance."""
        return [place for place, chance in self.chances.items() if chance >= least]


def choose_checked(passages: Passages, most: int, seed: int) -> Floats:
    """How many passages each one stands for in the check, or 0 if it is not checked.

    A passage's chance of being drawn grows with its copies, so that a campaign's letter is never missed.
    """
    chances = np.minimum(1, passages.copies * most / len(passages.texts))
    order, drawn = np.random.default_rng(seed).permutation(len(chances)), np.zeros(len(chances))
    drawn[order] = np.diff(np.floor(np.cumsum(chances[order]) + 0.5), prepend=0)
    return drawn / chances


@dataclass(frozen=True, eq=False)
class PointSearch:
    """`sides` is 1, -1 or 0 by passage, and a point holds no passage of the side opposite to its own.

    With no `judge`, a passage makes a point only by holding its very sentence.
    """

    passages: Passages
    space: Space
    sides: Integers
    quotable: Flags
    judge: Judge | None

    def find(self, theme: Integers, written: Mapping[int, Sequence[str]]) -> list[Point]:
        """The points among the passages that have a theme. `written` are a model's sentences, by theme."""
        tried: dict[Point, dict[int, float]] = {}
        for number in np.unique(theme[theme >= 0]).tolist():
            tried |= self._candidates(number, np.flatnonzero(theme == number), written.get(number, ()))
        self._check([(place, point) for point, near in tried.items() for place in _nearest(point, near)])
        passed = [point for point in tried if self.passages.count_people(point.makers()) > 1]
        options: dict[int, list[Point]] = {}
        for point in passed:
            for place in tried[point]:
                options.setdefault(place, []).append(point)
        for turn in range(_TRIES):
            placed = {place for point in passed for place in point.makers()}
            # A point that its audition bore out well is general, and is tried before a slightly nearer one.
            appeal = {point: 1 + len(point.makers()) / (1 + len(point.chances)) for point in passed}
            self._check(
                [
                    (place, max(left, key=lambda point: tried[point][place] * appeal[point]))
                    for place, points in options.items()
                    if not (turn and place in placed)
                    and (left := [p for p in points if place not in p.chances])
                ]
            )
        return self._cover(self._merge_twins(passed))

    def _candidates(
        self, theme: int, members: Integers, written: Sequence[str]
    ) -> dict[Point, dict[int, float]]:
        """Sentences from all over a theme, each with how near to it the passages are that might make it."""
        passages, alike = self.passages, self.space[members].similarities(self.space[members]).clip(0)
        worth, sentence = zip(*(best_sentence(passages.texts[place]) for place in members), strict=True)
        alike[opposed := np.outer(self.sides[members], self.sides[members]) < 0] = 0
        copies, quotable = passages.copies[members], self.quotable[members]
        merit = np.where(quotable & (np.array(worth) >= _READABLE), worth, 0)
        chosen: list[int] = []
        for row in np.argsort(-copies, kind="stable").tolist():
            if copies[row] >= COPIES and quotable[row] and alike[row, chosen].max(initial=0) < REPEAT:
                chosen.append(row)
        reach = alike.clip(0, _REACH)
        for _ in range(min(_MOST_CANDIDATES, 2 + len(members) // _PASSAGES_A_CANDIDATE)):
            merit[chosen] = 0
            gain = merit * (reach @ (copies**0.5 * (1 - reach[chosen]).prod(axis=0)))
            if gain.any():
                chosen.append(int(gain.argmax()))
        found, spelt = {}, [plain(passages.texts[place]) for place in members]
        for text in written if self.judge else ():
            found[Point(text, theme, None)] = dict(zip(members.tolist(), alike.mean(axis=0) + 1, strict=True))
        for words, row in {plain(sentence[row]): row for row in reversed(chosen)}.items():
            near = alike[row] + [words in each for each in spelt]
            source, allies = int(members[row]), ~opposed[row]
            point = Point(sentence[row], theme, source, {source: 1.0})
            found[point] = dict(zip(members[allies].tolist(), near[allies], strict=True))
        return found

    def _check(self, pairs: Sequence[tuple[int, Point]]) -> None:
        """Note in each point the chance that a passage entails it."""
        texts = [(self.passages.texts[place], point.text) for place, point in pairs]
        if self.judge:
            chances = self.judge(texts)[:, 0].tolist()
        else:
            chances = [float(plain(best_sentence(text)[1]) == plain(claim)) for text, claim in texts]
        for (place, point), chance in zip(pairs, chances, strict=True):
            point.chances[place] = chance

    def _merge_twins(self, points: list[Point]) -> list[Point]:
        """Of two points that say the same, the larger stays, and is checked on the other's passages."""
        ranked = sorted(points, key=lambda point: -self.passages.count_people(point.makers()))
        pairs = [
            (a, b) for a, b in combinations(ranked, 2) if a.theme == b.theme and self._may_be_twins(a, b)
        ]
        if not (self.judge and pairs):
            return ranked
        same = say_the_same(self.judge, [(smaller.text, larger.text) for larger, smaller in pairs])
        for (larger, smaller), twins in zip(pairs, same, strict=True):
            if twins and larger in ranked and smaller in ranked:
                ranked.remove(smaller)
                self._check([(place, larger) for place in smaller.makers() if place not in larger.chances])
        return ranked

    def _may_be_twins(self, first: Point, second: Point) -> bool:
        mine, theirs = (self.space[np.array(point.makers())] for point in (first, second))
        return bool(mine.similarities(theirs).max() >= _AKIN)

    def _cover(self, points: list[Point]) -> list[Point]:
        """In turn, the point that most of the unplaced people make."""
        count, fewest = self.passages.count_people, 2 if self.passages.people.max() < 150 else 3
        kept: list[Point] = []
        placed: set[int] = set()
        while points:
            left = {point: [place for place in point.makers() if place not in placed] for point in points}
            best = max(points, key=lambda point: count(left[point]))
            if count(left[best]) < fewest:
                break
            best.members = left[best]
            placed.update(best.members)
            kept.append(best)
            points = [point for point in points if point is not best]
        return kept


def _nearest(point: Point, near: Mapping[int, float]) -> list[int]:
    """The passages of a point's audition. A model's sentence is tried on the whole theme."""
    others = sorted((place for place in near if place != point.source), key=lambda place: -near[place])
    return others if point.source is None else others[:_AUDITION]
