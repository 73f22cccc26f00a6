"""A measured line with its interval, and the axes that such lines are drawn on."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter, StrMethodFormatter

MARKERS = "osD^vP"


def band(
    ax: Axes, table: pd.DataFrame, x: str, color: str, y: str = "mean", shade: bool = True, **line: Any
) -> None:
    """Draw column `y` against `x`, shaded from `low` to `high`."""
    table = table.sort_values(x)
    ax.plot(table[x], table[y], color=color, **{"marker": "o", "markersize": 3.5, "linewidth": 1.5, **line})
    if shade:
        ax.fill_between(table[x], table["low"], table["high"], color=color, alpha=0.14, linewidth=0)


def as_shares(ax: Axes, label: str, whole: bool = True) -> None:
    """Percentages up the side, from 0 to 100 if `whole`."""
    ax.set_ylabel(label)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if whole:
        ax.set_ylim(-0.03, 1.03)


def logarithmic(ax: Axes, label: str, ticks: Iterable[float] | None = None) -> None:
    """A logarithmic x axis that is labelled in plain numbers."""
    ax.set_xscale("log")
    ax.set_xlabel(label)
    if ticks is not None:
        ax.set_xticks(sorted(set(ticks)))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def legend_beside(ax: Axes) -> None:
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9, frameon=False)
