import networkx as nx
import numpy as np
import pytest

from fairslate.simulation.consultation.design import InfluenceDesign
from fairslate.simulation.consultation.influence import (
    Ties,
    bounded_confidence,
    friedkin_johnsen,
    polarisation,
    pulled_to_slate,
)

GRAPHS = {
    "path": nx.path_graph(5),
    "star": nx.star_graph(6),
    "weighted": nx.karate_club_graph(),
    "directed": nx.DiGraph([(0, 1), (1, 2), (2, 0), (0, 2), (3, 0)]),
}


def after(rounds, rule, start, graph, **settings):
    now, ties, design = start, Ties.of(graph), InfluenceDesign(**settings)
    for _ in range(rounds):
        now = rule(now, start, ties, design)
    return now


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
@pytest.mark.parametrize("rounds", [1, 3, 120])
def test_friedkin_johnsen_follows_its_closed_form(graph, rounds):
    start = np.random.default_rng(0).normal(size=(len(graph), 2))
    weights = nx.to_numpy_array(graph, nodelist=sorted(graph))
    step = 0.7 * weights / weights.sum(axis=1, keepdims=True)
    limit = 0.3 * np.linalg.solve(np.eye(len(graph)) - step, start)
    expected = limit + np.linalg.matrix_power(step, rounds) @ (start - limit)
    assert after(rounds, friedkin_johnsen, start, graph, susceptibility=0.7) == pytest.approx(expected)


def test_without_stubbornness_everyone_ends_at_the_mean_weighted_by_degree():
    graph = nx.lollipop_graph(3, 2)
    start = np.arange(5.0)[:, None]
    consensus = np.average(start[:, 0], weights=[graph.degree[node] for node in range(5)])
    assert after(200, friedkin_johnsen, start, graph, susceptibility=1.0) == pytest.approx(consensus)


@pytest.mark.parametrize("rule", [friedkin_johnsen, bounded_confidence])
def test_someone_with_no_ties_keeps_their_opinion(rule):
    graph = nx.empty_graph(3)
    graph.add_edge(0, 1)
    assert after(5, rule, np.array([[0.0], [0.2], [0.4]]), graph)[2] == pytest.approx(0.4)


def test_bounded_confidence_takes_each_cluster_to_its_own_mean():
    start = np.array([[0.0], [0.1], [0.2], [0.8], [1.0]])
    end = after(1, bounded_confidence, start, nx.complete_graph(5), confidence=0.25, susceptibility=1.0)
    assert end[:, 0] == pytest.approx([0.1, 0.1, 0.1, 0.9, 0.9])


@pytest.mark.parametrize(("confidence", "gap"), [(1.0, 0.6**4), (0.99, 1.0)])
def test_a_pair_within_confidence_closes_its_gap_geometrically(confidence, gap):
    start = np.array([[0.0], [1.0]])
    end = after(4, bounded_confidence, start, nx.path_graph(2), confidence=confidence, susceptibility=0.4)
    assert end[:, 0] == pytest.approx([0.5 - gap / 2, 0.5 + gap / 2])


def test_the_slate_pulls_each_person_to_their_nearest_statement():
    now, places = np.array([[0.0], [0.6]]), np.array([[-0.2], [1.0]])
    for _ in range(3):
        now = pulled_to_slate(now, places, 0.5)
    assert now[:, 0] == pytest.approx([-0.2 + 0.2 / 8, 1 - 0.4 / 8])


def test_polarisation_is_half_the_distance_between_two_equal_camps():
    assert polarisation(np.array([[0.0, 0.0], [3.0, 4.0]])) == pytest.approx(2.5)
