"""Hide some votes, make the whole choice again without them, and see how the hidden ones bear it out.

Scoring a slate on the votes that chose it is circular, so every claim about its groups is tested here.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.slates.membership import members_of
from fairslate.core import progress
from fairslate.core.arrays import Flags, Group
from fairslate.core.persona import Shown
from fairslate.core.pool import Pool, evenly
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.votes import Tally, Votes
from fairslate.oracles.proxies.votes.pools import model_of, pool_of
from fairslate.oracles.proxies.votes.vote_model import one_thread_each

FOLDS = 4
QUICK_SWEEPS = 6  # Half of a full fit, and nearly as accurate.
#: A larger input is tested on a random sample of people, who cast about this many votes.
MOST_VOTES = 600_000
_ENOUGH_CHECKS = 400  # With this many hidden votes on members' own statements, further folds add little.
_FEWEST_SAMPLED = 2500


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
class Rerun:
    """A slate chosen on the `visible` part of a scenario's votes, and how the `hidden` ones bore it out.

    `hidden` has the columns of `visible`. `groups` are the members of each of the slate's statements.
    """

    visible: Scenario
    pool: Pool
    slate: Slate
    checks: Sequence[GroupCheck]
    hidden: Votes
    groups: Sequence[Group]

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


def sample_if_large(scenario: Scenario) -> Scenario:
    """The scenario or, if it has very many votes, a random sample of its people."""
    people = max(_FEWEST_SAMPLED, scenario.n * MOST_VOTES // max(1, len(scenario.real_votes or ())))
    return scenario if people >= scenario.n else scenario.among(evenly(scenario.n, people))


def without_votes(scenario: Scenario, hidden: Flags) -> Scenario:
    """The scenario less the flagged entries of its real votes."""
    if scenario.ratings is not None:
        entries = scenario.ratings.entries.where(~hidden)
        return replace(scenario, ratings=replace(scenario.ratings, entries=entries))
    assert scenario.votes is not None
    return replace(scenario, votes=scenario.votes.where(~hidden))


def rerun(scenario: Scenario, hidden: Flags, procedure: Procedure, seed: int) -> Rerun | None:
    """Choose a slate without the flagged votes. None if too few are left to choose one."""
    visible = without_votes(scenario, hidden).without_too_new()
    return _choose_again(scenario, hidden, visible, pool_of(visible), procedure, seed) if visible.m else None


def cross_validate(
    scenario: Scenario, procedure: Procedure, seed: int, shown: Shown = Shown.BOTH
) -> list[Rerun]:
    """Reruns with one quarter of the votes hidden after another, until enough have been checked."""
    if not scenario.real_votes or procedure.k > scenario.n:
        return []
    folds = np.random.default_rng([seed, FOLDS]).integers(FOLDS, size=len(scenario.real_votes), dtype=np.int8)
    reruns: list[Rerun] = []
    with one_thread_each(), ThreadPoolExecutor(2) as threads:
        for first in progress.track(range(0, FOLDS, 2), "Testing the method on hidden votes"):
            if sum(check.hidden_votes for each in reruns for check in each.checks) >= _ENOUGH_CHECKS:
                continue
            parts = {f: without_votes(scenario, folds == f).without_too_new() for f in (first, first + 1)}
            parts = {fold: part for fold, part in parts.items() if part.m and part.real_votes}
            pools = list(
                threads.map(lambda part: pool_of(part, model_of(part, QUICK_SWEEPS, shown)), parts.values())
            )
            for (fold, part), pool in zip(parts.items(), pools, strict=True):
                reruns.append(_choose_again(scenario, folds == fold, part, pool, procedure, seed))
    return reruns


def _choose_again(
    scenario: Scenario, hidden: Flags, visible: Scenario, pool: Pool, procedure: Procedure, seed: int
) -> Rerun:
    slate = procedure.choose(pool, seed)
    groups, checks = members_of(slate, pool), []
    for statement, members in zip(slate.statements, groups, strict=True):
        column = scenario.columns[statement.id]
        seen, cast = visible.tally(visible.columns[statement.id], members), scenario.tally(column, members)
        unseen, agreed = cast.total - seen.total, cast.agree - seen.agree
        checks.append(GroupCheck(len(members), seen, unseen, agreed, scenario.tally(column)))
    assert scenario.real_votes is not None
    columns = np.array([scenario.columns[statement.id] for statement in visible.statements])
    held_out = scenario.real_votes.where(hidden).restricted(statements=columns)
    return Rerun(visible, pool, slate, checks, held_out, groups)
