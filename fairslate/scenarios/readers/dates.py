"""When a conversation took place, for the report's first page."""

import re
from datetime import UTC, date, datetime

from fairslate.scenarios.readers.tables import Table

_MOST_ROWS = 300_000
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b")
_EPOCH = re.compile(r"1\d{9}(\d{3})?")


def period(what: str, table: Table, column: int | None) -> str:
    """A sentence with the first and last day of a column, or nothing unless they are beyond doubt."""
    cells = [] if column is None or len(table) > _MOST_ROWS else list(filter(None, table.distinct(column)))
    if all(map(_EPOCH.fullmatch, cells)):
        days = {datetime.fromtimestamp(int(end(cells)[:10]), UTC).date() for end in (min, max) if cells}
    else:
        starts = {cell[:11] for cell in cells}
        forms = ((_YEAR_FIRST, (1, 2, 3)), (_YEAR_LAST, (3, 2, 1)), (_YEAR_LAST, (3, 1, 2)))
        readings = {found for pattern, order in forms if (found := _days(starts, pattern, order))}
        days = set(*readings) if len(readings) == 1 else set()
    if not days:
        return ""
    first, last = (f"{day.day} {day:%B %Y}" for day in (min(days), max(days)))
    return f"{what} on {first}" if first == last else f"{what} from {first} to {last}"


def _days(cells: set[str], pattern: re.Pattern[str], order: tuple[int, int, int]) -> frozenset[date]:
    try:
        return frozenset(date(*map(int, pattern.match(cell).group(*order))) for cell in cells)  # type: ignore[union-attr]
    except (AttributeError, ValueError):
        return frozenset()
