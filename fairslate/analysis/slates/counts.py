"""Real votes on many statements at once, by group of people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Floats, Integers
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, DISAGREE, PASS, Tally


@dataclass(frozen=True, eq=False)
class Counts:
    """Each is groups × statements. The first three count people.

    `share` is the weighted share of the votes that agree, or 0 with none, and `effective` their Kish size.
    `weight` is the total weight of the votes.
    """

    agree: Integers
    disagree: Integers
    passed: Integers
    share: Floats
    effective: Floats
    weight: Floats

    @property
    def total(self) -> Integers:
        return self.agree + self.disagree + self.passed

    def tally(self, column: int, group: int = 0) -> Tally:
        return Tally(*(int(each[group, column]) for each in (self.agree, self.disagree, self.passed)))


def counts_of(scenario: Scenario, statements: Sequence[Statement], group: Integers | None = None) -> Counts:
    """`group` is each person's number, or -1 for none. The statements may be set aside, or have no votes."""
    group = np.zeros(scenario.n, np.intp) if group is None else group
    size = max(1, int(group.max()) + 1)
    known = [*scenario.statements, *(each.statement for each in scenario.set_aside)]
    weights = np.ones(scenario.n) if scenario.weights is None else scenario.weights
    # Agrees, disagrees, passes, and then the sums of the agrees' weights, all weights and their squares.
    sums = np.zeros((6, size, len(known) + 1))
    for number in range(size if scenario.ballots is not None else 0):
        assert scenario.ballots is not None
        mine, row = group == number, sums[:, number, : scenario.m]
        row[0] = bits.support_among(scenario.ballots, bits.pack(mine))
        row[1], row[4], row[5] = mine.sum() - row[0], weights @ mine, weights**2 @ mine
        row[3] = row[0] if scenario.weights is None else bits.weight_among(scenario.ballots, weights * mine)
    for votes, start in ((scenario.real_votes, 0), (scenario.aside_votes, scenario.m)):
        if votes is not None and votes.m:
            cells, own = (
                (group[votes.participant] + 1) * np.intp(votes.m) + votes.statement,
                weights[votes.participant],
            )
            kinds = [votes.value == vote for vote in (AGREE, DISAGREE, PASS)]
            for place, values in enumerate((*kinds, own * kinds[0], own, own**2)):
                counted = np.bincount(cells, values, (size + 1) * votes.m).reshape(-1, votes.m)
                sums[place, :, start : start + votes.m] = counted[1:]
    columns = {statement.id: column for column, statement in enumerate(known)}
    sums = sums[:, :, [columns.get(statement.id, -1) for statement in statements]]
    agree, disagree, passed = sums[:3].astype(np.int64)
    return Counts(
        agree, disagree, passed, sums[3] / sums[4].clip(1e-300), sums[4] ** 2 / sums[5].clip(1e-300), sums[4]
    )
