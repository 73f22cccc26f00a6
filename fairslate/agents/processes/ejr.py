"""Process 2 of Fish et al., "Generative Social Choice" (arXiv 2309.01291)."""

from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement


def ejr(n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle) -> Iterator[Round]:
    """For ℓ from k down, seat what ℓn/k people with under ℓ statements approve. This gives EJR+."""
    everyone, quota = np.arange(n), Quota(n, k)
    approved = np.zeros(n, np.int32)
    slate: list[Statement] = []
    level = k
    while level >= 1 and len(slate) < k:
        short = np.flatnonzero(approved < level)
        # A group below the quota cannot earn a seat, so no query is spent on it.
        statement = generation.generate(short, tuple(slate)) if quota.owes(len(short), level) else None
        if statement is None or statement in slate:
            yield Round(None, False, len(short), 0, level)
            level -= 1
            continue
        approves = approval.approval(statement, everyone) >= APPROVES
        support = int(np.count_nonzero(approves & (approved < level)))
        seated = quota.owes(support, level)
        yield Round(statement, seated, len(short), support, level)
        if seated:
            slate.append(statement)
            approved += approves
        else:
            level -= 1


RULE = Rule(
    ejr,
    "A seat went to any statement whose supporters approved fewer statements so far than their number "
    "is worth.",
    promises=("ejr_plus", "jr"),
)
