"""An estimate with its 95% interval, and the interval of a rate."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

Z = float(ndtri(0.975))


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float

    def to_json(self) -> dict[str, float]:
        return {name: round(value, 4) for name, value in asdict(self).items()}


def wilson(hits: ArrayLike, trials: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Wilson's interval for a rate, which stays honest at none and at all.

    SciPy's takes one whole count at a time, and these are arrays of effective, fractional ones.

    >>> [round(float(end), 3) for end in wilson(0, 100)]
    [0.0, 0.037]
    """
    count, total = np.asarray(hits, dtype=float), np.asarray(trials, dtype=float)
    centre = (count + Z**2 / 2) / (total + Z**2)
    half = Z * np.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return np.where(count == 0, 0.0, centre - half), np.where(count == total, 1.0, centre + half)
