import numpy as np
import pytest

import fairslate
from fairslate import InputError, Population
from fairslate.scenarios.bundled import town
from fairslate.simulation.consultation.design import PopulationDesign
from fairslate.simulation.consultation.populations import build_population
from fairslate.simulation.consultation.truth import Truth


def drawn(seed=0, **settings):
    return build_population(PopulationDesign.model_validate(settings), np.random.default_rng(seed))


def approvals(population):
    truth = Truth(population, 0)
    for idea in population.topic.ideas:
        truth.add(idea)
    return truth.approvals


def test_camps_have_exactly_their_shares_and_one_may_take_the_rest():
    population = drawn(n=101, camps={"a": {"share": 0.2, "centre": [5, 0]}, "b": {}, "c": {}})
    assert np.bincount(population.camp).tolist() == [20, 41, 40]
    assert population.opinions[population.members("a")].mean(axis=0) == pytest.approx([5, 0], abs=0.15)


@pytest.mark.parametrize(("correlation", "low", "high"), [(0, -0.07, 0.07), (0.9, 0.6, 0.9)])
def test_attributes_follow_opinion_as_far_as_asked(correlation, low, high):
    population = drawn(n=3000, attributes={"age": ["young", "old"]}, correlation=correlation)
    old = population.members("age=old")
    assert old.sum() == 1500
    assert low < np.corrcoef(old, population.opinions[:, 0])[0, 1] < high


def test_an_unknown_group_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'age=old'"):
        drawn(attributes={"age": ["young", "old"]}).members("age=olde")


def test_a_camp_approves_its_own_statements_and_everyone_approves_a_platitude():
    for platitudes, least, most in [(0, 0, 0.1), (1, 0.6, 1)]:
        population, rng = drawn(platitudes=platitudes), np.random.default_rng(0)
        truth = Truth(population, 0)
        for author in np.flatnonzero(population.members("third"))[:10]:
            truth.add(population.topic.draft(population.opinions[author], (), rng))
        inside, outside = truth.approval_rates("third")
        assert inside.mean() > 0.6
        assert least <= outside.mean() <= most


def test_a_twin_of_any_size_agrees_and_divides_as_the_real_conversation_did():
    real = fairslate.load(town())
    twin = drawn(kind="twin", source="demo", n=3000)
    approves = approvals(twin)
    assert approves.shape == (real.m, 3000)
    shares = real.votes.per_statement(1) / real.votes.per_statement()
    assert np.abs(approves.mean(axis=1) - shares).mean() < 0.05

    votes = np.full((real.m, real.n), np.nan)
    votes[real.votes.statement, real.votes.participant] = real.votes.value == 1
    together = np.ma.corrcoef(np.ma.masked_invalid(votes[:20]))
    pairs = np.triu_indices(20, 1)
    assert np.corrcoef(together[pairs], np.corrcoef(approves[:20])[pairs])[0, 1] > 0.8
    assert twin.attributes.keys() == {attribute.name for attribute in real.attributes}


def test_complete_ballots_can_have_a_twin_and_free_text_cannot():
    blocks = np.kron(np.eye(2, dtype=bool), np.ones((40, 4), dtype=bool))
    twin = drawn(kind="twin", source=fairslate.Scenario.from_approvals(blocks), n=200, clusters=2)
    assert sorted(approvals(twin)[:, twin.members("A")].mean(axis=1).round()) == [0] * 4 + [1] * 4
    with pytest.raises(InputError, match="made from votes"):
        drawn(kind="twin", source=fairslate.Scenario(["a"], [fairslate.Statement("1", "Words.")]))


def test_a_world_keeps_its_parties_as_camps():
    population = drawn(kind="world", world="parties", options={"shares": [0.7, 0.3]}, n=100)
    assert np.bincount(population.camp).tolist() == [70, 30]
    assert set(approvals(population).sum(axis=1)) == {70, 30}


def test_a_matrix_is_the_truth_and_people_write_only_what_they_approve_and_nobody_has_said():
    matrix = np.random.default_rng(0).random((30, 8)) < 0.5
    population = Population.from_approvals(matrix)
    assert (matrix == approvals(population).T).all()
    said = set()
    while idea := population.topic.draft(population.opinions[0], said, np.random.default_rng(0)):
        said.add(idea.key)
    assert said == set(np.flatnonzero(matrix[0]))
