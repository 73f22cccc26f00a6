"""Successive halving: drop weak candidates after a few answers, and spend the rest on the strong."""

from collections.abc import Sequence

import numpy as np

from fairslate.core.arrays import Group
from fairslate.core.statement import Statement
from fairslate.oracles.generative.panel import Panel
from fairslate.oracles.proxies.votes.pools import PLATITUDE_PENALTY

FIRST_PANEL = 12


def best_first(
    candidates: Sequence[Statement], group: Group, rank: int | None, panel: Panel, rng: np.random.Generator
) -> list[Statement]:
    """Each stage doubles the panel and halves the field. All in the field face the same people."""
    field, dropped = list(candidates), list[Statement]()
    order, size = rng.permutation(group), FIRST_PANEL
    while len(field) > 1:
        panel.ask(field, order[:size])
        field.sort(key=lambda statement: -_merit(statement, group, rank, panel))
        kept = (len(field) + 1) // 2
        field, dropped, size = field[:kept], field[kept:] + dropped, 2 * size
    return field + dropped


def questions_for(candidates: int, people: int) -> int:
    """The most questions that `best_first` asks."""
    total, before, size = 0, 0, FIRST_PANEL
    while candidates > 1:
        total += candidates * (min(size, people) - before)
        candidates, before, size = (candidates + 1) // 2, min(size, people), 2 * size
    return total


def _merit(statement: Statement, group: Group, rank: int | None, panel: Panel) -> float:
    """Expected support or, given a rank, the value to as many keen supporters as a seat needs."""
    chances, share = panel.outlook(statement, group)
    if rank is None:
        return float(chances.mean())
    keenest = max(3, round(len(chances) * rank / len(group)))
    return float(np.sort(chances)[-keenest:].mean()) - PLATITUDE_PENALTY * share
