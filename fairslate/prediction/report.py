"""The table, figure and page that compare methods."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from fairslate.core.intervals import Interval
from fairslate.core.text import counted
from fairslate.oracles.proxies.opinions.methods import OTHER_PEOPLE, OWN_PERSONA, TRAINED
from fairslate.prediction.scores import Gap, Score

if TYPE_CHECKING:
    from fairslate.prediction.result import PredictionResult

EXAMPLES = 12
_SETTINGS = {
    OWN_PERSONA: "sees only the person's own attributes and past answers, as in the ChOiRe paper",
    OTHER_PEOPLE: (
        "also sees what other people answered to the same question, "
        "which is a different setting from the paper's"
    ),
    TRAINED: "was fine-tuned on other people's answers",
}


def headline(result: PredictionResult) -> str:
    seeds, answers = result.settings.get("seeds", ()), counted(len(result.trials), "answer")
    people = counted(result.people, "person", "people")
    if result.accuracy is None:
        return f"Predicted {answers} of {people}. Nobody gave these answers, so nothing checks them."
    over = f" over {len(seeds)} seeds" if len(seeds) > 1 else ""
    history = sum(len(trial.case.history) for trial in result.trials) / len(result.trials)
    return f"Hid and predicted {answers} of {people}{over}, from {history:.1f} past answers each on average."


def setting_notes(result: PredictionResult) -> list[str]:
    """What each setting in the table means."""
    used = dict.fromkeys(run.setting for run in result.runs)
    return [
        f"“{setting.capitalize()}”: the method {_SETTINGS[setting]}."
        for setting in used
        if setting in _SETTINGS
    ]


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.1%}"


def _format_range(interval: Interval | None) -> str:
    return f"{interval.estimate:.1%} ({100 * interval.low:.1f}–{100 * interval.high:.1f})" if interval else ""


def _gap(gap: Gap | None) -> str:
    if gap is None:
        return ""
    estimate, low, high = (
        100 * value for value in (gap.difference.estimate, gap.difference.low, gap.difference.high)
    )
    p = "p<0.001" if gap.p < 0.001 else f"p={gap.p:.3f}" if gap.p < 0.1 else f"p={gap.p:.2f}"
    return f"{estimate:+.1f} ({low:+.1f} to {high:+.1f}), {p}"


def comparison(result: PredictionResult) -> tuple[list[str], list[list[str]]]:
    """A header and a row a method, without the columns that would be empty."""
    first, count = result.runs[0].method, len(result.trials)
    gaps = {gap.method: gap for gap in result.gaps if gap.other == first}

    def row(score: Score) -> dict[str, str]:
        return {
            "Method": score.method,
            "Setting": score.setting,
            "Accuracy (95%)": _format_range(score.accuracy),
            "Collapsed": _share(score.collapsed_accuracy.estimate if score.collapsed_accuracy else None),
            f"Points over {first}": _gap(gaps.get(score.method)),
            "Unanswered": _share(score.unanswered or None),
            "Consistent": _share(score.consistency),
            "Calls each": f"{score.calls / count:.1f}" if score.calls else "",
            "Tokens each": f"{(score.input_tokens + score.output_tokens) / count:,.0f}"
            if score.calls
            else "",
        }

    rows = [row(score) for score in result.scores.values()]
    header = [name for name in rows[0] if any(cells[name] for cells in rows)]
    return header, [[cells[name] or "–" for name in header] for cells in rows]


def forecasts(result: PredictionResult) -> list[tuple[str, str, list[tuple[str, float]]]]:
    """For each method and question, each choice's predicted share: its mean chance, if there is one."""
    totals: dict[tuple[str, str], Counter[str]] = {}
    texts = {}
    for run in result.runs:
        for trial, made in zip(result.trials, run.predictions, strict=True):
            question = trial.case.question
            texts[question.id] = question.text
            total = totals.setdefault((run.method, question.id), Counter(dict.fromkeys(question.choices, 0)))
            if made.probabilities:
                total.update(dict(zip(question.choices, made.probabilities, strict=True)))  # type: ignore[arg-type]
            else:
                total["(unanswered)" if made.choice is None else question.choices[made.choice]] += 1
    return [
        (method, texts[id], [(choice, amount / total.total()) for choice, amount in total.items()])
        for (method, id), total in totals.items()
    ]


def page(result: PredictionResult, figures: Path) -> str:
    """The report. Its figure is also saved in `figures`."""
    from fairslate.prediction.plots import method_accuracy
    from fairslate.report.page import render
    from fairslate.report.style import save_figure

    scored, scores = result.accuracy is not None, list(result.scores.values())
    figure = method_accuracy(result).get_figure(root=True) if scored else None
    spread = range(0, len(result.trials), max(1, len(result.trials) // max(2, EXAMPLES // len(result.runs))))
    return render(
        __package__,
        "prediction.html",
        headline=headline(result),
        comparison=comparison(result),
        settings=setting_notes(result),
        svg=save_figure(figure, figures / "accuracy") if figure else None,
        scores=scores,
        topics={topic: [score.by_topic[topic] for score in scores] for topic in scores[0].by_topic},
        groups={
            name: {value: [score.by_group[name][value] for score in scores] for value in values}
            for name, values in scores[0].by_group.items()
        },
        forecasts=[] if scored else forecasts(result),
        examples=[(run.method, result.trials[i], run.predictions[i]) for i in spread for run in result.runs],
        notes=result.notes,
        options={name: value for name, value in result.settings.items() if value not in (None, {})},
    )
