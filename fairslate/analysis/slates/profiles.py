"""Who is in a group, by persona attribute, without exposing anyone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Flags, Group, Integers
from fairslate.core.persona import Attribute

#: No share is shown that rests on fewer people than this, or leaves out fewer.
SMALLEST_CELL = 10
_MOST_TRAITS = 3


@dataclass(frozen=True)
class Trait:
    """The share with one value of an attribute, of those who gave any: in the group, and among everyone."""

    attribute: str
    value: str
    share: float
    overall: float


def traits_of(groups: Sequence[Group], attributes: Sequence[Attribute]) -> list[list[Trait]]:
    """For each of several disjoint groups, the attributes in which it differs most from everyone."""
    found: list[list[Trait]] = [[] for _ in groups]
    for attribute in attributes if groups else ():
        size = len(attribute.values) + 1
        totals = np.bincount(attribute.codes + 1, minlength=size)[1:]
        cells = np.array([np.bincount(attribute.codes[group] + 1, minlength=size)[1:] for group in groups])
        known = cells.sum(axis=1)
        best: dict[int, Trait] = {}
        for code in np.flatnonzero(totals >= SMALLEST_CELL):
            for place in np.flatnonzero(
                _showable(cells[:, code], known, totals[code], totals.sum())
            ).tolist():
                share, overall = float(cells[place, code] / known[place]), float(totals[code] / totals.sum())
                if place not in best or share - overall > best[place].share - best[place].overall:
                    best[place] = Trait(attribute.name, attribute.values[code], share, overall)
        for place, trait in best.items():
            found[place].append(trait)
    return [sorted(traits, key=lambda t: -abs(t.share - t.overall))[:_MOST_TRAITS] for traits in found]


def _showable(cells: Integers, known: Integers, total: int, total_known: int) -> Flags:
    """Groups whose cell and its complement are large enough, as is what subtracting them all would leave."""
    shown = np.minimum(cells, known - cells) >= SMALLEST_CELL
    while shown.any():
        rest, rest_known = total - cells[shown].sum(), total_known - known[shown].sum()
        if rest_known == 0 or min(rest, rest_known - rest) >= SMALLEST_CELL:
            break
        shown[np.flatnonzero(shown)[known[shown].argmin()]] = False
    return shown
