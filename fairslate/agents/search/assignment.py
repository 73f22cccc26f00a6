"""Assign people to seats of fixed sizes, for the greatest total value.

`values` is seats × participants, and `seat` gives each participant's seat. Work and memory grow with
n × k, where a general assignment solver would need an n × n matrix.
"""

from itertools import combinations, pairwise

import numpy as np

from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.quota import Quota
from fairslate.core.weights import enough

_TINY = 1e-6  # Smaller gains are rounding.
_PRICE_SWEEPS = 25


def total_value(values: Floats, seat: Integers) -> float:
    return float(values[seat, np.arange(len(seat))].sum(dtype=float))


def optimal_assignment(values: Floats, seat: Integers) -> Integers:
    """The best assignment with the same group sizes as `seat`.

    An assignment is optimal when no cycle of seats gains by each passing a member to the next.
    """
    groups = _groups(seat, len(values))
    # Where groups are large, trading in pairs settles most people before any cycle is searched for.
    for _ in range(2 if len(seat) > len(values) ** 2 else 0):
        for pair in combinations(range(len(values)), 2):
            _pass_along(values, groups, list(pair))
    best_move = np.array([_best_moves(values, groups, source) for source in range(len(values))])
    while (cycle := _gaining_cycle(best_move)) and _pass_along(values, groups, cycle):
        best_move[cycle] = [_best_moves(values, groups, source) for source in cycle]
    return _seats(groups, seat)


def equal_groups(values: Floats, seat: Integers, weights: Integers | None) -> Integers:
    """`optimal_assignment` or, with weights, a good one whose groups differ by at most the heaviest person.

    That problem is hard. Seats get prices at which they draw equal weights, and then fill in turn.
    """
    if weights is None:
        return optimal_assignment(values, seat)
    k, quota = len(values), Quota(int(weights.sum()), len(values))
    # People with equal values would otherwise all move at one price.
    values = values + 1e-4 * np.random.default_rng(0).random(values.shape)
    prices = np.zeros(k)
    for each in list(range(k)) * (_PRICE_SWEEPS if k > 1 else 0):
        lead = values[each] - best_elsewhere(values, prices, each)
        order = np.argsort(-lead)
        last = len(enough(order, quota.needed(), weights))
        prices[each] = lead[order[last - 1 : last + 1]].mean()
    seat = np.full(len(weights), k - 1, np.int32)
    for each in range(k - 1):
        free = np.flatnonzero(seat == k - 1)
        lead = values[each, free] - best_elsewhere(values[each:, free], prices[each:], 0)
        wanted = quota.needed(each + 1) - int(weights[seat < each].sum())
        seat[enough(free[np.argsort(-lead)], wanted, weights)] = each
    return seat


def reassign_after_swap(values: Floats, seat: Integers, changed: int) -> Integers:
    """A quick, good assignment after one seat's statement has changed."""
    groups = _groups(seat, len(values))
    others = [other for other in range(len(values)) if other != changed]
    for other in others * 2:
        _pass_along(values, groups, [changed, other])
    return _seats(groups, seat)


def seat_prices(values: Floats, sweeps: int = 3) -> Floats:
    """Prices at which each seat is the first choice of about an equal number of people."""
    k, n = values.shape
    prices, size = np.zeros(k, np.float32), max(1, n // k)
    for seat in list(range(k)) * (sweeps if k > 1 else 0):
        prices[seat] = np.partition(values[seat] - best_elsewhere(values, prices, seat), -size)[-size]
    return prices


def best_elsewhere(values: Floats, prices: Floats, seat: int) -> Floats:
    """What each participant would get, net of its price, in the best other seat."""
    if len(values) == 1:
        return np.zeros(values.shape[1], np.float32)
    return np.delete(values - prices[:, None], seat, axis=0).max(axis=0)


def _groups(seat: Integers, k: int) -> list[Group]:
    return [np.flatnonzero(seat == each) for each in range(k)]


def _seats(groups: list[Group], like: Integers) -> Integers:
    seat = np.empty_like(like)
    for number, group in enumerate(groups):
        seat[group] = number
    return seat


def _best_moves(values: Floats, groups: list[Group], source: int) -> Floats:
    """The most that any one member of a seat gains by moving to each seat."""
    theirs = values[:, groups[source]]
    return (theirs - theirs[source]).max(axis=1).astype(float)


def _pass_along(values: Floats, groups: list[Group], cycle: list[int]) -> bool:
    """Each seat of the cycle passes to the next as many members as gain the cycle something."""
    steps = list(pairwise([*cycle, cycle[0]]))
    gains = [values[target][groups[source]] - values[source][groups[source]] for source, target in steps]
    best = [float(gain.max()) for gain in gains]
    if sum(best) <= _TINY:
        return False
    # Only those who could gain beside the best of every other seat need sorting.
    hopeful = [np.flatnonzero(gain >= top - sum(best)) for gain, top in zip(gains, best, strict=True)]
    keenest = [
        some[np.argsort(-gain[some], kind="stable")] for gain, some in zip(gains, hopeful, strict=True)
    ]
    most = min(map(len, keenest))
    together = np.sum(
        [gain[order[:most]] for gain, order in zip(gains, keenest, strict=True)], axis=0, dtype=float
    )
    count = int(np.count_nonzero(together > _TINY))
    leaving = [groups[source][order[:count]] for source, order in zip(cycle, keenest, strict=True)]
    for place, source in enumerate(cycle):
        groups[source][keenest[place][:count]] = leaving[place - 1]
    return count > 0


def _gaining_cycle(gain: Floats) -> list[int]:
    """A cycle of seats with a positive total gain, by Bellman and Ford's method; empty if there is none."""
    k = len(gain)
    reach, before = np.zeros(k), np.full(k, -1)
    while True:
        offers = reach[:, None] + gain - _TINY
        better = offers.max(axis=0) > reach + 1e-12
        if not better.any():
            return []
        before[better], reach[better] = offers.argmax(axis=0)[better], offers.max(axis=0)[better]
        trail, seat = [], int(np.where(better, reach, -1).argmax())
        while seat >= 0 and seat not in trail:
            trail.append(seat)
            seat = int(before[seat])
        if seat >= 0:
            return trail[trail.index(seat) :][::-1]
