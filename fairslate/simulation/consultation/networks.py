"""The social network of a simulation, as a networkx graph on the participants' numbers."""

import networkx as nx
import numpy as np

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.tables import parse_number, read_table
from fairslate.simulation.consultation.design import NetworkDesign

_ENDS = ("source", "from", "target", "to")


def build_network(design: NetworkDesign, camp: np.ndarray, rng: np.random.Generator) -> nx.Graph:
    """The graph that `design` asks for. The user's own is a graph, or a function `(camp, rng) -> graph`."""
    n, seed = len(camp), int(rng.integers(2**32))
    if isinstance(design.kind, nx.Graph):
        return _on_everyone(design.kind, n, "network.kind")
    if callable(design.kind):
        return _on_everyone(design.kind(camp, rng), n, "network.kind")
    if design.edges is not None:
        return _on_everyone(read_edges(design.edges), n, design.edges)
    if design.degree >= n - 1:
        return nx.complete_graph(n)
    if design.kind == "small-world":
        return nx.watts_strogatz_graph(n, design.degree, design.rewire, seed=seed)
    if design.kind == "scale-free":
        return nx.barabasi_albert_graph(n, design.degree // 2, seed=seed)
    return homophilous_blocks(camp, design.degree, design.homophily, rng)


def homophilous_blocks(camp: np.ndarray, degree: int, homophily: float, rng: np.random.Generator) -> nx.Graph:
    """Each tie goes to someone in one's own camp with chance `homophily`, and otherwise to anyone.

    Ties are drawn directly, since networkx's block model takes time in proportion to n².
    """
    n = len(camp)
    first = np.resize(rng.permutation(n), n * degree // 2)
    by_camp, sizes = np.argsort(camp, kind="stable"), np.bincount(camp)
    starts = np.cumsum(sizes) - sizes
    campmate = by_camp[starts[camp[first]] + rng.integers(sizes[camp[first]])]
    second = np.where(rng.random(len(first)) < homophily, campmate, rng.integers(n, size=len(first)))
    graph = nx.empty_graph(n)
    graph.add_edges_from(np.column_stack([first, second])[first != second].tolist())
    return graph


def read_edges(path: str) -> nx.Graph:
    """An undirected graph from a table with the columns source, target and, optionally, weight."""
    table = read_table(path, expect=[*_ENDS, "weight"])
    source, target, weight = table.find(*_ENDS[:2]), table.find(*_ENDS[2:]), table.find("weight")
    if source is None or target is None:
        raise InputError(
            f"{table.name} needs a header with the columns source, target and, optionally, weight. "
            f"It has {table.describe_columns()}."
        )
    if not len(table):
        raise InputError(f"{table.name} has a header but no ties under it.")
    ends = table.convert([source, target], _person, np.int64, "a participant's number, counted from 0")
    weights = (
        np.ones(len(table))
        if weight is None
        else table.convert(weight, _weight, float, "a weight of 0 or more")
    )
    graph = nx.Graph()
    graph.add_weighted_edges_from(zip(*ends.T.tolist(), weights.tolist(), strict=True))
    return graph


def _person(cell: str) -> int | None:
    number = parse_number(cell)
    return int(number) if number is not None and 0 <= number < 2**31 and number.is_integer() else None


def _weight(cell: str) -> float | None:
    number = parse_number(cell or "1")
    return number if number is not None and number >= 0 else None


def _on_everyone(graph: nx.Graph, n: int, where: str) -> nx.Graph:
    """A copy of the graph that also holds the people with no ties."""
    if not isinstance(graph, nx.Graph):
        raise InputError(f"{where} must give a networkx graph, not {type(graph).__name__}.")
    for node in graph:
        if not isinstance(node, int | np.integer) or not 0 <= node < n:
            raise InputError(
                f"{where} names participant {node!r}, but population.n is {n}. "
                f"Number them from 0 to {n - 1}, or raise population.n."
            )
    whole = nx.empty_graph(n, create_using=type(graph))
    whole.add_edges_from(graph.edges(data=True))
    return whole
