"""Settle repeated votes: the latest counts and, on equal times, the later row."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.core.text import counted
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.tables import Table, parse_number, quote

TIME_COLUMNS = ("timestamp", "modified", "datetime", "time", "created", "created at", "submitted at", "date")
# As seconds this is the year 5138; as milliseconds, 1973.
_SURELY_MILLISECONDS = 1e11
_ROUNDED = re.compile(r"\d([.,]\d{1,7})?[eE]\+?\d+")
_ZONE_NAME = re.compile(r"\(.*\)$|\b(?![AP]M\b)[A-Z]{2,5}\b(?![+-])|\bGMT(?=[+-])")


def latest_rows(
    table: Table,
    rows: NDArray[np.intp],
    pairs: NDArray[np.int64],
    values: NDArray,
    time_columns: Sequence[int],
    log: Log,
) -> NDArray[np.intp]:
    """Those of ``rows`` that count, one for each value in ``pairs`` (a code for participant and statement).

    ``pairs`` and ``values`` run parallel to ``rows``. Times are read only where a vote was changed.
    """
    # Sorting numbers is several times faster than a stable argsort.
    ordered, order = np.divmod(np.sort(pairs * len(rows) + np.arange(len(rows))), max(1, len(rows)))
    last = np.diff(ordered, append=-1) != 0
    if last.all():
        return rows[order]
    group = np.cumsum(last) - last
    contested = np.zeros(group[-1] + 1, np.bool_)
    contested[group[1:][~last[:-1] & (np.diff(values[order]) != 0)]] = True
    winners, disputes = order[last], order[contested[group]]
    winners[contested] = disputes[_latest(table.rows(rows[disputes]), pairs[disputes], time_columns)]
    rule = "the latest counts" if time_columns else "there is no time column, so the later row counts"
    repeats = counted(int((~last).sum()), "vote repeats", "votes repeat")
    log.note(f"{repeats} or change an earlier one by the same person on the same statement: {rule}.")
    return rows[winners]


def _latest(table: Table, pairs: NDArray[np.int64], time_columns: Sequence[int]) -> NDArray[np.intp]:
    def winners(times: NDArray[np.float64]) -> NDArray[np.intp]:
        order = np.lexsort((times, pairs))
        return order[np.diff(pairs[order], append=-1) != 0]

    if not (time_columns and len(table)):
        return winners(np.zeros(len(table)))
    # A spreadsheet saves 1500232652930 as 1.50023E+12, which no longer orders anything.
    column = next((c for c in time_columns if not all(map(_ROUNDED.fullmatch, table.texts(c)))), None)
    if column is None:
        raise InputError(
            f"{table.where(0, time_columns[0])}: a spreadsheet has rounded the times, so it is unclear which "
            "of this person's votes is the latest. Use the original export, or let the later row count with "
            f"[[--ignore-column {quote(table.header[time_columns[0]])}]]."
        )
    first, *others = map(winners, _possible_times(table, column))
    for other in others:
        if (other != first).any():
            raise InputError(
                f"{table.where(first[np.argmax(other != first)], column)}: which of this person's votes is "
                "the latest depends on whether the day or the month comes first. Write dates as 2024-03-31."
            )
    return first


def _possible_times(table: Table, column: int) -> list[NDArray[np.float64]]:
    """The times in a column, once for each way in which its dates can be read."""
    cells = table.texts(column)
    plain = all(cell.isdecimal() and len(cell) < 20 for cell in cells)
    numbers = np.array(list(map(float if plain else parse_number, cells)), dtype=np.float64)
    if not np.isnan(numbers).any():
        return [np.where(numbers > _SURELY_MILLISECONDS, numbers / 1000, numbers)]

    import pandas as pd

    dates = pd.Series([_ZONE_NAME.sub("", cell).strip() if len(cell) < 80 else "" for cell in cells])
    slashed = dates.str.extract(r"^(\d{1,2})[/.-](\d{1,2})[/.-]").astype(float)
    day_first = [first for first in (False, True) if not (slashed[int(first)] > 12).any()]
    readings = []
    for first in day_first if slashed[0].notna().any() and day_first else [False]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            times = pd.to_datetime(dates, format="mixed", dayfirst=first, utc=True, errors="coerce")
        unread = times.isna().to_numpy()
        if unread.any():
            row = int(np.argmax(unread & np.isnan(numbers)))
            raise InputError(
                f"{table.where(row, column)}: {quote(cells[row])} is not a time, and one is needed to tell "
                "which of this person's votes is the latest. Correct it, or let the later row count with "
                f"[[--ignore-column {quote(table.header[column])}]]."
            )
        readings.append((times - times.min()).dt.total_seconds().to_numpy())
    return readings
