"""Everyone's level for every statement: from real votes where there are any, and predicted elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from fairslate.core import bits, progress
from fairslate.core.arrays import Flags, Floats, Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.persona import Shown
from fairslate.core.pool import Draw, Measure, Pool, blocks, evenly
from fairslate.core.scenario import Embed, Scenario
from fairslate.core.votes import AGREE, DISAGREE, Ratings, Votes
from fairslate.core.weights import in_proportion, whole
from fairslate.oracles.proxies.votes.near_duplicates import NearDuplicates
from fairslate.oracles.proxies.votes.positions import Positions
from fairslate.oracles.proxies.votes.vote_model import VoteModel, fit_vote_model

#: A statement's value to someone is their chance of agreeing, less this times everyone's.
PLATITUDE_PENALTY = 0.4
#: An agreement is characteristic of someone whose chance of it is this much above everyone's.
CHARACTERISTIC_LEAD = 0.1
_CUT_SAMPLE = 20_000


def model_of(scenario: Scenario, sweeps: int | None = None, shown: Shown = Shown.BOTH) -> VoteModel | None:
    """The vote model, with a column for each candidate and then each statement set aside.

    It places people by the parts of their personae that are `shown`. Statements that a moderator rejected
    or the user struck play no part, and census statements count only as attributes.
    None without votes or ratings.
    """
    votes = scenario.real_votes
    if votes is None or not len(votes):
        return None
    if scenario.sampled and shown.implicit:
        from fairslate.oracles.proxies.votes.text_model import fit_text_model  # It loads SciPy's optimiser.

        known = scenario if shown.explicit else replace(scenario, attributes=())
        return fit_text_model(known, votes, quick=sweeps is not None)
    attributes = scenario.attributes if shown.explicit else ()
    if scenario.aside_votes is not None:
        informative = np.array([each.reason == "too-new" for each in scenario.set_aside], np.bool_)
        votes = votes.beside(scenario.aside_votes.where(informative[scenario.aside_votes.statement]))
    votes = votes.beside(_stated_preferences(scenario))
    return fit_vote_model(
        votes, attributes, weights=scenario.weights, own_votes=shown.implicit, sweeps=sweeps
    )


def _stated_preferences(scenario: Scenario) -> Votes:
    """A column for each pair of options that people compared, in which preferring the first agrees."""
    stated = [(answer.participant, answer.prefers) for answer in scenario.answers if answer.prefers]
    pairs = {pair: column for column, pair in enumerate(sorted({tuple(sorted(pair)) for _, pair in stated}))}
    rows = {who: row for row, who in enumerate(scenario.participants if stated else ())}
    return Votes.of(
        scenario.n,
        len(pairs),
        [rows[who] for who, _ in stated],
        [pairs[tuple(sorted(pair))] for _, pair in stated],
        [AGREE if winner < loser else DISAGREE for _, (winner, loser) in stated],
    )


def require_votes(scenario: Scenario) -> Votes:
    """The scenario's real votes, or an error that says what can be done without any."""
    votes = scenario.real_votes
    if votes is None and scenario.ballots is None:
        raise InputError(
            "This input has no votes or ratings, only free text. Two commands work on it: "
            "`fairslate themes INPUT` counts what was raised, and `fairslate run INPUT --judge local` "
            "chooses a slate in people's own words. With [[--llm]], a model writes statements too."
        )
    if votes is None or not len(votes):
        raise InputError("No candidate statement with usable votes is left. `fairslate inspect` shows why.")
    return votes


def with_new_statements(scenario: Scenario) -> Scenario:
    """The scenario, with the statements that had too few votes as further candidates, if they have text."""
    new = [
        at for at, each in enumerate(scenario.set_aside) if each.reason == "too-new" and each.statement.text
    ]
    return bring_back(scenario, new) if new and scenario.votes is not None else scenario


def bring_back(scenario: Scenario, places: Sequence[int]) -> Scenario:
    """The scenario, with the statements at these places of `set_aside` as its last candidates."""
    assert scenario.votes is not None and scenario.aside_votes is not None
    back = np.array(places)
    rest = np.setdiff1d(np.arange(len(scenario.set_aside)), back)
    return replace(
        scenario,
        statements=(*scenario.statements, *(scenario.set_aside[place].statement for place in back)),
        votes=scenario.votes.beside(scenario.aside_votes.restricted(statements=back)),
        set_aside=tuple(scenario.set_aside[place] for place in rest),
        aside_votes=scenario.aside_votes.restricted(statements=rest),
    )


def pool_of(
    scenario: Scenario,
    model: VoteModel | None = None,
    *,
    predicted: Measure | None = None,
    draw: Draw | None = None,
    doubt: Floats | None = None,
) -> Pool:
    """The candidates as a pool. Unseen votes are `predicted`, or else left to the vote model.

    The vote model is fitted here if it is needed and not given. `draw` and `doubt` are as in `Pool`.
    """
    if scenario.ballots is not None and scenario.m:
        return scenario.ballot_pool
    if predicted is None:
        require_votes(scenario)
        model = model or model_of(scenario)
        assert model is not None
        predicted, draw = model.chances, model.draw
        doubt = model.share_errors()[: scenario.m] if scenario.sampled else None
    votes = scenario.real_votes or Votes.of(scenario.n, scenario.m, [], [], [])
    chance = Overridden(predicted, votes, (votes.value == AGREE).astype(np.float32))
    if scenario.ratings:
        pool = replace(_rating_pool(scenario, scenario.ratings, chance), predicted=predicted)
    else:
        pool = pool_of_chances(scenario, chance, predicted, doubt)
    leaning = (
        pool.values
        if scenario.ratings
        else model.leanings
        if model and predicted == model.chances
        else predicted
    )
    pool = replace(
        pool,
        positions=Positions(leaning, scenario.n, votes.per_statement().clip(1)),
        draw=draw if len(votes) < scenario.n * scenario.m else None,
    )
    return with_near_duplicates(pool, votes, scenario.embed)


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
    """A pool whose approvals follow `chance`. The level is 2 where `predicted` makes one characteristic."""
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
        approvals[block], shares[block] = (
            bits.pack(likeliest_approvers(chances, scenario.weights)),
            _shares(chances, scenario.weights),
        )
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


def likeliest_approvers(chances: Floats, weights: np.ndarray | None = None) -> Flags:
    """Turn chances (statements × everyone) into approvals that keep each statement's expected support.

    Those likeliest to agree approve, until there are as many as the chances add up to. A cut at a half
    would halve a minority, most of whose supporters are each less likely than not.
    """
    n = chances.shape[1]
    # The nudge parts equal chances, and leaves real votes at 0 and 1.
    nudged = chances + np.float32(1e-4) * _lots(n) * chances * (1 - chances)
    people = evenly(n, _CUT_SAMPLE) if weights is None else in_proportion(weights, _CUT_SAMPLE)
    sample = np.sort(nudged[:, people], axis=1)
    count = np.rint(chances[:, people].sum(axis=1, dtype=float)).astype(np.intp)
    cuts = np.where(count > 0, sample[np.arange(len(sample)), -count.clip(1)], 1)
    return nudged >= cuts.clip(1e-6, 1)[:, None]


@lru_cache(maxsize=2)
def _lots(n: int) -> Floats:
    return np.random.default_rng(n).random(n, np.float32)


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
        return np.where(
            likeliest_approvers(chance(columns, group), scenario.weights),
            high[columns, None],
            low[columns, None],
        )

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
