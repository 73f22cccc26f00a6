"""Random streams named by what they are for, so that a draw does not depend on what else was run."""

from __future__ import annotations

import random


def stream(seed: int, *names: str) -> random.Random:
    """The same stream for the same seed and names, in any process."""
    return random.Random(ascii((seed, *names)))
