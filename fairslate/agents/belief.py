"""What a moderator makes of the public record: everyone's likely approvals, and the slate they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from fairslate.agents.revision import seat_of
from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.pool import Measure, Pool
from fairslate.core.scenario import ENOUGH_VOTES, Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, Votes
from fairslate.oracles.proxies.votes.pools import pool_of_chances, with_near_duplicates
from fairslate.oracles.proxies.votes.positions import Positions

#: `predict(votes, accounts)` gives chances of agreeing as statements × voters. Row i of the votes
#: belongs to `accounts[i]`. From one round to the next, voters and statements are only added at the end.
Predictor = Callable[[Votes, Group], Floats]


@dataclass(frozen=True, eq=False)
class Belief:
    """`chances` (statements × voters) covers every posted statement, and `pool` only the candidates."""

    voters: Group
    chances: Floats
    pool: Pool
    slate: Slate

    @property
    def seats(self) -> list[int]:
        """The number of the statement in each seat."""
        return [int(statement.id) for statement in self.slate.seats]

    @cached_property
    def seat_of(self) -> Integers:
        return seat_of(self.slate, self.pool)


@dataclass(frozen=True)
class VoteReader:
    """How votes become a pool. Real votes override the predictions, unless `heeds_votes` is off.

    `wording` gives the text by which near-duplicates of a statement are looked for.
    """

    predict: Predictor
    deduplicate: bool = True
    heeds_votes: bool = True
    wording: Callable[[Statement], str] = attrgetter("text")

    def __call__(
        self, statements: Sequence[Statement], votes: Votes, voters: Group
    ) -> tuple[Floats, Pool] | None:
        """The chances and the pool, or None while no statement has enough votes to be a candidate."""
        counts = votes.per_statement()
        candidates = np.flatnonzero((counts >= ENOUGH_VOTES) | (5 * counts >= votes.n))
        if not len(candidates):
            return None
        predicted = np.asarray(self.predict(votes, voters), np.float32)
        if predicted.shape != (votes.m, votes.n) or not (predicted.min() >= 0 and predicted.max() <= 1):
            found = f"the shape {predicted.shape}, from {predicted.min()} to {predicted.max()}"
            raise InputError(
                f"oracles.approval must give chances from 0 to 1 as statements × voters, {votes.m} × "
                f"{votes.n}. It gave {found}."
            )
        chances = predicted.copy()
        if self.heeds_votes:
            chances[votes.statement, votes.participant] = votes.value == AGREE
        ids = list(map(str, voters.tolist()))
        scenario = Scenario(ids, [statements[number] for number in candidates.tolist()])
        pool = pool_of_chances(scenario, _rows(chances, candidates), _rows(predicted, candidates))
        pool = replace(pool, positions=Positions(_rows(predicted, candidates), votes.n, counts[candidates]))
        if self.deduplicate:
            cast = votes if len(candidates) == votes.m else votes.restricted(statements=candidates)
            worded = [replace(each, text=self.wording(each)) for each in pool.statements]
            pool = replace(
                with_near_duplicates(replace(pool, statements=worded), cast), statements=pool.statements
            )
        return chances, pool


def _rows(matrix: Floats, numbers: Integers) -> Measure:
    def measure(columns: Integers, group: Group) -> Floats:
        if 4 * len(group) > matrix.shape[1]:
            return matrix[numbers[columns]].take(group, axis=1)
        return matrix[np.ix_(numbers[columns], group)]

    return measure
