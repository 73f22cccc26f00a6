"""Survey weights. Wherever they are None, everyone counts once."""

import math

import numpy as np

from fairslate.core.arrays import Floats, Group, Integers

_DIGITS = 6


def whole(weights: Floats | None) -> Integers | None:
    """The weights in small whole units, so that a group is compared with its quota exactly."""
    if weights is None or not np.ptp(weights):
        return None
    scale = 10.0 ** max(0, _DIGITS - math.floor(math.log10(weights.mean())))
    return np.maximum(1, np.rint(weights * scale)).astype(np.int64)


def weight_of(people: np.ndarray, weights: Integers | None) -> int:
    """Of a group, or of those flagged among everyone."""
    if weights is not None:
        return int(weights[people].sum())
    return int(np.count_nonzero(people)) if people.dtype == bool else len(people)


def effective_size(weights: Floats | Integers) -> float:
    """Kish's: the number of equal weights that would estimate a share as precisely."""
    values = np.asarray(weights, float)
    return float(values.sum() ** 2 / (values @ values)) if len(values) else 0.0


def enough(people: Group, weight: int, weights: Integers | None) -> Group:
    """The first of these people who together reach a weight."""
    return people[: weight if weights is None else np.searchsorted(np.cumsum(weights[people]), weight) + 1]


def in_proportion(weights: Integers, size: int) -> Group:
    """A sample in which people appear as often as they weigh, the same each time."""
    return np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) * weights.sum() / size)
