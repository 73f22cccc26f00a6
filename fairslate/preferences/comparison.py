"""The question that every method answers, and the form of its answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Protocol, runtime_checkable


class Preference(StrEnum):
    """What a text says about two options, A and B."""

    NONE = "none"
    A = "a"
    B = "b"
    EQUAL = "equal"

    @property
    def mirrored(self) -> Preference:
        """The same preference once A and B have changed places."""
        return {Preference.A: Preference.B, Preference.B: Preference.A}.get(self, self)


CLASSES = tuple(Preference)
MIRROR = [CLASSES.index(preference.mirrored) for preference in CLASSES]

#: Why there is no answer: the model's reply, the model's context, or the question itself.
Failure = Literal["unreadable", "too long", "invalid"]


def likeliest(probabilities: Sequence[float]) -> Preference:
    """The most probable class. A dead heat between A and B favours neither."""
    best = CLASSES[max(range(len(CLASSES)), key=lambda index: probabilities[index])]
    return Preference.NONE if best is Preference.A and probabilities[1] == probabilities[2] else best


@dataclass(frozen=True)
class Option:
    """Something that people choose between, with the other names that they call it by."""

    name: str
    aliases: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


@dataclass(frozen=True)
class Comparison:
    """A text and two options, with the right answer where it is known.

    `others` are further options in play, so that "Park Lane" is not taken for a mention of "Park".
    """

    text: str
    a: Option
    b: Option
    label: Preference | None = None
    id: str = ""
    others: tuple[Option, ...] = ()

    @property
    def swapped(self) -> Comparison:
        label = None if self.label is None else self.label.mirrored
        return Comparison(self.text, self.b, self.a, label, self.id, self.others)


@dataclass(frozen=True)
class Judgement:
    """A method's answer. Without one, `preference` is None, `failure` is set and `note` says why.

    `probabilities` follow the order of `CLASSES`. `orders` holds the answers to (A, B) and to (B, A)
    where both were asked, each in terms of the original A and B.
    """

    preference: Preference | None
    probabilities: tuple[float, ...] | None = None
    note: str = ""
    failure: Failure | None = None
    retries: int = 0
    summarised: bool = False
    orders: tuple[Preference | None, Preference | None] | None = None


@dataclass(frozen=True)
class Examples:
    """Labelled comparisons to learn from. `origin` says where they and their labels came from.

    `caution` is added to a linear model's log odds of "none", for examples that are tidier than real text.
    """

    rows: tuple[Comparison, ...]
    origin: str
    caution: float = 0.0


@runtime_checkable
class Comparer(Protocol):
    """Anything that answers comparisons, one judgement each and in order."""

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]: ...
