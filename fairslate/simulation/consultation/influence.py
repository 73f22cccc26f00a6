"""How opinions move in one round: towards neighbours, and towards the published slate."""

from collections.abc import Callable
from dataclasses import dataclass

import networkx as nx
import numpy as np
from scipy import sparse

from fairslate.simulation.consultation.design import InfluenceDesign

_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Ties:
    """Who listens to whom: `listener[e]` gives `speaker[e]` the weight `weight[e]`."""

    n: int
    listener: np.ndarray
    speaker: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, graph: nx.Graph) -> "Ties":
        """The ties of a graph on the nodes 0 to n − 1. In a directed graph, u → v means u listens to v."""
        edges = [edge for edge in graph.edges(data="weight", default=1.0) if edge[0] != edge[1]]
        table = np.array(edges, dtype=float).reshape(-1, 3)
        if not graph.is_directed():
            table = np.vstack([table, table[:, [1, 0, 2]]])
        return cls(len(graph), table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2])

    def mean(self, opinions: np.ndarray, heard: np.ndarray | None = None, own: float = 0.0) -> np.ndarray:
        """Each person's weighted mean of the neighbours they hear, and of themselves with weight `own`."""
        weight = self.weight if heard is None else self.weight * heard
        total = np.bincount(self.listener, weight, self.n)
        own_weight = np.where(total > 0, own, 1.0)
        matrix = sparse.coo_array((weight, (self.listener, self.speaker)), shape=(self.n, self.n))
        return (matrix @ opinions + own_weight[:, None] * opinions) / (total + own_weight)[:, None]


Rule = Callable[[np.ndarray, np.ndarray, Ties, InfluenceDesign], np.ndarray]


def friedkin_johnsen(now: np.ndarray, start: np.ndarray, ties: Ties, design: InfluenceDesign) -> np.ndarray:
    """x ← λWx + (1 − λ)x₀, which settles at (1 − λ)(I − λW)⁻¹x₀ for a susceptibility λ under 1."""
    return design.susceptibility * ties.mean(now) + (1 - design.susceptibility) * start


def bounded_confidence(now: np.ndarray, start: np.ndarray, ties: Ties, design: InfluenceDesign) -> np.ndarray:
    """Move a share λ of the way to the mean of oneself and the neighbours within `confidence`.

    With λ = 1 on a complete graph this is the Hegselmann–Krause model.
    """
    return now + design.susceptibility * (ties.mean(now, within_confidence(now, ties, design), own=1.0) - now)


def within_confidence(now: np.ndarray, ties: Ties, design: InfluenceDesign) -> np.ndarray:
    """Flags the ties between people who are near enough in opinion to listen to each other."""
    heard = np.empty(len(ties.weight), dtype=bool)
    block = max(1, _VALUES_AT_ONCE // now.shape[1])
    for first in range(0, len(heard), block):
        part = slice(first, first + block)
        gap = now[ties.listener[part]] - now[ties.speaker[part]]
        heard[part] = np.einsum("ed,ed->e", gap, gap) <= design.confidence**2
    return heard


RULES: dict[str, Rule] = {
    "friedkin-johnsen": friedkin_johnsen,
    "bounded-confidence": bounded_confidence,
}


def pulled_to_slate(opinions: np.ndarray, places: np.ndarray, pull: float) -> np.ndarray:
    """Move everyone a share `pull` of the way to the slate statement nearest to them."""
    if not pull or not len(places):
        return opinions
    nearest = ((places**2).sum(axis=1) - 2 * opinions @ places.T).argmin(axis=1)
    return opinions + pull * (places[nearest] - opinions)


def polarisation(opinions: np.ndarray) -> float:
    """The root mean square distance of opinions from their mean: 0 at consensus."""
    return float(np.sqrt(opinions.var(axis=0).sum()))
