"""What a user can say about a table when the guess is wrong."""

from __future__ import annotations

from dataclasses import dataclass

from fairslate.scenarios.readers.limits import DEFAULT_LIMITS, Limits


@dataclass(frozen=True)
class TableOptions:
    """Overrides for the table layer. None means "detect it"."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    """The line or row, counted from 1, that holds the column names; 0 if none does."""
    limits: Limits = DEFAULT_LIMITS


DETECT = TableOptions()
