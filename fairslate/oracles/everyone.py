"""The group of all participants, as one shared array."""

from functools import lru_cache

import numpy as np

from fairslate.core.arrays import Group


@lru_cache(maxsize=2)
def everyone_of(n: int) -> Group:
    """Positions 0 to n − 1, read-only. An oracle can recognise this very array without reading it."""
    group = np.arange(n)
    group.flags.writeable = False
    return group


def is_everyone(group: Group, n: int) -> bool:
    """Whether a group is all n participants, in order."""
    return len(group) == n and (group is everyone_of(n) or bool((group[1:] > group[:-1]).all()))
