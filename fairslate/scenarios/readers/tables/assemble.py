"""Build a Table from a stream of rows, whatever format they came in."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.core.text import counted
from fairslate.scenarios.readers.limits import Limits
from fairslate.scenarios.readers.tables.cells import header_key, quoted, tidy
from fairslate.scenarios.readers.tables.header import (
    HEAD_ROWS,
    Header,
    Record,
    header_index,
    reach,
    read_header,
)
from fairslate.scenarios.readers.tables.options import TableOptions
from fairslate.scenarios.readers.tables.table import Table

_CHUNK_CELLS = 200_000
_TOTALS = frozenset(
    {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "average", "mean", "合計", "合计"}
)


def assemble(
    records: Iterator[Record],
    name: str,
    options: TableOptions,
    expect: Collection[str],
    headerless: bool = False,
    lines: int = 0,
    **origin: Any,
) -> Table:
    """The table under the header of ``records``. ``origin`` holds its format, encoding and so on.

    ``lines`` is the length of the file, if known, so that a huge table is refused before it is built.
    """
    head = list(islice((record for record in records if reach(record[1])), HEAD_ROWS))
    if not head:
        raise InputError(f"{name} is empty. Export or save it again.")
    options.limits.check("statements", max(reach(cells) for _, cells in head), name, "columns")
    header = _header(head, name, options, expect, headerless)
    for line, cells in head[: header.stop]:
        options.limits.check("text_length", max(map(len, cells)), f"{name}, line {line}", "characters")
    options.limits.check("cells", (lines - 1) * len(header.names), name, "lines × columns")
    notes = []
    if header.start:
        notes.append(
            f"{PurePath(name).name}: what stands above line {head[header.start][0]} was taken for a title "
            f"and skipped ({quoted(' '.join(head[0][1]).strip())}). If that is wrong, use --header-row."
        )
    body = _Body(name, len(header.names), options.limits)
    body.read(chain(head[header.stop :], records))
    if body.short_lines:
        notes.append(
            f"{PurePath(name).name}: {len(body.short_lines):,} of the rows have fewer cells than the header "
            f"(first on line {body.short_lines[0]}). The missing cells count as empty."
        )
    origin.update(short_header=header.short_names, header_line=0 if headerless else head[header.start][0])
    table = Table(name, header.names, *body.arrays(), **origin)
    return _tidy(table, notes)


def _header(
    head: list[Record], name: str, options: TableOptions, expect: Collection[str], headerless: bool
) -> Header:
    rows = [cells for _, cells in head]
    if headerless:
        return Header(tuple(str(column + 1) for column in range(max(map(len, rows)))), 0, 0)
    if options.header_row is None:
        return read_header(rows, header_index(rows, expect))
    lines = [line for line, _ in head]
    if options.header_row not in lines:
        raise InputError(
            f"{name}: --header-row {options.header_row} is blank, or not among the first {len(lines)} rows."
        )
    return read_header(rows, lines.index(options.header_row))


class _Body:
    """The rows under a header, kept in chunks as indices into each chunk's distinct cells."""

    def __init__(self, name: str, width: int, limits: Limits) -> None:
        self.name, self.width, self.limits = name, width, limits
        self.lines = array("i")
        self.short_lines = array("i")
        self.codes = array("i")
        self.words = [np.array([""], dtype=np.dtypes.StringDType())]
        self.word_count = 1

    def read(self, records: Iterator[Record]) -> None:
        width, note_line = self.width, self.lines.append
        while True:
            flat: list[str] = []
            exhausted = True
            for line, cells in islice(records, max(1, _CHUNK_CELLS // width)):
                exhausted = False
                if len(cells) != width:
                    if not reach(cells):
                        continue
                    cells = self._fit(line, cells)
                flat += cells
                note_line(line)
            if exhausted:
                return
            self._store(flat)

    def arrays(self) -> tuple[NDArray[np.int32], NDArray[Any], NDArray[np.int32]]:
        cells = np.frombuffer(self.codes, dtype=np.int32).reshape(-1, self.width)
        return cells, np.concatenate(self.words), np.frombuffer(self.lines, dtype=np.int32)

    def _fit(self, line: int, cells: list[str]) -> list[str]:
        if reach(cells) > self.width:
            raise InputError(
                f"{self.name}, line {line} has {reach(cells)} cells, but the header has {self.width}. Put "
                "quotes around text that holds the delimiter, or use --delimiter or --header-row."
            )
        if len(cells) < self.width:
            self.short_lines.append(line)
        return cells[: self.width] + [""] * (self.width - len(cells))

    def _store(self, flat: list[str]) -> None:
        index: dict[str, int] = defaultdict(count().__next__)
        local = np.fromiter(map(index.__getitem__, flat), dtype=np.int32, count=len(flat))
        longest = max(index, key=len, default="")
        if len(longest) > self.limits.text_length:
            line = self.lines[(len(self.codes) + flat.index(longest)) // self.width]
            self.limits.check("text_length", len(longest), f"{self.name}, line {line}", "characters")
        self.limits.check("lines", len(self.lines), self.name, "rows or more")
        self.limits.check("cells", len(self.lines) * self.width, self.name, "cells or more")
        words = np.array(list(map(tidy, index)), dtype=np.dtypes.StringDType())
        # Code 0 is the empty cell in every chunk.
        codes = np.where(words == "", 0, np.arange(len(words)) + self.word_count).astype(np.int32)
        self.codes.frombytes(codes[local].tobytes())
        self.words.append(words)
        self.word_count += len(words)


def _tidy(table: Table, notes: list[str]) -> Table:
    """Drop blank rows, repeats of the header, closing totals, and columns with neither a name nor a value."""
    keep = table.cells.any(axis=1)
    repeats = np.flatnonzero(keep) if len(table.header) > 1 else np.empty(0, dtype=np.intp)
    for column, name in enumerate(table.header):
        if not len(repeats):
            break
        found = table.words[table.cells[repeats, column]]
        repeats = repeats[found == name]
    if len(repeats):
        keep[repeats] = False
        notes.append(f"{table.file_name}: skipped {counted(len(repeats), 'repeat')} of the header row.")
    for row in np.flatnonzero(keep)[-3:][::-1] if len(table.header) > 1 and table.header_line else ():
        label = next(filter(None, table.words[table.cells[row]].tolist()))
        if header_key(label) not in _TOTALS or label in table.words[table.cells[: max(0, row - 3)][-50:]]:
            break
        keep[row] = False
        notes.append(
            f"{table.file_name}: skipped the {quoted(label)} row at the end, line {table.lines[row]}."
        )
    if not keep.all():
        table = table.rows(keep)
    columns = [column for column, name in enumerate(table.header) if name or table.cells[:, column].any()]
    if len(columns) < len(table.header):
        table = replace(
            table,
            header=tuple(table.header[column] for column in columns),
            short_header=tuple(table.short_header[column] for column in columns if table.short_header),
            cells=table.cells[:, columns],
        )
    return replace(table, notes=tuple(notes))
