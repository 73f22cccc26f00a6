"""The pictures of the study of personae."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fairslate.report.style import GREY, axes_or_new, colour, literal

_WORDS = {
    "agreement": "agreement of a group with its statement",
    "lift": "lift of a group over everyone",
    "coverage": "coverage",
    "uncovered": "largest uncovered coalition",
    "loss": "agreement lost against knowing every answer",
    "lift_loss": "lift lost against knowing every answer",
    "wrong": "wrong verdicts on JR",
    "undecided": "verdicts on JR too close to call",
    "auc": "AUC on hidden answers",
}


def believed_against_real(rows: pd.DataFrame, measure: str = "agreement", *, ax: Axes | None = None) -> Axes:
    """What the moderator believed of `agreement`, `lift`, `coverage` or `uncovered`, against the truth."""
    ax = axes_or_new(ax, 5.4, 4.2)
    for place, (persona, own) in enumerate(rows.groupby("persona", sort=False)):
        points = own[[f"real_{measure}", f"believed_{measure}"]].drop_duplicates().to_numpy().T
        ax.plot(*points, "osD^"[place % 4], color=colour(place), ms=4, alpha=0.6, mew=0, label=persona)
    ends = min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1])
    ax.plot(ends, ends, color=GREY, lw=1, zorder=0)
    ax.set(xlabel=f"Real {_WORDS[measure]}", ylabel="Believed", xlim=ends, ylim=ends)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1, decimals=int(ends[1] - ends[0] < 0.1)))
    ax.legend(title="Persona", loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def by_persona(rows: pd.DataFrame, measure: str = "loss", *, ax: Axes | None = None) -> Axes:
    """The mean of a measure for each persona, with a bar for each proxy, way of hiding and panel size."""
    ax = axes_or_new(ax, 5.4, 3.8)
    varied = [name for name in ("proxy", "hide", "panel") if rows[name].nunique() > 1] or ["proxy"]
    series, personae = rows.groupby(varied, sort=False), rows["persona"].unique()
    width, base = 0.7 / len(series), 0.5 if measure == "auc" else 0
    for place, (values, own) in enumerate(series):
        means = own.groupby("persona")[measure].mean().reindex(personae)
        label = ", ".join(f"{name} {value}" for name, value in zip(varied, values, strict=True))
        left = np.arange(len(personae)) - 0.35 + place * width
        ax.bar(left, means - base, width, base, align="edge", color=colour(place), label=literal(label))
    ax.set_xticks(range(len(personae)), personae)
    if not rows[measure].any():
        ax.set_ylim(0, 1)
        ax.text(0.5, 0.5, "None", transform=ax.transAxes, ha="center", color=GREY)
    words = _WORDS.get(measure.removeprefix("real_"), measure)
    ax.set(
        xlabel="What the proxy saw of each person",
        ylabel=words[0].upper() + words[1:].replace(" against", "\nagainst"),
    )
    if measure != "auc":
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    if len(series) > 1:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax
