"""Count the queries that a process asks."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairslate.core.arrays import Floats, Group
from fairslate.core.queries import ApprovalOracle, GenerativeOracle
from fairslate.core.statement import Statement


@dataclass
class CountingOracle:
    """Passes both queries on. As in the paper, an approval query is one participant and one statement."""

    approver: ApprovalOracle
    generator: GenerativeOracle
    approval_queries: int = 0
    generative_queries: int = 0
    largest_group: int = 0

    def approval(self, statement: Statement, participants: Group) -> Floats:
        self.approval_queries += len(participants)
        return self.approver.approval(statement, participants)

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        self.generative_queries += 1
        self.largest_group = max(self.largest_group, len(participants))
        return self.generator.generate(participants, excluded, rank)
