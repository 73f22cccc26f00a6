import networkx as nx
import numpy as np
import pytest

from fairslate import InputError
from fairslate.simulation.consultation.design import NetworkDesign
from fairslate.simulation.consultation.networks import build_network

CAMP = np.random.default_rng(0).permutation(np.repeat([0, 1], 300))


def built(camp=CAMP, seed=0, **settings):
    return build_network(NetworkDesign(**settings), camp, np.random.default_rng(seed))


@pytest.mark.parametrize("kind", ["small-world", "scale-free", "blocks"])
def test_a_network_holds_everyone_at_the_degree_asked_and_follows_its_seed(kind):
    graph = built(kind=kind, degree=8)
    assert sorted(graph) == list(range(600))
    assert 2 * graph.number_of_edges() / 600 == pytest.approx(8, abs=0.2)
    assert set(graph.edges) == set(built(kind=kind, degree=8).edges)
    assert set(graph.edges) != set(built(kind=kind, degree=8, seed=1).edges)
    assert len(built(CAMP[:3], kind=kind)) == 3


def test_each_kind_has_its_mark():
    small_world, scale_free = built(kind="small-world"), built(kind="scale-free")
    assert nx.average_clustering(small_world) > 0.35 > nx.average_clustering(scale_free)
    assert max(dict(scale_free.degree).values()) > 40 > max(dict(small_world.degree).values())


@pytest.mark.parametrize(("homophily", "inside"), [(0, 0.5), (0.6, 0.8), (1, 1)])
def test_homophily_sets_the_share_of_ties_inside_a_camp(homophily, inside):
    graph = built(kind="blocks", homophily=homophily)
    assert np.mean([CAMP[u] == CAMP[v] for u, v in graph.edges]) == pytest.approx(inside, abs=0.04)


@pytest.mark.parametrize(
    "text",
    ["source,target,weight\n0,1,2.5\n1,3,\n", "My town\r\n\r\nWeight;From;To\r\n2,5;0;1,0\r\n1;1;3\r\n"],
)
def test_an_edge_list_is_read_and_loners_are_added(tmp_path, text):
    (tmp_path / "ties.csv").write_text(text)
    graph = built(CAMP[:5], kind="edges", edges=str(tmp_path / "ties.csv"))
    assert (len(graph), list(graph.edges(data="weight"))) == (5, [(0, 1, 2.5), (1, 3, 1.0)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n0,1\n", "needs a header"),
        ("source,target\n", "no ties"),
        ("source,target\n0,Ann\n", "line 2.*participant's number"),
        ("source,target\n0,5\n", "participant 5, but population.n is 5"),
        ("source,target,weight\n0,1,-1\n", "line 2.*weight of 0 or more"),
    ],
)
def test_a_bad_edge_list_is_refused(tmp_path, text, message):
    (tmp_path / "ties.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        built(CAMP[:5], kind="edges", edges=str(tmp_path / "ties.csv"))


def test_the_users_own_graph_or_function_is_used():
    assert list(built(kind=nx.DiGraph([(2, 1)])).edges) == [(2, 1)]
    assert built(kind=lambda camp, rng: nx.star_graph(len(camp) - 1)).degree[0] == 599
