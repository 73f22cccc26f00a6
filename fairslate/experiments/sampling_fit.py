"""From failure counts to the sample that is needed, and how it grows with k and d."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairslate.agents.processes.sampled import sample_bound
from fairslate.core.arrays import Floats
from fairslate.core.intervals import wilson
from fairslate.experiments.sampling_curves import KEY

AXIOMS = ("ejr_plus", "jr")
_RESAMPLES = 400
#: A power law describes the needs only if it typically misses them by less than this factor.
_MOST_MISFIT = 1.35


@dataclass(frozen=True, eq=False)
class Need:
    """`sizes[0]` is where the failure rate crosses δ, and the rest are the same over resampled populations.

    `tested` is the smallest size tried from which on no observed rate exceeds δ. Infinity: δ was not reached.
    """

    world: str
    k: int
    d: int
    n: int
    axiom: str
    delta: float
    tested: float
    sizes: Floats


def failure_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Each size's rate, with an interval that allows for runs on one population failing together."""
    tables = []
    for axiom in AXIOMS:
        grouped = rows.assign(rate=rows[f"{axiom}_failures"] / rows["runs"]).groupby(
            [*KEY, "sample_size"], sort=False
        )
        table = grouped.agg(mean=("rate", "mean"), error=("rate", "sem"), runs=("runs", "sum")).reset_index()
        effective = np.fmin(table["runs"], table["mean"] * (1 - table["mean"]) / table.pop("error") ** 2)
        table["low"], table["high"] = wilson(table["mean"] * effective, effective)
        tables.append(table.assign(axiom=axiom))
    return pd.concat(tables, ignore_index=True)[[*KEY, "axiom", "sample_size", "mean", "low", "high", "runs"]]


def falling(rates: Floats) -> Floats:
    """Each row's closest curve that never rises: isotonic regression, by its min-max formula."""
    sums = np.cumsum(np.pad(rates, ((0, 0), (1, 0))), axis=1)
    count = rates.shape[1]
    fitted = np.full(rates.shape, np.inf)
    for start in range(count):
        means = (sums[:, start + 1 :] - sums[:, [start]]) / np.arange(1, count - start + 1)
        highest_from = np.maximum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
        fitted[:, start:] = np.minimum(fitted[:, start:], highest_from)
    return fitted


def crossings(sizes: Floats, rates: Floats, delta: float) -> Floats:
    """Where each row of falling rates meets δ, reading √rate as straight in log size between two sizes.

    >>> crossings(np.array([10, 40, 160]), np.array([[0.36, 0.16, 0.0]]), 0.04)
    array([80.])
    """
    over = np.count_nonzero(rates > delta + 1e-12, axis=1)
    found = np.where(over == 0, sizes[0], np.inf)
    rows = np.flatnonzero((over > 0) & (over < len(sizes)))
    after = over[rows]
    higher, lower = np.sqrt(rates[rows, after - 1]), np.sqrt(rates[rows, after])
    share = (higher - delta**0.5) / (higher - lower)
    found[rows] = np.ceil(sizes[after - 1] * (sizes[after] / sizes[after - 1]) ** share - 1e-6)
    return found


def needs(rows: pd.DataFrame, deltas: Sequence[float], seed: int) -> list[Need]:
    found = []
    for (world, k, d, n), curve in rows.groupby(KEY, sort=False):
        for axiom in AXIOMS:
            rate = curve[f"{axiom}_failures"] / curve["runs"]
            table = curve.assign(rate=rate).pivot(index="repeat", columns="sample_size", values="rate")
            rates, sizes = table.fillna(table.mean()).to_numpy(), table.columns.to_numpy(float)
            # Every curve resamples the same populations, so that they stay paired in a fit across curves.
            rng = np.random.default_rng(seed)
            resampled = rates[rng.integers(len(rates), size=(_RESAMPLES, len(rates)))].mean(axis=1)
            # Resampling finds no failure where none was seen, so add half of one, as Jeffreys' prior does.
            unseen = rng.gamma(0.5, size=resampled.shape) / (len(rates) * curve["runs"].iloc[0])
            observed = rates.mean(axis=0)
            fitted = falling(np.vstack([observed, resampled + unseen * ((observed == 0) & (sizes < n))]))
            worst_from = np.maximum.accumulate(observed[::-1])[::-1]
            for delta in deltas:
                tested = sizes[worst_from <= delta + 1e-12].min(initial=np.inf)
                found.append(Need(world, k, d, n, axiom, delta, tested, crossings(sizes, fitted, delta)))
    return found


def _interval(values: Floats) -> tuple[float, float, float]:
    low, high = np.quantile(values[1:], [0.025, 0.975], method="nearest")
    return float(values[0]), float(low), float(high)


def needed_table(found: Sequence[Need]) -> pd.DataFrame:
    """`constant` is the C for which the bound would ask for exactly `needed`."""
    rows = [
        (*(getattr(need, name) for name in KEY), need.axiom, need.delta, *_interval(need.sizes), need.tested)
        for need in found
    ]
    table = pd.DataFrame(rows, columns=[*KEY, "axiom", "delta", "needed", "low", "high", "smallest_tested"])
    table["bound"] = [sample_bound(need.k, need.d, need.delta) for need in found]
    table["constant"] = table["needed"] / table["bound"]
    return table.replace(np.inf, np.nan)


def exponents(found: Sequence[Need]) -> pd.DataFrame:
    """Least squares for `needed ∝ (k + 1)ᵃ dᵇ` in each world, beside the same fit to the bound.

    Curves that never fail, or never stop failing, say nothing about growth and are left out. A world gets no
    exponent if the fit is bad, or if it has too few curves to tell.
    """
    rows = []
    for world in dict.fromkeys(need.world for need in found):
        usable = [need for need in found if need.world == world and need.d and 1 < need.sizes[0] < np.inf]
        terms = {"k + 1": [need.k + 1 for need in usable], "d": [need.d for need in usable]}
        terms = {name: values for name, values in terms.items() if len(set(values)) > 1}
        design = np.column_stack([np.ones(len(usable)), *map(np.log, terms.values())])
        spare = len(usable) - design.shape[1]
        if not terms or spare < 1 or np.linalg.matrix_rank(design) < design.shape[1]:
            continue
        observed = np.log([need.sizes[0] for need in usable])
        misses = observed - design @ np.linalg.lstsq(design, observed)[0]
        if np.sqrt(misses @ misses / spare) > np.log(_MOST_MISFIT):
            continue
        solve = np.linalg.pinv(design)[1:]
        # No sample exceeds the population, which stands in where a resample did not reach δ.
        fitted = solve @ np.log([np.minimum(need.sizes, need.n) for need in usable])
        bound = solve @ np.log([sample_bound(need.k, need.d, need.delta) for need in usable])
        rows += [(world, name, *_interval(fitted[i]), bound[i], len(usable)) for i, name in enumerate(terms)]
    return pd.DataFrame(rows, columns=["world", "term", "exponent", "low", "high", "in_the_bound", "curves"])
