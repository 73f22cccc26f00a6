"""The picture of the hold-out study."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fairslate.analysis.plots.style import axes_or_new, colour, literal


def represented_against_lift(rows: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each row's `represented` against its `lift`, and the mean of each `process`."""
    ax = axes_or_new(ax)
    for place, (process, own) in enumerate(rows.groupby("process", sort=False)):
        look = {"color": colour(place), "marker": "osD^vP"[place % 6], "ls": ""}
        ax.plot(own["lift"], own["represented"], ms=4, alpha=0.5, mew=0, **look)  # type: ignore[arg-type]
        ax.plot(own["lift"].mean(), own["represented"].mean(), ms=10, label=literal(process), **look)  # type: ignore[arg-type]
    ax.set(
        xlabel="Lift over the same statements given out at random", ylabel="Agree with their own statement"
    )
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax
