"""What a world is: n people and a universe of statements, with exact answers to both queries."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Protocol, runtime_checkable

import numpy as np
from pydantic import Field

from fairslate.core import bits
from fairslate.core.errors import InputError
from fairslate.core.ids import NumberedIds
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle
from fairslate.core.scenario import Scenario, Source
from fairslate.core.statement import Statement

#: Counts up to this are exact in the 32-bit floats that matrix products are fastest in.
MOST_PEOPLE = 2**24
People = Annotated[int, Field(ge=1, le=MOST_PEOPLE)]
Seed = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]


@runtime_checkable
class World(ApprovalOracle, GenerativeOracle, Protocol):
    """Both oracles at once. Generation is exact, which is what makes an audit of the whole universe exact.

    The built-in worlds also have `groups` (a label a person, 0 for the largest, or None),
    `statement(id)`, `written_by(person, rng)` and `scenario()`.
    """

    @property
    def n(self) -> int: ...


def no_such_statement(name: str) -> InputError:
    return InputError(f"This world has no statement {name!r}. Use the ids that a process returned on it.")


def sample_statements(world: World, count: int, seed: int) -> list[Statement]:
    """The distinct statements of `count` random people, who each write one that they approve."""
    rng = np.random.default_rng(seed)
    write: Callable[[int, np.random.Generator], Statement | None] = getattr(
        world, "written_by", lambda person, rng: world.generate(np.array([person]))
    )
    drafts = [write(int(person), rng) for person in rng.choice(world.n, min(count, world.n), replace=False)]
    return list(dict.fromkeys(draft for draft in drafts if draft is not None))


def scenario_of(world: World, statements: Iterable[Statement], title: str = "world") -> Scenario:
    """Everyone's ballot on some of the world's statements."""
    listed: Sequence[Statement] = tuple(statements)
    if not listed:
        raise InputError("Nobody who was asked approves any statement of this world, so there is no ballot.")
    everyone = np.arange(world.n)
    ballots = np.stack([bits.pack(world.approval(each, everyone) >= APPROVES) for each in listed])
    return Scenario(NumberedIds(world.n), listed, ballots=ballots, source=Source(title, fictional=True))
