"""BJR for somebody else's slate, which comes with no groups: look for equal ones that satisfy it."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from fairslate.agents.search.assignment import equal_groups
from fairslate.core import axioms, bits
from fairslate.core.arrays import Integers
from fairslate.core.axioms import Verdict
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate

_REPAIRS, _MOST_WAYS = 16, 15


def seat_equally(pool: Pool, given: Sequence[int], k: int, strict: bool = False) -> tuple[Slate, Verdict]:
    """The best groups found. BJR fails only if it does under any groups, and is undecided if none were found.

    Seats that `given` leaves spare go to its own statements.
    """
    allowed, everyone = axioms.challengers(pool, given, strict), bits.everyone(pool.n)
    above = [
        axioms.largest(pool, layer, everyone & ~np.bitwise_or.reduce(layer[list(given)]), allowed, level)
        for level, layer in enumerate(pool.layers, pool.lowest + 1)
    ]
    verdict = max(above, key=lambda coalition: coalition.size).verdict(pool, k)
    tried = []
    for seats in _ways(pool, list(given), k):
        assignment: Integers = np.arange(pool.n) % k
        fit = (pool.levels(seats) + pool.values(seats)).astype(np.float32)
        for attempt in range(_REPAIRS):
            assignment = equal_groups(fit, assignment, pool.weights)
            worst = axioms.largest_underserved(pool, seats, assignment, strict=strict)
            tried.append((worst.size, Slate(k, tuple(pool.statements[seat] for seat in seats), assignment)))
            if not verdict or not pool.quota(k).owes(worst.size):
                return tried[-1][1], verdict
            # The level that the coalition is owed counts for more and more.
            owed = pool.layers[worst.level - pool.lowest - 1][seats] & worst.members
            fit += 0.2 * 1.3**attempt * bits.unpack(owed, pool.n)
    return min(tried, key=lambda each: each[0])[1], Verdict(None)


def _ways(pool: Pool, given: list[int], k: int) -> Iterator[list[int]]:
    """Ways to share the spare seats, first by D'Hondt's rule on people's first choices."""
    distinct, seats = list(dict.fromkeys(given)), given.copy()
    firsts = np.bincount(pool.grades(distinct).argmax(axis=0), pool.weights, len(distinct))
    while len(seats) < k:
        seats.append(distinct[int(np.argmax(firsts / [seats.count(each) + 1 for each in distinct]))])
    yield seats
    if (spare := k - len(given)) and comb(len(distinct) + spare - 1, spare) <= _MOST_WAYS:
        ways = ([*given, *more] for more in combinations_with_replacement(distinct, spare))
        yield from (way for way in ways if sorted(way) != sorted(seats))
