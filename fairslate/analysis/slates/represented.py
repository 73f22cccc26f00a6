"""How many people agree with their own statement. Shuffled votes score as high, so it is no headline."""

from collections.abc import Sequence

import numpy as np

from fairslate.analysis.slates.membership import members_of
from fairslate.analysis.slates.reruns import GroupCheck, Rerun, unseen_rate
from fairslate.core.intervals import Interval, wilson
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.votes import AGREE


def estimate_represented(
    scenario: Scenario, pool: Pool, slate: Slate, reruns: Sequence[Rerun]
) -> Interval | None:
    """The members who really agreed, plus the others at the rate that hidden votes give.

    None where no real vote can check it, as for a statement that nobody has voted on.
    """
    if any(statement_id not in scenario.columns for statement_id in slate.ids):
        return None
    groups = members_of(slate, pool)
    agrees, unvoted, chances = np.zeros((3, pool.n))
    for each, group in zip(slate.ids, groups, strict=True):
        vote, (voters, values) = np.full(pool.n, np.nan), scenario.cast_on(scenario.columns[each])
        vote[voters] = values
        agrees[group], unvoted[group] = vote[group] == AGREE, np.isnan(vote[group])
        chances[group] = pool.chances([pool.columns[each]], group)[0]
    agreeing, unseen, expected = pool.mean(np.array([agrees, unvoted, chances])).tolist()
    if not unseen:
        return Interval(*[agreeing] * 3)
    checks = [check for each in reruns for check in each.checks]
    rate = unseen_rate(checks)
    if rate is None:
        return None
    low, high = _interval(rate, checks, int(unvoted.sum()))
    estimate, low, high = (agreeing + unseen * share for share in (rate, low, high))
    # Hidden votes come mostly from keen voters, who are the easiest to place. The model's own
    # expectation covers the others too, so the range reaches down to it.
    return Interval(estimate, min(low, expected), high)


def _interval(rate: float, checks: Sequence[GroupCheck], unseen: int) -> tuple[float, float]:
    """Wilson's interval, for the chance in both the hidden votes and the votes that were never cast."""
    tested = [check for check in checks if check.hidden_votes]
    effective = sum(c.unseen for c in tested) ** 2 / sum(c.unseen**2 / c.hidden_votes for c in tested)
    trials = 1 / (1 / effective + 1 / unseen)
    low, high = wilson(rate * trials, trials)
    return min(rate, max(0.0, float(low))), max(rate, min(1.0, float(high)))
