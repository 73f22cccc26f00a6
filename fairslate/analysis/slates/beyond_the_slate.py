"""What a slate does not show: where everyone agrees."""

from dataclasses import dataclass

from fairslate.analysis.slates.counts import counts_of
from fairslate.analysis.slates.division import pick_distinct
from fairslate.core.arrays import Group
from fairslate.core.intervals import wilson
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import Tally


@dataclass(frozen=True)
class Voted:
    """A statement with its real votes."""

    statement: Statement
    votes: Tally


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
