import itertools

import numpy as np
import pytest
from abcvoting.preferences import Profile
from abcvoting.properties import check_EJR

from fairslate.analysis.audit import ejr
from fairslate.analysis.audit.ejr import check_ejr
from fairslate.core.axioms import check_ejr_plus, check_jr
from fairslate.core.errors import InputError
from fairslate.core.ids import NumberedIds
from fairslate.core.pool import Pool
from fairslate.core.statement import Statement


def pool_of(matrix):
    return Pool.from_levels(
        NumberedIds(len(matrix)), [Statement(str(j)) for j in range(matrix.shape[1])], matrix
    )


def brute_force(matrix, slate, k):
    served = matrix[:, slate].sum(axis=1)
    return not any(
        (matrix[:, shared].all(axis=1) & (served < level)).sum() * k >= level * len(matrix)
        for level in range(1, k + 1)
        for shared in itertools.combinations(range(matrix.shape[1]), level)
    )


def instances(count):
    """Slates that cover people thinly, which is where JR, EJR and EJR+ part ways."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        n, m, k = rng.integers(4, 10), rng.integers(6, 10), int(rng.integers(2, 5))
        matrix = rng.random((n, m)) < rng.uniform(0.4, 0.8)
        matrix[:, :k] = rng.random((n, k)) < 0.15
        matrix[np.arange(n), rng.integers(k, size=n)] = rng.random(n) < 0.9
        yield matrix, list(range(k)), k


@pytest.mark.parametrize("steps", [ejr.SEARCH_STEPS, 0], ids=["search", "integer program"])
def test_verdicts_equal_brute_force_and_witnesses_count_out(monkeypatch, steps):
    monkeypatch.setattr(ejr, "SEARCH_STEPS", steps)
    seen = set()
    for matrix, slate, k in instances(150):
        slate = slate[: -1 if len(matrix) == 7 else None]
        pool = pool_of(matrix)
        verdict = check_ejr(pool, slate, k, time_limit=600)
        assert verdict.holds is brute_force(matrix, slate, k)
        seen.add((check_jr(pool, slate, k).holds, verdict.holds, check_ejr_plus(pool, slate, k).holds))
        if witness := verdict.witness:
            people, shared = (
                list(map(int, witness.participants)),
                list(map(int, witness.to_json()["statements"])),
            )
            assert len(set(shared)) == witness.level and int(witness.statement) in set(shared) - set(slate)
            assert witness.size == len(people) and len(people) * k >= witness.level * len(matrix)
            assert matrix[np.ix_(people, shared)].all()
            assert (matrix[np.ix_(people, slate)].sum(axis=1) < witness.level).all()
    assert seen == {(False, False, False), (True, False, False), (True, True, False), (True, True, True)}


def test_verdicts_equal_abcvotings():
    verdicts = []
    for matrix, slate, k in instances(80):
        profile = Profile(matrix.shape[1])
        profile.add_voters([np.flatnonzero(row).tolist() for row in matrix])
        verdicts.append(check_ejr(pool_of(matrix), slate, k, time_limit=600).holds)
        assert verdicts[-1] == check_EJR(profile, slate, algorithm="brute-force")
    assert set(verdicts) == {True, False}


def test_past_the_time_limit_the_verdict_is_unknown():
    matrix = np.random.default_rng(0).random((300, 120)) < 0.8
    matrix[:, :10] = np.arange(10) < 4
    verdict = check_ejr(pool_of(matrix), range(10), 10, time_limit=1e-9)
    assert verdict.holds is None and verdict.witness is None
    with pytest.raises(InputError, match="above 0 seconds"):
        check_ejr(pool_of(matrix), range(10), 10, time_limit=0)
