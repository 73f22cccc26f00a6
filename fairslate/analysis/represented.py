"""How many people agree with their own statement, judged on votes that did not choose it.

Scoring a slate on the votes that chose it is circular. So some votes are hidden, the whole choice is
made again without them, and the hidden votes say how often members agree with a statement they did not see.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.membership import members_of
from fairslate.analysis.wilson import wilson
from fairslate.core import progress
from fairslate.core.arrays import Flags
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.votes import Tally
from fairslate.oracles.pools import model_of, pool_of
from fairslate.oracles.vote_model import one_thread_each

FOLDS = 4
_ENOUGH_CHECKS = 400  # With this many hidden votes on members' own statements, further folds add little.
_QUICK_SWEEPS = 6  # Half of a full fit, and nearly as accurate.
_VOTES_FOR_BOTH_CORES = 1_000_000  # Below this, two folds are fitted side by side.


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% interval."""

    estimate: float
    low: float
    high: float

    def to_json(self) -> dict[str, float]:
        return {name: round(value, 4) for name, value in asdict(self).items()}


@dataclass(frozen=True)
class GroupCheck:
    """A group's votes on its own statement that were visible and hidden, and everyone's votes on it."""

    size: int
    visible: Tally
    hidden_votes: int
    hidden_agrees: int
    everyone: Tally

    @property
    def unseen(self) -> int:
        return self.size - self.visible.total


@dataclass(frozen=True, eq=False)
class Trial:
    """A slate chosen on the `visible` part of a scenario's votes, and how the hidden ones bore it out."""

    visible: Scenario
    pool: Pool
    slate: Slate
    checks: Sequence[GroupCheck]

    @property
    def represented(self) -> float:
        """Members who visibly agree, plus those with no visible vote at the hidden votes' agree rate."""
        agreeing = sum(check.visible.agree for check in self.checks)
        rate = unseen_rate(self.checks)
        return (agreeing + (rate or 0) * sum(check.unseen for check in self.checks)) / self.pool.n

    @property
    def lift(self) -> float:
        """`represented`, less what the same statements would score among people picked at random."""
        by_chance = sum(check.size * check.everyone.agree / check.everyone.total for check in self.checks)
        return self.represented - by_chance / self.pool.n


def unseen_rate(checks: Sequence[GroupCheck]) -> float | None:
    """The hidden agree rates, weighted by the members they stand in for. None if no vote was hidden."""
    tested = [check for check in checks if check.hidden_votes]
    if not tested:
        return None
    rates = [check.hidden_agrees / check.hidden_votes for check in tested]
    return float(np.average(rates, weights=[check.unseen for check in tested]))


def _visible_part(scenario: Scenario, hidden: Flags) -> Scenario:
    if scenario.ratings is not None:
        entries = scenario.ratings.entries.where(~hidden)
        return replace(scenario, ratings=replace(scenario.ratings, entries=entries)).without_too_new()
    assert scenario.votes is not None
    return replace(scenario, votes=scenario.votes.where(~hidden)).without_too_new()


def trial(scenario: Scenario, hidden: Flags, procedure: Procedure, seed: int) -> Trial | None:
    """Choose a slate without the flagged votes. None if too few are left to choose one."""
    visible = _visible_part(scenario, hidden)
    return _tried(scenario, visible, pool_of(visible), procedure, seed) if visible.m else None


def _tried(scenario: Scenario, visible: Scenario, pool: Pool, procedure: Procedure, seed: int) -> Trial:
    slate = procedure.choose(pool, seed)
    checks = []
    for statement, members in zip(slate.statements, members_of(slate, pool), strict=True):
        column = scenario.columns[statement.id]
        seen, cast = visible.tally(visible.columns[statement.id], members), scenario.tally(column, members)
        checks.append(
            GroupCheck(
                len(members), seen, cast.total - seen.total, cast.agree - seen.agree, scenario.tally(column)
            )
        )
    return Trial(visible, pool, slate, checks)


def estimate_represented(
    scenario: Scenario, pool: Pool, slate: Slate, procedure: Procedure | None, seed: int
) -> Estimate | None:
    """The members who really agreed, plus the others at the rate that hidden votes give.

    None where no real vote can check it, as for a statement that nobody has voted on.
    """
    if any(statement_id not in scenario.columns for statement_id in slate.ids):
        return None
    groups = members_of(slate, pool)
    tallies = [
        scenario.tally(scenario.columns[each], group) for each, group in zip(slate.ids, groups, strict=True)
    ]
    agreeing = sum(tally.agree for tally in tallies)
    unseen = sum(map(len, groups)) - sum(tally.total for tally in tallies)
    if not unseen:
        return Estimate(*[agreeing / scenario.n] * 3)
    checks = _cross_checks(scenario, procedure, seed) if procedure else []
    rate = unseen_rate(checks)
    if rate is None:
        return None
    low, high = _interval(rate, checks, unseen)
    estimate, low, high = ((agreeing + unseen * share) / scenario.n for share in (rate, low, high))
    # Hidden votes come mostly from keen voters, who are the easiest to place. The model's own
    # expectation covers the others too, so the range reaches down to it.
    seats = zip(pool.columns_of(slate.statements), groups, strict=True)
    expected = sum(float(pool.chances([column], group).sum(dtype=float)) for column, group in seats)
    return Estimate(estimate, min(low, expected / scenario.n), high)


def _cross_checks(scenario: Scenario, procedure: Procedure, seed: int) -> list[GroupCheck]:
    if scenario.real_votes is None:
        return []
    folds = np.random.default_rng([seed, FOLDS]).integers(FOLDS, size=len(scenario.real_votes), dtype=np.int8)
    checks: list[GroupCheck] = []
    together = 2 if len(folds) < _VOTES_FOR_BOTH_CORES else 1
    with one_thread_each(), ThreadPoolExecutor(together) as threads:
        for first in progress.tracked(range(0, FOLDS, together), "Testing the method on hidden votes"):
            if sum(check.hidden_votes for check in checks) >= _ENOUGH_CHECKS:
                continue
            parts = [_visible_part(scenario, folds == fold) for fold in range(first, first + together)]
            parts = [part for part in parts if part.m]
            # A long fit stays on this thread, where it shows progress and Ctrl-C stops it.
            pools = list((threads.map if together > 1 else map)(_quick_pool, parts))
            for part, pool in zip(parts, pools, strict=True):
                checks += _tried(scenario, part, pool, procedure, seed).checks
    return checks


def _quick_pool(visible: Scenario) -> Pool:
    model = model_of(visible, sweeps=_QUICK_SWEEPS)
    return pool_of(visible, model.chances if model else None)


def _interval(rate: float, checks: Sequence[GroupCheck], unseen: int) -> tuple[float, float]:
    """Wilson's interval, for the chance in both the hidden votes and the votes that were never cast."""
    tested = [check for check in checks if check.hidden_votes]
    effective = sum(c.unseen for c in tested) ** 2 / sum(c.unseen**2 / c.hidden_votes for c in tested)
    trials = 1 / (1 / effective + 1 / unseen)
    low, high = wilson(rate * trials, trials)
    return min(rate, max(0.0, float(low))), max(rate, min(1.0, float(high)))
