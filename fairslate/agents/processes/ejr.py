"""Process 2 of Fish et al., "Generative Social Choice" (arXiv 2309.01291)."""

from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core.arrays import Integers
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.core.weights import weight_of


def ejr(
    n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle, *, weights: Integers | None = None
) -> Iterator[Round]:
    """For ℓ from k down, seat what ℓn/k people with under ℓ statements approve. This gives EJR+."""
    everyone = np.arange(n)
    quota = Quota(weight_of(everyone, weights), k)
    approved = np.zeros(n, np.int32)
    slate: list[Statement] = []
    level = k
    while level >= 1 and len(slate) < k:
        short = np.flatnonzero(approved < level)
        # A group below the quota cannot earn a seat, so no query is spent on it.
        owed = quota.owes(weight_of(short, weights), level)
        statement = generation.generate(short, tuple(slate)) if owed else None
        if statement is None or statement in slate:
            yield Round(None, False, len(short), 0, level)
            level -= 1
            continue
        approves = approval.approval(statement, everyone) >= APPROVES
        supporters = approves & (approved < level)
        seated = quota.owes(weight_of(supporters, weights), level)
        yield Round(statement, seated, len(short), int(np.count_nonzero(supporters)), level)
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
