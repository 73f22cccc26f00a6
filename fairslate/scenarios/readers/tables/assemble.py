"""Build a Table from a stream of rows, whatever format they came in."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.text import counted
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.tables.body import Body
from fairslate.scenarios.readers.tables.cells import header_key, parse_number, quote
from fairslate.scenarios.readers.tables.header import (
    HEAD_ROWS,
    Header,
    Record,
    header_index,
    reach,
    read_header,
)
from fairslate.scenarios.readers.tables.table import Table

_TOTALS = frozenset(
    {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "average", "mean", "合計", "合计"}
)


def assemble(
    records: Iterator[Record],
    name: str,
    options: ReadOptions,
    expect: Collection[str],
    headerless: bool = False,
    lines: int = 0,
    read_rest: Callable[[Body], None] | None = None,
    **origin: Any,
) -> Table:
    """The table under the header of ``records``. ``origin`` holds its format, encoding and so on.

    ``lines`` is the length of the file, if known, so that a huge table is refused before it is built.
    ``read_rest`` adds the rows that follow ``records``.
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
            f"and skipped ({quote(' '.join(head[0][1]).strip())}). If that is wrong, use --header-row."
        )
    body = Body(name, len(header.names), options.limits)
    body.read(chain(head[header.stop :], records))
    if read_rest:
        read_rest(body)
    if body.short_lines:
        notes.append(
            f"{PurePath(name).name}: {len(body.short_lines):,} of the rows have fewer cells than the header "
            f"(first on line {body.short_lines[0]}). The missing cells count as empty."
        )
    origin.update(short_header=header.short_names, header_line=0 if headerless else head[header.start][0])
    table = Table(name, header.names, *body.arrays(), **origin)
    return _tidy(table, notes)


def _header(
    head: list[Record], name: str, options: ReadOptions, expect: Collection[str], headerless: bool
) -> Header:
    rows = [cells for _, cells in head]
    if headerless:
        return Header(tuple(str(column + 1) for column in range(max(map(len, rows)))), 0, 0)
    if options.header_row is None:
        return read_header(rows, header_index(rows, expect))
    lines = [line for line, _ in head]
    if options.header_row not in lines:
        raise InputError(
            f"{name}: [[--header-row]] {options.header_row} is blank, or not in the first {len(lines)} rows."
        )
    return read_header(rows, lines.index(options.header_row))


def _tidy(table: Table, notes: list[str]) -> Table:
    """Drop blank rows, repeats of the header, closing totals, and columns with neither a name nor a value."""
    keep = table.cells.max(axis=1) > 0
    repeats = np.flatnonzero(keep) if len(table.header) > 1 else np.empty(0, dtype=np.intp)
    for column, name in enumerate(table.header):
        if not len(repeats):
            break
        repeats = repeats[np.isin(table.cells[repeats, column], np.flatnonzero(table.words == name))]
    if len(repeats):
        keep[repeats] = False
        notes.append(f"{table.file_name}: skipped {counted(len(repeats), 'repeat')} of the header row.")
    for row in np.flatnonzero(keep)[-3:][::-1] if len(table.header) > 1 and table.header_line else ():
        label = next(filter(None, table.words[table.cells[row]].tolist()))
        closes = header_key(label) in _TOTALS or label == "```"  # A table pasted from a chat ends in a fence.
        closes = closes or _sums_up(table, row)
        if not closes or label in table.words[table.cells[: max(0, row - 3)][-50:]]:
            break
        keep[row] = False
        notes.append(
            f"{table.file_name}: skipped the {quote(label)} row at the end, line {table.lines[row]}."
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


def _sums_up(table: Table, row: int) -> bool:
    """Whether a row with no label holds nothing but the means, or the sums, of the whole numbers above it."""
    filled = np.flatnonzero(table.cells[row]).tolist()
    values = [parse_number(table.cell(row, column)) for column in filled]
    # A long table of numbers has something in every cell, and is too long to go through for nothing.
    if row < 3 or None in values or (len(filled) == len(table.header) and not (np.array(values) % 1).any()):
        return False
    unlike_a_person = False
    for column, value in zip(filled, np.array(values, float), strict=True):
        cells = table.labels(column)
        above = np.array([parse_number(cell) for cell in cells.values], float)[cells.codes[:row]]
        above = above[~np.isnan(above)]
        if (
            len(above) < 3
            or (above % 1).any()
            or (abs(above.mean() - value) >= 0.051 and above.sum() != value)
        ):
            return False
        unlike_a_person |= bool(value % 1 or value > above.max() + 1)
    return unlike_a_person
