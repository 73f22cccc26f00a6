"""CSV and its relatives: find the delimiter, then stream the rows."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Final

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.tables.assemble import assemble
from fairslate.scenarios.readers.tables.body import Body
from fairslate.scenarios.readers.tables.header import HEAD_ROWS, Record, expected_names, header_index, reach
from fairslate.scenarios.readers.tables.table import Table

ONE_COLUMN = "\x1f"
DELIMITER_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", ONE_COLUMN: "none"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_SAMPLE_CHARACTERS = 1 << 20
_LARGE = 1 << 20  # Fewer bytes are read before pyarrow could be imported.


class _BrokenQuotes(InputError):
    """A quoted cell does not end where a cell should."""


def read_delimited(
    data: bytes, encoding: str, name: str, options: ReadOptions, expect: Collection[str], headerless: bool
) -> Table:
    """The table in UTF-8 `data`, from a file that was saved in `encoding`."""
    # The csv module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(min(2**31 - 1, max(csv.field_size_limit(), 2 * options.limits.text_length)))
    sample = _text(data).read(_SAMPLE_CHARACTERS)
    hint = _EXCEL_HINT.match(sample)
    skip = max(bool(hint), (options.header_row or 1) - 1)
    if options.delimiter:
        delimiter = _delimiter_name(options.delimiter)
    else:
        delimiter = _delimiter_name(hint[1]) if hint else _detect(sample.split("\n", skip)[-1], expect)

    lines = data.count(b"\n")
    options.limits.check("lines", lines, name, "lines")
    kind = "TSV" if delimiter == "\t" else "CSV"
    origin = {"format": kind, "encoding": encoding, "delimiter": DELIMITER_NAMES.get(delimiter, delimiter)}

    def parse(quotes: bool, upto: int | None = None, rest: Callable[[Body], None] | None = None) -> Table:
        records = split_records(islice(_text(data[:upto]), skip, None), name, delimiter, quotes, skip)
        return assemble(records, name, options, expect, headerless, lines, rest, **origin)

    if start := _bulk_start(data, delimiter, skip):
        from fairslate.scenarios.readers.tables import arrow

        with suppress(_BrokenQuotes, arrow.Irregular):
            return parse(True, start, partial(arrow.read_rows, data, start, delimiter))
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


def _bulk_start(data: bytes, delimiter: str, skip: int) -> int | None:
    """A place well below the header from which pyarrow can read a large file, if there is one."""
    old_mac = b"\r" in data and data.count(b"\r") != data.count(b"\r\n")
    if len(data) < _LARGE or delimiter not in ",;\t|" or old_mac:
        return None
    lines = io.BytesIO(data)
    start = sum(map(len, islice(lines, skip + 2 * HEAD_ROWS)))
    quotes = data.count(b'"', 0, start)
    while quotes % 2 and (line := lines.readline()):  # Not in the middle of a cell.
        start, quotes = start + len(line), quotes + line.count(b'"')
    return start


def split_records(
    lines: Iterable[str], name: str, delimiter: str, quotes: bool = True, skipped: int = 0
) -> Iterator[Record]:
    """Each row with the line that it starts on, given that ``skipped`` lines came before."""
    quoting: Final = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(
        lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != " ", quoting=quoting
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
                "is never closed or, if the text is that long, raise the limit with "
                "[[--limit text_length=N]]."
            ) from None
        raise _BrokenQuotes(
            f"{name}, line {line}: a quotation mark opens a cell but does not close it. The file may be cut "
            'short; otherwise put the whole cell in quotes and double the quotes inside it ("").'
        ) from None


def _text(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")


def _delimiter_name(delimiter: str) -> str:
    spelled = {name: character for character, name in DELIMITER_NAMES.items()} | {"\\t": "\t", "space": " "}
    character = spelled.get(delimiter.lower(), delimiter)
    if len(character) != 1 or character in '"\r\n':
        raise InputError(
            f"[[--delimiter]] {delimiter!r} must be one character, or one of: {', '.join(spelled)}."
        )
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
