"""Which statements to show to whom. A routing gives priorities, and people see their highest unseen ones."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from fairslate.agents.belief import Belief
from fairslate.agents.record import PublicRecord
from fairslate.core.arrays import Flags, Floats, Group
from fairslate.core.scenario import ENOUGH_VOTES
from fairslate.core.votes import UNSEEN
from fairslate.oracles.proxies.votes.pools import PLATITUDE_PENALTY

#: `routing(record, belief, people, attention, rng)` gives priorities as people × statements.
#: `belief` is None until there is a slate.
Routing = Callable[[PublicRecord, Belief | None, Group, int, np.random.Generator], Floats]

#: What the doubt about a vote is worth, by the statement's part: a rival for the voter's seat, a rallying
#: point for people whom nothing speaks for, or already on the slate. Settling one's own seat is worth 1.
RIVAL, RALLYING, SEATED = 0.2, 0.15, 0.25
#: Statements are drawn in proportion to this power of their use: near enough the best, but not all alike.
_SHARPNESS = 4
_FEWEST_TRIED = 10


def at_random(
    record: PublicRecord, belief: Belief | None, people: Group, attention: int, rng: np.random.Generator
) -> Floats:
    return rng.random((len(people), len(record.statements)), np.float32)


def by_popularity(
    record: PublicRecord, belief: Belief | None, people: Group, attention: int, rng: np.random.Generator
) -> Floats:
    """Draw statements in proportion to the square of their agree rate, which starts at a half."""
    agrees, votes = record.tally()
    return _draw_priorities(np.tile(np.float32((agrees + 1) / (votes + 2)) ** 2, (len(people), 1)), rng)


def adaptive(
    record: PublicRecord, belief: Belief | None, people: Group, attention: int, rng: np.random.Generator
) -> Floats:
    """Ask the votes that could change the slate: who sits in which seat, or which statement holds it."""
    if belief is None or not belief.seats:
        return _opening(record, people, attention, rng)
    chances = np.full((len(record.statements), len(belief.voters)), 0.5, np.float32)
    chances[: len(belief.chances)] = belief.chances
    cost = np.float32(PLATITUDE_PENALTY) * chances.mean(axis=1, keepdims=True)
    contention = _contention(chances - cost, record.votes[belief.voters].T != UNSEEN, belief)
    stake = np.maximum(RIVAL * contention[:, belief.seat_of], RALLYING * _rallying(chances, belief))
    seated = list(dict.fromkeys(belief.seats))
    stake[seated] = SEATED
    use = stake * chances * (1 - chances)
    use[seated] = np.maximum(use[seated], _gain_from_knowing(chances[seated], cost[seated]))

    use[~_within_reach(record, len(people) * attention // 2, use.mean(axis=1))] = 0

    row = np.full(len(record.votes), -1)
    row[belief.voters] = np.arange(len(belief.voters))
    weights = use.T[row[people]]
    weights[row[people] < 0] = use.mean(axis=1)  # Of a newcomer, nothing is known.
    return _draw_priorities(np.maximum(weights, np.float32(1e-6)) ** _SHARPNESS, rng)


def _opening(record: PublicRecord, people: Group, attention: int, rng: np.random.Generator) -> Floats:
    shortlist = _within_reach(record, len(people) * attention, rng.random(len(record.statements)))
    return at_random(record, None, people, attention, rng) + shortlist


def _within_reach(record: PublicRecord, budget: int, promise: Floats) -> Flags:
    """The candidates, and as many promising newcomers as this many votes can turn into candidates.

    Spread over all the newcomers, the votes would leave every one of them too new to be seated.
    """
    lacking = np.maximum(ENOUGH_VOTES - record.tally()[1], 0)
    order = np.argsort(-promise / (1 + lacking), kind="stable")
    flags = lacking == 0
    flags[order[: max(_FEWEST_TRIED, np.searchsorted(np.cumsum(1.3 * lacking[order]), budget))]] = True
    return flags


def _contention(values: Floats, asked: Flags, belief: Belief) -> Floats:
    """Statements × seats: the chance that a statement would serve a seat's members better than its holder."""
    member = np.eye(len(belief.seats), dtype=np.float32)[belief.seat_of]
    size = np.maximum(member.sum(axis=0), 1)
    mean = values @ member / size
    # A standard error that vanishes as the whole group is asked, with a floor for the model's own error.
    doubt = np.sqrt(np.maximum(1 / (1 + asked.astype(np.float32) @ member) - 1 / (1 + size), 0)) + 0.02
    return ndtr((mean - mean[belief.seats, np.arange(len(size))]) / doubt).astype(np.float32)


def _rallying(chances: Floats, belief: Belief) -> Floats:
    """Statements × voters: for those whom their seat does not set apart, how nearly each unites n/k."""
    holder = np.array(belief.seats)[belief.seat_of]
    # A little over two thirds, since the share is itself an estimate.
    distinctive = chances.mean(axis=1) <= 0.7
    unspoken = ~(distinctive[holder] & (chances[holder, np.arange(len(holder))] >= 0.5))
    strength = np.minimum(chances @ unspoken.astype(np.float32) * belief.slate.k / len(holder), 1)
    return np.outer(distinctive * strength**2, unspoken)


def _gain_from_knowing(chances: Floats, cost: Floats) -> Floats:
    """For each slate statement and voter: how much their best seat is expected to improve with that vote."""
    values, gain = chances - cost, np.zeros_like(chances)
    for seat in range(len(chances) if len(chances) > 1 else 0):
        other = np.delete(values, seat, axis=0).max(axis=0)
        if_agreed, if_not = np.maximum(1 - cost[seat], other), np.maximum(-cost[seat], other)
        gain[seat] = (
            chances[seat] * if_agreed + (1 - chances[seat]) * if_not - np.maximum(values[seat], other)
        )
    return gain


def _draw_priorities(weights: Floats, rng: np.random.Generator) -> Floats:
    """Priorities whose highest are a draw in proportion to the weights, without replacement."""
    return weights / (rng.standard_exponential(weights.shape, np.float32) + np.float32(1e-12))


ROUTINGS: dict[str, Routing] = {
    "random": at_random,
    "popular": by_popularity,
    "adaptive": adaptive,
}
