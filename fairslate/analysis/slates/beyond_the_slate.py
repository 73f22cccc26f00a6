"""What a slate does not show: where everyone agrees, and whom it serves worst."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core import axioms, bits
from fairslate.core.arrays import Bits, Group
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
    """`unserved` people have no statement that they approve, and `blandly_served` only a platitude.

    The statement `wanted` would speak for `members` of them.
    """

    unserved: int
    blandly_served: int
    members: Group
    wanted: Voted | None


def tally_of(scenario: Scenario, statement: Statement, group: Group | None = None) -> Tally:
    """Real votes, of which a generated statement has none."""
    column = scenario.columns.get(statement.id)
    return Tally(0, 0, 0) if column is None else scenario.tally(column, group)


def most_agreed(scenario: Scenario, pool: Pool) -> list[Voted]:
    """The statements most surely agreed with, by real votes, however few agree."""
    return common_ground(scenario, pool, (), 0)


def common_ground(
    scenario: Scenario, pool: Pool, groups: Sequence[Group], least: float = COMMON_SHARE
) -> list[Voted]:
    """The statements most surely agreed with, by real votes, that no group is expected to reject."""
    voted = [Voted(statement, tally_of(scenario, statement)) for statement in pool.statements]
    agree, cast = np.array([(each.votes.agree, each.votes.total) for each in voted]).T
    share = (agree + 1) / (cast + 2)
    surely = share - 2 * np.sqrt(share * (1 - share) / (cast + 2))  # Few votes count against a statement.
    found: list[int] = []
    for column in np.argsort(-surely, kind="stable").tolist():
        if len(found) == _MOST_COMMON:
            break
        if cast[column] and agree[column] >= least * cast[column] and pool.seatable_with(found)[column]:
            chances = pool.chances([column])[0]
            if all(chances[group].mean() >= COMMON_IN_EVERY_GROUP for group in groups if len(group)):
                found.append(column)
    return [voted[column] for column in found]


def left_out(scenario: Scenario, pool: Pool, slate: Slate, groups: Sequence[Group]) -> LeftOut:
    """Those whom their own statement does not speak for, and the statement that speaks for most of them."""
    seats = pool.columns_of(slate.statements)

    def short_of(layer: Bits) -> Bits:
        short = bits.everyone(pool.n)
        for column, group in zip(seats, groups, strict=True):
            short &= ~(layer[column] & bits.bits_of(group, pool.n))
        return short

    # Of votes, the top layer holds the approvals that set people apart.
    speaks_for = pool.layers[-1] if scenario.votes is not None else pool.approvals
    unserved, unspoken = bits.size_of(short_of(pool.approvals)), short_of(speaks_for)
    allowed = axioms.challengers(pool, seats)
    allowed[seats] = False
    support = pool.support_among(speaks_for, unspoken) * allowed
    column = int(support.argmax())
    wanted = Voted(pool.statements[column], tally_of(scenario, pool.statements[column]))
    members = bits.members_of(speaks_for[column] & unspoken, pool.n)[: pool.n if support[column] else 0]
    return LeftOut(unserved, bits.size_of(unspoken) - unserved, members, wanted if len(members) else None)
