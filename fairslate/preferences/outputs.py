"""The files that `compare --out` writes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx

from fairslate.core.files import staged_folder, write_csv, write_json, write_text
from fairslate.core.progress import step
from fairslate.core.text import printable
from fairslate.preferences import plots
from fairslate.preferences.comparison import CLASSES
from fairslate.preferences.group import GroupPreferences
from fairslate.preferences.result import ComparisonResult
from fairslate.report.page import render
from fairslate.report.style import save_figure

_OPTIONAL = (
    "margins.csv",
    "ranking.csv",
    "evidence.csv",
    "preferences.graphml",
    "transcript.jsonl",
    *(f"figures/{name}.*" for name in ("confusion", "ranking", "preferences")),
)
_ROWS_SHOWN = 50
_QUOTES_SHOWN = 5


def save_comparison(result: ComparisonResult, folder: Path) -> None:
    with step("Writing the report"), staged_folder(folder, "compare", stale=_OPTIONAL) as scratch:
        write_json(scratch / "result.json", result.to_json())
        _write_predictions(result, scratch / "predictions.csv")
        if result.ledger.exchanges:
            write_text(scratch / "transcript.jsonl", result.ledger.transcript())
        if result.group:
            _write_group(result.group, scratch)
        figures = {name: save_figure(ax.figure, scratch / "figures" / name) for name, ax in _figures(result)}
        page = render(
            __package__,
            "compare.html",
            result=result,
            figures=figures,
            rows=_ROWS_SHOWN,
            quotes=_QUOTES_SHOWN,
        )
        write_text(scratch / "report.html", page)


def _figures(result: ComparisonResult) -> Iterator[tuple[str, Any]]:
    if result.scores:
        yield "confusion", plots.confusion(result)
    if result.group and result.group.margins:
        yield "ranking", plots.option_ranking(result)
        yield "preferences", plots.preference_graph(result)


def _write_predictions(result: ComparisonResult, path: Path) -> None:
    # Without a `label` column the file can go straight to --train, which then takes `prediction`.
    labelled = any(row.label for row, _ in result.answered)
    header = ["participant" if result.group else "id", "text", "option_a", "option_b", *["label"] * labelled]
    header += ["prediction", *(f"p_{label}" for label in CLASSES), "retries", "failure", "note"]
    rows = (
        [
            *(row.id, row.text, row.a.name, row.b.name, *[row.label] * labelled, answer.preference),
            *([round(p, 4) for p in answer.probabilities] if answer.probabilities else [None] * len(CLASSES)),
            *(answer.retries, answer.failure, answer.note),
        ]
        for row, answer in result.answered
    )
    write_csv(path, header, rows)


def _write_group(group: GroupPreferences, folder: Path) -> None:
    write_csv(
        folder / "margins.csv",
        ["option_a", "option_b", "prefer_a", "prefer_b", "equal", "margin", "p_value"],
        ([m.a, m.b, m.prefer_a, m.prefer_b, m.equal, m.margin, m.p_value] for m in group.margins),
    )
    write_csv(
        folder / "ranking.csv",
        ["set", "option", "strength", "low", "high", "comparisons"],
        (
            [index, s.option, s.strength, s.low, s.high, s.comparisons]
            for index, ranking in enumerate(group.rankings)
            for s in ranking
        ),
    )
    write_csv(
        folder / "evidence.csv",
        ["participant", "winner", "loser", "tie", "quote"],
        ([s.participant, s.winner, s.loser, s.tie, s.quote] for s in group.stances),
    )
    # XML cannot hold control characters.
    nx.write_graphml(nx.relabel_nodes(group.graph, printable), folder / "preferences.graphml")
