"""Choose the sentences that are tried as a theme's key points."""

from dataclasses import dataclass, field

import numpy as np

from fairslate.core.arrays import Flags, Integers
from fairslate.keypoints.grouping import REPEAT
from fairslate.keypoints.passages import COPIES, Passages
from fairslate.keypoints.quotes import best_sentence
from fairslate.keypoints.space import Space
from fairslate.text.standing_alone import plainness
from fairslate.text.terms import plain

#: A passage makes a point if it entails it with this chance. The other two give a count its interval.
ENTAILED, SURELY, PERHAPS = 0.85, 0.97, 0.3
_PASSAGES_A_CANDIDATE, _MOST_CANDIDATES, _READABLE = 5, 24, 0.155
# The chance that a sentence already speaks for a passage is taken as their likeness, up to this.
_REACH = 0.6


@dataclass(eq=False)
class Point:
    """A sentence, with the chance that each checked passage entails it, and the passages placed under it.

    `source` is the passage that it was taken from, or None if a language model wrote it. One that is not
    `readable` away from its question was chosen only because several people sent it.
    """

    text: str
    theme: int
    source: int | None
    readable: bool = True
    chances: dict[int, float] = field(default_factory=dict)
    members: list[int] = field(default_factory=list)

    def makers(self, least: float = ENTAILED) -> list[int]:
        """The passages that entail it with at least this chance."""
        return [place for place, chance in self.chances.items() if chance >= least]


def candidates_in(
    theme: int, members: Integers, passages: Passages, space: Space, sides: Integers, quotable: Flags
) -> list[Point]:
    """What several people sent, and then in turn the best sentence from a part that has none yet."""
    alike = space[members].similarities(space[members]).clip(0)
    alike[np.outer(sides[members], sides[members]) < 0] = 0
    worth, sentence = zip(*(best_sentence(passages.texts[place]) for place in members), strict=True)
    copies, readable = passages.copies[members], np.array(worth) >= _READABLE
    merit = np.where(quotable[members] & readable, worth, 0) * [plainness(s, passages.uses) for s in sentence]
    chosen: list[int] = []
    for row in np.argsort(-copies, kind="stable").tolist():
        sayable = quotable[members[row]] and not sentence[row].endswith(":")
        if copies[row] >= COPIES and sayable and alike[row, chosen].max(initial=0) < REPEAT:
            chosen.append(row)
    reach = alike.clip(0, _REACH)
    for _ in range(min(_MOST_CANDIDATES, 2 + len(members) // _PASSAGES_A_CANDIDATE)):
        merit[chosen] = 0
        gain = merit * (reach @ (copies**0.5 * (1 - reach[chosen]).prod(axis=0)))
        if gain.any():
            chosen.append(int(gain.argmax()))
    return [
        Point(sentence[row], theme, int(members[row]), bool(readable[row]), {int(members[row]): 1.0})
        for row in {plain(sentence[row]): row for row in reversed(chosen)}.values()
    ]


def repeated_sentences(theme: Integers, passages: Passages, quotable: Flags) -> list[Point]:
    """With no judge, a passage makes a point only by holding its very sentence."""
    points: dict[tuple[int, str], Point] = {}
    order = np.lexsort((-passages.copies, ~quotable))
    for place in order[theme[order] >= 0].tolist():
        worth, sentence = best_sentence(passages.texts[place])
        key = int(theme[place]), plain(sentence)
        if key not in points and quotable[place] and (worth >= _READABLE or passages.copies[place] >= COPIES):
            points[key] = Point(sentence, key[0], place)
        if key in points:
            points[key].chances[place] = 1.0
    return [point for point in points.values() if passages.count_people(point.makers()) > 1]
