"""Process 2 of Fish et al., "Generative Social Choice" (arXiv 2309.01291)."""

from collections.abc import Iterator

import numpy as np

from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.statement import Statement


def ejr(n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle) -> Iterator[Round]:
    """For ℓ from k down, seat what ℓn/k people with under ℓ statements approve. This gives EJR+."""
    everyone = np.arange(n)
    approved = np.zeros(n, np.int32)
    slate: list[Statement] = []
    level = k
    while level >= 1 and len(slate) < k:
        short = np.flatnonzero(approved < level)
        # A group below the quota cannot earn a seat, so no query is spent on it.
        statement = generation.generate(short, tuple(slate)) if len(short) * k >= level * n else None
        if statement is None or statement in slate:
            yield Round(None, False, len(short), 0, level)
            level -= 1
            continue
        approves = approval.approval(statement, everyone) >= APPROVES
        support = int(np.count_nonzero(approves & (approved < level)))
        seated = support * k >= level * n
        yield Round(statement, seated, len(short), support, level)
        if seated:
            slate.append(statement)
            approved += approves
        else:
            level -= 1
