from dataclasses import replace

import numpy as np
import pytest
from abcvoting import properties
from abcvoting.preferences import Profile

from fairslate.core.axioms import check_bjr, check_ejr_plus, check_jr, largest_uncovered
from tests.instances import brute_force_bjr, camps, parties, pool_from, slow_ejr_plus, slow_jr


def random_case(seed):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(5, 140), rng.integers(3, 11)
    k = int(rng.integers(1, min(m, 6)))
    return rng, camps(rng, n, m), rng.choice(m, k, replace=False).tolist(), k


def test_verdicts_equal_abcvotings():
    seen = set()
    for seed in range(300):
        _, approvals, slate, k = random_case(seed)
        profile = Profile(approvals.shape[1])
        profile.add_voters([np.flatnonzero(row).tolist() for row in approvals])
        pool = pool_from(approvals)
        ours = check_jr(pool, slate, k).holds, check_ejr_plus(pool, slate, k).holds
        assert ours == (properties.check_JR(profile, slate), properties.check_EJR_plus(profile, slate))
        seen.add(ours)
    assert seen == {(True, True), (True, False), (False, False)}


def test_a_short_slate_is_judged_by_the_k_asked_for():
    for seed in range(100):
        rng, approvals, slate, k = random_case(seed)
        short, pool = slate[: rng.integers(k)], pool_from(approvals)
        assert check_jr(pool, short, k).holds == slow_jr(approvals, short, k)
        assert check_ejr_plus(pool, short, k).holds == slow_ejr_plus(approvals, short, k)


def test_a_witness_can_be_counted_by_hand():
    counted = 0
    for seed in range(150):
        _, approvals, slate, k = random_case(seed)
        for check in check_jr, check_ejr_plus:
            if witness := check(pool_from(approvals), slate, k).witness:
                short = approvals[:, slate].sum(axis=1) < witness.level
                people = np.flatnonzero(approvals[:, int(witness.statement)] & short)
                assert witness.participants == tuple(map(str, people))
                assert witness.size == len(people) >= witness.level * len(approvals) / k
                counted += 1
    assert counted > 30


def test_bjr_equals_brute_force():
    seen = set()
    for seed in range(300):
        rng = np.random.default_rng(seed)
        n, k = rng.integers(4, 10), int(rng.integers(1, 4))
        levels = rng.integers(-1, rng.integers(1, 4), (n, 3))
        seats, assignment = rng.integers(3, size=k).tolist(), rng.permutation(np.arange(n) % k)
        holds = check_bjr(pool_from(levels), seats, assignment, k).holds
        assert holds == brute_force_bjr(levels, seats, assignment)
        seen.add(holds)
    assert seen == {True, False}


def test_the_quota_is_compared_in_integers():
    # In floats, 11 * (25 / 11) > 25, and the 25 people would be denied their 11 seats.
    approvals = np.ones((25, 11), bool)
    assert check_ejr_plus(pool_from(approvals), list(range(10)), 11).witness.level == 11


@pytest.mark.parametrize(("minority", "holds"), [(19, True), (20, False)])
def test_exactly_n_over_k_people_are_owed_a_seat(minority, holds):
    pool = pool_from(parties(100 - minority, minority))
    assert check_jr(pool, [0], 5).holds == holds
    assert largest_uncovered(pool, [0]).size == minority


def test_a_witness_lists_at_most_a_thousand_people():
    witness = check_jr(pool_from(parties(1500, 1500)), [0], 2).witness
    assert (witness.size, len(witness.participants)) == (1500, 1000)


def test_near_duplicates_challenge_only_when_strict():
    pool = replace(pool_from(parties(5, 5)), twins=lambda column: [1 - column])
    assert check_jr(pool, [0], 2).holds
    assert not check_jr(pool, [0], 2, strict=True).holds
