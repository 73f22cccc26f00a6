"""Keep every group of under ten people out of a report, and out of reach of subtraction."""

import re
from itertools import pairwise

import numpy as np

from fairslate.core.arrays import Flags, Integers
from fairslate.core.persona import Attribute
from fairslate.report.language import Sentence

#: No figure is shown that rests on fewer people than this, or that would leave out fewer.
SMALLEST_CELL = 10
#: People are not split by an attribute with more values than this.
MOST_VALUES = 30
_BANDS = 5
POOLED = Sentence("Other answers")


def may_show(sizes: Integers, everyone: Integers) -> Flags:
    """Which of the groups × columns may be shown beside each column's figure for `everyone`.

    Those who are not shown, whether their group is hidden or they are in none, add up to nobody or to ten.

    >>> may_show(np.array([[60], [37], [3]]), np.array([100])).ravel().tolist()
    [True, False, False]
    """
    shown = sizes >= SMALLEST_CELL
    rest = everyone - (sizes * shown).sum(axis=0)
    exposed = np.flatnonzero((rest > 0) & (rest < SMALLEST_CELL))
    shown[np.where(shown, sizes, np.inf).argmin(axis=0)[exposed], exposed] = False
    return shown


def pool_rare_values(attribute: Attribute) -> Attribute:
    """The attribute with its rare values made into one, `POOLED`, so that their labels are never shown.

    If they are under ten people together, the next smallest value joins them. If that leaves no other value,
    nobody has any. Scattered numbers, such as ages in years, are first put in bands.
    """
    attribute = _band_numbers(attribute)
    counts = np.bincount(attribute.codes + 1, minlength=len(attribute.values) + 1)[1:]
    if not counts.any():
        return attribute
    kept = np.flatnonzero(may_show(counts[:, None], counts.sum(keepdims=True)))
    if len(kept) == len(counts):
        return attribute
    codes = np.full(len(counts) + 1, len(kept) if len(kept) else -1)
    codes[kept], codes[-1] = np.arange(len(kept)), -1
    pooled = (POOLED,) if 0 < counts[kept].sum() < counts.sum() else ()
    return Attribute(attribute.name, (*(attribute.values[c] for c in kept), *pooled), codes[attribute.codes])


def _band_numbers(attribute: Attribute) -> Attribute:
    """Bands of a round width. The outer ones are open, to hide the extremes."""
    known = attribute.codes[attribute.codes >= 0]
    counts = np.unique(known, return_counts=True)[1]
    if len(counts) <= _BANDS or (len(counts) <= MOST_VALUES and np.median(counts) >= SMALLEST_CELL):
        return attribute
    try:
        values = np.array([float(each) for each in attribute.values])
    except ValueError:
        return attribute
    low, high = np.quantile(values[known], [0.1, 0.9], method="nearest")
    if not 0 < high - low < np.inf:
        return attribute
    unit = 10 ** np.floor(np.log10((high - low) / _BANDS))
    width = next(each * unit for each in (1, 2, 5, 10) if each * unit >= (high - low) / _BANDS)
    edges = (width * np.arange(np.ceil(low / width), np.floor(high / width) + 1)).round(10)
    step = float(width > 1 and (values % 1 == 0).all())
    between = (f"{start + step:.12g}–{end:.12g}" for start, end in pairwise(edges))
    labels = (f"≤ {edges[0]:.12g}", *between, f"> {edges[-1]:.12g}")
    return Attribute(attribute.name, labels, np.append(np.searchsorted(edges, values), -1)[attribute.codes])


def order_values(values: tuple[str, ...]) -> list[int]:
    """The positions of an attribute's values in reading order: bands by their numbers, and `POOLED` last.

    >>> order_values(("18-24", "65+", "Under 18", "5-9"))
    [3, 2, 0, 1]
    """

    def rank(code: int) -> tuple[bool, float, bool]:
        number = re.search(r"\d+", values[code].replace(",", ""))
        start = values[code][:1]
        return values[code] is POOLED, int(number[0]) if number else np.inf, start.isdigit() or start == ">"

    return sorted(range(len(values)), key=rank)
