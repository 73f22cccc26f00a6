"""The picture of the hold-out study."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fairslate.analysis.plots.style import axes_or_new, colour, literal


def represented_against_lift(rows: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each row's `represented` against its `lift`, and the mean of each `process`."""
    labels = "Lift over the same statements given out at random", "Agree with their own statement"
    return _by_process(rows, "lift", "represented", labels, axes_or_new(ax))


def likeness_against_blind_lift(rows: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each row's `likeness` against its `blind_lift`, and the mean of each `process`."""
    labels = "Blind agreement, less what chance gives", "Likeness of the groups"
    return _by_process(rows, "blind_lift", "likeness", labels, axes_or_new(ax))


def _by_process(rows: pd.DataFrame, x: str, y: str, labels: tuple[str, str], ax: Axes) -> Axes:
    for place, (process, own) in enumerate(rows.groupby("process", sort=False)):
        look = {"color": colour(place), "marker": "osD^vP"[place % 6], "ls": ""}
        ax.plot(own[x], own[y], ms=4, alpha=0.5, mew=0, **look)  # type: ignore[arg-type]
        ax.plot(own[x].mean(), own[y].mean(), ms=10, label=literal(process), **look)  # type: ignore[arg-type]
    ax.set(xlabel=labels[0], ylabel=labels[1])
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax
