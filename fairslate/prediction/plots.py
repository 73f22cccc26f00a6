"""The figure that compares methods."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from fairslate.core.errors import InputError
from fairslate.oracles.proxies.opinions.methods import OTHER_PEOPLE, OWN_PERSONA, TRAINED, UNKNOWN
from fairslate.report.style import GREY, axes_or_new, colour, house_style, literal

if TYPE_CHECKING:
    from fairslate.prediction.result import PredictionResult

_LEGEND = {
    OWN_PERSONA: "Own persona only (the paper's setting)",
    OTHER_PEOPLE: "Sees others' answers (not the paper's setting)",
    TRAINED: "Fine-tuned on other people",
    UNKNOWN: "Custom method",
}


def method_accuracy(result: PredictionResult, *, ax: Axes | None = None) -> Axes:
    """Each method's accuracy and collapsed accuracy with 95% intervals, coloured by what it may know."""
    if result.accuracy is None:
        raise InputError("These questions have no known answers, so there is no accuracy to draw.")
    scores = list(result.scores.values())
    ax = axes_or_new(ax, 7.5, 1.7 + 0.32 * len(scores))
    colours = {setting: colour(index) for index, setting in enumerate(_LEGEND)}
    with house_style():
        for row, score in enumerate(scores):
            shade = colours[score.setting]
            for interval, shift, face in (
                (score.accuracy, -0.14, shade),
                (score.collapsed_accuracy, 0.14, "white"),
            ):
                if interval:
                    ax.plot([interval.low, interval.high], [row + shift] * 2, color=shade, linewidth=1.4)
                    ax.plot(
                        interval.estimate, row + shift, "o", color=shade, markerfacecolor=face, markersize=5.5
                    )
        ax.set_yticks(range(len(scores)), [literal(score.method) for score in scores])
        ax.set_ylim(len(scores) - 0.5, -0.5)
        ax.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.3g}%"))
        ax.set_xlabel("Hidden answers predicted correctly, with 95% interval")
        ax.grid(axis="x", color="#e4e6ea")
        ax.set_axisbelow(True)
        keys = [
            Line2D([], [], color=GREY, marker="o", linestyle="", label="Accuracy"),
            Line2D(
                [],
                [],
                color=GREY,
                marker="o",
                linestyle="",
                markerfacecolor="white",
                label="Collapsed accuracy",
            ),
        ]
        used = {score.setting for score in scores}
        keys += [
            Line2D([], [], color=colours[s], linewidth=3, label=label)
            for s, label in _LEGEND.items()
            if s in used
        ]
        ax.legend(
            handles=keys, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, fontsize=9, borderaxespad=0.2
        )
    return ax
