"""What a slate does not show: where everyone agrees, and whom it serves worst."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core import axioms, bits
from fairslate.core.arrays import Group
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.core.votes import Tally

#: Common ground needs this share of real votes, and in every group this expected share.
COMMON_SHARE, COMMON_IN_EVERY_GROUP = 0.7, 0.6
_MOST_COMMON = 5


@dataclass(frozen=True)
class Voted:
    """A statement with its real votes."""

    statement: Statement
    votes: Tally


@dataclass(frozen=True, eq=False)
class LeftOut:
    """`unserved` people do not approve their statement, or have none. `members` of them approve `wanted`."""

    unserved: int
    members: Group
    wanted: Voted | None


def tally_of(scenario: Scenario, statement: Statement, group: Group | None = None) -> Tally:
    """Real votes, of which a generated statement has none."""
    column = scenario.columns.get(statement.id)
    return Tally(0, 0, 0) if column is None else scenario.tally(column, group)


def common_ground(scenario: Scenario, pool: Pool, groups: Sequence[Group]) -> list[Voted]:
    """The statements most surely agreed with, by real votes, that no group is expected to reject."""
    voted = [Voted(statement, tally_of(scenario, statement)) for statement in pool.statements]
    agree, cast = np.array([(each.votes.agree, each.votes.total) for each in voted]).T
    share = (agree + 1) / (cast + 2)
    surely = share - 2 * np.sqrt(share * (1 - share) / (cast + 2))  # Few votes count against a statement.
    found: list[int] = []
    for column in np.argsort(-surely, kind="stable").tolist():
        if len(found) == _MOST_COMMON:
            break
        if cast[column] and agree[column] >= COMMON_SHARE * cast[column] and pool.open_beside(found)[column]:
            chances = pool.chances([column])[0]
            if all(chances[group].mean() >= COMMON_IN_EVERY_GROUP for group in groups if len(group)):
                found.append(column)
    return [voted[column] for column in found]


def left_out(scenario: Scenario, pool: Pool, slate: Slate, groups: Sequence[Group]) -> LeftOut:
    """Those whom their own statement does not speak for, and the statement that most of them share.

    A statement that sets them apart is preferred to one that everybody agrees with.
    """
    unserved, seats = bits.everyone(pool.n), pool.columns_of(slate.statements)
    for column, group in zip(seats, groups, strict=True):
        unserved &= ~(pool.approvals[column] & bits.bits_of(group, pool.n))
    size = bits.size_of(unserved)
    allowed = axioms.challengers(pool, seats)
    allowed[seats] = False
    support = bits.support_among(pool.approvals, unserved) * allowed
    if not support.any():
        return LeftOut(size, np.arange(0), None)
    column = int(np.where(support > 0, support / size - 0.5 * pool.support / pool.n, -1).argmax())
    wanted = Voted(pool.statements[column], tally_of(scenario, pool.statements[column]))
    return LeftOut(size, bits.members_of(pool.approvals[column] & unserved, pool.n), wanted)
