"""What a slate does not show: where everyone agrees, and whom it serves worst."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairslate.analysis.slates.counts import counts_of
from fairslate.analysis.slates.division import pick_distinct
from fairslate.core import axioms, bits
from fairslate.core.arrays import Bits, Group
from fairslate.core.intervals import wilson
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.core.votes import Tally


@dataclass(frozen=True)
class Voted:
    """A statement with its real votes."""

    statement: Statement
    votes: Tally


@dataclass(frozen=True, eq=False)
class LeftOut:
    """`unserved` people have no statement that they approve, and `blandly_served` only a platitude.

    The statement `wanted` would speak for `members` of them. `shares` are those of the first two, by weight.
    """

    unserved: int
    blandly_served: int
    members: Group
    wanted: Voted | None
    shares: tuple[float, float]


def tally_of(scenario: Scenario, statement: Statement, group: Group | None = None) -> Tally:
    """Real votes, of which a generated statement has none."""
    column = scenario.columns.get(statement.id)
    return Tally(0, 0, 0) if column is None else scenario.tally(column, group)


def most_agreed(scenario: Scenario, pool: Pool, most: int = 3) -> list[Voted]:
    """The statements most surely agreed with, by real votes, however few agree."""
    counts = counts_of(scenario, pool.statements)
    voted = counts.effective[0] > 0
    surely = wilson(counts.share[0] * counts.effective[0], counts.effective[0].clip(1))[0]
    return [Voted(pool.statements[j], counts.tally(j)) for j in pick_distinct(pool, surely, voted, most)]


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
    unserved, unspoken = short_of(pool.approvals), short_of(speaks_for)
    allowed = axioms.challengers(pool, seats)
    allowed[seats] = False
    support = pool.support_among(speaks_for, unspoken) * allowed
    column = int(support.argmax())
    wanted = Voted(pool.statements[column], tally_of(scenario, pool.statements[column]))
    members = bits.members_of(speaks_for[column] & unspoken, pool.n)[: pool.n if support[column] else 0]
    bland = unspoken & ~unserved
    shares = pool.weight_of(unserved) / pool.total, pool.weight_of(bland) / pool.total
    return LeftOut(
        bits.size_of(unserved), bits.size_of(bland), members, wanted if len(members) else None, shares
    )
