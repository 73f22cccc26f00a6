"""CSV and its relatives: find the delimiter, then stream the rows."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.tables.assemble import assemble
from fairslate.scenarios.readers.tables.body import Body
from fairslate.scenarios.readers.tables.bulk import LONGEST_CELL, split_block
from fairslate.scenarios.readers.tables.header import HEAD_ROWS, Record, expected_names, header_index, reach
from fairslate.scenarios.readers.tables.options import TableOptions
from fairslate.scenarios.readers.tables.table import Table

ONE_COLUMN = "\x1f"
DELIMITER_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", ONE_COLUMN: "none"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_SAMPLE_CHARACTERS = 1 << 20
_BLOCK_BYTES = 1 << 20
_ASCII_SAFE = ("utf-8", "utf-8-sig", "windows-1252", "cp1252")


class _BrokenQuotes(InputError):
    """A quoted cell does not end where a cell should."""


def read_delimited(
    data: bytes, encoding: str, name: str, options: TableOptions, expect: Collection[str], headerless: bool
) -> Table:
    """The table in a delimited text file."""
    # The csv module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(min(2**31 - 1, max(csv.field_size_limit(), 2 * options.limits.text_length)))
    sample = _text(data, encoding).read(_SAMPLE_CHARACTERS)
    hint = _EXCEL_HINT.match(sample)
    skip = max(bool(hint), (options.header_row or 1) - 1)
    if options.delimiter:
        delimiter = _named(options.delimiter)
    else:
        delimiter = _named(hint[1]) if hint else _detect(sample.split("\n", skip)[-1], expect)

    kind = "TSV" if delimiter == "\t" else "CSV"
    origin = {"format": kind, "encoding": encoding, "delimiter": DELIMITER_NAMES.get(delimiter, delimiter)}

    def parse(quotes: bool, bulk_from: int | None = None) -> Table:
        records = split_records(
            islice(_text(data[:bulk_from], encoding), skip, None), name, delimiter, quotes, skip
        )
        rest = None if bulk_from is None else partial(_read_blocks, data, bulk_from, encoding, delimiter)
        return assemble(records, name, options, expect, headerless, data.count(b"\n"), rest, **origin)

    if options.limits.text_length >= LONGEST_CELL and (start := _bulk_start(data, encoding, delimiter, skip)):
        with suppress(_BrokenQuotes):
            return parse(quotes=True, bulk_from=start)
    try:
        return parse(quotes=True)
    except _BrokenQuotes:
        # Many programs write tab-separated text, and people write lists, with no quoting at all.
        if delimiter not in ("\t", ONE_COLUMN):
            raise
        table = parse(quotes=False)
        if any("fewer cells" in note for note in table.notes):
            raise
        return table


def _bulk_start(data: bytes, encoding: str, delimiter: str, skip: int) -> int | None:
    """A place well below the header from which a large file can be read in blocks, if there is one."""
    if len(data) < _BLOCK_BYTES or encoding not in _ASCII_SAFE or delimiter not in ",;\t|":
        return None
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        return None
    start = sum(map(len, islice(io.BytesIO(data), skip + 2 * HEAD_ROWS)))
    return None if data.count(b'"', 0, start) % 2 else start


def _read_blocks(data: bytes, start: int, encoding: str, delimiter: str, body: Body) -> None:
    encoding, lines = encoding.removesuffix("-sig"), data.count(b"\n", 0, start)
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        block = data[start:end].replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n"
        if cells := split_block(block, delimiter, body.width, encoding):
            body.add_block(lines + 1, *cells)
        else:
            if b'"' in block:  # A quoted cell may run past the end of this block.
                end = len(data)
            body.read(split_records(_text(data[start:end], encoding), body.name, delimiter, skipped=lines))
        start, lines = end, lines + block.count(b"\n")


def split_records(
    lines: Iterable[str], name: str, delimiter: str, quotes: bool = True, skipped: int = 0
) -> Iterator[Record]:
    """Each row with the line that it starts on, given that ``skipped`` lines came before."""
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        strict=True,
        skipinitialspace=delimiter != " ",
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
    )
    line = first = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + first
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{name}, line {line}: a cell is over the limit on length. Look for a quotation mark that "
                "is never closed or, if the text is that long, raise the limit with --limit text_length=N."
            ) from None
        raise _BrokenQuotes(
            f"{name}, line {line}: a quotation mark opens a cell but does not close it. The file may be cut "
            'short; otherwise put the whole cell in quotes and double the quotes inside it ("").'
        ) from None


def _text(data: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding=encoding)


def _named(delimiter: str) -> str:
    spelled = {name: character for character, name in DELIMITER_NAMES.items()} | {"\\t": "\t", "space": " "}
    character = spelled.get(delimiter.lower(), delimiter)
    if len(character) != 1 or character in '"\r\n':
        raise InputError(f"--delimiter {delimiter!r} must be one character, or one of: {', '.join(spelled)}.")
    return character


def _detect(sample: str, expect: Collection[str]) -> str:
    scores = {delimiter: _score(sample, delimiter, expect) for delimiter in ",;\t|" if delimiter in sample}
    best = max(scores, key=scores.__getitem__, default=ONE_COLUMN)
    return best if scores and scores[best] > (0, 0, 0) else ONE_COLUMN


def _score(sample: str, delimiter: str, expect: Collection[str]) -> tuple[float, float, float]:
    """How well a delimiter explains the first rows: known names, then even rows, then width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
        rows.extend(islice(filter(reach, reader), HEAD_ROWS))
    if not rows:
        return 0, 0, 0
    start = header_index(rows, expect)
    width, known = len(rows[start]), expected_names(rows[start], expect)
    # Commas in sentences are followed by a space; commas between cells seldom are.
    unquoted = _QUOTED.sub("", sample[:100_000])
    prose = unquoted.count(delimiter + " ") * 2 > unquoted.count(delimiter)
    even = sum(1 if len(cells) == width else 0.5 * (1 < len(cells) < width) for cells in rows[start:])
    if width < 2 or (prose and not known and (start or even < 0.9 * len(rows))):
        return 0, 0, 0
    return known if known > 1 else 0, even / len(rows) - 0.1 * prose, width
