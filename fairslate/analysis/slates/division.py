"""The camps at their real sizes: who is in each, what sets it apart, and what they all share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from fairslate.agents.search.clusters import centres_of, distances, free_clusters
from fairslate.analysis.audit.voices import Voice
from fairslate.analysis.slates.counts import Counts, counts_of
from fairslate.analysis.slates.small_groups import SMALLEST_CELL
from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.core.pool import Pool, blocks, evenly
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate

MOST_CAMPS, SMALLEST_CAMP = 5, 0.05
#: A statement speaks for a camp if most of it agrees, and more so than everyone and than some other camp.
ABOVE_EVERYONE, ABOVE_ANOTHER = 0.03, 0.2
#: Camps share a statement if this much of each agrees.
SHARED = 0.6
_SAMPLE, _PREDICTED = 1500, 2500
_PRIOR_VOTES = 10  # A camp's predicted agreement counts as much as this many real votes.
_ECHO = 0.7


@dataclass(frozen=True, eq=False)
class Division:
    """`camp` is each person's, from the largest. `rates` and `doubts` are camps × the pool's statements.

    A rate is a camp's real votes, drawn towards its predicted ones where those are few.
    """

    pool: Pool
    camp: Integers
    shares: Floats
    counts: Counts
    rates: Floats
    doubts: Floats

    @property
    def names(self) -> list[str]:
        return [f"Camp {number + 1}" for number in range(len(self.shares))]

    @cached_property
    def speaks_for(self) -> Flags:
        """Camps × statements. Predictions cannot make one speak for a camp that really voted it down."""
        least = np.maximum(self.shares @ self.rates + ABOVE_EVERYONE, self.rates.min(axis=0) + ABOVE_ANOTHER)
        voted_down = (self.counts.share <= 0.5) & (self.counts.total > 0)
        return (self.rates >= np.maximum(0.5, least)) & ~voted_down

    def camp_of(self, column: int) -> int | None:
        """The camp that a statement speaks for most, if any."""
        theirs = self.speaks_for[:, column]
        return int((self.rates[:, column] * theirs).argmax()) if theirs.any() else None

    def platform(self, camp: int, most: int) -> list[int]:
        """The statements that most surely set a camp apart from the others."""
        others = np.average(np.delete(self.rates, camp, axis=0), 0, np.delete(self.shares, camp))
        lead = self.rates[camp] - others - 2 * self.doubts.max(axis=0)
        return pick_distinct(self.pool, lead, self.speaks_for[camp], most)

    def shared(self, most: int) -> list[int]:
        least = (self.rates - self.doubts).min(axis=0)
        return pick_distinct(self.pool, least, self.rates.min(axis=0) >= SHARED, most)

    def voices(self, slate: Slate) -> tuple[Voice, ...]:
        seats, voices = self.pool.columns_of(slate.seats), []
        for camp, (name, share) in enumerate(zip(self.names, self.shares.tolist(), strict=True)):
            first = next((self.pool.statements[column] for column in self.platform(camp, 1)), None)
            voices.append(
                Voice(
                    name,
                    int(np.count_nonzero(self.camp == camp)),
                    share,
                    share * slate.k,
                    sum(self.camp_of(seat) == camp for seat in seats),
                    # A camp that only ever says no has nothing that could speak for it.
                    first is None or bool(self.speaks_for[camp, seats].any()),
                    first.id if first else None,
                    first.text if first else "",
                )
            )
        return tuple(voices)


def pick_distinct(
    pool: Pool,
    merit: Floats,
    eligible: Flags,
    most: int,
    shown: Sequence[int] = (),
    topics: Sequence[str] = (),
) -> list[int]:
    """The best of the eligible statements, but none that repeats a better one or one that is `shown`.

    Given each statement's topic, none shares one either.
    """
    found, eligible = list(shown), eligible.copy()
    for place in range(len(shown) + most):
        if place == len(found):
            if not eligible.any():
                break
            found.append(int(np.where(eligible, merit, -np.inf).argmax()))
        eligible &= pool.seatable_with([found[place]])
        if pool.echoes is not None and pool.m > 10 * most:
            eligible &= pool.echoes(found[place]) < _ECHO
        if topics and topics[found[place]]:
            eligible &= np.array(topics) != topics[found[place]]
        eligible[found[place]] = False
    return found[len(shown) :]


def find_camps(scenario: Scenario, pool: Pool) -> Division | None:
    """Clusters of those who vote alike, as many as stand out most. Any votes have some: see `has_camps`."""
    if pool.positions is None and scenario.real_votes is None:
        return None
    points = pool.positions(np.arange(pool.n)) if pool.positions else pool.values(np.arange(pool.m)).T
    sample = points[pool.typical(_SAMPLE)]
    rng, apart = np.random.default_rng(0), cdist(sample, sample)
    tried = [free_clusters(sample, count, rng) for count in range(2, min(MOST_CAMPS + 1, len(sample)))]
    smallest = max(SMALLEST_CAMP * len(sample), SMALLEST_CELL)
    tried = [each for each in tried if each.max() and np.bincount(each).min() >= smallest]
    if not tried:
        return None
    best = max(tried, key=lambda cluster: _silhouette(apart, cluster))
    camp = distances(points, centres_of(sample, best, best.max() + 1)).argmin(axis=0)
    camp = np.unique(camp, return_inverse=True)[1]
    if not camp.max() or np.bincount(camp).min() < SMALLEST_CELL:
        return None
    sizes = np.bincount(camp, pool.weights)
    camp, shares = np.argsort(np.argsort(-sizes, kind="stable"))[camp], -np.sort(-sizes) / sizes.sum()
    counts = counts_of(scenario, pool.statements, camp)
    people, predict = evenly(pool.n, _PREDICTED), pool.predicted or pool.chances
    member = np.eye(len(shares), dtype=np.float32)[camp[people]]
    expected = np.vstack([predict(block, people) @ member for block in blocks(pool.m, len(people))])
    expected = (expected / member.sum(axis=0).clip(1)).T
    rates = (counts.share * counts.effective + _PRIOR_VOTES * expected) / (counts.effective + _PRIOR_VOTES)
    doubts = np.sqrt((rates * (1 - rates)).clip(0.05) / (counts.effective + _PRIOR_VOTES))
    return Division(pool, camp, shares, counts, rates, doubts)


def _silhouette(apart: Floats, cluster: Integers) -> float:
    """Rousseeuw's: how much nearer people are to their own cluster than to the next."""
    member = np.eye(cluster.max() + 1)[cluster]
    mean = apart @ member / member.sum(axis=0)
    own, other = mean[member == 1], np.where(member == 1, np.inf, mean).min(axis=1)
    return float(np.mean((other - own) / np.maximum(other, own).clip(1e-9)))
