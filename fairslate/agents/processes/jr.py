"""Process 1 of Fish et al., "Generative Social Choice" (arXiv 2309.01291)."""

from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core.arrays import Group, Integers
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.statement import Statement


def jr(
    n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle, *, weights: Integers | None = None
) -> Iterator[Round]:
    """Seat the statement that most of the uncovered approve, up to k times. The slate satisfies JR.

    It compares nothing with a quota, so `weights` count only through the generative oracle.
    """
    uncovered: Group = np.arange(n)
    slate: list[Statement] = []
    while len(slate) < k and len(uncovered):
        statement = generation.generate(uncovered, tuple(slate))
        if statement is None:
            return
        approves = approval.approval(statement, uncovered) >= APPROVES
        support = int(np.count_nonzero(approves))
        seated = support > 0 and statement not in slate
        yield Round(statement, seated, len(uncovered), support)
        if not seated:
            return
        slate.append(statement)
        uncovered = uncovered[~approves]


RULE = Rule(
    jr,
    "Each seat in turn went to the statement approved by the most people who approved nothing so far.",
    promises=("jr",),
    queries=lambda k: (1, k),
)
