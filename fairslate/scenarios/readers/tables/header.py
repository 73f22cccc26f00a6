"""Find the header among the first rows of a file: below any title, above Qualtrics' extra rows."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_high

from fairslate.scenarios.readers.tables.cells import header_key, tidy

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

HEAD_ROWS = 60
_QUALTRICS_NAMES = frozenset({"startdate", "enddate", "responseid", "recordeddate", "ipaddress"})


@dataclass(frozen=True)
class Header:
    """Column names, and which of the first rows they took up."""

    names: tuple[str, ...]
    start: int
    stop: int
    short_names: tuple[str, ...] = ()


def reach(cells: Sequence[str]) -> int:
    """How many cells a row has, not counting empty ones at its end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def expected_names(cells: Sequence[str], expect: Collection[str]) -> int:
    """How many of the header keys in ``expect`` a row holds."""
    return len({header_key(cell) for cell in cells[:200] if len(cell) < 60}.intersection(expect))


def header_index(rows: Sequence[Sequence[str]], expect: Collection[str]) -> int:
    """The first of some non-blank rows that is not a title: a row much emptier than those below it."""
    reaches = [reach(cells) for cells in rows]
    known = [expected_names(cells, expect) for cells in rows[:10]] + [0] * len(rows)
    for index, cells in enumerate(rows[:-1]):
        if known[index] >= 2:
            return index
        usual = median_high(reaches[index + 1 :])
        # In a single column, only its name tells the header from a title.
        named_below = any(known[index + 1 : 6]) if usual == 1 else expected_names(rows[index + 1][:1], expect)
        if max(known[index + 1 :]) >= 2 or (named_below and not known[index]):
            continue
        filled = sum(bool(cell.strip()) for cell in cells)
        unnamed_index = reaches[index] == 2 == usual
        if (
            usual == 1
            or unnamed_index
            or (filled >= 2 and (reaches[index] >= usual or filled > max(2, usual / 2)))
        ):
            return index
    return len(rows) - 1 if known[len(rows) - 1] else 0


def read_header(rows: Sequence[Sequence[str]], start: int) -> Header:
    """The header that begins at ``rows[start]``, with the rows that Qualtrics puts below it."""
    names = tuple(map(tidy, rows[start]))
    below = [tuple(map(tidy, cells)) for cells in rows[start + 1 : start + 3]]
    import_ids = [any(cell.startswith('{"ImportId"') for cell in cells) for cells in below]
    if import_ids[:1] == [True]:
        return Header(names, start, start + 2)
    worded = bool(below) and below[0] != names and _repeats_qualtrics_names(names, below[0])
    if not (worded or import_ids[1:] == [True]):
        return Header(names, start, start + 1)
    wording = below[0] + ("",) * len(names)
    questions = tuple(wording[column] or name for column, name in enumerate(names))
    return Header(questions, start, start + 2 + any(import_ids), names)


def _repeats_qualtrics_names(names: Sequence[str], below: Sequence[str]) -> bool:
    pairs = zip(map(header_key, names), map(header_key, below), strict=False)
    return any(lower in _QUALTRICS_NAMES and upper in (lower, "v1") for upper, lower in pairs)
