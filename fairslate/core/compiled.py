"""Compile a loop with numba, and run its parts on every core. Importing this takes half a second."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from numba import njit

_MOST_THREADS = 8  # Memory bandwidth is spent before this.


def compile_kernel(function: Callable[..., None], *signature: Any, **options: Any) -> Callable[..., None]:
    """The function as machine code that releases the interpreter's lock, cached on disk if possible."""
    try:
        return njit(*signature, nogil=True, cache=True, **options)(function)
    except RuntimeError:  # There is no writable place for the cache.
        return njit(*signature, nogil=True, **options)(function)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_THREADS)


def on_threads(kernel: Callable[..., None], calls: Sequence[Sequence[Any]]) -> None:
    """Call a kernel with each list of arguments, side by side.

    The threads are its own, since numba's pool does not survive the forks that sweeps make.
    """
    with ThreadPoolExecutor(usable_cores()) as executor:
        for job in [executor.submit(kernel, *arguments) for arguments in calls]:
            job.result()
