import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from fairslate.agents.search.assignment import optimal_assignment, total_value
from tests.instances import seeds


@settings(max_examples=150)
@given(seeds, st.integers(1, 9), st.booleans())
def test_the_assignment_is_as_good_as_scipys(seed, k, with_ties):
    rng = np.random.default_rng(seed)
    n = rng.integers(k, 90)
    values = (rng.random((k, n)) * rng.random((k, 1))).astype(np.float32)
    values = (values > 0.3).astype(np.float32) if with_ties else values
    start = rng.permutation(np.arange(n) % k)
    seat = optimal_assignment(values, start)
    places = values[start]
    assert np.array_equal(np.bincount(seat), np.bincount(start))
    best = places[linear_sum_assignment(places, maximize=True)].sum()
    assert total_value(values, seat) == pytest.approx(best, abs=1e-3)
