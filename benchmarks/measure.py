"""Time a function or a command, and print the figures beside their targets."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

FAIRSLATE = (sys.executable, "-m", "fairslate")
DATA = Path(os.environ.get("FAIRSLATE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    status: int
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), {self.megabytes:,.0f} MB"


def command_cost(command: Sequence[object], *, expected: Sequence[int] = (0,)) -> Cost:
    """Wall time, CPU time and peak memory of a command in a process of its own.

    On Linux the peak includes the caller's own memory at the time, so call it from a small process.
    """
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        child = subprocess.Popen([str(part) for part in command], stdout=out, stderr=err)
        _, waited, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(waited)
        out.seek(0)
        err.seek(0)
        if child.returncode not in expected:
            raise SystemExit(f"{command} ended with status {child.returncode}:\n{err.read()}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, child.returncode, out.read())


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs, which is the one that other programs disturbed least."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def print_hardware() -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")


def print_row(work: str, measured: object, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"| {work} | {measured} | {target} | {verdict} |", flush=True)
