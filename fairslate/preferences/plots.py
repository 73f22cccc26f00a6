"""Figures for `compare`. Each takes a result and, optionally, the axes to draw on."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from fairslate.core.errors import InputError
from fairslate.core.text import one_line
from fairslate.report.style import GREY, axes_or_new, colour, house_style, literal

if TYPE_CHECKING:
    from fairslate.preferences.group import GroupPreferences
    from fairslate.preferences.result import ComparisonResult

CLASS_NAMES = {"none": "No preference", "a": "Prefers A", "b": "Prefers B", "equal": "Equal"}
_MOST_RANKED = 25
_MOST_NODES = 8


def confusion(result: ComparisonResult, *, ax: Axes | None = None) -> Axes:
    """Labels against answers, shaded by each answer's share of its label."""
    scores = result.four_class or result.scores
    if scores is None:
        raise InputError("A confusion matrix needs labels, and these comparisons have none.")
    counts = np.array(scores.confusion)
    if not counts[:, -1].any():
        counts = counts[:, :-1]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names = [CLASS_NAMES[name] for name in scores.f1]
    ax = axes_or_new(ax, 6.2, 3.2)
    with house_style():
        ax.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if shares[row, column] > 0.55 else "black"
            ax.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=ink)
        ax.set_xticks(np.arange(counts.shape[1]) + 0.5, [*names, "No answer"][: counts.shape[1]])
        ax.set_yticks(np.arange(len(names)) + 0.5, names)
        ax.set(xlabel="The method's answer", ylabel="The label", ylim=(len(names), 0))
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    return ax


def option_ranking(result: ComparisonResult, *, ax: Axes | None = None) -> Axes:
    """Bradley–Terry strengths and their 95% intervals, for the top of the largest connected set."""
    ranking = _group(result).rankings[0][:_MOST_RANKED]
    ax = axes_or_new(ax, 6.2, 1.1 + 0.38 * len(ranking))
    with house_style():
        rows = np.arange(len(ranking))
        ax.axvline(0, color=GREY, linewidth=0.8, linestyle=":")
        ax.hlines(rows, [s.low for s in ranking], [s.high for s in ranking], color=colour(0))
        ax.plot([s.strength for s in ranking], rows, "o", color=colour(0))
        ax.set_yticks(rows, [literal(one_line(s.option, 34)) for s in ranking])
        ax.set(xlabel="Strength in log odds (0 is the average option)", ylim=(len(ranking) - 0.5, -0.5))
    return ax


def preference_graph(result: ComparisonResult, *, ax: Axes | None = None) -> Axes:
    """An arrow from the winner of each pair to its loser, among the strongest options. Cycles stand out."""
    group = _group(result)
    names = [s.option for ranking in group.rankings for s in ranking][:_MOST_NODES]
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(names)) / len(names)
    places = dict(zip(names, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    cyclic = {pair for cycle in group.cycles for pair in zip(cycle, (*cycle[1:], cycle[0]), strict=True)}
    edges = [m for m in group.margins if m.a in places and m.b in places]
    widest = max([1, *(m.margin for m in edges)])
    ax = axes_or_new(ax, 6.2, 4.4)
    with house_style():
        for m in edges:
            ink = colour(1) if (m.a, m.b) in cyclic else colour(0) if m.margin else GREY
            line = {"arrowstyle": "-|>" if m.margin else "-", "linestyle": "-" if m.margin else "--"}
            size = {
                "linewidth": 1 + 2.5 * m.margin / widest,
                "mutation_scale": 16,
                "shrinkA": 8,
                "shrinkB": 8,
            }
            ax.annotate("", places[m.b], places[m.a], arrowprops={**line, **size, "color": ink})
            # Off centre, because the diagonals all cross there.
            x, y = 0.62 * places[m.a] + 0.38 * places[m.b]
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
            ax.text(
                x, y, f"{m.prefer_a}–{m.prefer_b}", ha="center", va="center", fontsize=9, bbox=box, zorder=4
            )
        for name, (x, y) in places.items():
            ax.plot(x, y, "o", color="#333333")
            label = "\n".join(map(literal, textwrap.wrap(one_line(name, 40), 16)))
            side = "center" if abs(x) < 0.2 else "left" if x > 0 else "right"
            level = "center" if abs(x) >= 0.2 else "bottom" if y > 0 else "top"
            ax.text(1.08 * x, 1.08 * y, label, ha=side, va=level)
        ax.set(xlim=(-1.9, 1.9), ylim=(-1.3, 1.3), aspect="equal")
        ax.set_axis_off()
    return ax


def _group(result: ComparisonResult) -> GroupPreferences:
    if result.group is None or not result.group.margins:
        raise InputError(
            "There are no group preferences to draw. Give `options`, and texts that compare them."
        )
    return result.group
