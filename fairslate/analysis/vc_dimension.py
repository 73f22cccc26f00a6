"""The VC dimension of some statements: the d in the sampling bound, for one's own data."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairslate.agents.processes.sampled import sample_bound
from fairslate.core import bits
from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.oracles.proxies.votes.pools import pool_of
from fairslate.scenarios.synthetic.finite import FiniteWorld
from fairslate.scenarios.synthetic.spatial import Intervals
from fairslate.scenarios.synthetic.world import World

# The search is limited by work and not by the clock, so that it gives one answer on every machine.
EFFORT = 200_000_000
_STEP_COST = 20_000
_MOST_PARTICIPANTS = 4096
_MOST_CELLS, _MOST_STATEMENTS = 20_000_000, 50_000


@dataclass(frozen=True)
class VCDimension:
    """`shattered` lists `low` participants (rows), each subset of whom is some statement's exact support."""

    low: int
    high: int
    shattered: tuple[int, ...]

    @property
    def exact(self) -> bool:
        return self.low == self.high

    def bound(self, k: int, delta: float = 0.05, constant: float = 1.0) -> int:
        """The people a query must see by Theorem 6, for k seats and the upper end of this dimension."""
        return sample_bound(k, self.high, delta, constant)


def vc_dimension(approvals: ArrayLike | Scenario | World | Pool, *, effort: int = EFFORT) -> VCDimension:
    """The most participants that the statements shatter, in a scenario, a world or a matrix.

    A matrix is participants × statements. A scenario's unseen votes are predicted by the vote model.

    The answer is exact when the search ends within `effort` (roughly, matrix entries read; the default
    is about a second). Otherwise the largest shattered set found is the lower bound, and log₂ of the
    number of distinct statements the upper one.

    >>> vc_dimension([[0, 1, 0, 1], [0, 0, 1, 1], [0, 0, 0, 1]])
    VCDimension(low=2, high=2, shattered=(0, 1))
    """
    if isinstance(approvals, World):
        return _of_world(approvals, effort)
    if isinstance(approvals, Scenario | Pool):
        pool = pool_of(approvals) if isinstance(approvals, Scenario) else approvals
        if pool.n * pool.m > _MOST_CELLS:
            return VCDimension(0, pool.m.bit_length() - 1, ())
        approvals = bits.unpack(pool.approvals, pool.n).T
    matrix = np.asarray(approvals)
    if matrix.ndim != 2 or 0 in matrix.shape or not np.isin(matrix, (0, 1)).all():
        raise InputError("vc_dimension takes a participants × statements matrix of 0s and 1s, not empty.")
    matrix = matrix.astype(bool)
    people = _distinct_rows(matrix)
    matrix = matrix[people]
    matrix = matrix[:, _distinct_rows(matrix.T)]
    ceiling = min(matrix.shape[1].bit_length() - 1, len(people))

    # People who approve about half of the statements split them best.
    order = np.argsort(np.abs(2 * matrix.sum(axis=1) - matrix.shape[1]), kind="stable")[:_MOST_PARTICIPANTS]
    search = _ShatterSearch(matrix[order].astype(np.float32), ceiling, effort)
    search.extend((), np.zeros(matrix.shape[1], dtype=np.int64), np.arange(len(order)))
    complete = search.effort > 0 and len(order) == len(people)
    shattered = tuple(sorted(int(people[order[row]]) for row in search.best))
    return VCDimension(len(shattered), len(shattered) if complete else ceiling, shattered)


def _of_world(world: World, effort: int) -> VCDimension:
    if isinstance(world, Intervals):
        # Two people are shattered if one interval holds both, and no interval skips the middle of three.
        order = np.unique(world.points, return_index=True)[1]
        pairs = np.flatnonzero(np.diff(world.points[order]) <= world.side)
        shattered = order[pairs[0] : pairs[0] + 2] if len(pairs) else order[:1]
        return VCDimension(len(shattered), len(shattered), tuple(sorted(shattered.tolist())))
    if not isinstance(world, FiniteWorld):
        raise InputError(
            "This world's statements cannot be listed. Give vc_dimension a scenario of some of them."
        )
    kinds, people = np.unique(world.kinds, return_index=True)
    if world.size > _MOST_STATEMENTS or world.size * len(world.census) > _MOST_CELLS:
        return VCDimension(0, world.size.bit_length() - 1, ())
    table = np.array([world.universe.approvers(index)[kinds] for index in range(world.size)])
    found = vc_dimension(table.T, effort=effort)
    return replace(found, shattered=tuple(sorted(people[list(found.shattered)].tolist())))


def _distinct_rows(matrix: NDArray[np.bool_]) -> NDArray[np.intp]:
    packed = np.ascontiguousarray(np.packbits(matrix, axis=1))
    return np.sort(np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)[1])


@dataclass
class _ShatterSearch:
    """Depth first over shattered sets; every subset of one is shattered too."""

    matrix: NDArray[np.float32]
    ceiling: int
    effort: int
    best: tuple[int, ...] = ()

    def extend(self, chosen: tuple[int, ...], pattern: NDArray[np.int64], others: NDArray[np.intp]) -> None:
        """`pattern` says, as a binary number for each statement, which of the chosen approve it."""
        if len(chosen) > len(self.best):
            self.best = chosen
        if len(self.best) == self.ceiling or not len(others):
            return
        self.effort -= _STEP_COST + len(others) * self.matrix.shape[1]
        by_pattern = np.argsort(pattern, kind="stable")
        sizes = np.bincount(pattern)
        approved = np.add.reduceat(self.matrix[others][:, by_pattern], np.cumsum(sizes) - sizes, axis=1)
        # Adding a person halves every pattern, and the smallest half limits how many more can follow.
        smallest = np.minimum(approved, sizes - approved).min(axis=1)
        order = np.argsort(-smallest, kind="stable")[: np.count_nonzero(smallest)]
        others, smallest = others[order], smallest[order]
        for position, person in enumerate(others):
            reach = len(chosen) + min(int(smallest[position]).bit_length(), len(others) - position)
            if reach <= len(self.best) or len(self.best) == self.ceiling:
                return
            if self.effort <= 0 and len(chosen) < len(self.best):
                return
            split = 2 * pattern + self.matrix[person].astype(np.int64)
            self.extend((*chosen, int(person)), split, others[position + 1 :])
