"""Fill the seats that a process left spare. More statements never break JR or EJR+."""

from dataclasses import replace

import numpy as np

from fairslate.core import bits
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate


def fill_seats(slate: Slate, pool: Pool) -> Slate:
    """Add statements by proportional marginal gain: an approver who has ℓ on the slate counts 1/(ℓ + 1)."""
    seats = pool.columns_of(slate.seats)
    if len(seats) == slate.k:
        return slate
    served = bits.in_at_least(pool.approvals[seats], pool.n, min(slate.k, pool.m))
    while len(seats) < slate.k:
        allowed = pool.seatable_with(seats)
        allowed[seats] = False
        if not allowed.any():
            break
        exactly = served[:-1] & ~served[1:]
        gain = np.zeros(pool.m)
        for level in np.flatnonzero(exactly.any(axis=1)).tolist():
            gain += pool.support_among(pool.approvals, exactly[level]) / (level + 1)
        seats.append(int(np.where(allowed, gain.round(6), -1).argmax()))
        served[1:] |= served[:-1] & pool.approvals[seats[-1]]
    added = tuple(pool.statements[seat] for seat in seats[len(slate.seats) :])
    return replace(slate, seats=slate.seats + added, filled=len(added))
