import itertools
import json

import numpy as np
import pytest

import fairslate
from fairslate.agents.procedure import Procedure
from fairslate.agents.processes.words import costs_of
from fairslate.core.axioms import check_cost_bjr
from fairslate.core.pool import Pool
from fairslate.scenarios.bundled import town


def instance(rng, n):
    m = rng.integers(2, 9)
    levels, costs = rng.integers(0, 3, (n, m)), rng.integers(1, 9, m)
    statements = [fairslate.Statement(str(j), "word " * cost) for j, cost in enumerate(costs)]
    return levels, Pool.from_levels(list(map(str, range(n))), statements, levels), int(rng.integers(8, 30))


def test_the_audit_agrees_with_trying_every_group():
    outcomes = set()
    for seed in range(120):
        rng = np.random.default_rng(seed)
        levels, pool, budget = instance(rng, 6)
        costs, seats = costs_of(pool, budget), rng.integers(pool.m, size=3).tolist()
        assignment = levels[:, seats].argmax(axis=1) if seed % 2 else rng.integers(-1, 3, 6)
        own = np.where(assignment < 0, levels.min(), levels[np.arange(6), np.array(seats)[assignment]])
        violated = any(
            size * budget >= costs[j] * 6 and levels[group, j].min() > own[list(group)].max()
            for size in range(1, 7)
            for group in itertools.combinations(range(6), size)
            for j in range(pool.m)
        )
        assert check_cost_bjr(pool, seats, assignment, costs, budget).holds is not violated
        outcomes.add(violated)
    assert outcomes == {True, False}


def test_the_process_keeps_cost_bjr_the_budget_and_the_group_sizes():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        _, pool, budget = instance(rng, rng.integers(2, 60))
        costs = costs_of(pool, budget)
        slate = Procedure(1, words=budget).choose(pool)
        seats = pool.columns_of(slate.held)
        assert costs[seats].sum() <= budget
        assert check_cost_bjr(pool, seats, slate.assignment, costs, budget)
        for cost, group in zip(costs[seats], slate.groups(), strict=True):
            assert len(group) and abs(len(group) - cost * pool.n / budget) < 1


def test_the_command_uses_most_of_the_budget_and_replaces_an_earlier_run(cli, tmp_path):
    (tmp_path / "out").mkdir()
    done = cli("run", town(), "--words", "100", "--out", "out")
    result = json.loads((tmp_path / "out/result.json").read_text("utf-8"))
    assert done.status == 0 and result["audit"]["cost_bjr"]["holds"]
    assert 85 <= result["words"]["used"] == sum(entry["words"] for entry in result["slate"]) <= 100
    assert result["camps"]["found"] and result["audit"]["jr"]["holds"]
    assert cli("verify", "out", town(), "--json").json["k"] == result["k"]


def test_a_pinned_run_reports_the_queries_that_chose_its_slate():
    assert fairslate.run(fairslate.load(town()), 3, pin="8").usage["generative_queries"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [({"words": 0}, "whole number"), ({"words": 1}, "shortest"), ({"words": 50, "k": 3}, "no seats")],
)
def test_bad_budgets_are_refused(options, message):
    with pytest.raises(fairslate.InputError, match=message):
        fairslate.run(fairslate.load(town()), **options)
