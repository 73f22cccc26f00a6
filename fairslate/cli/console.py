"""Print results on stdout and progress on stderr. Nothing printed is read as markup or an escape."""

import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

from fairslate.core import progress
from fairslate.core.files import json_text
from fairslate.core.text import one_line, printable

_SECONDS_BETWEEN_LINES = 10
#: The progress bars on the screen, which would draw over a question.
_drawing: list[Any] = []


def _write(text: str, stream: TextIO) -> None:
    print(_showable(text, stream), file=stream, flush=True)


def _showable(text: str, stream: TextIO) -> str:
    """The text, with a question mark for each character that the stream's encoding lacks."""
    encoding = stream.encoding or "utf-8"
    return printable(text).encode(encoding, "replace").decode(encoding)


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


def can_ask() -> bool:
    """Whether a person is at the terminal to answer a question."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str, answers: Sequence[str]) -> str | None:
    """Put a question on stderr until one of the answers is typed. None if the input ends first."""
    for bars in _drawing:
        bars.stop()
    try:
        warn(textwrap.fill(one_line(question), 100))
        while True:
            warn(f"Type {' or '.join(answers)}:")
            line = sys.stdin.readline()
            if not line or line.strip() in answers:
                return line.strip() or None
    finally:
        for bars in _drawing:
            bars.start()


def print_json(value: object) -> None:
    print(json_text(value, ensure_ascii=True))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title in header:
        table.add_column(Text(_showable(one_line(title), sys.stdout)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_showable(one_line(str(cell)), sys.stdout)) for cell in row))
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
        task = bars.add_task(_showable(one_line(description), sys.stderr), total=total)
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)

    _drawing.append(bars)
    try:
        with bars, progress.listening(drawn):
            yield
    finally:
        _drawing.remove(bars)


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
