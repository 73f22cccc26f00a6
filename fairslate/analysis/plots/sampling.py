"""Figures of the `sampling-bound` study."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from fairslate.agents.processes.sampled import sample_bound
from fairslate.analysis.plots.bands import MARKERS, as_shares, band, legend_beside, logarithmic
from fairslate.core.text import one_line
from fairslate.report.style import GREY, axes_or_new, colour, literal

_AXES = {"k": "seats k", "d": "VC dimension d", "n": "people n"}


def _varying(table: pd.DataFrame, columns: list[str]) -> tuple[list[str], str]:
    """The columns that tell lines apart, and a title from the others, but never a file's name."""
    varying = [column for column in columns if table[column].nunique() > 1]
    fixed = [column for column in columns if column not in (*varying, "world")]
    return varying, _describe(table, fixed)


def _describe(table: pd.DataFrame, columns: list[str]) -> str:
    first = table.iloc[0]
    return ", ".join(
        literal(one_line(first[c], 28)) if c == "world" else f"{c} = {first[c]:,}" for c in columns
    )


def failure_curves(rates: pd.DataFrame, delta: float = 0.05, *, ax: Axes | None = None) -> Axes:
    """Failure rate against sample size, from some rows of the study's table `rates`."""
    ax = axes_or_new(ax)
    keys = ["world", "k", "d", "n"]
    varying, title = _varying(rates, keys)
    for index, ((_, k, d, _), table) in enumerate(rates.groupby(keys, sort=False)):
        label = _describe(table, varying or ["k"])
        band(ax, table[table["axiom"] == "ejr_plus"], "sample_size", colour(index), label=label)
        band(
            ax,
            table[table["axiom"] == "jr"],
            "sample_size",
            colour(index),
            shade=False,
            linestyle=":",
            marker="",
        )
        ax.plot(sample_bound(k, d, delta), delta, "v", color=colour(index), markersize=8)
    ax.plot([], [], color=GREY, marker="o", markersize=3.5, label="EJR+")
    ax.plot([], [], ":", color=GREY, label="JR")
    ax.plot([], [], "v", color=GREY, label="bound, C = 1")
    ax.axhline(delta, color=GREY, linewidth=0.8, linestyle="--", label=f"δ = {delta:g}", zorder=0)
    logarithmic(ax, "people sampled for each generative query")
    as_shares(ax, "runs that violate the axiom", whole=False)
    ax.set_ylim(bottom=-0.015)
    ax.set_title(title)
    legend_beside(ax)
    return ax


def sample_needed(needed: pd.DataFrame, by: str = "k", *, ax: Axes | None = None) -> Axes:
    """The sample needed against `k`, `d` or `n`, from the rows of table `needed` for one axiom and δ."""
    ax = axes_or_new(ax)
    # An interval that runs past the sizes tried is drawn up to the whole population.
    needed = needed.assign(high=needed["high"].fillna(needed["n"]))
    keys = [column for column in ("world", "k", "d", "n") if column != by]
    varying, title = _varying(needed, keys)
    for index, (_, table) in enumerate(needed.groupby(keys, sort=False)):
        label = _describe(table, varying or ["world"])
        band(ax, table, by, colour(index), "needed", marker=MARKERS[index % len(MARKERS)], label=label)
    others = [column for column in ("k", "d") if column != by]
    for index, (_, table) in enumerate(needed.drop_duplicates(["k", "d", by]).groupby(others)):
        label = "" if index else "bound, C = 1"
        band(ax, table, by, GREY, "bound", shade=False, linestyle="--", marker="", label=label)
    logarithmic(ax, _AXES[by], needed[by])
    ax.set_yscale("log")
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set_ylabel(f"sample that reaches δ = {needed['delta'].iloc[0]:g}")
    ax.set_title(title)
    legend_beside(ax)
    return ax
