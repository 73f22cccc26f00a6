"""The process of Theorem 6 in Fish et al., "Generative Social Choice" (arXiv 2309.01291)."""

import math
from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.core.weights import weight_of
from fairslate.oracles.everyone import everyone_of
from fairslate.oracles.wrappers import check_size


def sample_bound(k: int, vc_dimension: int, delta: float = 0.05, constant: float = 1.0) -> int:
    """The sample that the theorem asks for, C(k + 1)⁴(d + ln(2k/δ)). The paper leaves C open.

    >>> sample_bound(k=5, vc_dimension=6)
    14643
    """
    _check(vc_dimension, delta, constant)
    size = constant * (k + 1) ** 4 * (vc_dimension + math.log(2 * k) - math.log(delta))
    return math.ceil(min(size, 2.0**62))


def _check(vc_dimension: int | None, delta: float, constant: float) -> None:
    if not 0 < delta < 1:
        raise InputError(
            f"δ ([[--delta]]) is the chance of failing, so it lies strictly between 0 and 1, not {delta}."
        )
    if not 0 < constant < math.inf:
        raise InputError(f"The bound's constant ([[--constant]]) must be above 0, not {constant}.")
    if vc_dimension is not None and not 0 <= vc_dimension < 2**62:
        raise InputError(f"The VC dimension ([[--vc-dimension]]) must be 0 or more, not {vc_dimension}.")


def sampled(
    n: int,
    k: int,
    approval: ApprovalOracle,
    generation: GenerativeOracle,
    *,
    rng: np.random.Generator,
    sample_size: int | None = None,
    vc_dimension: int | None = None,
    delta: float = 0.05,
    constant: float = 1.0,
    weights: Integers | None = None,
) -> Iterator[Round]:
    """Process 2, with each of at most 2k generative queries asked of a fresh sample.

    The sample has `sample_size` people, or as many as `sample_bound` asks for. If that is enough,
    the slate satisfies EJR+ with probability 1 − δ.
    """
    _check(vc_dimension, delta, constant)
    if sample_size is None:
        if vc_dimension is None:
            raise InputError(
                "The process 'sampled' needs [[--sample-size]], or [[--vc-dimension]] to work it out from."
            )
        sample_size = sample_bound(k, vc_dimension, delta, constant)
    check_size(sample_size)
    return _rounds(n, k, approval, generation, rng, sample_size, weights)


def _rounds(
    n: int,
    k: int,
    approval: ApprovalOracle,
    generation: GenerativeOracle,
    rng: np.random.Generator,
    size: int,
    weights: Integers | None,
) -> Iterator[Round]:
    everyone = everyone_of(n)
    quota = Quota(weight_of(everyone, weights), k + 1)
    approved = np.zeros(n, np.min_scalar_type(k))
    slate: list[Statement] = []
    level = k
    while level >= 1 and len(slate) < k:
        short = approved < level
        considered, statement, support, backing = int(np.count_nonzero(short)), None, 0, 0
        # A group below the quota cannot earn a seat, so no query is spent on it.
        if quota.exceeded_by(considered if weights is None else weight_of(short, weights), level):
            sample = everyone if size >= n else rng.choice(n, size, replace=False, shuffle=False)
            if len(group := sample[short[sample]]):
                statement = generation.generate(group, tuple(slate))
        if statement is not None and statement not in slate:
            grades: np.ndarray = np.asarray(approval.approval(statement, everyone))
            approves = grades if grades.dtype == bool else grades >= APPROVES
            support = int(np.count_nonzero(approves & short))
            backing = support if weights is None else weight_of(approves & short, weights)
        # The quota is ℓn/(k + 1), not ℓn/k: the gap between the two absorbs the sampling error.
        seated = quota.exceeded_by(backing, level)
        yield Round(statement, seated, considered, support, level)
        if seated and statement is not None:
            slate.append(statement)
            approved += approves.view(np.uint8)
        else:
            level -= 1


RULE = Rule(
    sampled,
    "A seat went to any statement, found from a random sample, whose supporters approved fewer "
    "statements so far than their number is worth.",
)
