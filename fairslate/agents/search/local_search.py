"""Improve a balanced slate, since choosing greedily leaves the last group with leftovers.

A step swaps one seat's statement or reassigns people. It is kept only if it raises the total value
of people's own seats and BJR still holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairslate.agents.search.assignment import (
    best_elsewhere,
    optimal_assignment,
    reassign_after_swap,
    seat_prices,
    total_value,
)
from fairslate.core.arrays import Floats, Integers
from fairslate.core.axioms import largest_underserved
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate

#: A camp's second seat goes to another statement if that costs its members less than this much value each.
REPEAT_COST = 0.04
#: Trying a swap costs k steps, and the best assignment k². So past the first number of seats swaps are
#: judged on a quick assignment, and past the second, people are reassigned but no statement is swapped.
THOROUGH_SEATS, MOST_SEATS = 12, 40
_TRIES_A_SEAT = 4
_SAMPLED_PEOPLE = 1000  # Swaps are proposed on this many people, and judged on everyone.


@dataclass(frozen=True, eq=False)
class _Seating:
    seats: list[int]
    assignment: Integers
    values: Floats

    @property
    def score(self) -> float:
        repeats = len(self.seats) - len(set(self.seats))
        return total_value(self.values, self.assignment) - REPEAT_COST * repeats * self.group_size

    @property
    def group_size(self) -> float:
        return len(self.assignment) / len(self.seats)


def improve_slate(slate: Slate, pool: Pool) -> Slate:
    """A slate with the same group sizes that is at least as good, and no further from BJR.

    Its trades are person for person, so everyone must weigh the same.
    """
    if slate.assignment is None:
        return slate
    seats = pool.columns_of(slate.seats)
    search = _SwapSearch(pool, _Seating(seats, slate.assignment, pool.values(seats)))
    search.reassign()
    for _ in range(6 if len(seats) <= THOROUGH_SEATS else 2 if len(seats) <= MOST_SEATS else 0):
        if not [seat for seat in range(len(seats)) if search.swap(seat)]:
            break
        if len(seats) > THOROUGH_SEATS:
            search.reassign()
    best = search.best
    return replace(
        slate, seats=tuple(pool.statements[seat] for seat in best.seats), assignment=best.assignment
    )


class _SwapSearch:
    def __init__(self, pool: Pool, first: _Seating) -> None:
        self.pool, self.best = pool, first
        # A noisy or sampled process may start from a violation, which must then not grow.
        self.most_underserved = max(pool.quota(len(first.seats)).needed() - 1, self._underserved(first))
        self.sample = np.unique(np.linspace(0, pool.n - 1, _SAMPLED_PEOPLE).astype(np.intp))
        self.sample_values = pool.values(np.arange(pool.m), self.sample)

    def _underserved(self, draft: _Seating) -> int:
        return largest_underserved(self.pool, draft.seats, draft.assignment).size

    def _keep_if_better(self, draft: _Seating) -> bool:
        better = draft.score > self.best.score + 1e-4 and self._underserved(draft) <= self.most_underserved
        if better:
            self.best = draft
        return better

    def reassign(self) -> None:
        self._keep_best_assignment(self.best)

    def _keep_best_assignment(self, draft: _Seating) -> bool:
        """Try the best assignment, and if that breaks BJR, the best that puts levels first."""
        best = replace(draft, assignment=optimal_assignment(draft.values, draft.assignment))
        if best.score <= self.best.score + 1e-4:
            return False
        if self._keep_if_better(best):
            return True
        by_level = draft.values + self.pool.levels(draft.seats)
        return self._keep_if_better(replace(draft, assignment=optimal_assignment(by_level, best.assignment)))

    def swap(self, seat: int) -> bool:
        """Give a seat to a better statement, if one can be found."""
        drafts = sorted(self._swaps(seat), key=lambda draft: -draft.score)
        if len(self.best.seats) > THOROUGH_SEATS:
            return any(self._keep_if_better(draft) for draft in drafts)
        # The quick assignment falls a little short of the best, so a near miss may still win.
        hopeful = [draft for draft in drafts if draft.score > self.best.score - 0.02 * draft.group_size]
        return any(self._keep_best_assignment(draft) or self._keep_if_better(draft) for draft in hopeful)

    def _swaps(self, seat: int) -> Iterator[_Seating]:
        for column in self._promising(seat):
            seats, values = self.best.seats.copy(), self.best.values.copy()
            seats[seat], values[seat] = column, self.pool.values([column])[0]
            yield _Seating(seats, reassign_after_swap(values, self.best.assignment, seat), values)

    def _promising(self, seat: int) -> list[int]:
        """The statements whose keenest sample would gain most over what the other seats offer them."""
        seats = self.best.seats
        others = seats[:seat] + seats[seat + 1 :]
        values, size = self.sample_values[seats], max(1, len(self.sample) // len(seats))
        gains = self.sample_values - best_elsewhere(values, seat_prices(values), seat)
        gains.partition(-size, axis=1)
        promise = gains[:, -size:].mean(axis=1)
        promise[others] -= REPEAT_COST
        wanted = self.pool.seatable_with(others) & (promise > promise[seats[seat]])
        order = np.argsort(-promise, kind="stable")
        return order[wanted[order]][:_TRIES_A_SEAT].tolist()
