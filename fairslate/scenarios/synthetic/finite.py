"""Worlds with a finite universe, in which people of one kind approve the same statements.

A generative query only needs to know how many of each kind are in its group, so its cost follows the
group and the universe, not the population.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from fairslate.core.arrays import Flags, Floats, Group, Integers
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.oracles.everyone import is_everyone
from fairslate.scenarios.synthetic.world import no_such_statement, sample_statements, scenario_of

_MOST_REMEMBERED = 128_000_000
_MOST_FLOATS = 20_000_000
_MOST_LISTED = 1000
_WRITERS = 60


class Universe(Protocol):
    """Statements numbered from 0, and the kinds of people who approve each."""

    @property
    def shape(self) -> tuple[int, int]:
        """Kinds × statements."""

    def supports(self, counts: Floats) -> Floats:
        """Each statement's approvers, among `counts[kind]` people of each kind."""

    def approvers(self, index: int) -> Flags: ...

    def text(self, index: int) -> str: ...


@dataclass(frozen=True, eq=False)
class ListedUniverse:
    """A universe given outright, as a kinds × statements matrix."""

    approvals: Flags
    texts: Sequence[str] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return self.approvals.shape[0], self.approvals.shape[1]

    @cached_property
    def _floats(self) -> Floats:
        return self.approvals.astype(np.float32)

    def supports(self, counts: Floats) -> Floats:
        present = np.flatnonzero(counts)
        if self.approvals.size > _MOST_FLOATS or 8 * len(present) < len(counts):
            return np.einsum("i,ij->j", counts[present], self.approvals[present])
        return counts @ self._floats

    def approvers(self, index: int) -> Flags:
        return self.approvals[:, index]

    def text(self, index: int) -> str:
        return self.texts[index] if self.texts else f"Statement {index}"


@dataclass(frozen=True, eq=False, repr=False)
class FiniteWorld:
    """`kinds[i]` is person i's kind. Statements are numbered from "0", and ties go to the earliest."""

    name: str
    universe: Universe
    kinds: Integers
    groups: Integers | None = None
    _remembered: dict[str, Flags] = field(default_factory=dict, init=False, compare=False)

    def __repr__(self) -> str:
        return f"<World {self.name!r}: {self.n:,} people, {self.size:,} statements>"

    @property
    def n(self) -> int:
        return len(self.kinds)

    @property
    def size(self) -> int:
        """The number of statements in the universe."""
        return self.universe.shape[1]

    @cached_property
    def census(self) -> Floats:
        """How many people there are of each kind."""
        return self._count(self.kinds)

    def _count(self, kinds: Integers) -> Floats:
        return np.bincount(kinds, minlength=self.universe.shape[0]).astype(np.float32)

    def statement(self, name: str | int) -> Statement:
        if not (str(name).isdecimal() and int(name) < self.size):
            raise no_such_statement(str(name))
        return Statement(str(int(name)), self.universe.text(int(name)), "generated")

    def approval(self, statement: Statement, participants: Group) -> np.ndarray:
        if not is_everyone(participants, self.n):
            return self.universe.approvers(int(statement.id))[self.kinds[participants]]
        # Repeated runs keep asking everyone about the same few statements.
        answers = self._remembered.get(statement.id)
        if answers is None:
            if len(self._remembered) * self.n > _MOST_REMEMBERED:
                self._remembered.clear()
            answers = self.universe.approvers(int(statement.id)).take(self.kinds)
            answers.flags.writeable = False
            self._remembered[statement.id] = answers
        return answers

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        counts = self.census if len(participants) == self.n else self._count(self.kinds[participants])
        # With two levels, the most approved statement also has the keenest r-th supporter.
        return self.best_for(counts, excluded if rank is None else ())

    def best_for(self, counts: Floats, excluded: Sequence[Statement] = ()) -> Statement | None:
        """The generative query, for a group given as a count of each kind."""
        supports = self.universe.supports(counts)
        supports[[int(statement.id) for statement in excluded]] = -1
        best = int(supports.argmax())
        return self.statement(best) if supports[best] >= 0 else None

    def written_by(self, person: int, rng: np.random.Generator) -> Statement | None:
        """Any one of the statements that this person approves."""
        approved = np.flatnonzero(self.universe.supports(self._count(self.kinds[[person]])))
        return self.statement(int(rng.choice(approved))) if len(approved) else None

    def scenario(self, statements: int | None = None, seed: int = 0) -> Scenario:
        """Ballots on what `statements` random people write; by default on all of a small universe."""
        if statements is None and self.size <= _MOST_LISTED:
            return scenario_of(self, map(self.statement, range(self.size)), self.name)
        return scenario_of(self, sample_statements(self, statements or _WRITERS, seed), self.name)
