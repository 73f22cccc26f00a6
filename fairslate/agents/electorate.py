"""Both queries, answered for a list of agents, of whom some may answer for themselves or have left."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from fairslate.agents.participant import Participant
from fairslate.core import bits
from fairslate.core.arrays import Floats, Group
from fairslate.core.errors import InputError
from fairslate.core.pool import Pool, blocks
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle
from fairslate.core.statement import Statement
from fairslate.oracles.exact import ExactOracle


class Electorate:
    """Position i is `agents[i]`. Those who override nothing are answered for together, from their rows.

    With a pool and no `generation`, generative queries are answered from what the agents say of it.
    """

    def __init__(
        self,
        agents: Sequence[Participant],
        n: int,
        approval: ApprovalOracle,
        generation: GenerativeOracle | None,
        pool: Pool | None,
    ) -> None:
        self.agents, self._approval, self._generation, self._source = agents, approval, generation, pool
        self._rows = np.array([agent.index for agent in agents], np.intp)
        self._own = np.array([type(agent).approves is not Participant.approves for agent in agents], bool)
        self._listed = self._rows < n
        if not (self._own | self._listed).all():
            raise InputError(f"A participant with an index of {n} or more must override `approves`.")
        self.pool: Pool | None = None
        self._said: dict[int, dict[str, bool]] = defaultdict(dict)

    def poll(self, present: Collection[object]) -> None:
        """Gather everyone's answers on the pool. Those who have left approve nothing.

        An agent is asked about a statement once, or once a round if it has a `step` that may change its mind.
        """
        for position, agent in enumerate(self.agents):
            if type(agent).step is not Participant.step:
                self._said.pop(position, None)
        self._gone = np.array([agent not in present for agent in self.agents], bool)
        if (source := self._source) is None:
            return
        everyone, parts = np.arange(len(self.agents)), []
        for block in blocks(source.m, len(everyone)):
            grades = np.floor([self.approval(source.statements[column], everyone) for column in block])
            levels = grades + source.approving - 1
            parts.append([bits.pack(levels > source.lowest + t) for t in range(len(source.layers))])
        layers = tuple(np.concatenate(layer) for layer in zip(*parts, strict=True))
        ids = [agent.id for agent in self.agents]
        self.pool = Pool(ids, source.statements, layers, source.lowest, source.approving, twins=source.twins)

    def approval(self, statement: Statement, participants: Group) -> Floats:
        grades, listed = np.zeros(len(participants), np.float32), self._listed[participants]
        grades[listed] = self._approval.approval(statement, self._rows[participants][listed])
        gone = self._gone[participants]
        for place in np.flatnonzero(self._own[participants] & ~gone):
            said = self._said[int(participants[place])]
            if (approves := said.get(statement.id)) is None:
                approves = said[statement.id] = bool(self.agents[participants[place]].approves(statement))
            if approves != (grades[place] >= APPROVES):
                grades[place] = approves
        grades[gone] = 0
        return grades

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        if self._generation is None:
            assert self.pool is not None
            return ExactOracle(self.pool).generate(participants, excluded, rank)
        rows = np.unique(self._rows[participants[(self._listed & ~self._gone)[participants]]])
        return self._generation.generate(rows, excluded, rank and min(rank, len(rows))) if len(rows) else None
