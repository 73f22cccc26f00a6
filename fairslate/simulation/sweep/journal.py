"""The file in which a sweep keeps each finished cell, and from which it resumes."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.files import check_writable
from fairslate.simulation.sweep.fingerprint import fingerprint
from fairslate.simulation.sweep.grid import Cell
from fairslate.simulation.sweep.outcome import Row

FORMAT = 1
_HEADER = json.dumps({"format": FORMAT, "kind": "fairslate sweep"}).encode() + b"\n"


@cache
def _own_code() -> str:
    """A version number would miss the edits made in a checkout."""
    return fingerprint([path.read_bytes() for path in sorted(Path(__file__).parents[2].rglob("*.py"))])


def keys_of(function: Callable[..., Any], cells: Sequence[Cell]) -> list[str]:
    """A key for each cell, which changes with its function, settings, seed or fairslate's own code."""
    common = fingerprint((_own_code(), function))
    values = {id(value): value for cell in cells for value in cell.settings.values()}
    prints = {identity: fingerprint(value) for identity, value in values.items()}
    return [
        fingerprint((common, cell.seed, sorted((name, prints[id(v)]) for name, v in cell.settings.items())))
        for cell in cells
    ]


class Journal:
    """JSON lines: a header, then a line a cell, appended as it finishes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.finished: dict[str, tuple[Row, ...]] = {}
        try:
            content = path.read_bytes() if path.exists() else b""
        except OSError as error:
            raise self._unusable(error) from error
        # The file is made with its first cell, so a sweep that is refused leaves nothing behind.
        check_writable(path.parent)
        if _HEADER.startswith(content):
            self._lead = _HEADER[len(content) :]
            return
        header, *lines = content.split(b"\n")
        self._check(header)
        for line in lines:
            self._read(line)
        self._lead = b"" if content.endswith(b"\n") else b"\n"

    def add(self, key: str, rows: Sequence[Row]) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(self._lead + json.dumps({"key": key, "rows": rows}).encode() + b"\n")
            self._lead = b""
        except OSError as error:
            raise self._unusable(error) from error

    def _read(self, line: bytes) -> None:
        try:
            entry = json.loads(line)
            self.finished[entry["key"]] = tuple(dict(row) for row in entry["rows"])
        except (ValueError, KeyError, TypeError):
            return  # Cut short by a crash: that cell is simply run again.

    def _check(self, header: bytes) -> None:
        try:
            fields = json.loads(header)
            ours, number = fields["kind"] == "fairslate sweep", int(fields["format"])
        except (ValueError, KeyError, TypeError):
            ours, number = False, 0
        if not ours:
            raise InputError(f"{self.path} is not a sweep's saved results. Name another file.")
        if number > FORMAT:
            raise InputError(f"{self.path} has format {number}, newer than {FORMAT}. Upgrade fairslate.")

    def _unusable(self, error: OSError) -> InputError:
        return InputError(f"Cannot keep results in {self.path}: {error.strerror}. Choose another place.")
