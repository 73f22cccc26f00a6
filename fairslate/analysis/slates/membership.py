"""Whom each statement of a slate stands for."""

import numpy as np

from fairslate.core.arrays import Group
from fairslate.core.pool import Pool
from fairslate.core.queries import APPROVES
from fairslate.core.slate import Slate


def members_of(slate: Slate, pool: Pool) -> list[Group]:
    """A group for each of `slate.statements`: its seats' people, or else the approvers who like it best."""
    statements = slate.statements
    if slate.assignment is not None:
        owner = np.array([*map(statements.index, slate.seats), -1])[slate.assignment]
    else:
        owner, best = np.full(pool.n, -1), np.full(pool.n, -np.inf, np.float32)
        for place, column in enumerate(pool.columns_of(statements)):
            grades = pool.grades([column])[0]
            better = (grades >= APPROVES) & (grades > best)
            owner[better], best[better] = place, grades[better]
    return [np.flatnonzero(owner == place) for place in range(len(statements))]
