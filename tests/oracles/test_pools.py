from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from fairslate import select
from fairslate.core.votes import Ratings, Votes
from fairslate.oracles.counting import CountingOracle
from fairslate.oracles.exact import ExactOracle
from fairslate.oracles.proxies.votes.pools import model_of, pool_of
from tests.instances import gappy, pool_from, seeds, voting


def test_real_votes_override_predictions_and_levels_follow_the_rule():
    scenario, _ = gappy(np.random.default_rng(1), 130, 20)
    votes = scenario.votes
    chances = model_of(scenario).chances()
    known = chances.copy()
    known[votes.statement, votes.participant] = votes.value == 1
    approves = (-known).argsort(axis=1).argsort(axis=1) < known.sum(axis=1, keepdims=True).round()
    assert np.array_equal(approves[votes.statement, votes.participant], votes.value == 1)
    expected = approves * (1 + ((chances >= 0.5) & (chances >= chances.mean(axis=1)[:, None] + 0.1)))
    assert np.array_equal(pool_of(scenario).levels(range(20)), expected)
    assert set(expected.flat) == {0, 1, 2}


def test_a_sample_of_a_pool_answers_as_the_whole_does():
    pool, group = pool_of(gappy(np.random.default_rng(1), 130, 20)[0]), np.array([3, 64, 65, 129])
    assert pool.among(group).grades([7, 2]) == pytest.approx(pool.grades([7, 2])[:, group], abs=1e-5)


def test_ratings_are_levels_and_gaps_are_filled_from_like_raters():
    given_ratings = np.repeat([[6.0, 5, 6, 0, 1], [0, 1, 0, 6, 4]], 20, axis=0)
    with_gaps = given_ratings.copy()
    with_gaps[0, 0] = with_gaps[39, 0] = np.nan
    ratings = Ratings(Votes.from_matrix(with_gaps), lowest=0, highest=6, approving=3)
    pool = pool_of(replace(voting(with_gaps), votes=None, ratings=ratings))
    assert np.array_equal(pool.levels(range(5)).T, given_ratings)
    assert np.array_equal(pool.grades(range(5)).T >= 1, given_ratings >= 3)


@given(seeds)
def test_ranked_generation_maximises_the_rth_level(seed):
    rng = np.random.default_rng(seed)
    levels, group = rng.integers(4, size=(70, 8)), np.flatnonzero(rng.random(70) < 0.5)
    rank = rng.integers(1, len(group))
    chosen = ExactOracle(pool_from(levels)).generate(group, rank=rank)
    rth = np.sort(levels[group], axis=0)[-rank]
    assert rth[int(chosen.id)] == rth.max()


def test_queries_are_counted():
    oracle = ExactOracle(pool_from(np.eye(4, dtype=bool)))
    counting = CountingOracle(oracle, oracle)
    counting.approval(counting.generate(np.arange(3)), np.arange(4))
    assert (counting.generative_queries, counting.largest_group, counting.approval_queries) == (1, 3, 4)


ENGLISH = [
    "We need the fairness ordinance now",
    "The town needs a fairness ordinance",
    "No to the fairness ordinance",
    "Plant more trees downtown",
    "Lower taxes for everyone",
    "Fix those potholes",
]
CHINESE = [
    "政府應該開放共乘服務",
    "應該立刻開放共乘服務",
    "反對開放共乘服務",
    "多種一些樹",
    "降低所得稅",
    "修補道路坑洞",
]


@pytest.mark.parametrize("texts", [ENGLISH, CHINESE])
def test_near_duplicates_need_the_same_words_and_the_same_people(texts):
    scenario = voting(np.repeat([[1, 1, -1, 1, -1, 1], [-1, -1, 1, -1, 1, 1]], [60, 30], axis=0), texts)
    pool = pool_of(scenario)
    assert [tuple(pool.twins(column)) for column in range(6)] == [(1,), (0,), (), (), (), ()]
    for process in "balanced", "jr", "ejr", "top", "random":
        assert not {"0", "1"} <= set(select(scenario, 6, process))


def test_popular_statements_are_not_twins_for_being_popular():
    rng = np.random.default_rng(0)
    texts = [
        "No child should go hungry in this town",
        "No family should be homeless in this town",
        *ENGLISH[3:],
    ]
    pool = pool_of(voting(np.where(rng.random((400, 5)) < 0.93, 1.0, -1.0), texts))
    assert not any(pool.twins(column) for column in range(5))
