"""The result of a simulation or a sweep of them, and its files."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from fairslate.analysis.rounds.over_seeds import over_seeds, swept
from fairslate.core.notebook import html_table
from fairslate.core.text import counted
from fairslate.models import Ledger
from fairslate.simulation.consultation.design import Design, as_tables
from fairslate.simulation.consultation.measures import describe_measure, is_share
from fairslate.simulation.consultation.model import Consultation
from fairslate.simulation.consultation.study import Run
from fairslate.simulation.sweep.grid import label_of

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """`rows` has a row for each round of each run. `model` is the last setting's first run, whole."""

    design: Design
    rows: pd.DataFrame
    model: Consultation
    pictured: Run
    failures: tuple[str, ...] = ()
    quick: bool = False
    ledger: Ledger | None = None
    #: Writes the folder. The API hands it over, so that a result knows nothing of reports.
    writer: Callable[..., Any] = field(kw_only=True, repr=False, compare=False)

    def __repr__(self) -> str:
        return f"<Simulation {self.design.question!r}: {counted(len(self.final), 'run')}>"

    def _repr_html_(self) -> str:
        return html_table(self.design.question, *self.table())

    @property
    def final(self) -> pd.DataFrame:
        """The last round of each run."""
        return self.rows[self.rows["final"]]

    def summary(self, *measures: str) -> pd.DataFrame:
        """For each swept setting and measure, the last round's mean over seeds and its 95% interval."""
        names = measures or [name for name in self.design.report.measures if name in self.rows]
        return over_seeds(self.final, swept(self.rows), names)

    def to_frame(self) -> pd.DataFrame:
        """`rows` in long form: the settings, `seed`, `final`, `round`, `measure` and `value`."""
        keys = [*swept(self.rows), "seed", "final", "round"]
        return self.rows.drop(columns="slate").melt(keys, var_name="measure")

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The summary for reading: a header, and a row for each combination of settings."""
        settings, measures = swept(self.rows), self.design.report.measures
        cells = {
            (*(row[name] for name in settings), row["measure"]): _with_interval(row)
            for row in self.summary().to_dict("records")
        }
        combinations = dict.fromkeys(
            tuple(row[name] for name in settings) for row in self.final.to_dict("records")
        )
        rows = [
            [*map(str, key), *(cells.get((*key, name), "–") for name in measures)] for key in combinations
        ]
        return [*settings, *map(describe_measure, measures)], rows

    def design_json(self) -> dict[str, Any]:
        return _plain(as_tables(self.design))

    def to_json(self) -> dict[str, Any]:
        first = list(self.rows.columns).index("round")
        measured = [name for name in self.rows.columns[first + 1 :] if name != "slate"]
        settings = swept(self.rows)
        results: dict[tuple[Any, ...], dict[str, Any]] = {}
        for row in self.summary(*measured).to_dict("records"):
            key = tuple(row[name] for name in settings)
            entry = results.setdefault(
                key, {"settings": dict(zip(settings, key, strict=True)), "measures": {}}
            )
            entry["measures"][row["measure"]] = {
                part: _plain(row[part]) for part in ("mean", "low", "high", "runs")
            }
        return {
            "format": FORMAT,
            "question": self.design.question,
            "quick": self.quick,
            "runs": len(self.final),
            "design": self.design_json(),
            "results": list(results.values()),
            "revisions": [
                {"round": number, **each.to_json()}
                for number, done in enumerate(self.model.revisions, 1)
                for each in done
            ],
            "failures": list(self.failures),
            "usage": self.ledger and asdict(self.ledger.usage),
        }

    def save(self, folder: str | Path) -> None:
        """Write result.json, rounds.csv, summary.csv, report.html and figures/."""
        self.writer(self, folder)


def _with_interval(row: Any) -> str:
    large = abs(row["mean"]) >= 100
    style = "{:.0%}" if is_share(row["measure"]) else "{:,.0f}" if large else "{:.2f}"
    mean, low, high = (style.format(row[part]) for part in ("mean", "low", "high"))
    return mean if math.isnan(row["low"]) or low == high else f"{mean} ({low.rstrip('%')}–{high})"


def _plain(value: Any) -> Any:
    """A value that JSON can hold. The user's own objects go by their names."""
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else label_of(value)
