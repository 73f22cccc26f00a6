"""Critique and revision: which seats to improve, whom to hear, and whether a revision takes the seat."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from fairslate.core.arrays import Group, Integers
from fairslate.core.axioms import check_bjr, check_ejr_plus, check_jr
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement


class Outcome(StrEnum):
    """What became of a revision. Each value completes the sentence "The revision …"."""

    SEATED = "took the seat"
    NONE = "was not made, for want of an objection or of anything new to say"
    LESS_AGREED = "lost, since it did not win more of the group’s votes"
    BLANDER = "lost, since it said less about this group in particular"
    REPEAT = "lost, since it repeated another statement of the slate"
    UNFAIR = "lost, since the slate would not have kept the process’s promise"


@dataclass(frozen=True)
class Objection:
    """What one critic said of a seat's statement. `preferred` is what they named, if they named one."""

    critic: int
    text: str
    preferred: Statement | None = None


@dataclass(frozen=True, eq=False)
class Revision:
    """One attempt to improve a seat. `for_draft` and `for_revision` count the members who agree with each."""

    seat: int
    members: Group
    draft: Statement
    objections: tuple[Objection, ...] = ()
    statement: Statement | None = None
    for_draft: float | None = None
    for_revision: float | None = None
    outcome: Outcome = Outcome.NONE

    def to_json(self) -> dict[str, Any]:
        """The attempt, with seats numbered from 1. It does not say who the critics were."""
        return {
            "seat": self.seat + 1,
            "members": len(self.members),
            "draft": {"id": self.draft.id, "text": self.draft.text, "origin": self.draft.origin},
            "objections": [each.text for each in self.objections],
            "revision": self.statement and {"id": self.statement.id, "text": self.statement.text},
            "for_draft": self.for_draft,
            "for_revision": self.for_revision,
            "outcome": self.outcome.name.lower(),
        }


def seat_of(slate: Slate, pool: Pool) -> Integers:
    """Each person's seat: the one assigned or, where a process assigns none, the one they like best."""
    if slate.assignment is not None:
        return slate.assignment
    return pool.values(pool.columns_of(slate.seats)).argmax(axis=0)


def weakest_seats(slate: Slate, pool: Pool, rng: np.random.Generator) -> list[Revision]:
    """An attempt to be made on each seat, first where the most members disagree with their statement.

    Its `members` start with those whom the statement serves least.
    """
    seats, attempts = seat_of(slate, pool), []
    for seat, column in enumerate(pool.columns_of(slate.seats)):
        if len(members := rng.permutation(np.flatnonzero(seats == seat))):
            chances = pool.chances([column], members)[0]
            order = np.argsort(chances + pool.grades([column], members)[0], kind="stable")
            attempts.append((float((1 - chances).sum()), Revision(seat, members[order], slate.seats[seat])))
    return [attempt for _, attempt in sorted(attempts, key=lambda pair: -pair[0])]


def query_group(attempt: Revision, most: int | None, rng: np.random.Generator) -> Group:
    """Whom a revising query sees: the critics, and then other members at random, up to `most` in all."""
    critics = np.array([each.critic for each in attempt.objections], np.intp)
    return np.concatenate([critics, rng.permutation(np.setdiff1d(attempt.members, critics))])[:most]


def decide_revisions(
    attempts: Iterable[Revision], slate: Slate, pool: Pool, promises: Sequence[str]
) -> tuple[Slate, list[Revision]]:
    """The slate with the revisions that win, and every attempt with its outcome. `pool` holds both texts."""
    decided = []
    for attempt in attempts:
        if attempt.statement is not None and attempt.statement.id in pool.columns:
            seats = (*slate.seats[: attempt.seat], attempt.statement, *slate.seats[attempt.seat + 1 :])
            revised = replace(slate, seats=seats)
            attempt = _decide(attempt, revised, pool, promises)
            slate = revised if attempt.outcome is Outcome.SEATED else slate
        decided.append(attempt)
    return slate, decided


def _decide(attempt: Revision, revised: Slate, pool: Pool, promises: Sequence[str]) -> Revision:
    others, members = pool.columns_of(revised.seats), attempt.members
    both = [pool.columns[attempt.draft.id], others.pop(attempt.seat)]
    before, after = (len(members) * pool.mean(pool.chances(both, members), members)).tolist()
    # Agreement alone would hand every seat to a platitude.
    levels = pool.mean(pool.levels(both, members), members)
    if after <= before:
        outcome = Outcome.LESS_AGREED
    elif levels[1] < levels[0]:
        outcome = Outcome.BLANDER
    elif both[1] in others or not pool.seatable_with(others)[both[1]]:
        outcome = Outcome.REPEAT
    else:
        outcome = Outcome.SEATED if keeps_promises(revised, pool, promises) else Outcome.UNFAIR
    return replace(attempt, for_draft=before, for_revision=after, outcome=outcome)


def keeps_promises(slate: Slate, pool: Pool, promises: Sequence[str]) -> bool:
    """Whether these axioms hold against the whole pool. EJR+ stands in for PJR, which it implies."""
    seats, k = pool.columns_of(slate.seats), slate.k
    if "bjr" in promises and slate.assignment is not None and not check_bjr(pool, seats, slate.assignment, k):
        return False
    if {"ejr_plus", "pjr"} & set(promises) and not check_ejr_plus(pool, seats, k):
        return False
    return "jr" not in promises or bool(check_jr(pool, seats, k))
