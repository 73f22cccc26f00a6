"""Equal groups with a statement each, after Boehmer, Fish and Procaccia (arXiv 2505.22939)."""

from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core.arrays import Group
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement


def balanced(n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle) -> Iterator[Round]:
    """Give each seat to the statement with the keenest n/k unassigned people. The slate satisfies BJR."""
    unassigned: Group = np.arange(n)
    slate: list[Statement] = []
    for seats_left in range(k, 0, -1):
        size = Quota(len(unassigned), seats_left).needed()
        statement = generation.generate(unassigned, tuple(slate), rank=size)
        if statement is None:
            return
        grades = np.asarray(approval.approval(statement, unassigned), np.float32)
        keenest = np.argsort(-grades, kind="stable")[:size]
        support = int(np.count_nonzero(grades >= APPROVES))
        yield Round(statement, True, len(unassigned), support, members=np.sort(unassigned[keenest]))
        slate.append(statement)
        unassigned = np.delete(unassigned, keenest)


RULE = Rule(
    balanced,
    "Each seat in turn went to the statement with the keenest group of the right size. Statements and "
    "members were then swapped in ways that keep the promise above.",
    promises=("bjr", "jr"),
    queries=lambda k: (k, k),
    seeks_camps=True,
)
