"""Who a simulated slate really leaves out, and what they share."""

from collections import defaultdict

import networkx as nx
import numpy as np

from fairslate.simulation.consultation.model import Consultation


def uncovered_graph(model: Consultation, statements: int = 5) -> nx.Graph:
    """A bipartite graph of the people who approve nothing on the last slate, and their favourites.

    A statement's node is `#` and its number. People of one camp who approve the same of these
    statements share a node. Every node has a `kind`, and a `size` that counts uncovered people.
    """
    approvals, population = model.truth.approvals, model.population
    uncovered = np.flatnonzero(~approvals[model.seats].any(axis=0))
    theirs = approvals[:, uncovered]
    graph = nx.Graph(uncovered=len(uncovered), n=population.n)
    shared: list[int] = []
    weight = np.ones(len(uncovered))
    # Each pick counts its people for less afterwards, or one camp's statements would fill the picture.
    for _ in range(min(statements, len(theirs))):
        support = theirs @ weight
        support[shared] = 0
        if support.max() == 0:
            break
        shared.append(int(support.argmax()))
        weight[theirs[shared[-1]]] *= 0.3
    for number in shared:
        idea = model.truth.ideas[number]
        graph.add_node(f"#{number}", kind="statement", size=int(theirs[number].sum()), text=idea.text)

    alike: defaultdict[tuple[int, tuple[int, ...]], list[int]] = defaultdict(list)
    for person, likes in zip(uncovered.tolist(), theirs[shared].T.tolist(), strict=True):
        liked = tuple(number for number, flag in zip(shared, likes, strict=True) if flag)
        alike[int(population.camp[person]), liked].append(person)
    for index, ((camp, liked), people) in enumerate(sorted(alike.items())):
        node = f"group {index + 1}"
        graph.add_node(node, kind="people", size=len(people), camp=population.camp_names[camp], people=people)
        graph.add_edges_from((node, f"#{number}") for number in liked)
    return graph
