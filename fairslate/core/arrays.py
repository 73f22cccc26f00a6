"""Names for the kinds of array that are passed around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
#: Distinct positions of participants, from 0 to n - 1.
Group = NDArray[np.integer[Any]]
#: Sets of participants, 64 to a word along the last axis. Bits past n are 0.
Bits = NDArray[np.uint64]
