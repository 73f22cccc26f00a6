"""Everyone's level for every statement: from real votes where there are any, and predicted elsewhere."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairslate.core import bits, progress
from fairslate.core.arrays import Bits, Floats, Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.pool import Measure, Pool, blocks
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, Ratings, Votes
from fairslate.oracles.near_duplicates import NearDuplicates
from fairslate.oracles.vote_model import VoteModel, fit_vote_model

#: A statement's value to someone is their chance of agreeing, less this times everyone's.
PLATITUDE_PENALTY = 0.4


def model_of(scenario: Scenario, sweeps: int | None = None) -> VoteModel | None:
    """The vote model, with a column for each candidate and then each statement set aside.

    Statements that a moderator rejected or the user struck play no part. None without votes or ratings.
    """
    votes = scenario.real_votes
    if votes is None or not len(votes):
        return None
    if scenario.aside_votes is not None:
        informative = np.array(
            [each.reason in ("profile", "too-new") for each in scenario.set_aside], np.bool_
        )
        votes = votes.beside(scenario.aside_votes.where(informative[scenario.aside_votes.statement]))
    return fit_vote_model(votes, sweeps=sweeps)


def pool_of(scenario: Scenario, predicted: Measure | None = None, *, near_duplicates: bool = True) -> Pool:
    """The candidates as a pool. `predicted` gives chances of agreeing, by default the vote model's."""
    if scenario.ballots is not None and scenario.m:
        return scenario.ballot_pool
    votes = scenario.real_votes
    if votes is None and scenario.ballots is None:
        raise InputError("This input has no votes or ratings. To work from its texts alone, add --llm local.")
    if votes is None or not len(votes):
        raise InputError("No candidate statement with usable votes is left. `fairslate inspect` shows why.")
    if predicted is None:
        model = model_of(scenario)
        assert model is not None
        predicted = model.chances
    chance = Overridden(predicted, votes, (votes.value == AGREE).astype(np.float32))
    pool = _rated(scenario, scenario.ratings, chance) if scenario.ratings else voted(scenario, chance)
    texts = [statement.text for statement in scenario.statements]
    if near_duplicates and any(texts):
        return replace(pool, twins=NearDuplicates(texts, scenario.n, predicted, votes))
    return pool


@dataclass(frozen=True, eq=False)
class Overridden:
    """A measure that is `known` for each entry of `votes`, and `predicted` elsewhere."""

    predicted: Measure
    votes: Votes
    known: Floats

    def __call__(self, columns: Integers, group: Group) -> Floats:
        result = np.array(self.predicted(columns, group), np.float32)
        place = np.full(self.votes.n, -1, np.int32)
        place[group] = np.arange(len(group))
        starts, counts = self.votes.starts[columns], np.diff(self.votes.starts)[columns]
        entries = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        rows, places = np.repeat(np.arange(len(columns)), counts), place[self.votes.participant[entries]]
        asked = places >= 0
        result[rows[asked], places[asked]] = self.known[entries[asked]]
        return result


def voted(scenario: Scenario, chance: Measure) -> Pool:
    """A chance of a half or more approves. The level is 2 if that sets one apart from a third of everyone."""
    n, everyone = scenario.n, np.arange(scenario.n)
    approvals, shares = np.empty((scenario.m, bits.words_for(n)), np.uint64), np.empty(scenario.m, np.float32)
    for block in progress.tracked(blocks(scenario.m, n), "Filling in unseen votes"):
        chances = chance(block, everyone)
        approvals[block], shares[block] = bits.pack(chances >= 0.5), chances.mean(axis=1, dtype=float)
    if any(statement.text for statement in scenario.statements):
        layers, worth = vote_layers(approvals, n), partial(_worth, chance, shares)
        return Pool(scenario.participants, scenario.statements, layers, worth=worth, chance=chance)
    return Pool(scenario.participants, scenario.statements, (approvals,), worth=chance, chance=chance)


def vote_layers(approvals: Bits, n: int) -> tuple[Bits, Bits]:
    distinctive = 3 * bits.support_among(approvals, bits.everyone(n)) <= 2 * n
    return approvals, approvals * distinctive[:, None]


def _worth(chance: Measure, shares: Floats, columns: Integers, group: Group) -> Floats:
    penalty = np.float32(PLATITUDE_PENALTY)
    return (chance(columns, group) + penalty * (1 - shares[columns, None])) / (1 + penalty)


def _rated(scenario: Scenario, ratings: Ratings, chance: Measure) -> Pool:
    """The level is the rating. A missing one is the statement's median on the likelier side of approval."""
    entries = ratings.entries
    lowest, highest = min(ratings.lowest, ratings.approving - 1), max(ratings.highest, ratings.approving)
    low, high = np.full(entries.m, ratings.approving - 1.0), np.full(entries.m, float(ratings.approving))
    for column in range(entries.m):
        given = entries.on(column)[1]
        for middle, side in (
            (low, given[given < ratings.approving]),
            (high, given[given >= ratings.approving]),
        ):
            if len(side):
                middle[column] = np.sort(side)[(len(side) - 1) // 2]

    def likelier(columns: Integers, group: Group) -> Floats:
        return np.where(chance(columns, group) >= 0.5, high[columns, None], low[columns, None])

    def expected(columns: Integers, group: Group) -> Floats:
        return (low[columns, None] - lowest + chance(columns, group) * (high - low)[columns, None]) / span

    span, everyone = highest - lowest, np.arange(entries.n)
    level = Overridden(likelier, entries, entries.value.astype(np.float32))
    layers = np.empty((span, entries.m, bits.words_for(entries.n)), np.uint64)
    for block in blocks(entries.m, entries.n):
        levels = level(block, everyone)
        for above, layer in enumerate(layers, lowest):
            layer[block] = bits.pack(levels > above)
    worth = Overridden(expected, entries, ((entries.value - lowest) / span).astype(np.float32))
    return Pool(
        scenario.participants, scenario.statements, tuple(layers), lowest, ratings.approving, worth, chance
    )
