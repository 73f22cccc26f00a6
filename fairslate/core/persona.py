"""What is known about one participant: attributes (explicit), and words and votes (implicit)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from fairslate.core.arrays import Integers
from fairslate.core.statement import Statement


@dataclass(frozen=True, eq=False)
class Attribute:
    """One explicit attribute of everyone: `codes[i]` is a position in `values`, or -1 if unknown."""

    name: str
    values: tuple[str, ...]
    codes: Integers

    @classmethod
    def of(cls, name: str, answers: Iterable[str | None]) -> "Attribute":
        """From each participant's value, with None or "" for unknown."""
        given = list(answers)
        positions = {value: code for code, value in enumerate(sorted({a for a in given if a}))}
        return cls(name, tuple(positions), np.array([positions.get(a or "", -1) for a in given], np.int32))


@dataclass(frozen=True)
class Answer:
    """A participant's own words, with the question that they answer, if there was one.

    `inferred` marks a reading of their words that a program made, such as a preference between options.
    """

    participant: str
    text: str
    question: str = ""
    inferred: bool = False
    #: The preferred option and the other one, if it is such a preference.
    prefers: tuple[str, str] | None = None


@dataclass(frozen=True)
class Opinion:
    """A real vote (1, 0 or -1) on a statement, with the rating and reason if it was rated."""

    statement: Statement
    vote: int
    rating: int | None = None
    explanation: str = ""


@dataclass(frozen=True)
class Persona:
    """`attributes` are the explicit persona; the rest is the implicit one."""

    participant: str
    attributes: Mapping[str, str] = field(default_factory=dict)
    opinions: tuple[Opinion, ...] = ()
    authored: tuple[Statement, ...] = ()
    answers: tuple[Answer, ...] = ()

    def limit_to(self, parts: str) -> "Persona":
        """The persona without the parts that a proxy may not see. `parts` is a value of `Shown`."""
        shown = Shown(parts)
        own = self if shown.implicit else Persona(self.participant, self.attributes)
        return own if shown.explicit else replace(own, attributes={})


class Shown(StrEnum):
    """The parts of a persona that a proxy may see."""

    BOTH = "both"
    EXPLICIT = "explicit"
    IMPLICIT = "implicit"
    NONE = "none"

    @property
    def explicit(self) -> bool:
        return self in (Shown.BOTH, Shown.EXPLICIT)

    @property
    def implicit(self) -> bool:
        return self in (Shown.BOTH, Shown.IMPLICIT)
