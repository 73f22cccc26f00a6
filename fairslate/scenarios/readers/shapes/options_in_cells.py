"""Tick boxes and rankings, whose statements are the options that stand in the cells."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fairslate.scenarios.readers.shapes.columns import NO_TICKS, Column
from fairslate.scenarios.readers.tables import header_key
from fairslate.scenarios.readers.vocabulary import BLANK, is_unseen, parse_vote, spelling

_SEPARATORS = (";", "\n", "|", ",")
_MOST_OPTIONS = 40


def joined_options(column: Column, surely: bool = False) -> tuple[str, ...]:
    """The options that cells combine, such as "Parks, Buses". Empty if the cells are something else."""
    if not surely and (column.kind or len(column.counts) < 3):
        return ()
    for separator in _SEPARATORS:
        lists = {cell: [p.strip() for p in cell.split(separator) if p.strip()] for cell in column.counts}
        if not any(parts[1:] for parts in lists.values()):
            continue
        cells, times = defaultdict(set), Counter[str]()
        for cell, parts in lists.items():
            times.update(dict.fromkeys(parts, column.counts[cell]))
            for part in parts:
                cells[part].add(cell)
        combined = [part for part in cells if len(cells[part]) > 1 + (len(lists) > 12)]
        covered = sum(times[part] for part in combined) >= 0.8 * times.total()
        several = sum(column.counts[cell] for cell, parts in lists.items() if parts[1:])
        if surely or (
            covered and 2 <= len(combined) <= _MOST_OPTIONS and 10 * several >= column.counts.total()
        ):
            options = _whole_options(separator, list(lists.values()), cells)
            return tuple(o for o, part in options.items() if surely or times[part] > 1 or part in combined)
    return tuple(column.counts) if surely else ()


def _whole_options(separator: str, lists: list[list[str]], cells: dict[str, set[str]]) -> dict[str, str]:
    """Each option with its first part. Parts that only ever follow each other are one option with a comma."""
    after = defaultdict(set)
    for parts in lists:
        for part, following in zip(parts, [*parts[1:], ""], strict=True):
            after[part].add(following)
    tail = {
        part: following
        for part, (following, *others) in after.items()
        if separator == "," and following and not others and cells[part] == cells[following]
        # Two options can be ticked by the same few people, but each of them opens with a capital.
        if not following[0].isupper() or len(cells[part]) > 8
    }
    options = {}
    for first in (part for part in cells if part not in tail.values()):
        whole = [first]
        while whole[-1] in tail and len(whole) < _MOST_OPTIONS:
            whole.append(tail[whole[-1]])
        options[", ".join(whole)] = first
    return options


def _find_options(options: Sequence[str], cells: Sequence[str]) -> list[list[int]]:
    """For each cell, the options that it names, in its own order."""
    key = {re.sub(r"\s*,\s*", ",", option.casefold()): place for place, option in enumerate(options)}
    either = "|".join(map(re.escape, sorted(key, key=len, reverse=True)))
    pattern = re.compile(rf"(?:^|(?<=[;,|\n]))\s*({either})\s*(?=$|[;,|\n])")
    return [
        [key[name] for name in pattern.findall(re.sub(r"\s*,\s*", ",", cell.casefold()))] for cell in cells
    ]


def is_ranking(column: Column, options: Sequence[str]) -> bool:
    """Whether every cell lists all the options, in some order."""
    return all(len(named) == len(options) for named in _find_options(options, list(column.counts)))


def written_in(column: Column, options: Sequence[str]) -> int:
    """How many people wrote something of their own beside the options."""
    cells = list(column.tally)
    known = (
        header_key("".join(options[place] for place in named)) for named in _find_options(options, cells)
    )
    return sum(column.tally[cell] for cell, key in zip(cells, known, strict=True) if header_key(cell) != key)


def read_box(column: Column) -> NDArray[np.int8]:
    """For each row, 1 for a tick and 0 for none. Where "no" has a mark, an empty cell is no answer."""

    def is_unticked(cell: str) -> bool:
        return spelling(cell) in NO_TICKS or parse_vote(cell) == -1

    empty = BLANK if any(map(is_unticked, column.tally)) else 0
    return column.table.convert(
        column.position,
        lambda cell: empty if is_unseen(cell) else int(not is_unticked(cell)),
        np.int8,
        "a tick",
    )


def read_ticks(column: Column, options: Sequence[str]) -> NDArray[np.int8]:
    """Options × rows. 1 for a tick and 0 for none, unless the person skipped the question."""
    labels = column.table.labels(column.position)
    votes = np.zeros((len(options), len(labels.values)), np.int8)
    for place, named in enumerate(_find_options(options, labels.values)):
        votes[named, place] = 1
    votes[:, [is_unseen(cell) for cell in labels.values]] = BLANK
    return votes[:, labels.codes]


def read_ranks(columns: Sequence[Column], options: Sequence[str]) -> NDArray[np.int8]:
    """Options × rows, from one list or from a column for each place. First place is the top level."""
    levels = np.full((len(options), len(columns[0].table)), BLANK, np.int8)
    for start, column in enumerate(columns):
        labels = column.table.labels(column.position)
        own = np.full((len(options), len(labels.values)), BLANK, np.int8)
        for place, named in enumerate(_find_options(options, labels.values)):
            own[named, place] = np.maximum(1, len(options) - start - np.arange(len(named)))
        levels = np.maximum(levels, own[:, labels.codes])
    # What somebody left out of their ranking comes last.
    return np.where((levels == BLANK) & (levels != BLANK).any(axis=0), np.int8(1), levels)


def never_repeat(columns: Sequence[Column]) -> bool:
    """Whether these columns share a few values, and no row has one twice, as the places of a ranking do."""
    values = set().union(*(column.counts for column in columns))
    if not 2 <= len(columns) <= len(values) <= _MOST_OPTIONS:
        return False
    table = columns[0].table
    block = table.words[table.cells[:500, [column.position for column in columns]]].tolist()
    rows = [row for cells in block if len(row := [cell for cell in cells if cell in values]) > 1]
    shared = sum(len(column.counts) for column in columns) >= 1.5 * len(values)
    return shared and len(rows) >= 8 and all(len(set(row)) == len(row) for row in rows)
