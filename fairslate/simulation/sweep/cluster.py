"""Cells run on a Dask cluster."""

from __future__ import annotations

import itertools
import logging
import pickle
import time
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from typing import Any

from fairslate.core.errors import InputError, ModelError
from fairslate.simulation.sweep.grid import Cell
from fairslate.simulation.sweep.local import Arrivals, pickle_for_worker
from fairslate.simulation.sweep.outcome import CRASHED, Outcome, run_cell

CONNECT_SECONDS = 4.0
WORKER_SECONDS = 10.0
# A cluster's manager may need a while to replace workers that die during a sweep.
REPLACEMENT_SECONDS = 60.0
_IN_FLIGHT = 2000


def on_cluster(function: Callable[..., Any], cells: Mapping[int, Cell], scheduler: Any) -> Arrivals:
    """`scheduler` is an address, or a `distributed.Client`, which is left open."""
    try:
        import distributed
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install 'fairslate[cluster]'.") from error
    if isinstance(scheduler, distributed.Client):
        yield from _gather(scheduler, function, cells)
        return
    try:
        client = distributed.Client(str(scheduler), timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        reason = str(error) or f"no answer in {CONNECT_SECONDS:g} s"
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({reason}). Check the address, which looks like "
            "tcp://HOST:8786, or start one with `dask scheduler`."
        ) from error
    # Dask logs a traceback when it loses its scheduler, which is reported here in a sentence.
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with client:
            yield from _gather(client, function, cells)
    finally:
        logger.setLevel(level)


def _gather(client: Any, function: Callable[..., Any], cells: Mapping[int, Cell]) -> Arrivals:
    from distributed import KilledWorker

    address = client.scheduler.address
    _await_worker(client, address, WORKER_SECONDS)
    run = uuid.uuid4().hex
    # A task, not scattered data: the scheduler can make it again when its worker dies.
    payload = client.submit(bytes, pickle_for_worker(function), key=f"function-{run}")
    waiting = iter(cells)
    running: dict[int, Any] = {}
    checked = time.monotonic()
    try:
        while True:
            for index in itertools.islice(waiting, _IN_FLIGHT - len(running)):
                running[index] = client.submit(
                    _work, payload, pickle_for_worker(cells[index]), key=f"cell-{run}-{index}"
                )
            if not running:
                return
            done = [index for index, future in running.items() if future.done()]
            for index in done:
                try:
                    outcome = running.pop(index).result()
                except KilledWorker:
                    outcome = CRASHED
                except (CancelledError, OSError) as error:
                    raise _lost(address) from error
                except ModelError:
                    raise
                except Exception as error:
                    raise InputError(
                        f"The workers at {address} cannot run the function ({error}). Install the same "
                        "Python, fairslate and modules of your own on the scheduler and on every worker."
                    ) from error
                yield index, outcome
            if not done:
                time.sleep(0.02)
                if time.monotonic() - checked > 2:
                    _await_worker(client, address, REPLACEMENT_SECONDS)
                    checked = time.monotonic()
    finally:
        for future in (payload, *running.values()):
            future.release()


def _await_worker(client: Any, address: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while True:
        try:
            if client.status != "running":
                raise OSError("the connection closed")
            if client.nthreads():
                return
        except Exception as error:
            raise _lost(address) from error
        if time.monotonic() > deadline:
            raise InputError(
                f"The Dask scheduler at {address} has had no workers for {seconds:g} s. "
                f"Start some with `dask worker {address}`."
            )
        time.sleep(0.1)


def _lost(address: str) -> InputError:
    return InputError(f"The Dask scheduler at {address} went away. Start it again and rerun the sweep.")


def _work(function: bytes, cell: bytes) -> Outcome:
    return run_cell(pickle.loads(function), pickle.loads(cell))
