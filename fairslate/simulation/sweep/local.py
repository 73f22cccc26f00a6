"""Cells run on this machine: in this process, or in several others."""

from __future__ import annotations

import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from functools import cache, lru_cache
from typing import Any

import cloudpickle
from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky import BrokenProcessPool

from fairslate.core.errors import InputError
from fairslate.simulation.sweep.grid import Cell
from fairslate.simulation.sweep.outcome import CRASHED, Outcome, run_cell

Arrivals = Generator[tuple[int, Outcome], None, None]

# The cells already fill the cores.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}


def pickle_for_worker(value: Any) -> bytes:
    """Lambdas, closures and a script's own classes travel too."""
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise InputError(
            f"The function or a setting cannot be sent to another process ({error}). "
            "Build that object inside the function, or pass workers=1."
        ) from error


def in_this_process(function: Callable[..., Any], cells: Mapping[int, Cell]) -> Arrivals:
    for index, cell in cells.items():
        yield index, run_cell(function, cell)


def in_processes(function: Callable[..., Any], cells: Mapping[int, Cell], workers: int) -> Arrivals:
    """Run the cells on joblib's workers. When one dies, the cells that it may have held are run alone."""
    payload, waiting = pickle_for_worker(function), dict(cells)

    def run(indices: list[int]) -> Arrivals:
        # With one job, joblib would stay in this process, where a crash loses everything.
        with parallel_config("loky", inner_max_num_threads=1):
            pool = Parallel(max(2, workers), return_as="generator_unordered", batch_size=1)
            tasks = [
                delayed(_work)(index, payload, pickle_for_worker(cells[index]), os.getpid())
                for index in indices
            ]
            with warnings.catch_warnings(action="ignore", category=UserWarning), closing(pool(tasks)) as done:
                for index, outcome in done:
                    del waiting[index]
                    yield index, outcome

    while waiting:
        try:
            yield from run(list(waiting))
        except BrokenProcessPool:
            for suspect in list(waiting)[: 2 * workers]:
                try:
                    yield from run([suspect])
                except BrokenProcessPool:
                    del waiting[suspect]
                    yield suspect, CRASHED


@cache
def follow(parent: int) -> None:
    """Make this worker end with its parent. Ctrl-C reaches them both, and the parent alone answers it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()


def _leave_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so they watch for that."""
    if os.name != "posix":
        return
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


_load_function = lru_cache(maxsize=1)(pickle.loads)


def _work(index: int, payload: bytes, cell: bytes, parent: int) -> tuple[int, Outcome]:
    if parent != os.getpid():
        follow(parent)
    try:
        function, loaded = _load_function(payload), pickle.loads(cell)
    except Exception as error:
        return index, Outcome(error=f"A worker could not load the function or its settings: {error}")
    return index, run_cell(function, loaded)
