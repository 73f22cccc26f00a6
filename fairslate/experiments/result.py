"""A finished study, and the folder that it is saved as."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairslate.core.files import staged_folder, write_csv, write_json, write_text
from fairslate.core.progress import track
from fairslate.experiments.settings import describe_settings
from fairslate.experiments.study import Chart, Findings, Lab, ResultTable
from fairslate.report.page import render
from fairslate.report.style import house_style, new_figure, save_figure
from fairslate.simulation.sweep import FailedCell
from fairslate.simulation.sweep.grid import label_of

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class ExperimentResult:
    """`rows` is the tidy table, and `tables` holds those of the summary, by name."""

    name: str
    question: str
    settings: Any
    findings: Findings
    lab: Lab

    def __repr__(self) -> str:
        return f"<ExperimentResult {self.name!r}: {len(self.rows):,} rows; tables {', '.join(self.tables)}>"

    @property
    def rows(self) -> pd.DataFrame:
        return self.findings.rows

    def to_frame(self) -> pd.DataFrame:
        return self.rows.copy()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {table.name: table.frame for table in self.findings.tables}

    @property
    def failures(self) -> list[FailedCell]:
        return [failure for done in self.lab.sweeps for failure in done.failures]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "experiment": self.name,
            "seed": self.lab.seed,
            "quick": self.lab.quick,
            "inputs": [dataset.name for dataset in self.lab.datasets],
            "settings": {setting.name: _plain(setting.value) for setting in describe_settings(self.settings)},
            "rows": len(self.rows),
            "summary": list(self.findings.summary),
            "measures": _plain(self.findings.measures),
            "tables": {name: _plain(frame.to_dict("records")) for name, frame in self.tables.items()},
            "failures": [{"settings": _plain(f.settings), "error": f.error} for f in self.failures],
            "usage": asdict(self.lab.ledger.usage),
        }

    def save(self, folder: str | Path) -> Path:
        """Write the tables, the figures, `result.json` and `summary.html`, whose path is returned."""
        stale = [f"figures/{self.name}-*", f"tables/{self.name}-*", "failures.txt", "transcript.jsonl"]
        with staged_folder(folder, "experiment", stale=stale) as scratch:
            _write_table(scratch / "results.csv", self.rows)
            for table in self.findings.tables:
                _write_table(scratch / "tables" / f"{self.name}-{table.name}.csv", table.frame)
            charts = [
                (_draw(chart, scratch / "figures" / f"{self.name}-{chart.name}"), chart.caption)
                for chart in track(self.findings.charts, "Drawing figures")
            ]
            if self.failures:
                write_text(scratch / "failures.txt", "\n".join(f"{f}\n{f.trace}" for f in self.failures))
            if self.lab.ledger.exchanges:
                write_text(scratch / "transcript.jsonl", self.lab.ledger.transcript())
            write_json(scratch / "result.json", self.to_json())
            page = render(
                __package__,
                "experiment.html",
                result=self,
                charts=charts,
                tables=[(table, *readable(table)) for table in self.findings.tables if table.listed],
                settings=[(s.name, label_of(s.value), s.meaning) for s in describe_settings(self.settings)],
            )
            write_text(scratch / "summary.html", page)
        return Path(folder) / "summary.html"


def readable(table: ResultTable) -> tuple[list[str], list[list[str]]]:
    """A table's header and rows as text."""
    frame = table.frame if table.shown is None else table.shown
    rows = [[_cell(_plain(value)) for value in row] for row in frame.itertuples(index=False)]
    return [str(name).replace("_", " ") for name in frame.columns], rows


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "–", True: "yes", False: "no"}[value]
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"
    return str(value)


def _plain(value: Any) -> Any:
    """The value in JSON's own types, with null for what is not a number."""
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    value = None if value is pd.NA else label_of(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _write_table(path: Path, frame: pd.DataFrame) -> None:
    rows = ([_plain(value) for value in row] for row in frame.itertuples(index=False))
    write_csv(path, [str(name) for name in frame.columns], rows)


def _draw(chart: Chart, stem: Path) -> str:
    with house_style():
        figure = new_figure(*chart.size)
        chart.draw(ax=figure.add_subplot())
        return save_figure(figure, stem)
