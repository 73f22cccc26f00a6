"""A slate within a budget of words, after Boehmer, Fish and Procaccia (arXiv 2505.22939)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core import bits
from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round
from fairslate.core.slate import Slate
from fairslate.core.weights import enough
from fairslate.text.sentences import word_count


def costs_of(pool: Pool, budget: int) -> Integers:
    """Each statement's words. One with no text is priced out of the budget."""
    costs = np.array([word_count(statement.text) for statement in pool.statements])
    if not costs.any():
        raise InputError("A budget of words needs statements with texts, and these have none. Use [[-k]].")
    if (shortest := costs[costs > 0].min()) > budget:
        raise InputError(
            f"No statement fits in {budget} words: the shortest has {shortest}. Raise [[--words]]."
        )
    return np.where(costs > 0, costs, budget + 1)


def words(
    n: int, budget: int, approval: ApprovalOracle, generation: GenerativeOracle, *, pool: Pool
) -> Iterator[Round]:
    """From the top level down, seat what cn/B unassigned people put at that level. This gives cost-BJR.

    A statement takes a second group only when no new one can, so that the budget buys words to read.
    Those who are left over, too few to pay for any statement, are in no group.
    """
    costs, quota, waiting = costs_of(pool, budget), pool.quota(budget), np.arange(n)
    seats: list[int] = []
    for layer in (*reversed(pool.layers), None):
        while len(waiting):
            group = bits.bits_of(waiting, pool.n)
            support, left = (
                pool.support_among(pool.layers[0] if layer is None else layer, group),
                pool.weight_of(group),
            )
            owed = pool.seatable_with(seats) & quota.owes(left if layer is None else support, costs)
            new = owed.copy()
            new[seats] = False
            if not (new if layer is None else owed).any():
                break
            # At the lowest level nobody is owed anything, so take what most of its own group would like.
            merit = support / costs if layer is None else support
            seats.append(int(np.where(new if new.any() else owed, merit, -1).argmax()))
            # Round down while the people placed so far have paid for the words, so that few words go unused.
            unpaid = quota.needed(int(costs[seats].sum())) - (pool.total - left)
            size = max(1, unpaid, costs[seats[-1]] * pool.total // budget)
            statement = pool.statements[seats[-1]]
            grades = np.asarray(approval.approval(statement, waiting), np.float32)
            members = np.sort(enough(waiting[np.argsort(-grades, kind="stable")], size, pool.weights))
            yield Round(statement, True, len(waiting), int(np.sum(grades >= APPROVES)), members=members)
            waiting = np.setdiff1d(waiting, members)


def with_spare_words(slate: Slate, pool: Pool) -> Slate:
    """The slate, with more statements for second groups and the left over, who paid for no new words."""
    assert slate.assignment is not None and slate.words is not None
    budget, costs = slate.words, costs_of(pool, slate.words)
    seats, added = pool.columns_of(slate.seats), list[int]()
    first = [seats.index(column) for column in seats]
    unpaid = bits.pack(~np.isin(slate.assignment, first))
    support = pool.support_among(pool.approvals, unpaid)
    while True:
        shown = list({*seats, *added})
        fits = pool.seatable_with(shown) & (costs <= budget - costs[shown].sum())
        fits[shown] = False
        # A statement that most of them reject is not theirs, however well it fits.
        if not (fits := fits & (2 * support > pool.weight_of(unpaid))).any():
            more = tuple(pool.statements[column] for column in added)
            return replace(slate, seats=slate.seats + more, filled=len(more))
        added.append(int(np.where(fits, support, -1).argmax()))


RULE = Rule(
    words,
    "The words were shared out among the people. Each statement in turn went to the keenest group that "
    "was large enough to pay for its length.",
    promises=("cost_bjr",),
)
