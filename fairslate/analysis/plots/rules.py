"""The figure of the `rules` study."""

import pandas as pd
from matplotlib.axes import Axes

from fairslate.analysis.plots.bands import MARKERS, as_shares, band, legend_beside
from fairslate.report.style import colour, new_figure


def rule_curves(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Coverage against k, a line a rule, from the study's `curves` table."""
    ax = ax or new_figure(6, 3.8).add_subplot()
    for place, (name, rows) in enumerate(table.groupby("process", sort=False)):
        band(ax, rows, "k", colour(place), shade=False, label=name, marker=MARKERS[place % len(MARKERS)])
    as_shares(ax, "approve something on the slate", whole=False)
    ax.set(xlabel="seats", xticks=table["k"].unique())
    legend_beside(ax)
    return ax
