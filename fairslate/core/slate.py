"""The statements chosen, and whom each stands for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Group, Integers
from fairslate.core.notebook import html_table
from fairslate.core.statement import Statement


@dataclass(frozen=True, eq=False, repr=False)
class Slate:
    """The statement in each of up to k seats. Only with an assignment may a statement hold several.

    `assignment[i]` is participant i's seat, where the process gives seats equal groups.
    The last `filled` seats were spare, and were filled after the process ended. Under a budget of
    `words`, k is the number of groups, they differ in size, and people left over have the seat -1.
    """

    k: int
    seats: tuple[Statement, ...]
    assignment: Integers | None = None
    filled: int = 0
    words: int | None = None

    def __repr__(self) -> str:
        return f"<Slate of {self.k} seats: {[statement.id for statement in self.seats]}>"

    def _repr_html_(self) -> str:
        rows = ((s.id, s.text, s.origin, self.seats.count(s)) for s in self.statements)
        return html_table(f"A slate of {self.k} seats", ("id", "text", "origin", "seats"), rows)

    @property
    def statements(self) -> Sequence[Statement]:
        """The distinct statements, in the order of their first seats."""
        return tuple(dict.fromkeys(self.seats))

    @property
    def held(self) -> tuple[Statement, ...]:
        """The seats that the process itself gave out."""
        return self.seats[: len(self.seats) - self.filled]

    @property
    def ids(self) -> list[str]:
        return [statement.id for statement in self.statements]

    def groups(self) -> Iterator[Group]:
        """The participants assigned to each seat, if there is an assignment."""
        if self.assignment is not None:
            for seat in range(len(self.held)):
                yield np.flatnonzero(self.assignment == seat)
