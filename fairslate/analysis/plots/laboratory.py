"""Figures that compare processes, each from a table of its study."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fairslate.analysis.plots.bands import MARKERS, as_shares, band, legend_beside, logarithmic
from fairslate.core.names import unknown
from fairslate.core.text import one_line
from fairslate.report.style import GREY, axes_or_new, colour, literal

_LABELS = {
    "agreement": "groups’ agreement",
    "lift": "lift",
    "largest_uncovered": "largest uncovered coalition",
    "k": "seats k",
    "sample_size": "people in the sample",
    "query_limit": "most people in a generative query",
    "proxy_error": "approvals that the proxy turns round",
}


def _look(index: int) -> dict[str, Any]:
    """Hollow markers of different shapes and sizes stay visible where lines coincide."""
    return {
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": 3.5 + 1.2 * (index % 3),
        "fillstyle": "none",
    }


def violations_by_size(by_size: pd.DataFrame, *, title: str = "", ax: Axes | None = None) -> Axes:
    """Violation rate against the size limit t, from one instance's rows of table `by-size`."""
    ax = axes_or_new(ax)
    for index, (process, table) in enumerate(by_size.groupby("process", sort=False)):
        band(ax, table[~table["rebuilt"]], "t", colour(index), label=literal(str(process)), **_look(index))
        band(ax, table[table["rebuilt"]], "t", colour(index), shade=False, linestyle="--", marker="")
    if by_size["rebuilt"].any():
        ax.plot([], [], "--", color=GREY, label="instance rebuilt\nfor each t")
    limit = by_size["limit"].iloc[0]
    ax.axvline(limit, color="black", linewidth=0.8, linestyle=":", label=f"limit, {limit:,}")
    low, high = by_size["t"].min(), by_size["t"].max()
    logarithmic(
        ax,
        "most people in a generative query, t",
        [low, high, *(t for t in (limit, 2 * limit, 4 * limit) if 1.2 * low < t < high / 1.2)],
    )
    as_shares(ax, "runs with a violation")
    ax.set_title(title)
    legend_beside(ax)
    return ax


def violations_by_queries(by_queries: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Violation rate on Theorem 5's instance against the number of queries, from table `by-queries`."""
    ax = axes_or_new(ax)
    for index, (n, table) in enumerate(by_queries.groupby("n")):
        band(ax, table, "queries", colour(index), label=f"n = {n:,}")
        if 1 <= (limit := table["query_limit"].iloc[0]) <= table["queries"].max():
            ax.plot(limit, 1.03, "v", color=colour(index), markersize=7, clip_on=False)
    ax.plot([], [], "v", color=GREY, label="query limit")
    logarithmic(ax, "generative queries of n/8 people")
    as_shares(ax, "runs with a violation")
    ax.set_title("Theorem 5: violations of JR", pad=10)
    legend_beside(ax)
    return ax


def coverage_curves(
    curves: pd.DataFrame, measure: str = "coverage", *, title: str = "", ax: Axes | None = None
) -> Axes:
    """`coverage` or `largest_uncovered` against k, from one source's rows of table `curves`."""
    ax = axes_or_new(ax)
    curves = curves[curves["measure"] == measure]
    processes = list(curves["process"].unique())
    both = curves["statements"].nunique() > 1
    for (process, statements), table in curves.groupby(["process", "statements"], sort=False):
        index, dashed = processes.index(process), both and statements == "existing"
        label = literal(f"{process}, {statements}" if both else str(process))
        band(ax, table, "k", colour(index), linestyle="--" if dashed else "-", label=label, **_look(index))
    if measure == "coverage":
        as_shares(ax, "people who approve something on the slate", whole=False)
    else:
        top = 1.3 * curves[["mean", "high"]].max().max() + 0.02
        seats = pd.Series(range(curves["k"].min(), curves["k"].max() + 1))
        ax.plot(seats, 1 / seats, ":", color="black", label="n/k, JR's limit")
        ax.set_ylim(0, min(1.03, max(top, 1.2 / seats.max())))
        as_shares(ax, "largest cohesive uncovered coalition", whole=False)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("seats k")
    ax.set_title(literal(title))
    legend_beside(ax)
    return ax


def representation_curves(
    curves: pd.DataFrame,
    measure: str = "lift",
    against: str = "k",
    *,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """`agreement`, `lift` or `largest_uncovered` against `k`, `sample_size`, `query_limit` or `proxy_error`.

    `curves` holds one source's rows of the table `curves` of the study `representation`.
    """
    for name, column in ((measure, "measure"), (against, "against")):
        if name not in set(curves[column]):
            raise unknown(column, name, curves[column].unique())
    ax, processes = axes_or_new(ax), list(curves["process"].unique())
    curves = curves[(curves["measure"] == measure) & (curves["against"] == against)]
    for process, table in curves.groupby("process", sort=False):
        index = processes.index(process)
        if str(process).endswith("shuffled votes"):
            band(ax, table, "value", GREY, linestyle=":", marker="", label="shuffled votes")
        else:
            band(ax, table, "value", colour(index), label=literal(str(process)), **_look(index))
    if against in ("sample_size", "query_limit"):
        logarithmic(ax, _LABELS[against], curves["value"])
    ax.set(xlabel=_LABELS[against], xticks=curves["value"].unique(), title=literal(title))
    if against == "proxy_error":
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    as_shares(ax, _LABELS[measure], whole=False)
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.set_ylim(top=max(ax.get_ylim()[1], 0.05))
    legend_beside(ax)
    return ax


def rule_curves(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Coverage against k, a line a rule, from the table `curves` of the study `rules`."""
    ax = axes_or_new(ax)
    for index, (name, rows) in enumerate(table.groupby("process", sort=False)):
        band(ax, rows, "k", colour(index), shade=False, label=literal(str(name)), **_look(index))
    as_shares(ax, "approve something on the slate", whole=False)
    ax.set(xlabel="seats", xticks=table["k"].unique())
    legend_beside(ax)
    return ax


def noise_decay(
    coverage: pd.DataFrame, *, title: str = "", xlabel: str = "level of error", ax: Axes | None = None
) -> Axes:
    """True coverage, overall and in the group, from one error's rows of table `coverage`."""
    ax = axes_or_new(ax)
    for index, (process, table) in enumerate(coverage.groupby("process", sort=False)):
        overall = table["who"] == "everyone"
        band(ax, table[overall], "level", colour(index), label=literal(str(process)), **_look(index))
        band(ax, table[~overall], "level", colour(index), linestyle="--", marker="")
    ax.plot([], [], color=GREY, label="everyone")
    ax.plot([], [], "--", color=GREY, label="the group")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel(xlabel)
    as_shares(ax, "truly approve something on the slate")
    ax.set_title(title)
    legend_beside(ax)
    return ax


def share_of_optimum(share: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each method's share of the optimum against n, from table `share`."""
    ax = axes_or_new(ax)
    for index, (method, table) in enumerate(share.groupby("method", sort=False)):
        band(ax, table, "n", colour(index), label=literal(one_line(str(method), 40)), **_look(index))
    ax.axhline(1, color=GREY, linewidth=0.8, linestyle="--", label="optimum")
    logarithmic(ax, "people n", share["n"])
    as_shares(ax, "share of the optimum")
    ax.legend(loc="lower right", fontsize=9, frameon=False)
    return ax
