"""JR and EJR+ against every statement of a world, however many there are.

A world's generative query is exact, so one query for each level ℓ finds the strongest challenger.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairslate.agents.procedure import check_seats
from fairslate.core.arrays import Flags
from fairslate.core.axioms import MOST_LISTED, Verdict, Witness
from fairslate.core.errors import InputError
from fairslate.core.queries import APPROVES
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.scenarios.synthetic.finite import FiniteWorld
from fairslate.scenarios.synthetic.world import World


@dataclass(frozen=True)
class WorldAudit:
    """`coverage` is the share who approve something on the slate.

    `largest_uncovered` is the most of the others who share one statement. JR holds while it is under n/k.
    """

    n: int
    k: int
    jr: Verdict
    ejr_plus: Verdict
    coverage: float
    largest_uncovered: int

    def to_json(self) -> dict[str, Any]:
        return {"jr": self.jr.to_json(), "ejr_plus": self.ejr_plus.to_json(), "bjr": None}


@dataclass(frozen=True, eq=False)
class Bloc:
    """The most people who approve one statement off the slate, and fewer than `level` on it."""

    level: int
    statement: Statement | None
    size: int
    members: Flags

    def is_owed(self, n: int, k: int) -> bool:
        return Quota(n, k).owes(self.size, self.level)


@dataclass(frozen=True, eq=False)
class _Census:
    """A world's people by kind, where it has kinds, and otherwise one by one."""

    world: World

    def approvers(self, statement: Statement) -> Flags:
        if isinstance(self.world, FiniteWorld):
            return self.world.universe.approvers(int(statement.id))
        return self.world.approval(statement, np.arange(self.world.n)) >= APPROVES

    def served(self, slate: Sequence[Statement]) -> np.ndarray:
        length = len(self.world.census) if isinstance(self.world, FiniteWorld) else self.world.n
        return sum(map(self.approvers, slate), np.zeros(length, np.int32))

    def count(self, members: Flags) -> int:
        return int(self.world.census @ members if isinstance(self.world, FiniteWorld) else members.sum())

    def best_for(self, members: Flags, slate: Sequence[Statement]) -> Statement | None:
        if isinstance(self.world, FiniteWorld):
            return self.world.best_for(self.world.census * members, slate)
        return self.world.generate(np.flatnonzero(members), slate)

    def people(self, members: Flags) -> list[int]:
        flags = members[self.world.kinds] if isinstance(self.world, FiniteWorld) else members
        return np.flatnonzero(flags)[:MOST_LISTED].tolist()


def blocs(world: World, slate: Sequence[Statement], k: int) -> Iterator[Bloc]:
    """The largest bloc at level 1, and then at each level where enough people are short to matter."""
    census = _Census(world)
    served = census.served(slate)
    # Past the slate's length the group stays the same and only the quota grows.
    for level in range(1, min(k, len(slate) + 1) + 1):
        short = served < level
        size = census.count(short)
        if level == 1 or Quota(world.n, k).owes(size, level):
            statement = census.best_for(short, slate) if size else None
            members = short & (False if statement is None else census.approvers(statement))
            yield Bloc(level, statement, census.count(members), members)


def audit_world(world: World, slate: Sequence[str | Statement], k: int | None = None) -> WorldAudit:
    """Audit statements, or their ids, for k seats: by default as many as there are statements."""
    statements = list(dict.fromkeys(_statement(world, item) for item in slate))
    k = len(slate) if k is None else k
    check_seats(k, world.n)
    if len(statements) > k:
        raise InputError(f"The slate has {len(statements)} statements, more than its k = {k} seats.")
    census, found = _Census(world), list(blocs(world, statements, k))

    def verdict(candidates: Sequence[Bloc]) -> Verdict:
        for bloc in candidates:
            if bloc.statement is not None and bloc.is_owed(world.n, k):
                people = tuple(map(str, census.people(bloc.members)))
                return Verdict(False, Witness(bloc.statement.id, bloc.level, bloc.size, people))
        return Verdict(True)

    coverage = census.count(census.served(statements) > 0) / world.n
    return WorldAudit(world.n, k, verdict(found[:1]), verdict(found), coverage, found[0].size)


def _statement(world: World, item: str | Statement) -> Statement:
    if isinstance(item, Statement):
        return item
    lookup = getattr(world, "statement", Statement)
    return lookup(str(item))
