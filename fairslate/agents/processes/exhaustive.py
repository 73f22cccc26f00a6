"""The process of Theorem 4 in Fish et al., "Generative Social Choice" (arXiv 2309.01291)."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.core.progress import track
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.core.weights import enough, weight_of
from fairslate.oracles.wrappers import check_size


def exhaustive(
    n: int,
    k: int,
    approval: ApprovalOracle,
    generation: GenerativeOracle,
    *,
    sample_size: int | None = None,
    most_queries: int = 200_000,
    weights: Integers | None = None,
) -> Iterator[Round]:
    """Ask about every set of ⌈n/k⌉ people, and seat what n/k uncovered people approve. This gives JR.

    With weights, it asks about every set that is owed a seat and can spare nobody.
    """
    quota = Quota(weight_of(np.arange(n), weights), k)
    size = len(enough(np.arange(n) if weights is None else np.argsort(weights), quota.needed(), weights))
    if sample_size is not None:
        check_size(sample_size)
        if sample_size < size:
            raise InputError(
                f"The process 'exhaustive' asks about ⌈n/k⌉ = {size:,} people at a time, more than the "
                f"sample size of {sample_size:,}. Raise [[--sample-size]], or use [[--process]] sampled."
            )
    # The exact count can itself take minutes to work out.
    digits = (math.lgamma(n + 1) - math.lgamma(size + 1) - math.lgamma(n - size + 1)) / math.log(10)
    sizes = range(size if weights is None else 1, size + 1)
    if digits > 15 or (queries := sum(math.comb(n, each) for each in sizes)) > most_queries:
        count = f"about 10^{digits:,.0f}" if digits > 15 else f"{queries:,}"
        raise InputError(
            f"Too many subsets: 'exhaustive' would ask about every {size:,} of the {n:,} people, which is "
            f"{count} queries, and its limit is {most_queries:,}. Use [[--process]] sampled or jr."
        )
    subsets = (subset for each in sizes for subset in itertools.combinations(range(n), each))
    if weights is not None:
        weighed = ((subset, weights[list(subset)]) for subset in subsets)
        subsets = (s for s, own in weighed if quota.owes(own.sum()) and not quota.owes(own.sum() - own.min()))
    return _rounds(n, quota, weights, approval, generation, track(subsets, "Asking about subsets", queries))


def _rounds(
    n: int,
    quota: Quota,
    weights: Integers | None,
    approval: ApprovalOracle,
    generation: GenerativeOracle,
    subsets: Iterable[Sequence[int]],
) -> Iterator[Round]:
    uncovered = set(range(n))
    slate: list[Statement] = []
    tried: set[Statement] = set()
    for subset in subsets:
        # A coalition that violates JR is uncovered to the end, so only such subsets can reveal one.
        if not uncovered.issuperset(subset):
            continue
        statement = generation.generate(np.array(subset), tuple(slate))
        if statement is None or statement in tried:
            continue
        tried.add(statement)
        group = np.array(sorted(uncovered))
        supporters = group[approval.approval(statement, group) >= APPROVES]
        if quota.owes(weight_of(supporters, weights)):
            yield Round(statement, True, len(group), len(supporters))
            slate.append(statement)
            uncovered.difference_update(supporters.tolist())


RULE = Rule(
    exhaustive,
    "Every small subset of the participants was asked for a statement, and each seat in turn went to "
    "the one approved by the most people who approved nothing so far.",
    promises=("jr",),
    asks_subsets=True,
)
