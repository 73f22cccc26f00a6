"""A slate's strongest challengers in a world. Its generative query is exact, so one a level finds them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Flags
from fairslate.core.axioms import MOST_LISTED
from fairslate.core.queries import APPROVES
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.scenarios.synthetic.finite import FiniteWorld
from fairslate.scenarios.synthetic.world import World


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
class Census:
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
    census = Census(world)
    served = census.served(slate)
    # Past the slate's length the group stays the same and only the quota grows.
    for level in range(1, min(k, len(slate) + 1) + 1):
        short = served < level
        size = census.count(short)
        if level == 1 or Quota(world.n, k).owes(size, level):
            statement = census.best_for(short, slate) if size else None
            members = short & (False if statement is None else census.approvers(statement))
            yield Bloc(level, statement, census.count(members), members)
