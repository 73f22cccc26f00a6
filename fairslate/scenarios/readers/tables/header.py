"""Find the header among the first rows of a file: below any title, above Qualtrics' extra rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median_high

from fairslate.scenarios.readers.tables.cells import header_key, tidy

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

HEAD_ROWS = 60
_QUALTRICS_NAMES = frozenset({"startdate", "enddate", "responseid", "recordeddate", "ipaddress"})
_PLACEHOLDERS = frozenset({"Response", "Open-Ended Response"})
_CODE = re.compile(r"[^\W\d]{1,10}[ _.]?\d[\w.\[\]]{0,12}")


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
        if known[index] >= 2 or _spans_items(cells, rows[index + 1]):
            return index
        usual = median_high(reaches[index + 1 :])
        # In a single column, only its name tells the header from a title.
        named_below = any(known[index + 1 : 6]) if usual == 1 else expected_names(rows[index + 1][:1], expect)
        if max(known[index + 1 :]) >= 2 or (named_below and not known[index]):
            continue
        filled = sum(bool(cell.strip()) for cell in cells)
        unnamed_index = reaches[index] == 2 == usual
        full = filled >= 2 and (reaches[index] >= usual or filled > max(2, usual / 2))
        if usual == 1 or unnamed_index or full:
            return index
    return len(rows) - 1 if known[len(rows) - 1] else 0


def read_header(rows: Sequence[Sequence[str]], start: int) -> Header:
    """The header that begins at ``rows[start]``, with the rows that survey tools put below it."""
    names = tuple(map(tidy, rows[start]))
    below = [tuple(map(tidy, cells)) for cells in rows[start + 1 : start + 3]]
    import_ids = [any(cell.startswith('{"ImportId"') for cell in cells) for cells in below]
    if import_ids[:1] == [True]:
        return Header(names, start, start + 2)
    data = rows[start + 2 :]
    if data and (_holds_items(names, below[0], data) or _spans_items(names, below[0])):
        return Header(_with_items(names, below[0]), start, start + 2)
    worded = bool(below) and below[0] != names
    worded = worded and (_repeats_qualtrics_names(names, below[0]) or _words_codes(names, below[0], data))
    if not (worded or import_ids[1:] == [True]):
        return Header(names, start, start + 1)
    wording = below[0] + ("",) * len(names)
    questions = tuple(wording[column] or name for column, name in enumerate(names))
    return Header(questions, start, start + 2 + any(import_ids), names)


def _repeats_qualtrics_names(names: Sequence[str], below: Sequence[str]) -> bool:
    pairs = zip(map(header_key, names), map(header_key, below), strict=False)
    return any(lower in _QUALTRICS_NAMES and upper in (lower, "v1") for upper, lower in pairs)


def _spans_items(names: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row holds a few questions, each above the first of its items. Every column has an item."""
    asked = [name for name in names if name.strip()]
    sparse = 2 <= len(asked) <= len(below) / 2 and all(map(str.strip, (names[0], *below)))
    return sparse and 2 * sum("?" in name for name in asked) > len(asked)


def _holds_items(names: Sequence[str], below: Sequence[str], data: Sequence[Sequence[str]]) -> bool:
    """SurveyMonkey writes a question once, and under it each of its items, or "Response"."""
    if not _PLACEHOLDERS.isdisjoint(below[1:]) and not any(_PLACEHOLDERS.intersection(row) for row in data):
        return True
    unnamed = any(item and not name for name, item in zip_longest(names, below, fillvalue=""))
    return bool(names[0]) and not below[0] and unnamed and all(row[0].strip() for row in data[:5])


def _with_items(names: Sequence[str], items: Sequence[str]) -> tuple[str, ...]:
    joined, question = [], ""
    for name, item in zip_longest(names, items, fillvalue=""):
        question = name or question
        joined.append(f"{question} [{item}]" if item and item not in _PLACEHOLDERS else name)
    return tuple(joined)


def _words_codes(names: Sequence[str], below: Sequence[str], data: Sequence[Sequence[str]]) -> bool:
    """Whether a row of codes such as Q1 stands above the questions, which no answer resembles."""
    coded = [place for place, name in enumerate(names[: len(below)]) if _CODE.fullmatch(name)]
    asks = 0
    for place in coded:
        cell, answers = below[place], [row[place].strip() for row in data if row[place:]]
        picked = 3 < len(answers) >= 2 * len(set(answers)) or all(map(str.isdecimal, answers))
        question = cell.endswith(("?", "？")) and not any(answer.endswith("?") for answer in answers[:3])
        longest = max(map(len, answers), default=999)
        asks += question or (picked and len(cell.split()) > 2 and len(cell) > longest)
    return len(coded) > 1 and all(below[place] for place in coded) and 3 * asks >= 2 * len(coded)
