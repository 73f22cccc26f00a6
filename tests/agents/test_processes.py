from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from fairslate import InputError, Round, Scenario, select
from fairslate.agents.procedure import Procedure
from fairslate.core.axioms import check_bjr
from fairslate.oracles.proxies.votes.pools import pool_of
from tests.instances import brute_force_bjr, camps, gappy, parties, pool_from, seeds, slow_ejr_plus, slow_jr


def instance(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 130))
    return camps(rng, n, rng.integers(1, 14)), int(rng.integers(1, min(n, 8) + 1))


@pytest.mark.parametrize("fill", [False, True])
@pytest.mark.parametrize(
    ("process", "keeps"), [("jr", slow_jr), ("ejr", slow_ejr_plus), ("balanced", slow_jr)]
)
@given(seed=seeds)
def test_each_process_keeps_its_promise(process, keeps, fill, seed):
    approvals, k = instance(seed)
    ids = select(Scenario.from_approvals(approvals), k, process, fill=fill)
    assert len(set(ids)) == len(ids) <= k
    assert keeps(approvals, [int(each) for each in ids], k)
    if fill and process != "balanced":
        assert len(ids) == min(k, approvals.shape[1])


@given(seeds)
def test_jr_is_greedy_coverage_with_ties_to_the_earliest(seed):
    approvals, k = instance(seed)
    left, expected = approvals, []
    while len(expected) < k and left.any():
        expected.append(int(left.sum(axis=0).argmax()))
        left = left[~left[:, expected[-1]]]
    assert select(Scenario.from_approvals(approvals), k, "jr", fill=False) == list(map(str, expected))


@pytest.mark.parametrize("improve", [False, True])
@given(seed=seeds)
def test_balanced_gives_equal_groups_and_bjr_on_graded_levels(improve, seed):
    rng = np.random.default_rng(seed)
    n, k = int(rng.integers(4, 12)), int(rng.integers(1, 5))
    levels = rng.integers(5, size=(n, rng.integers(1, 7)))
    slate = Procedure(k, improve=improve).choose(pool_from(levels, approving=3))
    assert set(np.bincount(slate.assignment, minlength=k)) <= {n // k, -(-n // k)}
    assert brute_force_bjr(levels, [int(seat.id) for seat in slate.seats], slate.assignment)


def test_local_search_gains_value_and_keeps_bjr():
    gains = []
    for seed in range(8):
        pool = replace(pool_of(gappy(np.random.default_rng(seed), 103, 25)[0]), positions=None)
        totals = []
        for improve in False, True:
            slate = Procedure(4, improve=improve).choose(pool)
            seats = pool.columns_of(slate.seats)
            assert check_bjr(pool, seats, slate.assignment, 4).holds
            totals.append(pool.values(seats)[slate.assignment, np.arange(103)].mean())
        gains.append(totals[1] - totals[0])
    assert min(gains) > 0
    assert np.mean(gains) > 0.02


@pytest.mark.parametrize(
    ("sizes", "seats"),
    [
        ((80, 20), {"0": 4, "1": 1}),
        ((20, 80), {"0": 1, "1": 4}),
        ((38, 22, 21, 14, 5), {"0": 2, "1": 1, "2": 1, "3": 1}),
    ],
)
def test_balanced_gives_parties_seats_in_proportion(sizes, seats):
    assert Counter(seat.id for seat in Procedure(5).choose(pool_from(parties(*sizes))).seats) == seats


def test_a_camps_second_seat_goes_to_another_statement_that_serves_it_as_well():
    approvals = parties(60, 30)[:, [0, 0, 1]]
    assert sorted(select(Scenario.from_approvals(approvals), 3)) == ["0", "1", "2"]


def test_spare_seats_are_filled_in_proportion():
    # The large party's second statement gains 70/2, its third 70/3, and the small party's second 50/2.
    slate = Procedure(4, "jr").choose(pool_from(parties(70, 50)[:, [0, 0, 0, 1, 1]]))
    assert (slate.ids, slate.filled) == (["0", "3", "1", "4"], 2)


def test_baselines():
    scenario = Scenario.from_approvals(parties(1, 5, 3, 2))
    assert select(scenario, 2, "top") == ["1", "2"]
    drawn = [select(scenario, 2, "random", seed=seed) for seed in (0, 0, 1, 2, 3)]
    assert drawn[0] == drawn[1]
    assert len(set(map(tuple, drawn))) > 1


def test_users_pass_their_own_process():
    def dictator(n, k, approval, generation, *, who=0):
        yield Round(generation.generate(np.array([who])), True, 1, 1)

    scenario = Scenario.from_approvals(parties(9, 1))
    assert select(scenario, 1, dictator, who=9) == ["1"]
    with pytest.raises(InputError, match="no setting 'whom'"):
        select(scenario, 1, dictator, whom=9)


@pytest.mark.parametrize("k", [0, -1, 11, 2.5, True, "3"])
def test_an_impossible_k_is_refused(k):
    with pytest.raises(InputError, match="k "):
        select(Scenario.from_approvals(parties(5, 5)), k)


@pytest.mark.parametrize("k", [13, 41, 120])
def test_long_slates_keep_bjr(k):
    pool = pool_from(camps(np.random.default_rng(k), 120, 30))
    slate = Procedure(k).choose(pool)
    assert check_bjr(pool, pool.columns_of(slate.seats), slate.assignment, k).holds
