"""Both queries, answered exactly from a pool of statements."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Flags, Floats, Group, Integers
from fairslate.core.pool import Pool
from fairslate.core.queries import ApprovalOracle
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.weights import whole

# Ties between statements are broken on at most about this many pairs of statement and participant.
_TIE_BREAK_CELLS = 1_000_000


class ExactOracle:
    """Generation returns the best existing statement, and of equally good ones the earliest."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool

    def approval(self, statement: Statement, participants: Group) -> Floats:
        pool, column = self.pool, self.pool.columns[statement.id]
        if len(pool.layers) == 1 and pool.worth is None:
            return bits.flags_among(pool.approvals[column], participants).astype(np.float32)
        return pool.grades([column], participants)[0]

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        pool = self.pool
        taken = [*pool.beside, *(pool.columns[each.id] for each in excluded if each.id in pool.columns)]
        if not pool.m:
            return None
        if rank is not None:
            return pool.statements[self._keenest(participants, pool.seatable_with(taken), rank)]
        if len(participants) == pool.n:
            support = pool.support.copy()
        else:
            support = pool.support_among(pool.approvals, bits.bits_of(participants, pool.n))
        for column in taken:
            support[column] = -1
            for twin in pool.twins(column):
                support[twin] = -1
        best = support.argmax()
        return pool.statements[int(best)] if support[best] >= 0 else None

    def _keenest(self, participants: Group, allowed: Flags, rank: int) -> int:
        """The highest level that `rank` participants reach decides, and then their finer values."""
        group = bits.bits_of(participants, self.pool.n)
        tied = np.flatnonzero(allowed)
        # Summed over the layers, this is the total level of each statement's `rank` keenest.
        total = np.zeros(self.pool.m, np.int64)
        for layer in self.pool.layers:
            support = self.pool.support_among(layer, group)
            total += np.minimum(support, rank)
            reaching = tied[support[tied] >= rank]
            tied = reaching if len(reaching) else tied
        if self.pool.worth is None or len(tied) == 1:
            return int(tied[total[tied].argmax()])
        if self.pool.weights is not None:
            rank = round(rank / self.pool.weights[participants].mean())
        return int(tied[self._top_grades(tied, participants, rank).argmax()])

    def _top_grades(self, columns: Integers, participants: Group, rank: int) -> Floats:
        stride = -(-len(columns) * len(participants) // _TIE_BREAK_CELLS)
        sample = participants[::stride]
        top = min(len(sample), max(1, rank // stride))
        return np.partition(self.pool.grades(columns, sample), -top, axis=1)[:, -top:].sum(axis=1)


def pool_from(approval: ApprovalOracle, scenario: Scenario) -> Pool:
    """The scenario's statements as a pool of what an oracle says of them. It is asked about each once."""
    everyone = np.arange(scenario.n)
    grades = np.array([approval.approval(each, everyone) for each in scenario.statements], np.float32)
    levels, fractions = np.divmod(grades, 1)
    pool = Pool.from_levels(scenario.participants, scenario.statements, levels.T.astype(np.int16))
    worth = (lambda columns, group: fractions[columns].take(group, axis=1)) if fractions.any() else None
    return replace(pool, worth=worth, weights=whole(scenario.weights))
