"""Find the sentences that several people's passages bear out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.keypoints.candidates import ENTAILED, Point, candidates_in, repeated_sentences
from fairslate.keypoints.passages import COPIES, Passages
from fairslate.keypoints.space import Space
from fairslate.oracles.proxies.word_judge import Judge, say_the_same
from fairslate.text.claims import negation_of
from fairslate.text.keywords import Keywords
from fairslate.text.sentences import first_words, sentences, word_count
from fairslate.text.standing_alone import needs_its_question
from fairslate.text.terms import plain

#: The judge checks about this many passages of a question. A point's count is scaled up from them.
MOST_CHECKED = 1000
#: A sentence is first tried on this many passages near it, and is dropped if none of them makes it.
_AUDITION = 3
#: In each round, a quarter of the passages are then checked against a point: those likeliest to make one.
_ROUNDS, _FEWEST_ASKED, _LEAST_CHANCE = 7, 30, 0.03
#: A check is worth this much less if the passage makes a point already.
_ALREADY_PLACED = 0.4
#: A point of another theme counts as this much further away.
_FURTHER = 0.15
#: A sentence is a truism if the mere naming of the subject entails it with this chance.
_TRUISM = 0.6
#: A point is compared with this many larger ones, if they are this alike, to see if it says the same.
_RIVALS, _AKIN = 3, 0.25
_EMPHASIS = re.compile(r"\b(?:absolutely|definitely|certainly|totally|really) ", re.IGNORECASE)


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

    A sentence that follows from the `question` is no point. Nor is one that only repeats the `proposal`, or
    its opposite, since the sides count those people.
    """

    passages: Passages
    space: Space
    sides: Integers
    quotable: Flags
    judge: Judge | None
    question: str = ""
    proposal: str = ""

    def find(self, theme: Integers, written: Mapping[int, Sequence[str]], *, across: bool) -> list[Point]:
        """The points among the passages that have a theme. `written` are a model's sentences, by theme.

        With `across`, a passage may make a point of another theme than its own.
        """
        if not self.judge:
            return self._cover(repeated_sentences(theme, self.passages, self.quotable))
        points, drafts = [], []
        for number in np.unique(theme[theme >= 0]).tolist():
            members = np.flatnonzero(theme == number)
            points += candidates_in(number, members, self.passages, self.space, self.sides, self.quotable)
            drafts += [Point(text, number, None) for text in written.get(number, ())]
        self._check([(at, draft) for draft in drafts for at in np.flatnonzero(theme == draft.theme).tolist()])
        if points:
            places = np.flatnonzero(theme >= 0)
            points = self._try_out(points, places, theme[places], across)
        return self._cover(self._merge_twins([*filter(self._is_shared, drafts), *points], across))

    def _try_out(self, points: list[Point], places: Integers, theirs: Integers, across: bool) -> list[Point]:
        """The points that pass their audition, each checked on the passages that are likely to make it."""
        sources = np.array([point.source for point in points])
        spelt = [plain(self.passages.texts[place]) for place in places]
        near = self.space[sources].similarities(self.space[places])
        near += [[words in each for each in spelt] for words in (plain(point.text) for point in points)]
        elsewhere = np.array([point.theme for point in points])[:, None] != theirs
        near[elsewhere] -= _FURTHER if across else np.inf
        near[(np.outer(self.sides[sources], self.sides[places]) < 0) | (sources[:, None] == places)] = -np.inf
        nearest = np.argsort(-near, axis=1, kind="stable")[:, :_AUDITION]
        self._check(
            [
                (int(places[at]), point)
                for point, own, row in zip(points, nearest, near, strict=True)
                for at in own
                if row[at] > -np.inf
            ]
        )
        rows = self._without_restatements({row: p for row, p in enumerate(points) if self._is_shared(p)})
        points, near = [points[row] for row in rows], near[rows]
        for _ in range(_ROUNDS if points else 0):
            chances = np.array([_chances_of(p, row, places) for p, row in zip(points, near, strict=True)])
            placed = [place for point in points if point.readable for place in point.makers()]
            worth = chances.max(axis=0) * np.where(np.isin(places, placed), _ALREADY_PLACED, 1)
            best = np.argsort(-worth, kind="stable")[: max(_FEWEST_ASKED, len(places) // 4)]
            best = best[worth[best] >= _LEAST_CHANCE]
            self._check([(int(places[at]), points[chances[:, at].argmax()]) for at in best])
        return points

    def _is_shared(self, point: Point) -> bool:
        return self.passages.count_people(point.makers()) > 1

    def _without_restatements(self, points: Mapping[int, Point]) -> list[int]:
        """The keys of those that say something of their own, or that several people sent word for word."""
        assert self.judge
        stances = {1: self.proposal, -1: negation_of(self.proposal)} if self.proposal else {0: self._asked}
        commonest = " ".join(word for word, _ in self.passages.uses.most_common(100))
        subject = f"This is about {', '.join(Keywords(self.passages.texts).of(commonest).split()[:4])}."
        tests = [
            (key, (given, _EMPHASIS.sub("", point.text)), least)
            for key, point in points.items()
            for given, least in ((stances.get(int(self.sides[point.source])), ENTAILED), (subject, _TRUISM))
            if given and self.passages.copies[point.source] < COPIES
        ]
        chances = self.judge([pair for _, pair, _ in tests])[:, 0]
        empty = {key for (key, _, least), chance in zip(tests, chances, strict=True) if chance >= least}
        return [key for key in points if key not in empty]

    @cached_property
    def _asked(self) -> str:
        """The part of the question that says what an answer's "they" or "it" is."""
        return next((first_words(part, 25) for part in sentences(self.question) if part.endswith("?")), "")

    def _judge_as_answers(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        assert self.judge
        return self.judge([(f"{self._asked} {text}".strip(), claim) for text, claim in pairs])

    def _check(self, pairs: Sequence[tuple[int, Point]]) -> None:
        """Note in each point the chance that a passage entails it."""
        assert self.judge
        texts = (self.passages.texts[place] for place, _ in pairs)
        premises = (f"{self._asked} {text}".strip() if needs_its_question(text) else text for text in texts)
        chances = self.judge([(text, point.text) for text, (_, point) in zip(premises, pairs, strict=True)])
        for (place, point), chance in zip(pairs, chances[:, 0].tolist(), strict=True):
            point.chances[place] = chance

    def _rank(self, point: Point, places: Sequence[int]) -> tuple[bool, int]:
        return point.readable, self.passages.count_people(places)

    def _merge_twins(self, points: list[Point], across: bool) -> list[Point]:
        """Of two points that say the same, the better stays, and is checked on the other's passages."""
        ranked = sorted(points, key=lambda point: self._rank(point, point.makers()), reverse=True)
        makers = [self.space[np.array(point.makers())] for point in ranked]
        pairs = []
        for at, point in enumerate(ranked):
            alike = {
                other: float(makers[at].similarities(theirs).max())
                for other, theirs in zip(ranked[:at], makers, strict=False)
                if across or other.theme == point.theme
            }
            rivals = sorted(alike, key=lambda other: -alike[other])[:_RIVALS]
            pairs += [(other, point) for other in rivals if alike[other] >= _AKIN]
        same = say_the_same(self._judge_as_answers, [(worse.text, better.text) for better, worse in pairs])
        for (better, worse), twins in zip(pairs, same, strict=True):
            if twins and better in ranked and worse in ranked:
                ranked.remove(worse)
                self._check([(place, better) for place in worse.makers() if place not in better.chances])
        return ranked

    def _cover(self, points: list[Point]) -> list[Point]:
        """In turn, the point that most of the unplaced people make. Readable ones choose first."""
        fewest = 2 if self.passages.people.max() < 150 else 3
        kept: list[Point] = []
        placed: set[int] = set()
        while True:
            left = {point: [place for place in point.makers() if place not in placed] for point in points}
            ranks = {point: self._rank(point, places) for point, places in left.items()}
            if not (points := [point for point in points if ranks[point][1] >= fewest]):
                return kept
            kept.append(best := max(points, key=ranks.__getitem__))
            best.members = left[best]
            placed.update(best.members)


def _chances_of(point: Point, near: Floats, places: Integers) -> Floats:
    """The chance that each passage makes a point, or 0 once it is checked.

    A point that is short, near, and has been borne out often is likelier. The weights come from a logistic
    regression on the judge's answers.
    """
    rate = (len(point.makers()) - 0.5) / len(point.chances)
    odds = 0.2 + 2.3 * np.log(rate) + 5.6 * np.minimum(near, 1) - 0.5 * np.log1p(word_count(point.text))
    return np.where(np.isin(places, list(point.chances)), 0, expit(odds))
