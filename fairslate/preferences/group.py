"""A group's preferences: margins, the preference graph, a ranking, and any Condorcet winner or cycle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import networkx as nx
from scipy.stats import binom

from fairslate.preferences.ranking import Strength, bradley_terry
from fairslate.preferences.stated import Stance


@dataclass(frozen=True)
class Margin:
    """How many people put each of two options ahead. `a` is the leader, where there is one."""

    a: str
    b: str
    prefer_a: int
    prefer_b: int
    equal: int
    evidence: tuple[Stance, ...]

    @property
    def margin(self) -> int:
        return self.prefer_a - self.prefer_b

    @property
    def p_value(self) -> float:
        """The two-sided sign test: the chance of a margin this large if people tossed coins."""
        return min(1.0, 2 * float(binom.cdf(self.prefer_b, self.prefer_a + self.prefer_b, 0.5)))


@dataclass(frozen=True)
class GroupPreferences:
    """`graph` has a node for each option, and an edge from each pair's winner to its loser.

    `rankings` holds one ranking for each set of options that comparisons connect, largest first.
    `unbeaten` are the compared options that lose to none. `cycles` has one for each knot of majorities.
    """

    graph: nx.DiGraph
    margins: tuple[Margin, ...]
    rankings: tuple[tuple[Strength, ...], ...]
    condorcet_winner: str | None
    unbeaten: tuple[str, ...]
    cycles: tuple[tuple[str, ...], ...]
    never_compared: tuple[str, ...]
    stances: tuple[Stance, ...]

    @property
    def participants(self) -> int:
        return len({stance.participant for stance in self.stances})

    @property
    def verdict(self) -> list[str]:
        """The findings, in sentences."""
        if not self.margins:
            return ["No text states a preference between two of the options. Check the names and aliases."]
        if self.condorcet_winner is not None:
            lines = [f"{self.condorcet_winner} is the Condorcet winner: it leads each other option."]
            leads = [m for m in self.margins if m.a == self.condorcet_winner]
            if close := [m.b for m in leads if m.p_value >= 0.05]:
                lines.append(f"Its lead is small enough to be chance against {', '.join(close)}.")
        elif self.unbeaten:
            lines = [
                f"There is no Condorcet winner. Unbeaten, but not ahead of every other option: "
                f"{', '.join(self.unbeaten)}."
            ]
        else:
            lines = ["There is no Condorcet winner: each option that was compared trails another."]
        lines += [f"Majorities go round in a cycle: {' > '.join((*c, c[0]))}." for c in self.cycles]
        if len(self.rankings) > 1:
            lines.append(
                f"The options fall into {len(self.rankings)} sets that no one compared with each other."
            )
        if self.never_compared:
            lines.append(f"Never compared, and so not ranked: {', '.join(self.never_compared)}.")
        return lines

    def to_json(self) -> dict[str, Any]:
        return {
            "participants": self.participants,
            "mentions": dict(self.graph.nodes(data="mentions")),
            "ranking": [{**asdict(s), "set": i} for i, ranking in enumerate(self.rankings) for s in ranking],
            "condorcet_winner": self.condorcet_winner,
            "unbeaten": list(self.unbeaten),
            "cycles": [list(cycle) for cycle in self.cycles],
            "never_compared": list(self.never_compared),
            "margins": [
                {
                    **asdict(m),
                    "evidence": list(map(asdict, m.evidence)),
                    "margin": m.margin,
                    "p_value": m.p_value,
                }
                for m in self.margins
            ],
        }


def group_preferences(stances: Sequence[Stance], mentions: Mapping[str, int]) -> GroupPreferences:
    """`mentions` lists every option, with the number of texts that name it."""
    margins = _margins(stances)
    graph = nx.DiGraph()
    graph.add_nodes_from((name, {"mentions": count}) for name, count in mentions.items())
    for m in margins:
        if m.margin:
            graph.add_edge(m.a, m.b, margin=m.margin, wins=m.prefer_a, losses=m.prefer_b, ties=m.equal)
    compared = nx.Graph([(m.a, m.b) for m in margins])
    parts = sorted(nx.connected_components(compared), key=lambda part: (-len(part), min(part)))
    rankings = tuple(tuple(bradley_terry([s for s in stances if s.winner in part])) for part in parts)
    nx.set_node_attributes(graph, {s.option: s.strength for ranking in rankings for s in ranking}, "strength")
    knots = sorted(sorted(knot) for knot in nx.strongly_connected_components(graph) if len(knot) > 1)
    return GroupPreferences(
        graph,
        tuple(margins),
        rankings,
        next((name for name in graph if graph.out_degree(name) == len(graph) - 1), None),
        tuple(name for name in graph if name in compared and not graph.in_degree(name)),
        tuple(_shortest_cycle(graph, knot) for knot in knots),
        tuple(name for name in graph if name not in compared),
        tuple(stances),
    )


def _margins(stances: Sequence[Stance]) -> list[Margin]:
    by_pair = defaultdict(list)
    for stance in stances:
        by_pair[min(stance.winner, stance.loser), max(stance.winner, stance.loser)].append(stance)
    margins = []
    for pair, views in by_pair.items():
        wins = {name: sum(view.winner == name and not view.tie for view in views) for name in pair}
        a, b = sorted(pair, key=lambda name: -wins[name])
        views.sort(key=lambda view: (view.tie, view.winner != a))
        margins.append(Margin(a, b, wins[a], wins[b], len(views) - wins[a] - wins[b], tuple(views)))
    return sorted(margins, key=lambda m: (-m.margin, m.a, m.b))


def _shortest_cycle(graph: nx.DiGraph, knot: list[str]) -> tuple[str, ...]:
    cycles = []
    for start in knot:
        paths = nx.single_source_shortest_path(graph, start)
        cycles += [paths[end] for end in graph.predecessors(start) if end in paths]
    return tuple(min(cycles, key=lambda cycle: (len(cycle), cycle)))
