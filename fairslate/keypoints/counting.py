"""From the passages' themes and points to counts of people, with their intervals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.core.intervals import Interval, Z
from fairslate.core.persona import Answer
from fairslate.keypoints.candidates import PERHAPS, SURELY, Point
from fairslate.keypoints.edits import NO_THEME
from fairslate.keypoints.grouping import centrality
from fairslate.keypoints.passages import COPIES, LETTER_WORDS, Passages
from fairslate.keypoints.question import KeyPoint, Mention, NamedBy, Placing, QuestionThemes, Theme
from fairslate.keypoints.quotes import choose_quotes
from fairslate.keypoints.sides import Sides, side_of
from fairslate.keypoints.space import Space
from fairslate.keypoints.theme_list import Listed
from fairslate.text.sentences import word_count


@dataclass(frozen=True, eq=False)
class Findings:
    """`theme`, `stands_for` and `quotable` are by passage, and `theme` is a position in `names`, or -1.

    `withheld` is by answer. `moves` holds the facilitator's own theme for pairs of an answer and a passage.
    """

    question: str
    answers: Sequence[Answer]
    passages: Passages
    withheld: Flags
    weights: Mapping[str, float] | None
    space: Space
    theme: Integers
    names: Mapping[str, NamedBy]
    points: Sequence[Point]
    stands_for: Floats
    quotable: Flags
    sides: Sides | None
    found_sides: Sides | None
    moves: Mapping[tuple[int, int], int]
    listed: Sequence[Listed]
    clarity: float | None


def count_findings(found: Findings) -> QuestionThemes:
    """The result for one question. A person counts once in a theme or a point, however much they wrote."""
    count, passages, sides = _Count(found), found.passages, found.sides
    themes = [count.theme_at(number) for number in range(len(found.names))]
    order = sorted(range(len(themes)), key=lambda number: -themes[number][0].people)
    everyone, letters = (
        np.arange(len(found.answers)),
        np.flatnonzero(found.quotable & (passages.copies >= COPIES)),
    )
    weighed = sides.split(everyone, passages.people, count.weights) if sides else {}
    total = sum(each.estimate for each in weighed.values())
    return QuestionThemes(
        found.question,
        count.placings(
            order, {place: at for _, points in themes for at, p in enumerate(points) for place in p.members}
        ),
        tuple(themes[number][0] for number in order),
        proposal=sides.proposal if sides else "",
        sides=count.split(everyone),
        side_shares={
            side: Interval(w.estimate / total, w.low / total, w.high / total) for side, w in weighed.items()
        },
        judged=int(sides.judged.sum()) if sides else 0,
        checked=float(np.mean(found.stands_for > 0)),
        letters={
            passages.texts[place]: int(passages.copies[place])
            for place in letters[np.argsort(-passages.copies[letters], kind="stable")]
            if word_count(passages.texts[place]) >= LETTER_WORDS
        },
        listed=found.listed,
        clarity=found.clarity,
        weighted=found.weights is not None,
    )


class _Count:
    """`answer`, `place` and `theme` have an entry for each passage of each answer."""

    def __init__(self, found: Findings) -> None:
        self.found, self.passages = found, found.passages
        self.answer, self.place = found.passages.held.nonzero()
        pairs = zip(self.answer.tolist(), self.place.tolist(), strict=True)
        self.theme = np.array([found.moves.get(pair, found.theme[pair[1]]) for pair in pairs])
        weights = found.weights
        self.weights = np.array(
            [1.0 if weights is None else weights.get(a.participant, 0) for a in found.answers]
        )
        self.fit, self.everyone = (
            centrality(found.space, found.theme),
            self._total(self.theme >= -1, self.weights) or 1,
        )

    def split(self, answers: Integers) -> dict[str, Interval]:
        sides, ones = self.found.sides, np.ones(len(self.weights))
        return sides.split(answers, self.passages.people, ones) if sides else {}

    def theme_at(self, number: int) -> tuple[Theme, list[Point]]:
        """A theme, and its points in the same order as its key points."""
        found, inside = self.found, self.theme == number
        label, members = list(found.names)[number], np.unique(self.place[inside])
        own = [
            point for point in found.points if point.theme == number and np.isin(point.members, members).any()
        ]
        counted = sorted(
            ((self._key_point(p, inside), p) for p in own), key=lambda pair: -pair[0].people.estimate
        )
        return Theme(
            label,
            found.names[label],
            len(set(self.passages.people[self.answer[inside]].tolist())),
            self._total(inside, self.weights) / self.everyone,
            choose_quotes(members[found.quotable[members]], self.passages, self.fit, found.space),
            tuple(key_point for key_point, _ in counted),
            self.split(np.unique(self.answer[inside])),
        ), [point for _, point in counted]

    def placings(self, order: Sequence[int], points: Mapping[int, int]) -> list[Placing]:
        """`order` lists the themes as the result does, and `points` gives each passage's point."""
        found, names, rank = (
            self.found,
            [*self.found.names, NO_THEME],
            {old: new for new, old in enumerate(order)},
        )
        held: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for entry in np.argsort(-self.fit[self.place], kind="stable").tolist():
            held[int(self.answer[entry])].append((int(self.place[entry]), int(self.theme[entry])))
        placings = []
        for at, answer in enumerate(found.answers):
            hidden = bool(found.withheld[at])
            mentions = tuple(
                Mention(
                    rank[theme],
                    points.get(place) if theme == found.theme[place] else None,
                    "" if hidden else self.passages.texts[place],
                    names[found.theme[place]],
                )
                for place, theme in held[at]
                if theme >= 0
            )
            side, found_side = (sides.of(at) if sides else "" for sides in (found.sides, found.found_sides))
            first = names[found.theme[held[at][0][0]]] if held[at] else ""
            text = "" if hidden else answer.text
            placings.append(
                Placing(answer.participant, text, side, mentions, bool(held[at]), hidden, found_side, first)
            )
        return placings

    def _key_point(self, point: Point, inside: Flags) -> KeyPoint:
        found, members = self.found, np.array(point.members)
        placed = {place for other in found.points for place in other.members}
        sure, perhaps = set(point.makers(SURELY)) & set(point.members), set(point.makers(PERHAPS)) - placed
        making, surely, maybe = (
            inside & np.isin(self.place, [*each]) for each in (members, sure, {*members, *perhaps})
        )
        scale, ones = found.stands_for[self.place], np.ones(len(self.weights))
        low, people, high = (self._total(each, ones, scale) for each in (surely, making, maybe))
        sampling = Z * float(scale[making] @ (scale[making] - 1)) ** 0.5
        copies = int(self.passages.copies[members].max())
        others = members[found.quotable[members] & (members != point.source)]
        sides = found.sides
        return KeyPoint(
            point.text,
            None
            if point.source is None
            else found.answers[self.passages.senders[point.source][0]].participant,
            side_of(float(np.median(sides.leans[self.answer[making]]))) if sides else "",
            Interval(round(people), round(max(1, low - sampling)), round(high + sampling)),
            self._total(making, self.weights, scale) / self.everyone,
            copies if copies >= COPIES else 0,
            choose_quotes(others, self.passages, self.fit, found.space, 3),
        )

    def _total(self, entries: Flags, weights: Floats, scale: Floats | None = None) -> float:
        """The weight of the people behind some entries. `scale` says how many each entry stands for."""
        first = np.unique(self.passages.people[self.answer[entries]], return_index=True)[1]
        each = weights[self.answer[entries]] * (1 if scale is None else scale[entries])
        return float(each[first].sum())
