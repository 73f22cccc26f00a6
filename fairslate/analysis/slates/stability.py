"""How much of a slate would recur if other people had happened to take part."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.core import progress
from fairslate.core.arrays import Floats
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate

RESAMPLES = 20
#: Two statements have the same supporters if this share of those who approve either approve both.
SAME_SUPPORTERS = 0.7
_STANDS_IN = 0.3  # The least such share for one statement to count as another's runner-up.
#: Random halves vary as much as bootstrap samples do. Those of a large population are cut to this size.
MOST_PEOPLE = 2500
_MOST_SEATS_CHOSEN = 200  # Long slates get fewer resamples, and large inputs half as many.
_LARGE_INPUT = 500_000


@dataclass(frozen=True)
class Stability:
    """Of `resamples` slates, how many held this statement, and how many one with the same supporters.

    `runners_up` are the ids of the statements that most often stood in for it.
    """

    resamples: int
    same_statement: int
    same_supporters: int
    runners_up: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "resamples": self.resamples,
            "same_statement": self.same_statement / self.resamples,
            "same_supporters": self.same_supporters / self.resamples,
            "runners_up": list(self.runners_up),
        }


def stability_of(slate: Slate, pool: Pool, procedure: Procedure, seed: int) -> list[Stability] | None:
    """For each of `slate.statements`, from slates chosen for random halves. None if a half is under k."""
    size = min(pool.n // 2, MOST_PEOPLE)
    if size < slate.k:
        return None
    rng = np.random.default_rng([seed, RESAMPLES])
    count = int(
        np.clip(
            _MOST_SEATS_CHOSEN // slate.k, 5, RESAMPLES // 2 if pool.n * pool.m > _LARGE_INPUT else RESAMPLES
        )
    )
    frame = pool.among(pool.sample(4 * MOST_PEOPLE, rng))
    others = [
        pool.columns_of(procedure.choose(frame.among(frame.sample(size, rng)), rng).statements)
        for _ in progress.track(range(count), "Choosing again for random halves")
    ]
    own = pool.columns_of(slate.statements)
    return [_recurrence(frame, column, own, others) for column in own]


def _recurrence(pool: Pool, column: int, own: Sequence[int], others: Sequence[list[int]]) -> Stability:
    overlap = _overlap(pool, column)
    alike = [column in other or bool((overlap[other] >= SAME_SUPPORTERS).any()) for other in others]
    stand_ins = Counter(
        max(fresh, key=lambda each: overlap[each])
        for other in others
        if column not in other and (fresh := [c for c in other if c not in own and overlap[c] >= _STANDS_IN])
    )
    runners_up = tuple(pool.statements[each].id for each, _ in stand_ins.most_common(2))
    return Stability(len(others), sum(column in other for other in others), sum(alike), runners_up)


def _overlap(pool: Pool, column: int) -> Floats:
    both = pool.support_among(pool.approvals, pool.approvals[column])
    return both / np.maximum(pool.support + pool.support[column] - both, 1)
