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
from fairslate.oracles.near_duplicates import NearDuplicates
from fairslate.oracles.pools import voted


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
        pool = _rated(new, ratings, chances) if ratings else voted(new, partial(_cells, chances))
        pool = _joined(self._voted_on, pool) if self._voted_on else pool
        self.pool = replace(pool, twins=self._twins(pool))

    def _twins(self, pool: Pool) -> Callable[[int], Sequence[int]]:
        alike = NearDuplicates([statement.text for statement in pool.statements], pool.n, pool.chances)
        old, same = self._voted_on, {key: set(others) for key, others in self._same.items()}

        def twins(column: int) -> list[int]:
            found = set(alike(column))
            if old and column < old.m:
                found = {other for other in found if other >= old.m} | set(old.twins(column))
            return sorted(found | {pool.columns[other] for other in same.get(pool.statements[column].id, ())})

        return twins


def _cells(matrix: Floats, columns: Integers, group: Group) -> Floats:
    return matrix[np.ix_(columns, group)]


def _rated(scenario: Scenario, ratings: Ratings, chances: Floats) -> Pool:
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
    worth = partial(_cells, (expected - lowest) / (highest - lowest))
    return Pool(
        scenario.participants, scenario.statements, layers, lowest, approving, worth, partial(_cells, chances)
    )


def _joined(first: Pool, second: Pool) -> Pool:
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
    )
