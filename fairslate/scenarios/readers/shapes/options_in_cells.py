"""Tick boxes and rankings, whose statements are the options that stand in the cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from fairslate.core.question import NO_ANSWER
from fairslate.scenarios.readers.shapes.columns import NO_TICKS, Column
from fairslate.scenarios.readers.vocabulary import is_unseen, parse_vote, spelling

_SEPARATORS = (";", "\n", "|", ",")
_MOST_OPTIONS = 40


def joined_options(column: Column, surely: bool = False) -> tuple[str, ...]:
    """The options that cells combine, such as "Parks, Buses". Empty if the cells are something else."""
    if not surely and (column.kind or len(column.counts) < 3):
        return ()
    for separator in _SEPARATORS:
        if not any(separator in cell for cell in column.counts):
            continue
        lists = {cell: [p.strip() for p in cell.split(separator) if p.strip()] for cell in column.counts}
        cells, times = defaultdict(set), Counter[str]()
        for cell, parts in lists.items():
            times.update(dict.fromkeys(parts, column.counts[cell]))
            for part in parts:
                cells[part].add(cell)
        combined = [part for part in cells if len(cells[part]) > 1 + (len(lists) > 12)]
        covered = sum(times[part] for part in combined) >= 0.6 * times.total()
        later = {part for parts in lists.values() for part in parts[1:]}
        # The "Yes" of "Yes, often" only ever comes first, and the clauses after it open in lower case.
        listed = any(parts[0] in later for parts in lists.values() if parts) or not any(
            map(str.islower, later)
        )
        several = sum(column.counts[cell] for cell, parts in lists.items() if parts[1:])
        enough = 2 <= len(combined) <= _MOST_OPTIONS and 10 * several >= column.counts.total()
        if surely or (covered and listed and enough):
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
        if separator == "," and following and not others
        # Two options may end in the same clause.
        if cells[part] == cells[following]
        or (part[0].isupper() and following[0].islower() and " " in following)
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


def _pattern(options: Sequence[str]) -> re.Pattern[str]:
    """Matches a whole option, the longest first, in a group that is named after its place."""
    either = "|".join(
        f"(?P<_{place}>" + r"\s*,\s*".join(re.escape(part.strip()) for part in option.split(",")) + ")"
        for place, option in sorted(enumerate(options), key=lambda pair: -len(pair[1]))
    )
    return re.compile(rf"(?:^|(?<=[;,|\n]))\s*(?:{either or '(?!)'})\s*(?:$|[;,|\n])", re.IGNORECASE)


def _find_options(options: Sequence[str], cells: Iterable[str]) -> list[list[int]]:
    """For each cell, the options that it names, in its own order."""
    pattern = _pattern(options)
    return [[int(str(found.lastgroup)[1:]) for found in pattern.finditer(cell)] for cell in cells]


def is_ranking(column: Column, options: Sequence[str]) -> bool:
    """Whether every cell lists all the options, in some order."""
    return all(len(named) == len(options) for named in _find_options(options, column.counts))


def written_in(column: Column, options: Sequence[str]) -> list[str]:
    """For each row, what the person wrote beside the options, or ""."""
    pattern = _pattern(options)
    own = column.table.labels(column.position, lambda cell: pattern.sub("", cell).strip(";,| \n"))
    texts = ["" if is_unseen(text) else text for text in own.values]
    return [texts[code] for code in own.codes.tolist()]


def read_box(column: Column) -> NDArray[np.int8]:
    """For each row, 1 for a tick and 0 for none. Where "no" has a mark, an empty cell is no answer."""
    unticked = {cell for cell in column.tally if spelling(cell) in NO_TICKS or parse_vote(cell) == -1}
    marks = {cell: int(cell not in unticked) for cell in column.tally}
    empty = NO_ANSWER if unticked else 0
    return column.table.convert(column.position, lambda cell: marks.get(cell, empty), np.int8, "a tick")


def read_places(columns: Sequence[Column], options: Sequence[str]) -> NDArray[np.int16]:
    """Rows × options: the place from 1 at which each is named, in one list or in a column for each place.

    An option that is not named has 0, and someone who skipped the question has NO_ANSWER throughout.
    """
    places = np.full((len(columns[0].table), len(options)), NO_ANSWER, np.int16)
    for start, column in enumerate(columns, start=1):
        cells = column.table.labels(column.position)
        own = np.zeros((len(cells.values), len(options)), np.int16)
        for code, named in enumerate(_find_options(options, cells.values)):
            own[code, named] = start + np.arange(len(named))
        own[[is_unseen(cell) for cell in cells.values]] = NO_ANSWER
        places = np.where(places > 0, places, np.maximum(places, own[cells.codes]))
    return places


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
