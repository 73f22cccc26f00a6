"""The Mesa model of one moderator choosing a slate for a population."""

from functools import cached_property
from typing import Any

import mesa
import numpy as np

from fairslate.agents.moderator import Moderator
from fairslate.agents.participant import Participant
from fairslate.agents.procedure import Procedure
from fairslate.core import bits
from fairslate.core.axioms import largest_uncovered, uncovered
from fairslate.core.pool import Pool
from fairslate.core.queries import ApprovalOracle, GenerativeOracle, Process
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.oracles.exact import ExactOracle
from fairslate.oracles.votes.pools import pool_of

# Past this many participants, their agents are made only if `participants` is asked for.
_MOST_EAGER_AGENTS = 200_000
_RECORDED = ("statement", "seated", "level", "considered", "support")


class Deliberation(mesa.Model):
    """Each step runs one round of the process, and `datacollector` records it.

    The queries are answered from the scenario's votes, unless `approval` or `generation` is your own
    oracle. Other keywords are settings of the process, such as `sample_size`.
    """

    participant_class: type[Participant] = Participant
    moderator_class: type[Moderator] = Moderator

    def __init__(
        self,
        scenario: Scenario,
        k: int = 5,
        process: str | Process = "balanced",
        *,
        rng: int | np.random.Generator = 0,
        fill: bool = True,
        approval: ApprovalOracle | None = None,
        generation: GenerativeOracle | None = None,
        pool: Pool | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(rng=rng)
        # Mesa keeps the name `scenario` for a class of its own.
        self.scenario_data = scenario
        if approval is None or generation is None:
            pool = pool or pool_of(scenario)
            approval, generation = approval or ExactOracle(pool), generation or ExactOracle(pool)
        self.pool = pool
        self.moderator = self.moderator_class(self, Procedure(k, process, fill, settings=settings))
        self.moderator.begin(scenario.n, approval, generation, pool)
        if scenario.n <= _MOST_EAGER_AGENTS:
            _ = self.participants
        self.datacollector = mesa.DataCollector(
            model_reporters={
                **{name: lambda model, name=name: model._latest(name) for name in _RECORDED},
                "coverage": lambda model: model._coverage(),
                "largest_uncovered": lambda model: model._largest_uncovered(),
                "approval_queries": lambda model: model.moderator.queries.approval_queries,
                "generative_queries": lambda model: model.moderator.queries.generative_queries,
            }
        )

    @cached_property
    def participants(self) -> list[Participant]:
        return [self.participant_class(self, index) for index in range(self.scenario_data.n)]

    @property
    def slate(self) -> Slate | None:
        """The slate, once the model has stopped running."""
        return self.moderator.slate

    def step(self) -> None:
        self.moderator.step()
        self.running = self.slate is None
        if self.running:
            self.datacollector.collect(self)

    def _latest(self, name: str) -> object:
        if not self.moderator.rounds:  # Mesa tries each reporter out before the first round.
            return None
        value = getattr(self.moderator.rounds[-1], name)
        return value.id if name == "statement" and value is not None else value

    def _seated(self, pool: Pool) -> list[int]:
        ids = [each.statement.id for each in self.moderator.rounds if each.seated and each.statement]
        return [pool.columns[each] for each in ids if each in pool.columns]

    def _coverage(self) -> float | None:
        if self.pool is None:
            return None
        return 1 - bits.size_of(uncovered(self.pool, self._seated(self.pool))) / self.pool.n

    def _largest_uncovered(self) -> int | None:
        return largest_uncovered(self.pool, self._seated(self.pool)).size if self.pool else None
