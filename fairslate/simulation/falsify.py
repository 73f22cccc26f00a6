"""Trust, but verify: choose a slate's challengers, and try to falsify JR on real votes alone.

The idea is from section 5 of Fish et al., "Generative Social Choice" (arXiv 2309.01291).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.core import bits
from fairslate.core.arrays import Flags, Group, Integers
from fairslate.core.axioms import Coalition, largest_uncovered, uncovered
from fairslate.core.pool import Pool
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement

#: With fewer people than this voting on the whole slate, there is no verdict.
FEWEST_VOTERS = 20
_SAMPLE = 4000
_RESAMPLES = 400

Decision = Literal["adopted", "rejected", "inconclusive"]


def strongest_challengers(pool: Pool, slate: Sequence[int], count: int) -> list[int]:
    """The statements most likely to show that the slate leaves a group out, strongest first.

    The first is that of the largest uncovered coalition. The others go by the approval expected from
    people who may be uncovered. Each halves the weight of those who would approve it, so that the
    ballot also probes the groups that the predictions say are served, in case they are wrong.
    """
    sample = np.arange(pool.n)[:: -(-pool.n // _SAMPLE)]
    chances = pool.chances(np.arange(pool.m), sample)
    seated = chances[list(slate)]
    weight = np.prod(1 - seated, axis=0) + 0.1 / (1 + seated.sum(axis=0))
    # What everyone likes would head the list for every group, and tell us about none.
    distinctive = chances * (1 - 0.8 * chances.mean(axis=1, keepdims=True))
    largest = largest_uncovered(pool, slate)
    chosen: list[int] = []
    while len(chosen) < count:
        allowed = pool.seatable_with([*slate, *chosen])
        allowed[[*slate, *chosen]] = False
        if not allowed.any():
            break
        best = int(np.where(allowed, distinctive @ weight, -1).argmax())
        chosen.append(largest.column if largest.size and not chosen else best)
        weight = weight * (1 - 0.5 * chances[chosen[-1]])
    return chosen


@dataclass(frozen=True, eq=False)
class RealVote:
    """A slate held against real votes.

    `voters` are the rows of those who voted on the whole slate, and `pool` holds their agree votes.
    With no such voter, `pool` and `largest` are None. `fallback` is empty unless the slate is rejected.
    """

    decision: Decision
    voters: Group
    pool: Pool | None = None
    largest: Coalition | None = None
    fallback: tuple[int, ...] = ()


def put_to_the_vote(
    participants: Sequence[str],
    statements: Sequence[Statement],
    agreed: Flags,
    voted: Flags,
    slate: Sequence[int],
    k: int,
    weights: Integers | None = None,
) -> RealVote:
    """Adopt the slate unless the votes (participants × statements) break JR. Nothing is predicted."""
    voters = np.flatnonzero(voted[:, list(slate)].all(axis=1) & voted.any(axis=1))
    if not len(voters):
        return RealVote("inconclusive", voters)
    pool = Pool(
        [participants[row] for row in voters.tolist()],
        statements,
        (bits.pack_columns(agreed[voters]),),
        weights=None if weights is None else weights[voters],
    )
    largest = largest_uncovered(pool, slate)
    if pool.n < FEWEST_VOTERS:
        return RealVote("inconclusive", voters, pool, largest)
    if not pool.quota(k).owes(largest.size):
        return RealVote("adopted", voters, pool, largest)
    return RealVote("rejected", voters, pool, largest, _fallback(pool, k))


def _fallback(pool: Pool, k: int) -> tuple[int, ...]:
    """The `ejr` process on the real votes. Filling never seats what nobody agreed with."""
    procedure = Procedure(k, "ejr")
    if k <= pool.n:
        seats = pool.columns_of(procedure.choose(pool).seats)
    else:
        # A process wants a person for each seat. Counting everyone k times over changes no share.
        rows = np.tile(bits.unpack(pool.approvals, pool.n), k)
        weights = None if pool.weights is None else np.tile(pool.weights, k)
        repeated = Pool([*pool.participants] * k, pool.statements, (bits.pack(rows),), weights=weights)
        seats = pool.columns_of(procedure.choose(repeated).seats)
    return tuple(seat for seat in seats if pool.support[seat])


def chance_of_rejection(pool: Pool, slate: Sequence[int], k: int, seed: int = 0) -> float:
    """The share of resamples of these voters, with replacement, on which JR fails."""
    left_out = bits.members_of(uncovered(pool, slate), pool.n)
    if not len(left_out):
        return 0.0
    rng, agreed = np.random.default_rng(seed), bits.flags_among(pool.approvals, left_out)
    if pool.weights is not None:
        rows = agreed.astype(float)
        draws = (
            pool.weights * np.bincount(rng.integers(pool.n, size=pool.n), minlength=pool.n)
            for _ in range(_RESAMPLES)
        )
        return float(np.mean([Quota(each.sum(), k).owes((rows @ each[left_out]).max()) for each in draws]))
    views, people = np.unique(agreed.T, axis=0, return_counts=True)
    shares = np.append(people, pool.n - len(left_out)) / pool.n
    drawn = rng.multinomial(pool.n, shares, _RESAMPLES)[:, :-1]
    return float(np.mean(pool.quota(k).owes((drawn.astype(float) @ views).max(axis=1))))
