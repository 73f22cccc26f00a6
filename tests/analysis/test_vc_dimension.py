import itertools

import numpy as np
import pytest

from fairslate.analysis.vc_dimension import vc_dimension
from fairslate.core.errors import InputError


def shatters(matrix, people):
    return len({tuple(column) for column in matrix[list(people)].T}) == 2 ** len(people)


def brute_force(matrix):
    n = len(matrix)
    return max(
        d for d in range(n + 1) if any(shatters(matrix, s) for s in itertools.combinations(range(n), d))
    )


def test_small_matrices_are_exact():
    rng = np.random.default_rng(0)
    seen = set()
    for _ in range(120):
        matrix = rng.random((rng.integers(1, 8), rng.integers(1, 60))) < rng.uniform(0.05, 0.7)
        found = vc_dimension(matrix)
        assert found.exact and found.low == brute_force(matrix) == len(found.shattered)
        assert shatters(matrix, found.shattered)
        seen.add(found.low)
    assert seen >= {0, 1, 2, 3, 4}


def test_a_search_cut_short_gives_a_shattered_set_and_the_logarithm():
    matrix = np.random.default_rng(1).random((300, 600)) < 0.2
    found = vc_dimension(matrix, effort=1)
    assert not found.exact
    assert found.high == 9
    assert found.low >= 3 and shatters(matrix, found.shattered)


@pytest.mark.parametrize("matrix", [[], [1, 0], [[0.5, 1]], [[-1, 1]], np.zeros((3, 0))])
def test_anything_but_an_approval_matrix_is_refused(matrix):
    with pytest.raises(InputError, match="0s and 1s"):
        vc_dimension(matrix)
