"""`sweep`: one function over a grid of settings, gathered into one table."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from fairslate.core.errors import InputError
from fairslate.core.progress import Advance, heard, step
from fairslate.simulation.sweep.cluster import on_cluster
from fairslate.simulation.sweep.grid import Cell, Grid, Scalar, cells_of, label_of
from fairslate.simulation.sweep.journal import Journal, keys_of
from fairslate.simulation.sweep.local import Arrivals, in_processes, in_this_process
from fairslate.simulation.sweep.outcome import Outcome


class SweepWarning(UserWarning):
    """Some cells failed, and the table lacks their rows."""


@dataclass(frozen=True)
class FailedCell:
    """A cell that gave no rows."""

    settings: Mapping[str, Scalar]
    error: str
    trace: str = field(repr=False)

    def __str__(self) -> str:
        return f"{label_of(self.settings)}: {self.error}"


@dataclass(frozen=True, eq=False)
class SweepResult:
    """`rows` holds the settings, `repeat`, `seed` and the function's own columns, in the grid's order."""

    rows: pd.DataFrame
    failures: tuple[FailedCell, ...]
    cells: int
    resumed: int


def sweep(
    function: Callable[..., Any],
    grid: Grid,
    *,
    repeats: int = 1,
    seed: int = 0,
    workers: int | None = None,
    scheduler: Any = None,
    store: str | os.PathLike[str] | None = None,
    label: str = "Sweep",
) -> SweepResult:
    """Call `function(**settings, seed=...)` for every combination of settings in the grid.

    Args:
        function: returns a row (a mapping or a dataclass), a list of rows or a DataFrame.
        grid: names and the values to try for each; or a list of such grids, run one after another.
        repeats: runs of each combination. A repeat has the same seed in every combination.
        seed: where the repeats' seeds come from.
        workers: local processes; one a core by default, and 1 stays in this process.
        scheduler: the address of a Dask scheduler, or a `distributed.Client`, to use instead.
        store: a file that keeps each cell as it finishes. Cells found there are not run again.
        label: the title of the progress bar.

    The rows are the same wherever the cells run. A cell that raises or kills its worker is listed
    in `failures`, with a warning, and is tried again when the sweep is resumed.

    >>> sweep(lambda k, seed: {"quota": 100 / k}, {"k": [2, 4]}, workers=1).rows[["k", "quota"]]
       k  quota
    0  2   50.0
    1  4   25.0
    """
    if workers is not None and workers < 1:
        raise InputError(f"workers is {workers}; use 1 or more, or leave it out for one a core.")
    if workers is not None and scheduler is not None:
        raise InputError("Give workers (local processes) or a scheduler (a Dask cluster), not both.")
    cells = cells_of(grid, repeats, seed)
    _check_signature(function, cells)
    journal = None if store is None else Journal(Path(store))
    keys = keys_of(function, cells) if journal else []
    saved = journal.finished if journal else {}
    outcomes = {index: Outcome(saved[key]) for index, key in enumerate(keys) if key in saved}
    resumed = len(outcomes)
    pending = {index: cell for index, cell in enumerate(cells) if index not in outcomes}

    arrivals = _arrivals(function, pending, workers, scheduler)
    with closing(arrivals), _progress(label, len(pending)) as advance:
        for index, outcome in arrivals:
            outcomes[index] = outcome
            if journal and outcome.error is None:
                journal.add(keys[index], outcome.rows)
            advance(1)

    ordered = [(cell.columns(), outcomes[index]) for index, cell in enumerate(cells)]
    rows = [{**columns, **row} for columns, outcome in ordered for row in outcome.rows]
    failures = tuple(FailedCell(columns, o.error, o.trace) for columns, o in ordered if o.error is not None)
    if failures:
        message = f"{len(failures)} of {len(cells)} cells failed (see .failures). The first: {failures[0]}"
        warnings.warn(message, SweepWarning, stacklevel=2)
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=list(ordered[0][0]))
    return SweepResult(table, failures, len(cells), resumed)


def _arrivals(
    function: Callable[..., Any], cells: Mapping[int, Cell], workers: int | None, scheduler: Any
) -> Arrivals:
    if cells and scheduler is not None:
        return on_cluster(function, cells, scheduler)
    count = joblib.cpu_count() if workers is None else workers
    if count == 1:
        return in_this_process(function, cells)
    return in_processes(function, cells, min(count, len(cells)))


@contextmanager
def _progress(label: str, total: int) -> Iterator[Advance]:
    """The command line draws progress itself. A script or a notebook gets a bar here."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    if heard() or not (console.is_terminal or console.is_jupyter):
        with step(label, total) as advance:
            yield advance
        return
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=total)
        yield lambda amount: bar.advance(task, amount)


def _check_signature(function: Callable[..., Any], cells: list[Cell]) -> None:
    """A misspelt setting would fail every cell; say so before starting any."""
    if not callable(function):
        raise InputError(f"sweep takes a function and then a grid; got {type(function).__name__} first.")
    try:
        signature = inspect.signature(function)
    except ValueError:
        return
    for names in dict.fromkeys(tuple(cell.settings) for cell in cells):
        try:
            signature.bind(**dict.fromkeys(names), seed=0)
        except TypeError as error:
            raise InputError(
                f"The swept function must take the keywords {', '.join([*map(str, names), 'seed'])}: {error}."
            ) from error
