"""JR, EJR+ and BJR, checked exactly against every statement of a pool.

`k` is the number of seats asked for, which may exceed the slate's length. With survey weights, every
count of people is a sum of weights.
A slate's near-duplicates challenge only when `strict`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Bits, Flags, Integers
from fairslate.core.intervals import Interval
from fairslate.core.pool import Pool

MOST_LISTED = 1000


@dataclass(frozen=True)
class Witness:
    """`size` people whom `statement` would serve better, of whom the first 1,000 are listed.

    For JR and EJR+ they approve it, and fewer than `level` statements of the slate.
    For BJR they put it at `level` or higher, and their own seat's statement lower.
    With survey weights, `share` is their part of everyone's weight.
    """

    statement: str
    level: int
    size: int
    participants: tuple[str, ...] = field(repr=False)
    share: float | None = field(default=None, repr=False, kw_only=True)

    def to_json(self) -> dict[str, Any]:
        return {
            "statement": self.statement,
            "level": self.level,
            "size": self.size,
            "participants": list(self.participants),
            **({} if self.share is None else {"share": self.share}),
        }


@dataclass(frozen=True)
class Verdict:
    """Whether an axiom holds. It is true only if it does.

    `holds` is None if it is too close to call, or a search ran out of time. Where some votes are predicted,
    `chance` is the chance that it holds of the real people, and `margin` the largest group passed over, as a
    share of the size that would break it. More votes on the statements in `settle` would decide it.
    """

    holds: bool | None
    witness: Witness | None = None
    chance: float | None = field(default=None, repr=False)
    margin: Interval | None = field(default=None, repr=False)
    settle: tuple[str, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return bool(self.holds)

    @property
    def outcome(self) -> str:
        unsure = "is undecided" if self.chance is None else "is too close to call"
        return {True: "holds", False: "fails", None: unsure}[self.holds]

    def to_json(self) -> dict[str, Any]:
        found = {
            "holds": self.holds,
            "witness": self.witness and self.witness.to_json(),
            "chance": self.chance,
        }
        return found | ({"margin": self.margin.to_json(), "settle": list(self.settle)} if self.margin else {})


@dataclass(frozen=True, eq=False)
class Coalition:
    """The people who share the statement at `column`, or its `level`, and are not served as well.

    `size` is their weight.
    """

    column: int
    level: int
    size: int
    members: Bits

    def witness(self, pool: Pool) -> Witness:
        listed = bits.members_of(self.members, pool.n)[:MOST_LISTED].tolist()
        ids = tuple(pool.participants[position] for position in listed)
        share = None if pool.weights is None else self.size / pool.total
        return Witness(
            pool.statements[self.column].id, self.level, bits.size_of(self.members), ids, share=share
        )

    def verdict(self, pool: Pool, k: int, seats: int = 1) -> Verdict:
        """A violation if the coalition is large enough to be owed that many of the k seats."""
        return Verdict(False, self.witness(pool)) if pool.quota(k).owes(self.size, seats) else Verdict(True)


def challengers(pool: Pool, slate: Sequence[int], strict: bool = False) -> Flags:
    """The statements that a verdict is checked against."""
    return np.ones(pool.m, np.bool_) if strict else pool.seatable_with(slate)


def largest(pool: Pool, rows: Bits, among: Bits, allowed: Flags, level: int) -> Coalition:
    """Of the allowed statements, the one whose row holds the most of `among`."""
    support = pool.support_among(rows, among) * allowed
    column = int(support.argmax())
    members = rows[column] & among if allowed[column] else np.zeros_like(among)
    return Coalition(column, level, int(support[column]), members)


def uncovered(pool: Pool, slate: Sequence[int]) -> Bits:
    """The participants who approve nothing on the slate."""
    return bits.everyone(pool.n) & ~np.bitwise_or.reduce(pool.approvals[list(slate)], axis=0)


def largest_uncovered(pool: Pool, slate: Sequence[int], *, strict: bool = False) -> Coalition:
    """The most uncovered participants who share one statement."""
    return largest(pool, pool.approvals, uncovered(pool, slate), challengers(pool, slate, strict), 1)


def largest_underserved(
    pool: Pool, seats: Sequence[int], assignment: Integers, *, strict: bool = False
) -> Coalition:
    """The most participants who put one statement at some level, and their own seat's statement lower."""
    allowed = challengers(pool, seats, strict)
    groups = np.stack([bits.pack(assignment == seat) for seat in range(len(seats))])
    coalitions = [
        largest(pool, layer, np.bitwise_or.reduce(groups & ~layer[list(seats)], axis=0), allowed, level)
        for level, layer in enumerate(pool.layers, pool.lowest + 1)
    ]
    return max(coalitions, key=lambda coalition: coalition.size)


def check_jr(pool: Pool, slate: Sequence[int], k: int, *, strict: bool = False) -> Verdict:
    """JR fails if n/k or more people approve one statement, and nothing on the slate."""
    return largest_uncovered(pool, slate, strict=strict).verdict(pool, k)


def check_ejr_plus(pool: Pool, slate: Sequence[int], k: int, *, strict: bool = False) -> Verdict:
    """EJR+ fails if ℓn/k or more people approve one statement off the slate, and each fewer than ℓ on it."""
    seated = list(dict.fromkeys(slate))
    allowed = challengers(pool, seated, strict)
    allowed[seated] = False
    # Past the slate's length the group stays the same and only the quota grows.
    highest = min(k, len(seated) + 1)
    served = bits.in_at_least(pool.approvals[seated], pool.n, highest)
    most_support = int((pool.support * allowed).max())
    for level in range(1, highest + 1):
        short = served[0] & ~served[level]
        if pool.quota(k).owes(min(most_support, pool.weight_of(short)), level):
            verdict = largest(pool, pool.approvals, short, allowed, level).verdict(pool, k, level)
            if not verdict.holds:
                return verdict
    return Verdict(True)


def check_bjr(
    pool: Pool, seats: Sequence[int], assignment: Integers, k: int, *, strict: bool = False
) -> Verdict:
    """BJR fails if n/k or more people put one statement at some level, and their own seat's lower.

    Boehmer, Fish and Procaccia (2025), arXiv 2505.22939, definition 2.1 with unit costs.
    """
    return largest_underserved(pool, seats, assignment, strict=strict).verdict(pool, k)


def check_cost_bjr(
    pool: Pool,
    seats: Sequence[int],
    assignment: Integers,
    costs: Integers,
    budget: int,
    *,
    strict: bool = False,
) -> Verdict:
    """It fails if cn/B or more people put a statement of cost c at some level, and their own lower.

    Those assigned to −1 have no statement, which counts as the lowest level.
    """
    allowed = challengers(pool, seats, strict)
    groups = np.array([bits.pack(assignment == seat) for seat in range(len(seats))], np.uint64)
    for level, layer in enumerate(pool.layers, pool.lowest + 1):
        served = np.bitwise_or.reduce(groups.reshape(-1, layer.shape[1]) & layer[list(seats)], axis=0)
        short = bits.everyone(pool.n) & ~served
        owed = allowed & pool.quota(budget).owes(pool.support_among(layer, short), costs)
        if owed.any():
            return Verdict(False, largest(pool, layer, short, owed, level).witness(pool))
    return Verdict(True)
