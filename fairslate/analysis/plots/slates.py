"""Pictures of one run: who sits where, how the groups voted, and how other slates would do."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fairslate.analysis.slates.beyond_the_slate import tally_of
from fairslate.analysis.slates.curves import representation_curves
from fairslate.analysis.slates.layout import place_people, seat_label
from fairslate.analysis.slates.result import Result
from fairslate.core.arrays import Floats
from fairslate.report.style import GREY, axes_or_new, colour

#: A share of fewer real votes than this is not shown.
FEWEST_VOTES = 3
_MOST_LABELLED = 12
_MARKERS = "osD^vP"
_LINES = {"balanced": "-", "jr": "--", "ejr": "-.", "top": ":", "random": (0, (1, 3))}
_NAMES = {"top": "most agreed"}


def opinion_map(result: Result, *, ax: Axes | None = None) -> Axes:
    """A dot for each participant, near those who vote alike, and coloured by their statement."""
    ax = axes_or_new(ax, 5.4, 4.2)
    shown, points = place_people(result)
    x, y = points.T
    size = float(np.clip(6000 / len(shown), 7, 30))
    grouped = np.zeros(len(shown), np.bool_)
    for place, entry in enumerate(result.slate):
        mine = np.isin(shown, entry.group)
        grouped |= mine
        marker = _MARKERS[place % len(_MARKERS)]
        ax.scatter(
            x[mine],
            y[mine],
            s=size,
            color=colour(place),
            marker=marker,
            alpha=0.7,
            lw=0,
            label=seat_label(place),
        )
        if mine.any() and len(result.slate) <= _MOST_LABELLED:
            _mark_middle(ax, points[mine].mean(axis=0), place, np.ptp(points, axis=0) + 1e-9)
    if not grouped.all():
        ax.scatter(x[~grouped], y[~grouped], s=size, color=GREY, marker="x", lw=0.8, label="none")
    ax.set(xticks=[], yticks=[], xlabel="Main division of opinion", ylabel="Second division")
    if 0 < len(result.slate) <= _MOST_LABELLED:
        scale = float(np.sqrt(40 / size))
        ax.legend(
            title="Group", loc="upper left", bbox_to_anchor=(1, 1), markerscale=scale, handletextpad=0.2
        )
    return ax


def _mark_middle(ax: Axes, middle: Floats, place: int, span: Floats) -> None:
    """A group's letter, moved up until it covers no other."""
    while any(np.hypot(*(middle - text.get_position()) / span) < 0.06 for text in ax.texts):
        middle = middle + np.array([0, 0.02]) * span
    disc = {"boxstyle": "circle,pad=0.25", "fc": colour(place), "ec": "white"}
    x, y = middle
    ax.text(x, y, seat_label(place), color="white", weight="bold", ha="center", va="center", bbox=disc)


def group_heatmap(result: Result, *, ax: Axes | None = None) -> Axes:
    """For each group and slate statement, the share of the group's real votes on it that agree."""
    size = len(result.slate)
    ax = axes_or_new(ax, 5.4, 3.8)
    shares = np.full((size, size), np.nan)
    for row, owner in enumerate(result.slate):
        for column, entry in enumerate(result.slate):
            if tally_of(result.scenario, entry.statement, owner.group).total >= FEWEST_VOTES:
                agree, cast = result.scenario.agreement(result.scenario.columns[entry.id], owner.group)
                shares[row, column] = agree / cast
    edges = np.arange(size + 1) - 0.5
    mesh = ax.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    if size <= _MOST_LABELLED:
        for (row, column), share in np.ndenumerate(shares):
            text, ink = "–" if np.isnan(share) else f"{share:.0%}", "white" if share > 0.62 else "black"
            ax.text(column, row, text, ha="center", va="center", color=ink, size=10 if size <= 8 else 7.5)
    else:
        ax.figure.colorbar(mesh, ax=ax, format=PercentFormatter(1))
    ticks = range(0, size, 1 + size // 20)
    ax.set_xticks(ticks, [seat_label(place) for place in ticks])
    ax.set_yticks(ticks, [seat_label(place) for place in ticks])
    ax.set(ylabel="Voters in group", ylim=(size - 0.5, -0.5))
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ax.set_xlabel("Share who agreed with statement")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def coverage_by_k(result: Result, curves: pd.DataFrame | None = None, *, ax: Axes | None = None) -> Axes:
    """The share who approve something on the slate, against k, for each process."""
    ax = axes_or_new(ax, 5.4, 3.4)
    _draw_curves(ax, result, curves, "coverage", result.audit.coverage)
    ax.set_ylabel("Agree with something on it")
    ax.set_ylim(top=1.015)
    _finish(ax)
    return ax


def uncovered_by_k(result: Result, curves: pd.DataFrame | None = None, *, ax: Axes | None = None) -> Axes:
    """The largest cohesive uncovered coalition against k, for each process. JR holds below the n/k line."""
    ax = axes_or_new(ax, 5.4, 3.4)
    sizes = _draw_curves(ax, result, curves, "largest_uncovered", result.audit.margin / result.k)
    smooth = np.linspace(1, max(sizes), 80)
    highest = ax.get_ylim()[1]
    ax.plot(smooth, 1 / smooth, color="black", lw=1, label="owed a seat (n/k)")
    ax.set(ylabel="Largest like-minded group left out", ylim=(-0.01, max(0.35, highest)))
    _finish(ax)
    return ax


def _draw_curves(
    ax: Axes, result: Result, curves: pd.DataFrame | None, measure: str, own: float
) -> Sequence[int]:
    if curves is None:
        curves = representation_curves(result.pool, result.k, result.seed)
    for place, (process, rows) in enumerate(curves.groupby("process", sort=False)):
        name = _NAMES.get(process, process)
        ax.plot(
            rows["k"], rows[measure], color=colour(place), ls=_LINES.get(process, "-"), lw=1.8, label=name
        )
    ax.plot(result.k, own, "*", color="black", ms=11, label="this slate", clip_on=False, zorder=5)
    return curves["k"].tolist()


def _finish(ax: Axes) -> None:
    ax.set_xlabel("Seats on the slate (k)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(
        loc="lower left", bbox_to_anchor=(-0.1, 1.02), ncols=4, fontsize=9, columnspacing=1, borderpad=0
    )
