"""Measure failure rates against sample size, spending the runs where a curve crosses δ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from fairslate.agents.procedure import Procedure
from fairslate.core.pool import Pool
from fairslate.core.statement import Statement
from fairslate.experiments.study import Lab
from fairslate.experiments.trials import Named, run_process, world_with
from fairslate.scenarios.synthetic.blocs import Census, blocs
from fairslate.scenarios.synthetic.tables import from_pool
from fairslate.scenarios.synthetic.world import World

KEY = ["world", "k", "d", "n"]
SERVED = ["agreement", "lift", "largest_uncovered"]
_PILOT_RUNS = 16


@dataclass(frozen=True)
class Curve:
    """One setting whose failure rate is measured at several sample sizes."""

    world: str
    k: int
    d: int
    n: int
    source: Named | Pool = field(repr=False)
    process: Named = field(default="sampled", repr=False)

    @property
    def axiom(self) -> str:
        """What the process is after."""
        return "jr" if self.process in ("jr", "balanced") else "ejr_plus"

    def build(self, seed: int) -> World:
        if isinstance(self.source, Pool):
            return from_pool(self.source, self.n, seed)
        # With as many camps as seats, groups near the quota are as common at one k as at another.
        camps: dict[str, Any] = {"clusters": self.k, "spread": 0.05, "dimensions": max(1, self.d // 2)}
        if self.source == "random" or str(self.source).startswith("random:"):
            camps |= {"statements": 2**self.d, "approval": 1 / (self.k + 1), "ballots": 500}
        return world_with(self.source, self.n, seed, k=self.k, d=self.d, **camps)


@dataclass(frozen=True)
class Point:
    """How some runs at one sample size went, on one population. The last three fields are mean shares."""

    world: str
    k: int
    d: int
    n: int
    sample_size: int
    runs: int
    jr_failures: int
    ejr_plus_failures: int
    agreement: float
    lift: float
    largest_uncovered: float


def point(curve: Curve, world: World, size: int, runs: int, rng: np.random.Generator) -> Point:
    procedure = Procedure(curve.k, curve.process, settings={"sample_size": size})
    jr = ejr_plus = 0
    served = []
    for _ in range(runs):
        slate = run_process(world, procedure, rng)
        found = blocs(world, slate, curve.k)
        uncovered = next(found)
        owed = next((bloc for bloc in chain([uncovered], found) if bloc.is_owed(world.n, curve.k)), None)
        jr += owed is not None and owed.level == 1
        ejr_plus += owed is not None
        served.append((*_agreement_and_lift(world, slate), uncovered.size / world.n))
    shares = np.mean(served, axis=0).tolist()
    return Point(curve.world, curve.k, curve.d, curve.n, size, runs, jr, ejr_plus, *shares)


def _agreement_and_lift(world: World, slate: Sequence[Statement]) -> tuple[float, float]:
    """People belong to the first statement that they approve. Those who approve none add 0 to both."""
    census, agreement, lift = Census(world), 0.0, 0.0
    placed = census.served([]) > 0
    for approvers in map(census.approvers, slate):
        share = census.count(approvers & ~placed) / world.n
        agreement, lift = agreement + share, lift + share * (1 - census.count(approvers) / world.n)
        placed |= approvers
    return agreement, lift


def points(curve: Curve, sizes: Sequence[int], runs: int, seed: int) -> list[Point]:
    world = curve.build(seed)
    return [point(curve, world, size, runs, np.random.default_rng([seed, size])) for size in sizes]


def pilot(curve: Curve, seed: int) -> dict[str, int]:
    """A rough guess at the size where failures end: the first, by fours, with hardly any."""
    world, size, rng = curve.build(seed), 4, np.random.default_rng(seed)
    while size < curve.n and getattr(point(curve, world, size, 4, rng), f"{curve.axiom}_failures"):
        size *= 4
    return {"clean": size}


def measure_curves(
    lab: Lab, curves: Sequence[Curve], populations: int, runs: int, deltas: Sequence[float]
) -> pd.DataFrame:
    """A row for each curve, population and sample size. The first of `deltas` is the one to pin down."""
    repeats = min(populations, _PILOT_RUNS // 4)
    guesses = lab.sweep(pilot, {"curve": curves}, repeats=repeats, label="Finding the range")
    clean = guesses.groupby("curve")["clean"].max()
    wanted = {
        index: sorted({min(curve.n, max(1, int(clean[repr(curve)] * 2.0**step))) for step in range(-3, 2)})
        for index, curve in enumerate(curves)
        if repr(curve) in clean
    }
    waves: list[pd.DataFrame] = []
    while wanted:
        grids = [{"curve": curves[index], "sizes": [sizes], "runs": runs} for index, sizes in wanted.items()]
        label = f"Sampling, pass {len(waves) + 1}"
        waves.append(lab.sweep(points, grids, repeats=populations, label=label))
        rows = pd.concat(waves, ignore_index=True)
        # A curve with a failed cell is not pursued, or the same size would be asked for ever.
        alive = set(waves[-1]["curve"])
        wanted = {
            index: sizes
            for index in wanted
            if repr(curves[index]) in alive
            and (sizes := _next_sizes(curves[index], rows[rows["curve"] == repr(curves[index])], deltas))
        }
    order = {repr(curve): index for index, curve in enumerate(curves)}
    rows = rows.assign(curve=rows["curve"].map(order)).sort_values(["curve", "sample_size", "repeat"])
    columns = [*KEY, "sample_size", "repeat", "seed", "runs", "jr_failures", "ejr_plus_failures"]
    return rows[columns + SERVED].reset_index(drop=True)


def _next_sizes(curve: Curve, rows: pd.DataFrame, deltas: Sequence[float]) -> list[int]:
    """Widen the range until every δ lies inside it, and halve the step around the first."""
    totals = rows.groupby("sample_size")[["runs", "jr_failures", "ejr_plus_failures"]].sum()
    rate: Mapping[int, float] = (totals[f"{curve.axiom}_failures"] / totals["runs"]).to_dict()
    sizes, wanted = sorted(rate), []
    if rate[sizes[-1]] > min(deltas) / 2:
        wanted += [2 * sizes[-1]] + [4 * sizes[-1]] * (rate[sizes[-1]] > min(deltas))
    if totals["jr_failures"].iloc[0] <= max(deltas) * totals["runs"].iloc[0]:
        wanted += [sizes[0] // 2, sizes[0] // 4]
    failing = [size for size in sizes[:-1] if rate[size] > deltas[0]]
    if failing and rate[sizes[-1]] <= deltas[0]:
        below, above = failing[-1], sizes[sizes.index(failing[-1]) + 1]
        if above > 1.5 * below:
            wanted.append(round((below * above) ** 0.5))
    return sorted({min(curve.n, max(1, size)) for size in wanted} - set(sizes))
