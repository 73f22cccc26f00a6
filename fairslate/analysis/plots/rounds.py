"""Curves from a simulation's rows: means over seeds, with 95% intervals."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fairslate.analysis.rounds.over_seeds import VERDICTS, over_seeds, swept
from fairslate.report.style import GREY, axes_or_new, colour, house_style, literal
from fairslate.simulation.consultation.measures import describe_measure, is_share

_MARKERS = "os^Dv<>"


def by_round(
    result: Any, measure: str = "coverage", *, believed: bool = True, ax: Axes | None = None
) -> Axes:
    """A measure round by round, a line for each swept setting, with the moderator's belief dashed.

    `result` is what `fairslate.simulate` returns, or some of its `rows`.
    """
    rows, ax = getattr(result, "rows", result), axes_or_new(ax)
    lines = [name for name in swept(rows) if rows[name].nunique() > 1]
    with house_style():
        _curves(ax, rows, "round", lines, measure, believed)
        ax.set_xlabel("Round")
    return ax


def by_setting(
    result: Any,
    measure: str = "represented",
    setting: str | None = None,
    *,
    believed: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A measure in the last round against one swept setting, by default the first. Others get a line each."""
    rows, ax = getattr(result, "rows", result), axes_or_new(ax)
    rows, settings = rows[rows["final"]], swept(rows)
    setting = setting or (settings[0] if settings else "seed")
    lines = [name for name in settings if name != setting and rows[name].nunique() > 1]
    with house_style():
        _curves(ax, rows, setting, lines, measure, believed)
        ax.set_xlabel(literal(setting))
    return ax


def _curves(ax: Axes, rows: pd.DataFrame, x: str, lines: list[str], measure: str, believed: bool) -> None:
    views = {measure: "-"}
    if believed and f"believed_{measure}" in rows:
        views[f"believed_{measure}"] = "--"
    values = list(dict.fromkeys(rows[x])) if x in rows else []
    numeric = all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
    summary = over_seeds(rows, [*lines, x], list(views))
    groups = list(summary.groupby(lines, sort=False)) if lines else [((), summary)]
    for index, (key, group) in enumerate(groups):
        for column, style in views.items():
            table, solid = group[group["measure"] == column], style == "-"
            label = literal(", ".join(map(str, key))) if lines else "true" if len(views) > 1 else None
            look: dict[str, Any] = {"color": colour(index), "label": label if solid else None}
            if numeric:
                table = table.sort_values(x)
                # Hollow marks of different shapes keep lines that coincide apart.
                marker = _MARKERS[index % len(_MARKERS)] if solid and len(values) <= 12 else None
                ax.plot(
                    table[x], table["mean"], style, marker=marker, markersize=5.5, fillstyle="none", **look
                )
                if solid:
                    ax.fill_between(
                        table[x], table["low"], table["high"], color=colour(index), alpha=0.13, lw=0
                    )
            else:
                places = table[x].map(values.index) + 0.5 * (index + 0.5) / len(groups) - 0.25
                spread = (
                    np.abs([table["mean"] - table["low"], table["high"] - table["mean"]]) if solid else None
                )
                ax.errorbar(places, table["mean"], spread, fmt="o" if solid else "x", capsize=3, **look)
    if numeric and all(isinstance(value, int) for value in values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if not numeric:
        ax.set_xticks(range(len(values)), [literal(str(value)) for value in values])
        ax.set_xlim(-0.6, len(values) - 0.4)
    if len(views) > 1:
        ax.plot([], [], "--" if numeric else "x", color=GREY if lines else colour(0), label="believed")
    _finish(ax, measure, ", ".join(name.rpartition(".")[2] for name in lines))


def _finish(ax: Axes, measure: str, legend_title: str) -> None:
    ax.set_title(literal(describe_measure(measure)), loc="left")
    if is_share(measure):
        low, high = ax.get_ylim()
        if measure.endswith(VERDICTS):
            ax.set_ylim(-0.04, 1.04)
        elif high - low < 0.1:
            top = min(max(high + 0.01, 0.1), 1.005)
            ax.set_ylim(min(ax.dataLim.ymin - 0.005, top - 0.105), top)
        ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    else:
        if measure.endswith("margin"):
            ax.axhline(1, color=GREY, lw=1, ls=":", label="JR fails from here")
        top = max(ax.get_ylim()[1], 0.1) * 1.05
        ax.set_ylim(-0.02 * top, top)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(title=literal(legend_title) or None, fontsize=8.5, title_fontsize=8.5)


def seats_against_share(result: Any, k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Each camp's seats by round, against the seats that its share of the population would give it."""
    rows, ax = getattr(result, "rows", result), axes_or_new(ax)
    k = k or result.design.moderator.k
    camps = [
        name.removeprefix("share.") for name in rows.dropna(axis=1, how="all") if name.startswith("share.")
    ]
    summary = over_seeds(
        rows, ["round"], [f"{view}seats.{camp}" for camp in camps for view in ("", "believed_")]
    )
    with house_style():
        for index, camp in enumerate(camps):
            share = rows[f"share.{camp}"].mean()
            for prefix, style in (("", "-"), ("believed_", "--")):
                table = summary[summary["measure"] == f"{prefix}seats.{camp}"]
                label = None if prefix else literal(f"{camp} ({share:.0%})")
                ax.plot(
                    table["round"],
                    table["mean"],
                    style,
                    color=colour(index),
                    label=label,
                    marker="" if prefix else ".",
                )
            ax.axhline(share * k, color=colour(index), lw=5, alpha=0.15)
        ax.plot([], [], "--", color=GREY, label="believed")
        ax.plot([], [], color=GREY, lw=5, alpha=0.3, label="its share")
        ax.set(xlabel="Round", ylim=(-0.1, k * 1.15))
        ax.set_title("Seats against population share", loc="left")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
        ax.legend(fontsize=8.5, ncols=2, loc="upper left")
    return ax
