"""One question of a survey, with everyone's answer to it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fairslate.core.arrays import Floats, Group, Integers

#: A `scale` has points from least to most approving. A `fact` describes the person, and is no opinion.
QuestionKind = Literal["scale", "choice", "ticks", "ranking", "number", "text", "fact"]
NO_ANSWER = -1


@dataclass(frozen=True, eq=False)
class Question:
    """A question, and what each participant answered.

    For most kinds, `answers[i]` is a position in `options`, which holds the points of a scale, the choices,
    or the distinct numbers or texts that people gave. For `ticks` and `ranking`, `answers` has a row a person
    and a column an option: 0 is "not chosen", and anything above is a tick, or a place counted from 1.
    Someone who did not answer has NO_ANSWER throughout.

    `statements` are the ids of the statements made from the question: one for a scale, and otherwise one for
    each option, with "" where an option has none. They may since have been set aside.
    `votes` gives the vote that each point of a scale stands for, with None for one that is off the scale.
    `ordered` says that the options have an order of their own. `group` is the question above a grid's rows.
    """

    id: str
    wording: str
    kind: QuestionKind
    options: tuple[str, ...]
    answers: Integers
    statements: tuple[str, ...] = ()
    votes: tuple[int | None, ...] = ()
    ordered: bool = False
    group: str = ""

    @property
    def answered(self) -> Group:
        """The positions of those who answered."""
        given = self.answers != NO_ANSWER
        return np.flatnonzero(given if given.ndim == 1 else given.any(axis=1))

    def totals(self, weights: Floats | None = None) -> Floats:
        """For each option, the number of people who gave, ticked or ranked it, or their total weight."""
        people = self.answered
        counts = np.ones(len(people)) if weights is None else weights[people]
        if self.answers.ndim == 2:
            return counts @ (self.answers[people] > 0)
        return np.bincount(self.answers[people], counts, len(self.options)).astype(float)

    def among(self, group: Group) -> "Question":
        """The same question, with only these participants' answers."""
        return replace(self, answers=self.answers[group])
