"""Print results on stdout and progress on stderr. Nothing printed is read as markup or an escape."""

import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from fairslate.core import progress
from fairslate.core.files import json_text
from fairslate.core.text import one_line, printable

_SECONDS_BETWEEN_LINES = 10


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def say(text: str = "") -> None:
    _write(text, sys.stdout)


def paragraph(text: str, first: str = "", rest: str | None = None) -> None:
    """Print text wrapped to the terminal, with a prefix for the first line and an indent for the others."""
    width = max(40, min(shutil.get_terminal_size((100, 24)).columns, 100))
    indent = " " * len(first) if rest is None else rest
    say(
        textwrap.fill(
            one_line(text), width, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
        )
    )


def warn(text: str) -> None:
    _write(text, sys.stderr)


def print_json(value: object) -> None:
    print(json_text(value, ensure_ascii=True))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title in header:
        table.add_column(Text(one_line(title)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(one_line(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 120).print(table)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the steps of the block on stderr: as bars on a terminal, and as plain lines in a log."""
    if not sys.stderr.isatty():
        with progress.listening(_log_step):
            yield
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)

    @contextmanager
    def drawn(description: str, total: int | None) -> Iterator[progress.Advance]:
        task = bars.add_task(one_line(description), total=total)
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)

    with bars, progress.listening(drawn):
        yield


@contextmanager
def _log_step(description: str, total: int | None) -> Iterator[progress.Advance]:
    """A step gets a line only once it has gone on for a while, so that quick commands stay quiet."""
    from threading import Event, Thread

    done, started, finished = 0, time.monotonic(), Event()

    def advance(amount: int) -> None:
        nonlocal done
        done += amount

    def report() -> None:
        wait = 1
        while not finished.wait(wait):
            count = f" {done:,} of {total:,}," if total else ""
            warn(f"{one_line(description)}:{count} {time.monotonic() - started:.0f} s")
            wait = _SECONDS_BETWEEN_LINES

    Thread(target=report, daemon=True).start()
    try:
        yield advance
    finally:
        finished.set()
