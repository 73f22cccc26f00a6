"""Everyone's level for every statement: from real votes where there are any, and predicted elsewhere."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairslate.core import bits, progress
from fairslate.core.arrays import Flags, Floats, Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.pool import Measure, Pool, blocks
from fairslate.core.scenario import Embed, Scenario
from fairslate.core.votes import AGREE, Ratings, Votes
from fairslate.core.weights import whole
from fairslate.oracles.proxies.votes.near_duplicates import NearDuplicates
from fairslate.oracles.proxies.votes.positions import Positions
from fairslate.oracles.proxies.votes.vote_model import VoteModel, fit_vote_model

#: A statement's value to someone is their chance of agreeing, less this times everyone's.
PLATITUDE_PENALTY = 0.4
#: An agreement is characteristic of someone whose chance of it is this much above everyone's.
CHARACTERISTIC_LEAD = 0.1


def model_of(scenario: Scenario, sweeps: int | None = None) -> VoteModel | None:
    """The vote model, with a column for each candidate and then each statement set aside.

    Statements that a moderator rejected or the user struck play no part. None without votes or ratings.
    """
    votes = scenario.real_votes
    if votes is None or not len(votes):
        return None
    if scenario.sampled:
        from fairslate.oracles.proxies.votes.text_model import fit_text_model  # It loads SciPy's optimiser.

        return fit_text_model(scenario, votes, quick=sweeps is not None)
    if scenario.aside_votes is not None:
        informative = np.array(
            [each.reason in ("profile", "too-new") for each in scenario.set_aside], np.bool_
        )
        votes = votes.beside(scenario.aside_votes.where(informative[scenario.aside_votes.statement]))
    return fit_vote_model(votes, sweeps=sweeps)


def pool_of(scenario: Scenario, model: VoteModel | None = None, *, near_duplicates: bool = True) -> Pool:
    """The candidates as a pool. The vote model is fitted here, unless it is given."""
    if scenario.ballots is not None and scenario.m:
        return scenario.ballot_pool
    votes = scenario.real_votes
    if votes is None and scenario.ballots is None:
        raise InputError(
            "This input has no votes or ratings, only free text. Two commands work on it: "
            "`fairslate themes INPUT` counts what was raised, and `fairslate run INPUT --judge local` "
            "chooses a slate in people's own words. With [[--llm]], a model writes statements too."
        )
    if votes is None or not len(votes):
        raise InputError("No candidate statement with usable votes is left. `fairslate inspect` shows why.")
    model = model or model_of(scenario)
    assert model is not None
    chance = Overridden(model.chances, votes, (votes.value == AGREE).astype(np.float32))
    if scenario.ratings:
        pool = replace(_rating_pool(scenario, scenario.ratings, chance), predicted=model.chances)
    else:
        doubt = model.share_errors() if scenario.sampled else None
        pool = pool_of_chances(scenario, chance, model.chances, doubt)
    leaning = pool.values if scenario.ratings else model.leanings
    pool = replace(pool, positions=Positions(leaning, scenario.n, votes.per_statement()))
    pool = replace(pool, draw=model.draw if len(votes) < scenario.n * scenario.m else None)
    return with_near_duplicates(pool, votes, scenario.embed) if near_duplicates else pool


def with_near_duplicates(pool: Pool, votes: Votes | None = None, embed: Embed | None = None) -> Pool:
    """The pool, knowing which of its statements say the same. Those without text have no near-duplicates."""
    texts = [statement.text for statement in pool.statements]
    if not any(texts):
        return pool
    alike = NearDuplicates(texts, pool.n, pool.predicted or pool.chances, votes, embed)
    return replace(pool, twins=alike, echoes=alike.echoes)


@dataclass(frozen=True, eq=False)
class Overridden:
    """A measure that is `known` for each entry of `votes`, and `predicted` elsewhere."""

    predicted: Measure
    votes: Votes
    known: Floats

    def __call__(self, columns: Integers, group: Group) -> Floats:
        return self.over(self.predicted(columns, group), columns, group)

    def over(self, predictions: Floats, columns: Integers, group: Group) -> Floats:
        """The same, from predictions that are already at hand."""
        result = np.array(predictions, np.float32)
        place = np.full(self.votes.n, -1, np.int32)
        place[group] = np.arange(len(group))
        starts, counts = self.votes.starts[columns], np.diff(self.votes.starts)[columns]
        entries = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        rows, places = np.repeat(np.arange(len(columns)), counts), place[self.votes.participant[entries]]
        asked = places >= 0
        result[rows[asked], places[asked]] = self.known[entries[asked]]
        return result


def pool_of_chances(
    scenario: Scenario, chance: Measure, predicted: Measure, doubt: Floats | None = None
) -> Pool:
    """A `chance` of a half or more approves. The level is 2 where `predicted` makes that characteristic."""
    n, m, everyone = scenario.n, scenario.m, np.arange(scenario.n)
    approvals, typical = np.empty((2, m, bits.words_for(n)), np.uint64)
    shares = np.empty(m, np.float32)
    for block in progress.track(blocks(m, n), "Filling in unseen votes"):
        expected = predicted(block, everyone)
        typical[block] = bits.pack(characteristic(expected, scenario.weights))
        chances = (
            chance.over(expected, block, everyone)
            if isinstance(chance, Overridden)
            else chance(block, everyone)
        )
        approvals[block], shares[block] = bits.pack(chances >= 0.5), _shares(chances, scenario.weights)
    if doubt is not None:
        shares = np.minimum(1, shares + doubt / PLATITUDE_PENALTY)
    worded = any(statement.text for statement in scenario.statements)
    return Pool(
        scenario.participants,
        scenario.statements,
        (approvals, approvals & typical) if worded else (approvals,),
        worth=partial(_worth, chance, shares) if worded else chance,
        chance=chance,
        predicted=predicted,
        positions=Positions(predicted, n, np.ones(m, np.intp)),
        doubt=doubt,
        weights=whole(scenario.weights),
    )


def _shares(chances: Floats, weights: np.ndarray | None) -> Floats:
    return chances.mean(axis=1, dtype=float) if weights is None else chances @ (weights / weights.sum())


def characteristic(chances: Floats, weights: np.ndarray | None = None) -> Flags:
    """Where a predicted chance (statements × everyone) is a half or more, and well above everyone's."""
    shares = chances.mean(axis=1) if weights is None else _shares(chances, weights)
    return chances >= np.maximum(0.5, shares[:, None] + CHARACTERISTIC_LEAD)


def _worth(chance: Measure, shares: Floats, columns: Integers, group: Group) -> Floats:
    penalty = np.float32(PLATITUDE_PENALTY)
    return (chance(columns, group) + penalty * (1 - shares[columns, None])) / (1 + penalty)


def _rating_pool(scenario: Scenario, ratings: Ratings, chance: Measure) -> Pool:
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
        scenario.participants,
        scenario.statements,
        tuple(layers),
        lowest,
        ratings.approving,
        worth,
        chance,
        weights=whole(scenario.weights),
    )


def shift_shares(chances: Floats, errors: Floats, rng: np.random.Generator) -> Floats:
    """The chances (statements × people), with each statement's share moved at random by its error."""
    slope = (chances * (1 - chances)).mean(axis=1).clip(0.05)
    odds = np.exp(errors / slope * rng.standard_normal(len(chances)), dtype=np.float32)[:, None]
    return chances * odds / (chances * odds + 1 - chances)
