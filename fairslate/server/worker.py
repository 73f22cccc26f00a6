"""A process for slow work, which yields the processor to the server and ends with it."""

import asyncio
import os
from collections.abc import Callable
from typing import Any, TypeVar

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from fairslate.core.errors import FairslateError
from fairslate.simulation.sweep.local import ONE_THREAD, follow

Outcome = TypeVar("Outcome")


def _start(parent: int) -> None:
    follow(parent)
    if os.name == "posix":
        os.nice(5)


class Worker:
    """The process starts with the first job, and again after it has died."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def run(self, job: Callable[..., Outcome], *arguments: Any) -> Outcome:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=ONE_THREAD)
        try:
            # A job that has been sent cannot be called back, so only the waiting for it is cancelled.
            sent = asyncio.wrap_future(self._pool.submit(job, *arguments))
            # If nobody waits any longer, asyncio would print its failure as the server stops.
            sent.add_done_callback(lambda done: done.cancelled() or done.exception())
            return await asyncio.shield(sent)
        except BrokenProcessPool as error:
            self.stop()
            raise FairslateError(
                "The process that counts the votes died, perhaps for lack of memory."
            ) from error

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None
