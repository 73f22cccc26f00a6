"""A pool that takes in statements as they are scored, beside those that have real votes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.pool import Measure, Pool
from fairslate.core.scenario import Scenario
from fairslate.core.votes import Ratings
from fairslate.oracles.generative.panel import Scored
from fairslate.oracles.proxies.forecast import cells_of
from fairslate.oracles.proxies.votes.pools import pool_of_chances, with_near_duplicates


class GrowingPool:
    """`pool` is the statements with real votes, which no proxy overrules, and then the scored ones."""

    def __init__(self, scenario: Scenario, voted_on: Pool | None) -> None:
        self.scored: list[Scored] = []
        self._scenario, self._voted_on = scenario, voted_on
        self._same: dict[str, set[str]] = defaultdict(set)
        self.pool = voted_on or Pool(scenario.participants, (), ())

    def add(self, scored: Scored, same_as: Sequence[str] = ()) -> None:
        """Take in a statement, with the ids of any that a model found to say the same."""
        for other in same_as:
            self._same[scored.statement.id].add(other)
            self._same[other].add(scored.statement.id)
        # Ties go to the earlier statement, and so to participants' own words.
        self.scored = sorted([*self.scored, scored], key=lambda each: each.statement.origin == "generated")
        statements = tuple(each.statement for each in self.scored)
        chances = np.stack([each.chances for each in self.scored])
        new = Scenario(self._scenario.participants, statements)
        ratings = self._scenario.ratings
        judged = partial(cells_of, chances)
        pool = _rating_pool(new, ratings, chances) if ratings else pool_of_chances(new, judged, judged)
        pool = with_near_duplicates(
            _join_pools(self._voted_on, pool) if self._voted_on else pool, embed=self._scenario.embed
        )
        self.pool = replace(pool, twins=self._twins(pool), echoes=self._echoes(pool))

    def _twins(self, pool: Pool) -> Callable[[int], Sequence[int]]:
        old, same = self._voted_on, {key: set(others) for key, others in self._same.items()}

        def twins(column: int) -> list[int]:
            found = set(pool.twins(column))
            if old and column < old.m:
                found = {other for other in found if other >= old.m} | set(old.twins(column))
            return sorted(found | {pool.columns[other] for other in same.get(pool.statements[column].id, ())})

        return twins

    def _echoes(self, pool: Pool) -> Callable[[int], Floats] | None:
        """Between two statements with real votes, those votes have their say."""
        old, worded = self._voted_on, pool.echoes
        if old is None or worded is None or (by_votes := old.echoes) is None:
            return worded
        return lambda j: np.append(by_votes(j), worded(j)[old.m :]) if j < old.m else worded(j)


def _rating_pool(scenario: Scenario, ratings: Ratings, chances: Floats) -> Pool:
    """The level is the rating expected at that chance, from the real ratings on each side of approval."""
    given, approving = ratings.entries.value, ratings.approving
    lowest, highest = min(ratings.lowest, approving - 1), max(ratings.highest, approving)
    low, high = (
        side.mean() if len(side) else default
        for side, default in (
            (given[given < approving], approving - 1),
            (given[given >= approving], approving),
        )
    )
    expected = (low + chances * (high - low)).astype(np.float32)
    rounded = expected.round()
    levels = np.where(chances >= 0.5, np.maximum(rounded, approving), np.minimum(rounded, approving - 1))
    layers = tuple(bits.pack(levels > above) for above in range(lowest, highest))
    worth = partial(cells_of, (expected - lowest) / (highest - lowest))
    return Pool(
        scenario.participants,
        scenario.statements,
        layers,
        lowest,
        approving,
        worth,
        partial(cells_of, chances),
    )


def _join_pools(first: Pool, second: Pool) -> Pool:
    def both(one: Measure, other: Measure) -> Measure:
        def measure(columns: Integers, group: Group) -> Floats:
            result, early = np.empty((len(columns), len(group)), np.float32), columns < first.m
            if early.any():
                result[early] = one(columns[early], group)
            result[~early] = other(columns[~early] - first.m, group)
            return result

        return measure

    return replace(
        first,
        statements=(*first.statements, *second.statements),
        layers=tuple(np.concatenate(pair) for pair in zip(first.layers, second.layers, strict=True)),
        worth=both(first.values, second.values),
        chance=both(first.chances, second.chances),
        predicted=both(first.predicted or first.chances, second.chances),
    )
