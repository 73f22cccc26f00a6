"""Real votes and ratings, stored by the vote, since most people see few statements."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fairslate.core.arrays import Flags, Group, Integers

AGREE, PASS, DISAGREE = 1, 0, -1
#: No vote, in a dense array of votes.
UNSEEN = -2


@dataclass(frozen=True)
class Tally:
    agree: int
    disagree: int
    passed: int

    @property
    def total(self) -> int:
        return self.agree + self.disagree + self.passed

    def to_json(self) -> dict[str, int]:
        return {"agree": self.agree, "disagree": self.disagree, "pass": self.passed}

    @classmethod
    def of(cls, values: Integers) -> "Tally":
        return cls(*(int(np.count_nonzero(values == vote)) for vote in (AGREE, DISAGREE, PASS)))


@dataclass(frozen=True, eq=False)
class Votes:
    """The votes of n participants on m statements, as parallel arrays of positions and values.

    They are sorted by statement and then participant, with one entry a pair. Absent means unseen.
    """

    n: int
    m: int
    participant: Integers
    statement: Integers
    value: Integers

    @classmethod
    def of(cls, n: int, m: int, participant: ArrayLike, statement: ArrayLike, value: ArrayLike) -> "Votes":
        """From entries in any order. Where a pair repeats, its last entry counts."""
        people, statements = np.asarray(participant, np.int32), np.asarray(statement, np.int32)
        pairs = statements.astype(np.int64) * n + people
        if (pairs[1:] > pairs[:-1]).all():
            return cls(n, m, people, statements, np.asarray(value, np.int16))
        order = np.argsort(pairs, kind="stable")
        order = order[np.diff(pairs[order], append=-1) != 0]
        return cls(n, m, people[order], statements[order], np.asarray(value, np.int16)[order])

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> "Votes":
        """From participants × statements, with NaN for unseen."""
        columns = np.asarray(matrix, float).T
        statements, people = np.nonzero(~np.isnan(columns))
        return cls.of(columns.shape[1], len(columns), people, statements, columns[statements, people])

    def __len__(self) -> int:
        return len(self.value)

    @cached_property
    def starts(self) -> Integers:
        """Statement j's entries run from `starts[j]` to `starts[j + 1]`."""
        return np.searchsorted(self.statement, np.arange(self.m + 1))

    @cached_property
    def _by_participant(self) -> tuple[Integers, Integers]:
        order = np.argsort(self.participant, kind="stable")
        return order, np.searchsorted(self.participant[order], np.arange(self.n + 1))

    def on(self, statement: int) -> tuple[Group, Integers]:
        """Who voted on a statement, and how."""
        entries = slice(self.starts[statement], self.starts[statement + 1])
        return self.participant[entries], self.value[entries]

    def by(self, participant: int) -> tuple[Integers, Integers]:
        """What a participant voted on, and how."""
        order, starts = self._by_participant
        entries = order[starts[participant] : starts[participant + 1]]
        return self.statement[entries], self.value[entries]

    def per_statement(self, value: int | None = None) -> Integers:
        """The number of votes on each statement: all of them, or those with one value."""
        return np.bincount(
            self.statement if value is None else self.statement[self.value == value], minlength=self.m
        )

    def per_participant(self) -> Integers:
        return np.bincount(self.participant, minlength=self.n)

    def where(self, keep: Flags) -> "Votes":
        """Only the entries flagged."""
        return Votes(self.n, self.m, self.participant[keep], self.statement[keep], self.value[keep])

    def restricted(self, participants: Group | None = None, statements: Integers | None = None) -> "Votes":
        """The votes of these distinct participants on these statements, renumbered in the order given."""
        people, n = _renumber(self.participant, participants, self.n)
        columns, m = _renumber(self.statement, statements, self.m)
        keep = (people >= 0) & (columns >= 0)
        return Votes.of(n, m, people[keep], columns[keep], self.value[keep])

    def beside(self, other: "Votes") -> "Votes":
        """These statements, followed by the same participants' votes on `other`'s."""
        return Votes(
            self.n,
            self.m + other.m,
            np.concatenate([self.participant, other.participant]),
            np.concatenate([self.statement, other.statement + self.m]),
            np.concatenate([self.value, other.value]),
        )


def _renumber(positions: Integers, kept: Integers | None, size: int) -> tuple[Integers, int]:
    if kept is None:
        return positions, size
    numbers = np.full(size, -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    return numbers[positions], len(kept)


@dataclass(frozen=True, eq=False)
class Ratings:
    """Whole-number ratings from `lowest` to `highest`, of which `approving` and above approve.

    `explanations` are keyed by participant id and statement id.
    """

    entries: Votes
    lowest: int
    highest: int
    approving: int
    explanations: Mapping[tuple[str, str], str] = field(default_factory=dict)

    def vote_of(self, ratings: ArrayLike) -> Integers:
        """Agree if approving, disagree below the scale's midpoint, and pass from the midpoint up."""
        values = np.asarray(ratings, np.int16)
        agrees = values >= self.approving
        return agrees.astype(np.int16) - (~agrees & (2 * values < self.lowest + self.highest))

    def as_votes(self) -> Votes:
        return replace(self.entries, value=self.vote_of(self.entries.value))
