"""The exact EJR and PJR audits.

EJR fails if, for some ℓ, ℓn/k people share ℓ approved statements and each approve fewer than ℓ on the
slate. Deciding that is coNP-complete, so the audit prunes, tries a short search, and hands what is
left to an integer program with a time limit.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Bits, Flags, Floats, Integers
from fairslate.core.axioms import MOST_LISTED, Verdict, Witness, challengers, check_ejr_plus
from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.progress import step

SEARCH_STEPS = 2000
# The solver does not look at the clock while it loads a program, so a larger one is left to the search.
_MOST_ENTRIES = 300_000


@dataclass(frozen=True)
class EJRWitness(Witness):
    """The people approve all `level` of `statements`. `statement` is one of those that is off the slate."""

    statements: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "statements": list(self.statements)}


class _Undecided(Exception):
    """A search ran out of steps or time."""


@dataclass(frozen=True, eq=False)
class _Question:
    """Do `quota` of `people` all approve some `level` of the statements at `columns`?"""

    pool: Pool
    columns: Integers
    people: Bits
    level: int
    quota: int


def check_ejr(
    pool: Pool, slate: Sequence[int], k: int, *, strict: bool = False, time_limit: float = 10.0
) -> Verdict:
    """The verdict, with a witness. `holds` is None if `time_limit` seconds did not settle it."""
    deadline = _deadline("EJR", time_limit)
    seated = list(dict.fromkeys(slate))
    columns = np.flatnonzero(challengers(pool, seated, strict))
    highest = min(k, len(seated) + 1)
    served = bits.in_at_least(pool.approvals[seated], pool.n, highest)
    hard, holds = [], True
    with step("Checking EJR"):
        for level in range(1, highest + 1):
            short, quota = served[0] & ~served[level], pool.quota(k).needed(level)
            question = _prune(_Question(pool, columns, short, level, quota))
            try:
                if shared := _search(question, SEARCH_STEPS, deadline):
                    return _violation(pool, seated, question, shared)
            except _Undecided:
                hard.append(question)
        for done, question in enumerate(hard):
            try:
                if shared := _solve(question, (deadline - time.monotonic()) / (len(hard) - done)):
                    return _violation(pool, seated, question, shared)
            except _Undecided:
                holds = False
    return Verdict(holds or None)


def check_pjr(
    pool: Pool, slate: Sequence[int], k: int, *, strict: bool = False, time_limit: float = 10.0
) -> Verdict:
    """PJR fails if ℓn/k people share ℓ statements, and between them approve fewer than ℓ on the slate."""
    deadline, seated = _deadline("PJR", time_limit), list(dict.fromkeys(slate))
    if check_ejr_plus(pool, seated, k, strict=strict):
        return Verdict(True)
    columns = np.flatnonzero(challengers(pool, seated, strict))
    highest = min(k, len(seated) + 1)
    served = bits.in_at_least(pool.approvals[seated], pool.n, highest)
    try:
        for level in range(1, highest + 1):
            short, quota = served[0] & ~served[level], pool.quota(k).needed(level)
            whole = _Question(pool, columns, short, level, quota)
            for question in _shunning(whole, seated, len(seated) - level + 1, deadline):
                if shared := _search(question, math.inf, deadline):
                    return _violation(pool, seated, question, shared)
    except _Undecided:
        return Verdict(None)
    return Verdict(True)


def _shunning(question: _Question, seats: Sequence[int], count: int, deadline: float) -> Iterator[_Question]:
    """The question for those who approve none of `count` seats, for each choice that leaves it open."""
    if time.monotonic() > deadline:
        raise _Undecided
    question = _prune(question)
    if len(question.columns) < question.level:
        return
    if count == 0:
        yield question
        return
    for place in range(len(seats) - count + 1):
        rest = replace(question, people=question.people & ~question.pool.approvals[seats[place]])
        yield from _shunning(rest, seats[place + 1 :], count - 1, deadline)


def _deadline(axiom: str, time_limit: float) -> float:
    if not time_limit > 0:
        raise InputError(f"The {axiom} audit's time limit must be above 0 seconds, not {time_limit}.")
    return time.monotonic() + time_limit


def _prune(question: _Question) -> _Question:
    """Drop statements with too few supporters, and people with too few statements, until nothing changes."""
    columns, people = question.columns, question.people
    while len(columns):
        kept = columns[
            question.pool.support_among(question.pool.approvals[columns], people) >= question.quota
        ]
        people = people & bits.in_at_least(question.pool.approvals[kept], question.pool.n, question.level)[-1]
        if len(kept) == len(columns):
            break
        columns = kept
    return replace(question, columns=columns, people=people)


def _search(question: _Question, steps: float, deadline: float) -> list[int] | None:
    """Depth first over sets of statements, the best supported first."""
    stack: list[tuple[list[int], Bits, Integers]] = [([], question.people, question.columns)]
    while stack:
        chosen, people, rest = stack.pop()
        if len(chosen) + len(rest) < question.level:
            continue
        steps -= 1
        if steps < 0 or time.monotonic() > deadline:
            raise _Undecided
        support = question.pool.support_among(question.pool.approvals[rest], people)
        rest = rest[np.argsort(-support, kind="stable")[: np.count_nonzero(support >= question.quota)]]
        if len(rest) and len(chosen) + 1 == question.level:
            return [*chosen, int(rest[0])]
        if len(rest):
            stack.append((chosen, people, rest[1:]))
            stack.append(([*chosen, int(rest[0])], people & question.pool.approvals[rest[0]], rest[1:]))
    return None


def _solve(question: _Question, seconds: float) -> list[int] | None:
    if seconds <= 0:
        raise _Undecided
    if bits.size_of(question.people) * len(question.columns) > 50 * _MOST_ENTRIES:
        return _search(question, math.inf, time.monotonic() + seconds)
    people = bits.members_of(question.people, question.pool.n)
    matrix = bits.flags_among(question.pool.approvals[question.columns], people).T
    ballots, which = np.unique(matrix, axis=0, return_inverse=True)
    own = None if question.pool.weights is None else question.pool.weights[people]
    weights = np.bincount(which.ravel(), own).astype(np.int64)
    if ballots.size > _MOST_ENTRIES:
        return _search(question, math.inf, time.monotonic() + seconds)
    unit = 1 if own is None else own.mean()
    chosen = _program(ballots, weights / unit, question.level, question.quota / unit, seconds)
    if chosen is None:
        return None
    # The solver works to a tolerance, and a witness must count out exactly.
    if len(chosen) != question.level or weights[ballots[:, chosen].all(axis=1)].sum() < question.quota:
        raise _Undecided
    return question.columns[chosen].tolist()


def _program(ballots: Flags, weights: Floats, level: int, quota: float, seconds: float) -> Integers | None:
    """x says which distinct ballots join the coalition, and y which statements they share."""
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    kinds, statements = ballots.shape
    constraints = [
        LinearConstraint(np.r_[np.zeros(kinds), np.ones(statements)], level, level),
        LinearConstraint(np.r_[weights, np.zeros(statements)], quota),
        # A ballot joins only if it approves all the shared statements.
        LinearConstraint(sparse.hstack([-level * sparse.eye(kinds), sparse.csr_array(1.0 * ballots)]), 0),
        # A shared statement has a quota of members behind it. This is implied, but tightens the bounds.
        LinearConstraint(
            sparse.hstack([sparse.csr_array(1.0 * ballots.T * weights), -quota * sparse.eye(statements)]), 0
        ),
    ]
    size = kinds + statements
    options = {"time_limit": seconds}
    found = milp(np.zeros(size), constraints=constraints, integrality=1, bounds=Bounds(0, 1), options=options)
    if found.x is not None:
        return np.flatnonzero(found.x[kinds:] > 0.5)
    if found.status == 2:
        return None
    raise _Undecided


def _violation(pool: Pool, slate: Sequence[int], question: _Question, shared: Sequence[int]) -> Verdict:
    people = question.people & np.bitwise_and.reduce(pool.approvals[list(shared)], axis=0)
    listed = tuple(pool.participants[i] for i in bits.members_of(people, pool.n)[:MOST_LISTED].tolist())
    ids = tuple(pool.statements[column].id for column in sorted(shared))
    outside = pool.statements[min(set(shared) - set(slate))].id
    share = None if pool.weights is None else pool.weight_of(people) / pool.total
    return Verdict(False, EJRWitness(outside, question.level, bits.size_of(people), listed, ids, share=share))
