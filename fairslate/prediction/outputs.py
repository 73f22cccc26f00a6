"""The files that `predict --out` writes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fairslate.core import progress
from fairslate.core.files import staged_folder, write_csv, write_json, write_text
from fairslate.prediction.report import page
from fairslate.prediction.result import COLUMNS, PredictionResult

_TABLE = (
    "method", "setting", "accuracy", "accuracy_low", "accuracy_high", "collapsed_accuracy", "unanswered",
    "consistency", "log_loss", "calibration_error", "calls", "input_tokens", "output_tokens",
)  # fmt: skip


def _bounds(method: Mapping[str, Any]) -> dict[str, float]:
    return {f"accuracy_{end}": value for end, value in (method["accuracy_interval"] or {}).items()}


def save_prediction(result: PredictionResult, folder: str | Path) -> None:
    stale = ("transcript.jsonl", "figures/accuracy.*")
    with progress.step("Saving"), staged_folder(folder, "predict", stale=stale) as scratch:
        summary = result.to_json()
        write_json(scratch / "result.json", summary)
        write_csv(scratch / "predictions.csv", COLUMNS, result.rows())
        table = [_bounds(method) | method for method in summary["methods"]]
        write_csv(scratch / "scores.csv", _TABLE, ([row.get(key) for key in _TABLE] for row in table))
        write_text(scratch / "report.html", page(result, scratch / "figures"))
        if result.ledger.exchanges:
            write_text(scratch / "transcript.jsonl", result.ledger.transcript())
