"""Running one cell, wherever that happens, and what comes back."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import pandas as pd

from fairslate.core.errors import FairslateError, ModelError
from fairslate.simulation.sweep.grid import Cell, Scalar, label_of

Row = dict[str, Scalar]


@dataclass(frozen=True)
class Outcome:
    """A cell's rows, or why it has none."""

    rows: tuple[Row, ...] = ()
    error: str | None = None
    trace: str = ""


CRASHED = Outcome(error="Its worker died each time it ran this cell (out of memory, or a crash).")


def run_cell(function: Callable[..., Any], cell: Cell) -> Outcome:
    """Call the function, turning its errors into an outcome so that they cost no other cell."""
    try:
        return Outcome(tuple(_rows(function(**cell.settings, seed=cell.seed))))
    except ModelError:
        # A model that is down, or a spent budget, would fail every later cell too.
        raise
    except FairslateError as error:
        return Outcome(error=str(error), trace=traceback.format_exc())
    except (Exception, SystemExit) as error:
        return Outcome(error=f"{type(error).__name__}: {error}", trace=traceback.format_exc())


def _rows(result: Any) -> list[Row]:
    if result is None:
        raise TypeError("the function returned nothing; return a row, such as {'coverage': 0.9}")
    if isinstance(result, pd.DataFrame):
        result = result.to_dict("records")
    if _is_record(result) or isinstance(result, str) or not isinstance(result, Iterable):
        result = [result]
    return [_row(item) for item in result]


def _is_record(item: Any) -> bool:
    return isinstance(item, Mapping | pd.Series) or is_dataclass(item) or hasattr(item, "_asdict")


def _row(item: Any) -> Row:
    if is_dataclass(item):
        item = {field.name: getattr(item, field.name) for field in fields(item)}
    elif hasattr(item, "_asdict"):
        item = item._asdict()
    elif not _is_record(item):
        item = {"value": item}
    return {str(name): None if value is pd.NA else label_of(value) for name, value in item.items()}
