"""Cells run on this machine: in this process, or in several others."""

from __future__ import annotations

import os
import pickle
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import cloudpickle
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from fairslate.core.errors import InputError
from fairslate.simulation.sweep.grid import Cell
from fairslate.simulation.sweep.outcome import CRASHED, Outcome, run_cell

Arrivals = Generator[tuple[int, Outcome], None, None]

_TRIES = 2
# The cells already fill the cores.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}
_payload: list[bytes] = []
_function: list[Callable[..., Any]] = []


def pickled(value: Any) -> bytes:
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
    """Each worker is a pool of one, so a death names its cell and disturbs no other."""
    payload = pickled(function)
    waiting = deque(cells)
    deaths: Counter[int] = Counter()
    running: dict[Future[Outcome], tuple[int, ProcessPoolExecutor]] = {}

    def new_pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, initializer=_start, initargs=(payload, os.getpid()), env=ONE_THREAD)

    pools = [new_pool() for _ in range(workers)]
    idle = list(pools)
    try:
        while waiting or running:
            while waiting and idle:
                index, pool = waiting.popleft(), idle.pop()
                running[_submit(pool, cells[index])] = index, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, pool = running.pop(future)
                if isinstance(future.exception(), BrokenProcessPool):
                    pools.remove(pool)
                    pool.shutdown(wait=False, kill_workers=True)
                    pools.append(pool := new_pool())
                    deaths[index] += 1
                    if deaths[index] < _TRIES:
                        waiting.append(index)
                    else:
                        yield index, CRASHED
                else:
                    yield index, future.result()
                idle.append(pool)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=pool not in idle)


def _submit(pool: ProcessPoolExecutor, cell: Cell) -> Future[Outcome]:
    try:
        return pool.submit(_work, pickled(cell))
    except BrokenProcessPool as error:  # It died between two cells.
        future: Future[Outcome] = Future()
        future.set_exception(error)
        return future


def _start(payload: bytes, parent: int) -> None:
    follow(parent)
    _payload.append(payload)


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


def _work(cell: bytes) -> Outcome:
    try:
        if not _function:
            _function.append(pickle.loads(_payload[0]))
        loaded = pickle.loads(cell)
    except Exception as error:
        return Outcome(error=f"A worker could not load the function or its settings: {error}")
    return run_cell(_function[0], loaded)
