"""Turn a balanced slate into one whose equal groups hold people who think alike.

From several starts, people are cut into equal clusters. Each cluster gets the statement that it agrees
with and that sets it apart, people move to where they fit best, and so on in turn. Until the last step,
nobody is placed by their own vote on a seat, or a group would be whoever happened to tick it.
"""

from dataclasses import dataclass, replace

import numpy as np

from fairslate.agents.search.assignment import equal_groups, optimal_assignment
from fairslate.agents.search.clusters import (
    apportioned_centres,
    centres_of,
    distances,
    equal_clusters,
    far_apart,
    spread_of,
)
from fairslate.agents.search.local_search import THOROUGH_SEATS
from fairslate.core import bits
from fairslate.core.arrays import Floats, Integers
from fairslate.core.axioms import largest_underserved
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate

#: A statement's merit for a group is the share of it that agrees, plus this times the share of everyone
#: that does not. The second part counts only if most of the group agrees, so unpopularity wins no seat.
DISTINCTION = 0.62
#: The second part sets in between these two shares of the group.
MOST_AGREE = (0.46, 0.52)
#: A seat held by less of its group than this rounds a camp's quota up. A second such seat would come out
#: of a larger camp's quota, and so earns the slate no distinction.
BARE_MAJORITY = 0.65
#: What merit a statement loses where half of its group or less agrees. Any that most agree with then wins.
UNSUPPORTED = 1.0
#: What merit a statement loses by repeating another seat's demand.
REPETITION = 0.25
#: What a person's fit loses for each unit of squared distance from the middle of the group: while groups
#: form, and in the last step. A whole slate's merit loses the third times the logarithm of the mean such
#: distance, so that mixing camps costs most where they are sharpest.
COHESION, LAST_COHESION, SPREAD = 0.25, 0.14, 0.045
#: In the last step, fit is the first times the finer value of one's own vote, plus the second times the
#: predicted chance.
OWN_VOTE, PREDICTION = 0.7, 0.5
#: The predicted share of a group that agrees counts as much as this many real votes.
PRIOR_VOTES = 80
#: Statements are chosen on this many people, and then everyone is placed.
MOST_PEOPLE = 2500
#: A start for each of these numbers of camps, and some more at random.
_CAMPS, _RANDOM_STARTS = (3, 2, 4, 5), 3
_ALTERNATIONS, _REPAIRS = 4, 14


@dataclass(frozen=True, eq=False)
class _Draft:
    """The statement in each seat, and the seat of each sampled person."""

    seats: list[int]
    assignment: Integers
    merit: float


def group_like_minded(slate: Slate, pool: Pool, thorough: bool = True) -> Slate | None:
    """A slate with the same group sizes that is no further from BJR, or None if none was found."""
    assert slate.assignment is not None
    search, rng = _GroupSearch(pool, slate.k), np.random.default_rng(0)
    thorough = thorough and slate.k <= THOROUGH_SEATS
    starts = [
        apportioned_centres(search.points, camps, slate.k, rng) for camps in _CAMPS[: None if thorough else 1]
    ]
    starts += [far_apart(search.points, slate.k, rng) for _ in range(_RANDOM_STARTS * thorough)]
    drafts = [search.starting_from(centres) for centres in starts]
    # A noisy or sampled process may start from a violation, which must then not grow.
    before = largest_underserved(pool, pool.columns_of(slate.seats), slate.assignment).size
    found = search.settled(
        max(drafts, key=lambda draft: draft.merit), max(pool.quota(slate.k).needed() - 1, before)
    )
    if found is None:
        return None
    seats, assignment = found
    return replace(slate, seats=tuple(pool.statements[seat] for seat in seats), assignment=assignment)


class _GroupSearch:
    def __init__(self, pool: Pool, k: int) -> None:
        assert pool.predicted is not None and pool.positions is not None
        self.pool, self.k, self.sample = pool, k, pool.typical(MOST_PEOPLE)
        people, copies = np.unique(self.sample, return_inverse=True)
        self.predict, self.place = pool.predicted, pool.positions
        self.points = self.place(self.sample)
        self.predicted = self.predict(np.arange(pool.m), self.sample)
        chances = pool.chances(np.arange(pool.m), people).take(copies, axis=1)
        self.agreed = (chances == 1).astype(np.float32)
        self.voted = self.agreed + (chances == 0)
        self.distinction = DISTINCTION * (1 - chances.mean(axis=1, keepdims=True))
        self.doubt = 0 if pool.doubt is None else pool.doubt[:, None]

    def starting_from(self, centres: Floats) -> _Draft:
        assignment = equal_clusters(self.points, centres)
        drafts = [self._seated(assignment)]
        for _ in range(_ALTERNATIONS - 1):
            drafts.append(self._seated(self._regrouped(drafts[-1])))
        return max(drafts, key=lambda draft: draft.merit)

    def settled(self, draft: _Draft, most_underserved: int) -> tuple[list[int], Integers] | None:
        """Place everyone. While BJR fails, the level that a coalition is owed counts for more and more."""
        pool, everyone = self.pool, np.arange(self.pool.n)
        points = self.place(everyone)
        assignment: Integers = everyone % self.k
        owed = np.zeros((len(pool.layers), pool.n), np.float32)
        for attempt in range(_REPAIRS):
            fit = OWN_VOTE * pool.values(draft.seats) + PREDICTION * self.predict(
                np.array(draft.seats), everyone
            )
            fit -= LAST_COHESION * distances(points, self._centres(draft.assignment))
            for layer, claims in zip(pool.layers, owed, strict=True):
                fit += bits.unpack(layer[draft.seats], pool.n) * claims
            assignment = equal_groups(fit, assignment, pool.weights)
            worst = largest_underserved(pool, draft.seats, assignment)
            if worst.size <= most_underserved:
                return draft.seats, assignment
            owed[worst.level - pool.lowest - 1] += 0.05 * 1.4**attempt * bits.unpack(worst.members, pool.n)
            if attempt >= 2:
                levels = np.array([bits.flags_among(layer, self.sample) for layer in pool.layers])
                bonus = np.einsum("lsp,lp->sp", levels, owed[:, self.sample])
                draft = self._seated(self._regrouped(draft, bonus), bonus)
        return None

    def _centres(self, assignment: Integers) -> Floats:
        return centres_of(self.points, assignment, self.k)

    def _regrouped(self, draft: _Draft, bonus: Floats | None = None) -> Integers:
        fit = self.predicted[draft.seats] - COHESION * distances(self.points, self._centres(draft.assignment))
        return optimal_assignment(fit if bonus is None else fit + bonus[draft.seats], draft.assignment)

    def _seated(self, assignment: Integers, bonus: Floats | None = None) -> _Draft:
        """Give each group its best statement, the group with the most to gain first."""
        members = np.eye(self.k, dtype=np.float32)[assignment]
        sizes = members.sum(axis=0)
        expected = self.predicted @ members / sizes
        agreeing = (self.agreed @ members + PRIOR_VOTES * expected) / (self.voted @ members + PRIOR_VOTES)
        merits = agreeing + self.distinction * np.interp(np.minimum(agreeing, expected), MOST_AGREE, (0, 1))
        merits -= self.doubt + UNSUPPORTED * (agreeing <= 0.5)
        if bonus is not None:
            merits += bonus @ members / sizes
        seats: dict[int, int] = {}
        repeats, total = np.zeros(self.pool.m), 0.0
        while len(seats) < self.k:
            net = merits - REPETITION * repeats[:, None]
            net[~self.pool.seatable_with(seats.values())] = net[:, list(seats)] = -np.inf
            column, seat = divmod(int(net.argmax()), self.k)
            seats[seat], total = column, total + net[column, seat]
            if self.pool.echoes is not None:
                repeats = np.maximum(repeats, self.pool.echoes(column))
            repeats[column] = 1
        bare = sum(expected[column, seat] < BARE_MAJORITY for seat, column in seats.items())
        total -= DISTINCTION * max(0, bare - 1)
        spread = spread_of(self.points, assignment)
        return _Draft(
            [seats[seat] for seat in range(self.k)],
            assignment,
            total / self.k - SPREAD * np.log(spread + 0.01),
        )
