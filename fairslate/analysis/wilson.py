"""The 95% interval of a rate."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Z = NormalDist().inv_cdf(0.975)


def wilson(hits: ArrayLike, trials: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Wilson's interval for a rate, which stays honest at none and at all.

    >>> [round(float(end), 3) for end in wilson(0, 100)]
    [0.0, 0.037]
    """
    count, total = np.asarray(hits, dtype=float), np.asarray(trials, dtype=float)
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * np.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return np.where(count == 0, 0.0, centre - half), np.where(count == total, 1.0, centre + half)
