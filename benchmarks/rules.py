"""The standard rules against abcvoting's fastest algorithms, on 2,000 voters and 600 statements at k = 10."""

from functools import partial
from timeit import repeat

import numpy as np
from abcvoting import abcrules
from abcvoting.preferences import Profile

import fairslate

rng = np.random.default_rng(0)
tastes = rng.beta(0.5, 2, (8, 600))
for kind, chances in ("camps", tastes[rng.integers(8, size=2000)]), ("independent", 0.2):
    matrix = rng.random((2000, 600)) < chances
    scenario, profile = fairslate.Scenario.from_approvals(matrix), Profile(600)
    profile.add_voters([np.flatnonzero(row).tolist() for row in matrix])
    for name, rule in ("pav", "seqpav"), ("phragmen", "seqphragmen"), ("equal-shares", "equal-shares"):
        ours = partial(fairslate.select, scenario, 10, name)
        theirs = partial(abcrules.compute, rule, profile, 10, resolute=True)
        assert set(map(int, ours())) == set(theirs()[0])
        fast, slow = min(repeat(ours, number=1, repeat=10)), min(repeat(theirs, number=1, repeat=1))
        print(
            f"{kind}, {name}: {1000 * fast:.1f} ms against {slow:.2f} s, {slow / fast:,.0f} times", flush=True
        )
