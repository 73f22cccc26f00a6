"""Pictures of one simulated consultation: its social network, and whom its slate leaves out."""

import itertools
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from fairslate.analysis.left_out import uncovered_graph
from fairslate.core.text import counted
from fairslate.report.style import GREY, axes_or_new, colour, house_style, literal

#: networkx lays out fewer than 500 nodes with dense arrays, in a fraction of a second.
MOST_NODES = 300


def social_network(result: Any, *, ax: Axes | None = None) -> Axes:
    """The network, coloured by camp. Of a large one, the 300 people nearest to its best connected person.

    `result` is what `fairslate.simulate` returns, or a Consultation.
    """
    model, ax = getattr(result, "model", result), axes_or_new(ax, 6, 4.5)
    graph, population = model.network, model.population
    shown = _neighbourhood(graph)
    part = nx.Graph()
    part.add_nodes_from(shown)
    part.add_edges_from((u, v) for u in shown for v in graph[u] if v in part and u != v)
    places = nx.spring_layout(part, seed=0)
    with house_style():
        ax.add_collection(
            LineCollection([(places[u], places[v]) for u, v in part.edges], colors="#c5c9d0", lw=0.5)
        )
        for index, name in enumerate(population.camp_names):
            points = np.array([places[node] for node in shown if population.camp[node] == index]).reshape(
                -1, 2
            )
            ax.scatter(
                points[:, 0],
                points[:, 1],
                s=22,
                color=colour(index),
                label=literal(name),
                zorder=2,
                ec="white",
                lw=0.4,
            )
        part_of = f": {len(shown)} of {population.n:,} people" if len(shown) < population.n else ""
        ax.set_title(f"Who listens to whom{part_of}", loc="left")
        _bare(ax)
    return ax


def _neighbourhood(graph: nx.Graph) -> list[int]:
    reached: dict[int, None] = {}
    for start in sorted(graph, key=lambda node: -graph.degree[node]):
        if start not in reached:
            nearest = itertools.chain([start], (node for _, node in nx.bfs_edges(graph, start)))
            reached |= dict.fromkeys(itertools.islice(nearest, MOST_NODES - len(reached)))
        if len(reached) == MOST_NODES:
            break
    return sorted(reached)


def uncovered_people(result: Any, *, ax: Axes | None = None) -> Axes:
    """People who truly approve nothing on the slate, each group joined to the statements that it approves."""
    model, ax = getattr(result, "model", result), axes_or_new(ax, 6, 4)
    graph = uncovered_graph(model)
    nodes = graph.nodes
    statements = [node for node in graph if nodes[node]["kind"] == "statement"]
    groups = sorted(
        (node for node in graph if nodes[node]["kind"] == "people"), key=lambda g: -nodes[g]["size"]
    )
    hidden, groups = groups[12:], groups[:12]
    camps = model.population.camp_names
    groups.sort(key=lambda group: camps.index(nodes[group]["camp"]))
    height = {
        node: -(place + 0.5) / len(side) for side in (groups, statements) for place, node in enumerate(side)
    }
    with house_style():
        for group in groups:
            size, camp = nodes[group]["size"], nodes[group]["camp"]
            tint, weight = colour(camps.index(camp)), size / max(nodes[other]["size"] for other in groups)
            for statement in graph[group]:
                ax.plot(
                    [0, 1], [height[group], height[statement]], color=tint, alpha=0.4, lw=0.6 + 3 * weight
                )
            ax.scatter(0, height[group], s=25 + 200 * weight, color=tint, zorder=3)
            ax.text(-0.08, height[group], literal(f"{size:,} from {camp}"), ha="right", va="center", size=9)
        for statement in statements:
            ax.scatter(1, height[statement], s=90, marker="s", color="#333", zorder=3)
            label = f"{statement}, shared by {nodes[statement]['size']:,}"
            ax.text(1.08, height[statement], label, va="center", size=9)
        if hidden:
            rest = sum(nodes[group]["size"] for group in hidden)
            ax.text(-0.08, -1.04, f"{rest:,} in smaller groups", ha="right", va="center", size=9, color=GREY)
        if not groups:
            ax.text(0.5, -0.5, "Everyone approves something on the slate.", ha="center", color=GREY)
        quota = -(-model.population.n // model.design.moderator.k)
        uncovered = counted(graph.graph["uncovered"], "person", "people")
        ax.set_title(f"{uncovered} uncovered. JR fails if {quota:,} share a statement", loc="left")
        ax.set(xlim=(-0.75, 1.75), ylim=(-1.08, 0.02))
        _bare(ax)
    return ax


def _bare(ax: Axes) -> None:
    ax.set_axis_off()
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)
