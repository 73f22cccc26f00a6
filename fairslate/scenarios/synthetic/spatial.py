"""People as points in the unit cube, and statements as the intervals or boxes that hold their approvers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fairslate.core.arrays import Flags, Floats, Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.scenarios.synthetic.finite import FiniteWorld
from fairslate.scenarios.synthetic.world import (
    People,
    Seed,
    no_such_statement,
    sample_statements,
    scenario_of,
)

MOST_BOXES = 20_000_000
Length = Annotated[float, Field(gt=0, le=1)]
Layout = Literal["clustered", "uniform"]
Clusters = Annotated[int, Field(ge=1, le=10_000)]


def scatter(
    n: int, dimensions: int, population: Layout, clusters: int, spread: float, seed: int
) -> tuple[Floats, Integers | None]:
    """Points, and their clusters. A seed fixes the clusters whatever n is, so that sizes can be compared."""
    rng = np.random.default_rng(seed)
    if population == "uniform":
        return rng.random((n, dimensions)), None
    centres = rng.uniform(0.1, 0.9, (clusters, dimensions))
    weights = np.sort(rng.dirichlet(np.full(clusters, 4.0)))[::-1]
    groups = rng.choice(clusters, n, p=weights)
    points = centres.take(groups, axis=0) + spread * rng.standard_normal((n, dimensions))
    # Folded back at the walls, since clipping would pile people up on them.
    outside = (points < 0) | (points > 1)
    points[outside] = 1 - np.abs(1 - points[outside] % 2)
    return points, groups


@dataclass(frozen=True)
class Boxes:
    """Every box with its corners on the grid and no side over `longest` cells. A kind is a cell."""

    dimensions: int
    grid: int
    longest: int

    @cached_property
    def _sides(self) -> list[tuple[int, int]]:
        """The longest come first, so that a tie goes to a box that leaves nobody out needlessly."""
        return [(a, a + span) for span in range(self.longest, 0, -1) for a in range(self.grid - span + 1)]

    @cached_property
    def _spelled(self) -> list[str]:
        return [f"[{start / self.grid:.3g}, {end / self.grid:.3g})" for start, end in self._sides]

    @cached_property
    def _inside(self) -> Floats:
        """Cells along an axis × sides."""
        starts, ends = np.array(self._sides).T
        cells = np.arange(self.grid)[:, None]
        return ((starts <= cells) & (cells < ends)).astype(np.float32)

    @property
    def shape(self) -> tuple[int, int]:
        sides = self.longest * (2 * self.grid - self.longest + 1) // 2
        return self.grid**self.dimensions, sides**self.dimensions

    def supports(self, counts: Floats) -> Floats:
        # Each product sums the first axis over every side, and moves it to the end.
        for _ in range(self.dimensions):
            counts = counts.reshape(self.grid, -1).T @ self._inside
        return counts.ravel()

    def _sides_of(self, index: int) -> list[int]:
        count = len(self._sides)
        return [index // count**power % count for power in range(self.dimensions - 1, -1, -1)]

    def approvers(self, index: int) -> Flags:
        return (
            reduce(np.multiply.outer, [self._inside[:, side] for side in self._sides_of(index)]).ravel() > 0
        )

    def text(self, index: int) -> str:
        return " × ".join([self._spelled[side] for side in self._sides_of(index)])


def boxes(
    n: People = 2000,
    seed: Seed = 0,
    dimensions: Annotated[int, Field(ge=1, le=12)] = 2,
    side: Length = 0.3,
    grid: Annotated[int, Field(ge=1, le=200)] = 10,
    population: Layout = "clustered",
    clusters: Clusters = 8,
    spread: Length = 0.08,
) -> FiniteWorld:
    """Axis-aligned boxes with corners on a grid, and no side longer than `side`.

    Their VC dimension is 2 × `dimensions` if a side may span three cells, and otherwise less.
    """
    universe = Boxes(dimensions, grid, int(side * grid + 1e-9))
    if universe.longest < 1:
        raise InputError(
            f"A side of {side} is shorter than one of the grid's {grid} cells. Raise side or grid."
        )
    if universe.shape[1] > MOST_BOXES:
        raise InputError(
            f"That makes {universe.shape[1]:,} boxes, and the limit is {MOST_BOXES:,}. "
            "Lower grid, side or dimensions."
        )
    points, groups = scatter(n, dimensions, population, clusters, spread, seed)
    cells = np.minimum((points * grid).astype(np.intp), grid - 1)
    kinds = np.ravel_multi_index(tuple(cells.T), (grid,) * dimensions)
    return FiniteWorld("boxes", universe, np.asarray(kinds), groups)


@dataclass(frozen=True, eq=False, repr=False)
class Intervals:
    """Every closed interval no longer than `side`: an infinite universe, of VC dimension 2."""

    points: Floats
    side: float
    groups: Integers | None = None
    name: str = "intervals"

    @property
    def n(self) -> int:
        return len(self.points)

    def statement(self, name: str) -> Statement:
        try:
            start, end = map(float, name.split("_"))
        except ValueError:
            raise no_such_statement(name) from None
        if not start <= end <= start + self.side:
            raise no_such_statement(name)
        return self._between(start, end)

    def _between(self, start: float, end: float) -> Statement:
        ends = float(start), float(end)
        return Statement("{!r}_{!r}".format(*ends), f"[{start:.3f}, {end:.3f}]", "generated", content=ends)

    def approval(self, statement: Statement, participants: Group) -> Floats:
        start, end = statement.content or self.statement(statement.id).content
        points = self.points[participants]
        return (start <= points) & (points <= end)

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        points = np.sort(self.points[participants]) if len(participants) else np.zeros(1)
        held = np.searchsorted(points, points + self.side, "right") - np.arange(len(points))
        start = points[held.argmax()]
        best = self._between(start, start + self.side)
        # An interval that is a hair shorter is another statement with the same supporters.
        while rank is None and best in excluded:
            best = self._between(start, np.nextafter(best.content[1], -np.inf))
        return best

    def written_by(self, person: int, rng: np.random.Generator) -> Statement:
        length = self.side * rng.random()
        start = self.points[person] - length * rng.random()
        return self._between(start, start + length)

    def scenario(self, statements: int = 60, seed: int = 0) -> Scenario:
        """Ballots on what `statements` random people write."""
        return scenario_of(self, sample_statements(self, statements, seed), self.name)


def intervals(
    n: People = 2000,
    seed: Seed = 0,
    side: Length = 0.15,
    population: Layout = "clustered",
    clusters: Clusters = 8,
    spread: Length = 0.04,
) -> Intervals:
    """Intervals on a line, searched exactly, with no grid."""
    points, groups = scatter(n, 1, population, clusters, spread, seed)
    return Intervals(points[:, 0], side, groups)
