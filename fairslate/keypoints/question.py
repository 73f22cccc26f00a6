"""What was found in one question's answers: themes, key points, sides, and where each answer went."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from fairslate.core.intervals import Interval
from fairslate.core.text import counted
from fairslate.keypoints.theme_list import Listed

FEWEST_PEOPLE = 10

NamedBy = Literal["words", "facilitator", "model"]


@dataclass(frozen=True)
class KeyPoint:
    """A sentence, and the people whose answers make that point.

    Attributes:
        author: the participant whose words these are, or None if a language model wrote them.
        side: "for", "against" or "neither", or empty where the question has no sides.
        people: how many make it. It is estimated from a sample where there were very many answers.
        share: their share of those who answered, by weight.
        copies: how many of them sent the very same passage, or 0 if under three did.
        quotes: a few of the other passages that make it.
    """

    text: str
    author: str | None
    side: str
    people: Interval
    share: float
    copies: int
    quotes: tuple[str, ...]

    @property
    def generated(self) -> bool:
        return self.author is None


@dataclass(frozen=True)
class Theme:
    """A subject that `people` raised, whether for or against. `share` is by weight.

    `sides` counts those people on each side, and is empty where the question has none. `points` are in order
    of size, and `quotes` are word for word.
    """

    label: str
    named_by: NamedBy
    people: int
    share: float
    quotes: tuple[str, ...]
    points: tuple[KeyPoint, ...] = ()
    sides: Mapping[str, Interval] = field(default_factory=dict)


@dataclass(frozen=True)
class Mention:
    """A passage that raises the theme at this position, and makes its point at that position, if any.

    `found_theme` is where the passage was before the facilitator's edits.
    """

    theme: int
    point: int | None
    passage: str
    found_theme: str


@dataclass(frozen=True)
class Placing:
    """Where one answer went. Its `mentions` begin with its main theme.

    `found_side` and `found_theme`, its main one, are from before the facilitator's edits.
    A `withheld` answer is counted, but its text and passages are empty.
    `answered` is False for "n/a" and the like.
    """

    participant: str
    text: str
    side: str = ""
    mentions: tuple[Mention, ...] = ()
    answered: bool = True
    withheld: bool = False
    found_side: str = ""
    found_theme: str = ""


@dataclass(frozen=True, eq=False)
class QuestionThemes:
    """The themes of one question, from the largest, and a placing for each of its answers, in their order.

    Attributes:
        proposal: what the sides are for and against, or nothing.
        sides: the people on each side, and `side_shares` their shares by weight.
        judged: the answers whose side the judge read. The others' sides were inferred.
        checked: the share of the passages that were checked against key points.
        letters: each long text that several people pasted, with their number.
        clarity: how much more alike the passages are than with their words shuffled, if that was tested.
        empty: the cells that the reader left out, counted by what they held.
    """

    question: str
    placings: Sequence[Placing]
    themes: tuple[Theme, ...] = ()
    proposal: str = ""
    sides: Mapping[str, Interval] = field(default_factory=dict)
    side_shares: Mapping[str, Interval] = field(default_factory=dict)
    judged: int = 0
    checked: float = 1.0
    letters: Mapping[str, int] = field(default_factory=dict)
    listed: Sequence[Listed] = ()
    clarity: float | None = None
    empty: Mapping[str, int] = field(default_factory=dict)
    weighted: bool = False

    @property
    def unthemed(self) -> list[Placing]:
        return [each for each in self.placings if each.answered and not each.mentions]

    @property
    def people(self) -> int:
        """Those who answered in their own words, who are the base of a theme's or a point's share."""
        return _count_people(each for each in self.placings if each.answered)

    @property
    def under_a_point(self) -> int:
        """Those who were found to make at least one key point."""
        return _count_people(
            each for each in self.placings if any(m.point is not None for m in each.mentions)
        )

    @property
    def blank(self) -> int:
        return self.empty.get("", 0)

    @property
    def not_applicable(self) -> int:
        return sum(self.empty.values()) - self.blank + sum(not each.answered for each in self.placings)

    @property
    def caution(self) -> str:
        """What a reader must know before relying on the themes, or nothing."""
        if not self.people:
            return "Nobody answered this in their own words."
        if not self.themes:
            return f"Little was found: no theme is shared among {counted(self.people, 'person', 'people')}."
        if self.people < FEWEST_PEOPLE:
            return f"With only {self.people} people, the themes say little. Read the answers."
        if 2 * self.under_a_point >= self.people:
            return ""
        if self.clarity is None:
            return "The answers are too short or too alike to test, so the themes are only counts of words."
        # Shuffled words scatter about 1, and the more widely the fewer the people.
        if self.clarity < 1.08 + 0.4 / self.people**0.5:
            return (
                "Little was found: the answers are hardly more alike than with their words shuffled, so "
                "these groups may be chance. Read the answers before relying on them."
            )
        return ""

    def to_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "people": self.people,
            "proposal": self.proposal,
            "sides": {side: count.to_json() for side, count in self.sides.items()},
            "side_shares": {side: share.to_json() for side, share in self.side_shares.items()},
            "judged": self.judged,
            "checked": self.checked,
            "themes": [asdict(theme, dict_factory=_with_lists) for theme in self.themes],
            "under_a_point": self.under_a_point,
            "no_theme": len(self.unthemed),
            "blank": self.blank,
            "not_applicable": self.not_applicable,
            "letters": [{"text": text, "people": people} for text, people in self.letters.items()],
            "clarity": self.clarity,
            "caution": self.caution,
        }


def _count_people(placings: Iterable[Placing]) -> int:
    return len({each.participant for each in placings})


def _with_lists(fields: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in fields}
