"""Equal groups with a statement each, after Boehmer, Fish and Procaccia (arXiv 2505.22939)."""

from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core.arrays import Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.core.weights import enough, weight_of


def balanced(
    n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle, *, weights: Integers | None = None
) -> Iterator[Round]:
    """Give each seat to the statement with the keenest n/k unassigned people. The slate satisfies BJR."""
    unassigned: Group = np.arange(n)
    slate: list[Statement] = []
    quota = Quota(weight_of(unassigned, weights), k)
    for seats_left in range(k, 0, -1):
        size = Quota(len(unassigned), seats_left).needed()
        if weights is not None:  # Groups are then equal to within the heaviest person.
            size = quota.needed(k - seats_left + 1) - int(quota.total - weight_of(unassigned, weights))
            if size <= 0:
                raise InputError("One person weighs more than a seat. Trim the weights, or lower [[-k]].")
        statement = generation.generate(unassigned, tuple(slate), rank=size)
        if statement is None:
            return
        grades = np.asarray(approval.approval(statement, unassigned), np.float32)
        keenest = enough(unassigned[np.argsort(-grades, kind="stable")], size, weights)
        support = int(np.count_nonzero(grades >= APPROVES))
        yield Round(statement, True, len(unassigned), support, members=np.sort(keenest))
        slate.append(statement)
        unassigned = unassigned[~np.isin(unassigned, keenest, kind="table")]


RULE = Rule(
    balanced,
    "Each seat in turn went to the statement with the keenest group of the right size. Statements and "
    "members were then swapped in ways that keep the promise above.",
    promises=("bjr", "jr"),
    queries=lambda k: (k, k),
    groups_like_minded=True,
)
