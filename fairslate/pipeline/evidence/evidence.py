"""What every kind of evidence comes down to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from fairslate.analysis.slates.blocs import Bloc
from fairslate.analysis.slates.result import Generation
from fairslate.core.arrays import Group
from fairslate.core.intervals import Interval
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.oracles.proxies.forecast import Forecast
from fairslate.oracles.proxies.votes.vote_model import VoteModel


@dataclass(frozen=True, eq=False)
class Evidence:
    """The statements on offer, with everyone's real or predicted approval of each.

    Attributes:
        scenario: the people of the pool, and their real votes.
        record: given the seated statements and their groups, says what language models did.
        supports: the share expected to agree with each statement that a panel of proxies scored, by id.
        queries: the queries that gathering the pool took, by kind.
        slate: a slate that a model wrote whole, which leaves the moderator nothing to choose.
        forecast: what the proxy made of the unseen votes on the scenario's own statements.
        blocs: sets of ballots that are too alike for chance.
    """

    scenario: Scenario
    pool: Pool
    vote_model: VoteModel | None = None
    record: Callable[[Sequence[Statement], Sequence[Group]], Generation] | None = None
    supports: Mapping[str, Interval] = field(default_factory=dict)
    queries: Mapping[str, int] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    slate: Slate | None = None
    forecast: Forecast | None = None
    blocs: tuple[Bloc, ...] = ()
