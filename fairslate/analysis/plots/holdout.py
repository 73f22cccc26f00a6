"""The picture of the hold-out study."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fairslate.report.style import axes_or_new, colour, literal


def likeness_against_blind_lift(rows: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each row's `likeness` against its `blind_lift`, and the mean of each `process`."""
    ax, x, y = axes_or_new(ax), "blind_lift", "likeness"
    for place, (process, own) in enumerate(rows.groupby("process", sort=False)):
        look = {"color": colour(place), "marker": "osD^vP"[place % 6], "ls": ""}
        ax.plot(own[x], own[y], ms=4, alpha=0.5, mew=0, **look)  # type: ignore[arg-type]
        ax.plot(own[x].mean(), own[y].mean(), ms=10, label=literal(process), **look)  # type: ignore[arg-type]
    ax.set(xlabel="Blind agreement, less what chance gives", ylabel="Likeness of the groups")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax
