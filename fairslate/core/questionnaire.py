"""Multiple-choice questions, the people who answered them, and predictions of their answers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, runtime_checkable

_NO_OPINION = re.compile(
    r"(refused?|no answer|not sure|unsure|(i )?(don['’]t|do not) know|no opinion|prefer not\b.*"
    r"|not applicable|does(n['’]t| not) apply.*)",
    re.IGNORECASE,
)
_NO_OPINION_CODE = re.compile(rf"-\d+|9?9[789]|{_NO_OPINION.pattern}", re.IGNORECASE)
_NEUTRAL = re.compile(r"\b(neither|difference|about (the )?(right|same)|equally|no (impact|effect))\b", re.I)


@dataclass(frozen=True)
class SurveyQuestion:
    """A multiple-choice question.

    `ordered` says that the choices are listed along a scale, as a questionnaire lists them.
    """

    id: str
    text: str
    choices: tuple[str, ...]
    topic: str = ""
    ordered: bool = True

    @cached_property
    def scale(self) -> tuple[float | None, ...]:
        """Each choice's place from -1 to 1, or None for one that is off the scale, such as "Refused".

        >>> SurveyQuestion("q", "It is", ("Better", "Worse", "No difference", "Refused")).scale
        (-1.0, 1.0, 0.0, None)
        """
        places: list[float | None] = [None] * len(self.choices)
        # In a coded column that counts from 1, codes such as -1 and 99 stand for no opinion.
        coded = self.choices[0] == "1" and "0" not in self.choices
        off = (_NO_OPINION_CODE if coded else _NO_OPINION).fullmatch
        on = [i for i, choice in enumerate(self.choices) if not off(choice)]
        if not self.ordered or len(on) < 2:
            return tuple(places)
        # Pollsters list the middle option last.
        if len(on) % 2 and _NEUTRAL.search(self.choices[on[-1]]):
            places[on.pop()] = 0.0
        for step, i in enumerate(on):
            places[i] = 2 * step / (len(on) - 1) - 1
        return tuple(places)

    def side(self, choice: int) -> int:
        """The choice's class for collapsed accuracy.

        Four or more ordered choices become two: the first half of the scale, and the rest.
        """
        if len(self.choices) < 4 or all(place is None for place in self.scale):
            return choice
        second_half = next(i for i, place in enumerate(self.scale) if place is not None and place > 0)
        return int(choice >= second_half or self.scale[choice] is None)


@dataclass(frozen=True)
class Respondent:
    """One person: attributes by name, and the index of their choice by question id.

    `history` names the answers that the input itself sets apart as the person's past, where it does.
    `weight` is their survey weight.
    """

    id: str
    attributes: Mapping[str, str] = field(default_factory=dict)
    answers: Mapping[str, int] = field(default_factory=dict)
    history: tuple[str, ...] | None = None
    weight: float = 1.0


@dataclass(frozen=True)
class Survey:
    """Questions by id, the people who answered them, and notes on how they were read."""

    questions: Mapping[str, SurveyQuestion]
    respondents: tuple[Respondent, ...]
    notes: tuple[str, ...] = ()

    def topic_of(self, respondent: Respondent) -> str:
        """The topic of most of the person's answers."""
        topics = Counter(self.questions[id].topic for id in respondent.answers)
        return max(sorted(topics), key=topics.__getitem__, default="")


@dataclass(frozen=True)
class PastAnswer:
    """One opinion in a person's history."""

    question: SurveyQuestion
    choice: int

    @property
    def answer(self) -> str:
        return self.question.choices[self.choice]


@dataclass(frozen=True)
class Case:
    """Everything that a method may know of a person when it predicts one answer.

    The true answer is deliberately not here, so that it cannot reach a prompt.
    """

    person: str
    attributes: tuple[tuple[str, str], ...]
    history: tuple[PastAnswer, ...]
    question: SurveyQuestion


@dataclass(frozen=True)
class Prediction:
    """A predicted choice (None when the method gave none), and how it was reached.

    `votes` holds each sampled answer before the majority. `kept` names the attributes that passed
    the filter. `rankings` holds question ids as the model ranked them, before any repair, once for
    each shuffle. `nearest` holds the same questions by similarity. `shown` are the opinions used.
    """

    choice: int | None
    explanation: str = ""
    probabilities: tuple[float, ...] | None = None
    votes: tuple[int | None, ...] = ()
    kept: tuple[str, ...] | None = None
    rankings: tuple[tuple[str, ...], ...] = ()
    nearest: tuple[str, ...] = ()
    shown: tuple[str, ...] = ()
    #: The model was asked to filter, but its reply could not be read, so every attribute was shown.
    unfiltered: bool = False


@runtime_checkable
class Predictor(Protocol):
    """A method of predicting answers: one prediction for each case, in order."""

    def predict(self, cases: Sequence[Case]) -> Sequence[Prediction]: ...


def is_no_opinion(choice: str) -> bool:
    """Whether a choice declines the question, as "Refused" and "Not sure" do."""
    return bool(_NO_OPINION.fullmatch(choice))
