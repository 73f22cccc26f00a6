"""The moderator, as a Mesa agent."""

from collections.abc import Iterator

import mesa

from fairslate.agents.procedure import Procedure
from fairslate.core.pool import Pool
from fairslate.core.queries import ApprovalOracle, GenerativeOracle, Round
from fairslate.core.slate import Slate
from fairslate.oracles.counting import CountingOracle


class Moderator(mesa.Agent):
    """Runs a process, one round a step. `slate` is None until the last round is over."""

    def __init__(self, model: mesa.Model, procedure: Procedure) -> None:
        super().__init__(model)
        self.procedure = procedure
        self.rounds: list[Round] = []
        self.slate: Slate | None = None

    def begin(
        self, n: int, approval: ApprovalOracle, generation: GenerativeOracle, pool: Pool | None = None
    ) -> None:
        """Start the process afresh. A pool is needed only for baselines, filling and local search."""
        self.queries = CountingOracle(approval, generation)
        self.rounds, self.slate = [], None
        self._n, self._pool = n, pool
        self._process: Iterator[Round] = self.procedure.rounds(
            n, self.queries, self.queries, self.model.rng, pool
        )

    def turn_to(self, approval: ApprovalOracle, generation: GenerativeOracle, pool: Pool | None) -> None:
        """Put the rest of the process's queries to other oracles, for the same people."""
        self.queries.approver, self.queries.generator, self._pool = approval, generation, pool

    def step(self) -> None:
        """Run the next round, or if the process has ended, settle the slate."""
        if self.slate is not None:
            return
        latest = next(self._process, None)
        if latest is None:
            self.slate = self.procedure.slate(self._n, self.rounds, self._pool)
        else:
            self.rounds.append(latest)
