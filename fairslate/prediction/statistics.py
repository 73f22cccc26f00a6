"""Intervals and tests that treat people, not answers, as the independent draws."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.stats import kendalltau

from fairslate.core.arrays import Floats
from fairslate.core.intervals import Interval, wilson

RESAMPLES = 2000
_CHUNK = 100


def resample_rates(hits: Floats, counts: Floats, seed: int = 0) -> Floats:
    """Each column's rate over resamples of the people: `hits` is people × columns, out of `counts` each."""
    rng, n = np.random.default_rng(seed), len(counts)
    rates = []
    for _ in range(RESAMPLES // _CHUNK):
        weights = np.array([np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(_CHUNK)], float)
        rates.append(weights @ hits / (weights @ counts)[:, None])
    return np.concatenate(rates)


def share_interval(hits: float, count: float, rates: Floats) -> Interval:
    """The percentile interval, widened where need be to Wilson's.

    Resampling a handful of people who all scored alike would otherwise claim certainty.
    """
    share = hits / count
    lows, highs = zip(np.quantile(rates, [0.025, 0.975]), wilson(hits, count), strict=True)
    return Interval(float(share), float(max(0, min(*lows, share))), float(min(1, max(*highs, share))))


def sign_flip_p(differences: Floats, seed: int = 0) -> Floats:
    """For each column of people's paired differences, the two-sided chance of a total this far from 0."""
    rng = np.random.default_rng(seed)
    observed = np.abs(differences.sum(axis=0))
    extreme = np.zeros(differences.shape[1])
    for _ in range(RESAMPLES // _CHUNK):
        signs = rng.integers(2, size=(_CHUNK, len(differences))) * 2.0 - 1
        extreme += (np.abs(signs @ differences) >= observed - 1e-9).sum(axis=0)
    return (extreme + 1) / (RESAMPLES + 1)


def holm(p_values: Floats) -> Floats:
    """p-values corrected for being one of several."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def kendall_tau(first: Sequence[str], second: Sequence[str]) -> float | None:
    """Agreement of two orders on the items that both hold, from -1 to 1. None if under two.

    >>> round(kendall_tau("abcd", "abdc"), 3)
    0.667
    """
    places = [second.index(item) for item in first if item in second]
    return round(float(kendalltau(places, range(len(places))).statistic), 12) if len(places) > 1 else None


def overlap(first: Sequence[str], second: Sequence[str], k: int) -> float | None:
    """The overlap coefficient of the two top K."""
    a, b = set(first[:k]), set(second[:k])
    return len(a & b) / min(len(a), len(b)) if a and b else None


def calibration_error(
    confidence: Floats, correct: Floats, bins: int = 10, weights: Floats | None = None
) -> float:
    """The mean gap between how sure predictions are and how often they are right, over bins of sureness."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    weights = np.ones(len(correct)) if weights is None else weights
    return float(np.abs(np.bincount(which, (confidence - correct) * weights)).sum() / weights.sum())
