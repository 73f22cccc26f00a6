"""Means and rates over repeats, with 95% intervals."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairslate.core.intervals import wilson


def rates(rows: pd.DataFrame, by: Sequence[str], column: str) -> pd.DataFrame:
    """How often a yes-or-no column is true in each group: `mean`, `low`, `high` and `runs`."""
    known = rows.dropna(subset=[column]).astype({column: float})
    table = known.groupby(list(by), sort=False)[column].agg(mean="mean", hits="sum", runs="size")
    table["low"], table["high"] = wilson(table.pop("hits"), table["runs"])
    return table.reset_index()[[*by, "mean", "low", "high", "runs"]]


def means(rows: pd.DataFrame, by: Sequence[str], column: str) -> pd.DataFrame:
    """A column's mean in each group, with Student's interval; one run gives no interval."""
    from scipy.special import stdtrit

    known = rows.dropna(subset=[column]).astype({column: float})
    table = known.groupby(list(by), sort=False)[column].agg(mean="mean", error="sem", runs="size")
    half = stdtrit(table["runs"] - 1.0, 0.975) * table.pop("error")
    table["low"], table["high"] = table["mean"] - half, table["mean"] + half
    return table.reset_index()[[*by, "mean", "low", "high", "runs"]]


def side_by_side(
    table: pd.DataFrame, index: Sequence[str], across: str, style: str = "{:.0%}"
) -> pd.DataFrame:
    """`means` or `rates` as a table for reading, with cells such as "35% (18%–57%)"."""

    def text(value: float) -> str:
        return "?" if np.isnan(value) else style.format(value)

    cells = [
        text(mean) + ("" if np.isnan(low) or low == high else f" ({text(low)}–{text(high)})")
        for mean, low, high in zip(table["mean"], table["low"], table["high"], strict=True)
    ]
    heads = [value if isinstance(value, str) else f"{across} = {value:,.10g}" for value in table[across]]
    wide = table.assign(cell=cells, head=heads).pivot_table(
        index=list(index), columns="head", values="cell", aggfunc="first", sort=False
    )
    return wide.rename_axis(columns=None).fillna("").reset_index()
