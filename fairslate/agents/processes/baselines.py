"""Slates to compare with. They promise nothing, and read the pool in place of asking queries."""

from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core import bits
from fairslate.core.arrays import Integers
from fairslate.core.pool import Pool
from fairslate.core.queries import ApprovalOracle, GenerativeOracle, Round


def top(
    n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle, *, pool: Pool
) -> Iterator[Round]:
    """The k statements with the most approvals, counting an unseen vote at its chance of being one."""
    return _in_order(pool, np.argsort(-pool.shares, kind="stable"), k)


def random(
    n: int,
    k: int,
    approval: ApprovalOracle,
    generation: GenerativeOracle,
    *,
    pool: Pool,
    rng: np.random.Generator,
) -> Iterator[Round]:
    """Any k statements, by lot."""
    return _in_order(pool, rng.permutation(pool.m), k)


def _in_order(pool: Pool, order: Integers, k: int) -> Iterator[Round]:
    slate: list[int] = []
    allowed = pool.seatable_with(slate)
    for column in order.tolist():
        if len(slate) == k:
            return
        if allowed[column]:
            yield Round(pool.statements[column], True, pool.n, bits.size_of(pool.approvals[column]))
            slate.append(column)
            allowed = pool.seatable_with(slate)


TOP = Rule(
    top,
    "The seats went to the most agreed statements, with no regard for who agreed.",
)


RANDOM = Rule(
    random,
    "The seats were drawn by lot.",
)
