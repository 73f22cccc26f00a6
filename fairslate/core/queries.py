"""The two queries through which a process sees a population, and what a process is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from fairslate.core.arrays import Floats, Group
from fairslate.core.statement import Statement

#: The lowest grade that approves.
APPROVES = 1


@runtime_checkable
class ApprovalOracle(Protocol):
    def approval(self, statement: Statement, participants: Group) -> Floats:
        """Each participant's grade for a statement.

        A grade of 1 or more approves, so booleans will do. The whole part is the level that
        BJR compares, and the fraction only breaks ties.
        """
        ...


@runtime_checkable
class GenerativeOracle(Protocol):
    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        """The statement that most of these participants approve of, or None if none is left.

        It is neither in `excluded` nor a near-duplicate of a statement there. Given a rank r, it is
        the statement whose r-th keenest supporter is keenest. That query fills equal seats, of which
        one statement may hold several, so it may return an excluded statement itself. With
        survey weights, the rank is a weight.
        """
        ...


@dataclass(frozen=True, eq=False)
class Round:
    """One round of a process.

    The round looked at `considered` participants, of whom `support` approved `statement`, and
    gave it a seat if `seated`. `level` is the paper's ℓ. A process that assigns equal groups
    names the seat's `members`.
    """

    statement: Statement | None
    seated: bool
    considered: int
    support: int
    level: int = 1
    members: Group | None = None


#: A generator function `process(n, k, approval_oracle, generative_oracle)` that yields its rounds.
#: It is given `rng`, `weights`, and any other setting, if it has a keyword argument of that name.
Process = Callable[..., Iterator[Round]]
