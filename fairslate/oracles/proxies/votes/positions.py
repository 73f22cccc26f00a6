"""Place people so that those who think alike, across the whole conversation, lie close together."""

from functools import cached_property

import numpy as np

from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.pool import Measure, evenly

DIMENSIONS = 8
#: The axes are found from this many people, and from this many of the most seen statements.
_MOST_PEOPLE, _MOST_STATEMENTS = 1500, 200
_BLOCK = 4096


class Positions:
    """Call it with a group for people × dimensions, in which the mean square length is 1.

    These are the principal components of `leaning`. A statement weighs by the root of `seen`, its
    number of real votes, since a prediction that rests on few says little.
    """

    def __init__(self, leaning: Measure, n: int, seen: Integers) -> None:
        self._leaning, self._n = leaning, n
        self._columns = np.argsort(-seen, kind="stable")[:_MOST_STATEMENTS]
        self._weights = np.sqrt(seen[self._columns, None], dtype=np.float32)

    def __call__(self, group: Group) -> Floats:
        return self._everyone[group]

    def _features(self, group: Group) -> Floats:
        return (self._leaning(self._columns, group) * self._weights).T

    @cached_property
    def _everyone(self) -> Floats:
        sample = self._features(evenly(self._n, _MOST_PEOPLE)).astype(float)
        centre = sample.mean(axis=0)
        spread, axes = np.linalg.eigh((sample - centre).T @ (sample - centre) / len(sample))
        axes = axes[:, -DIMENSIONS:] / np.sqrt(max(spread[-DIMENSIONS:].sum(), 1e-6))
        blocks = np.array_split(np.arange(self._n), -(-self._n // _BLOCK))
        return np.concatenate([(self._features(b) - centre) @ axes for b in blocks], dtype=np.float32)
