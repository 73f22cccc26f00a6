from dataclasses import replace

import numpy as np
import pytest

from fairslate.agents.procedure import Procedure
from fairslate.core.axioms import check_bjr
from fairslate.core.votes import Ratings, Votes
from fairslate.oracles.proxies.votes.pools import pool_of
from tests.instances import gappy, planted, voting


@pytest.mark.parametrize("sizes", [(380, 20), (320, 80), (200, 120, 80), (320, 40, 40), (280, 60, 60)])
@pytest.mark.parametrize(("noise", "unseen"), [(0.2, 0), (0.15, 0.4)])
def test_planted_camps_get_their_quota(sizes, noise, unseen):
    votes, owner = planted(sizes, noise, unseen, seed=sum(sizes[1:]))
    pool = pool_of(voting(votes))
    for k in 3, 5, 10, 12:
        slate = Procedure(k).choose(pool)
        seats = np.bincount(owner[pool.columns_of(slate.seats)], minlength=len(sizes))
        assert (np.abs(seats - np.array(sizes) * k / 400) < 1).all(), (k, seats)


@pytest.mark.parametrize("seed", range(12))
def test_groups_are_equal_and_bjr_holds_on_votes_and_on_ratings(seed):
    rng = np.random.default_rng(seed)
    n, m, k = rng.integers(12, 150), rng.integers(1, 20), int(rng.integers(1, 13))
    stars = np.where(rng.random((n, m)) < 0.8, rng.integers(1, 6, (n, m)), np.nan)
    rated = replace(voting(stars), votes=None, ratings=Ratings(Votes.from_matrix(stars), 1, 5, 4))
    for pool in pool_of(gappy(rng, n, m)[0]), pool_of(rated):
        slate = Procedure(k).choose(pool)
        assert np.ptp(np.bincount(slate.assignment, minlength=k)) <= 1
        assert check_bjr(pool, pool.columns_of(slate.seats), slate.assignment, k).holds


def test_groups_follow_the_camps_and_not_a_statement_that_cuts_across_them():
    votes, _ = planted((150, 150), 0.1)
    across = np.tile([1.0, -1.0], 150)[:, None]
    slate = Procedure(2).choose(pool_of(voting(np.hstack([across, -across, votes]))))
    assert not {"0", "1"} & set(slate.ids)
    assert sorted(round(np.mean(group < 150), 1) for group in slate.groups()) == [0, 1]


def test_two_seats_of_one_camp_make_different_demands():
    rng = np.random.default_rng(0)
    camp = np.arange(600) < 400
    wants = [camp ^ (rng.random(600) < noise) for noise in (0.08, 0.12, 0.12, 0.12, 0.12)]
    reworded = wants[0] ^ (rng.random(600) < 0.02)
    others = [~camp ^ (rng.random(600) < 0.1) for _ in range(6)]
    slate = Procedure(3).choose(pool_of(voting(np.where([reworded, *wants, *others], 1.0, -1.0).T)))
    assert len(slate.ids) == 3 and not {"0", "1"} <= set(slate.ids)
