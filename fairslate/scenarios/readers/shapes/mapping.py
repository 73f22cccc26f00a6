"""Read a column map, and make one that says how a table was read."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fairslate.core.column_map import FIELDS, FORMAT, KINDS, MappedColumn
from fairslate.core.errors import InputError
from fairslate.privacy.contacts import blank_out, find_contacts
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.scales import Scale
from fairslate.scenarios.readers.tables import quote, read_table

_GUARD = re.compile(r"^'(?=[-+=@])")  # What keeps a spreadsheet from taking a cell for a formula.
_APPROVAL = {"tick": "a tick", "ticks": "a tick", "options": "a choice", "ranking": "the upper half"}
_WHY = {
    "id": "says whose row it is",
    "text": "written answers",
    "attribute": "describes the person",
    "choice": "a plain question. The kind options makes each answer a statement",
    "weight": "named as a survey weight",
    "private": "could identify people",
    "ignore": "bookkeeping, or empty",
    "votes": "holds votes",
    "rating": "holds graded answers",
    "tick": "one mark, or none",
    "ticks": "fixed options, joined in a cell",
    "options": "one of a few fixed options",
    "ranking": "fixed options, in each person's order",
}


def read_column_map(source: Any) -> tuple[MappedColumn, ...]:
    """The lines of a map: a file, or the `columns` of a scenario's source."""
    if source is None or isinstance(source, tuple | list):
        return tuple(source or ())
    table = read_table(source, expect=FIELDS)
    for name in ("header", "kind"):
        table.require(name)
    places = {name: place for name in (*FIELDS, "format") if (place := table.find(name)) is not None}
    entries = []
    for row in range(len(table)):
        cells: dict[str, Any] = {name: _GUARD.sub("", table.cell(row, at)) for name, at in places.items()}
        if not re.fullmatch(rf"({FORMAT}([.,]0*)?)?", cells.pop("format", "")):
            raise InputError(f"{table.where(row)}: this map is in a newer format. Update fairslate.")
        number, kind = cells.pop("column", ""), cells.pop("kind").casefold()
        if kind not in KINDS:
            raise InputError(f"{table.where(row)}: {quote(kind)} is no kind. Use one of: {', '.join(KINDS)}.")
        entries.append(MappedColumn(int(number[:9]) if number.isdecimal() else 0, kind=kind, **cells))
    return tuple(entries)


def column_map(layout: Layout, scales: Mapping[Column, Scale]) -> tuple[MappedColumn, ...]:
    entries = []
    for column, kind in sorted(layout.roles().items(), key=lambda pair: pair[0].position):
        given = layout.given.get(column)
        why = layout.unclear.get(column) or layout.doubts.get(column) or layout.why.get(column)
        entry = MappedColumn(
            column.position + 1,
            column.header,
            kind,
            " | ".join(layout.options.get(column, ())),
            missing=" | ".join(layout.missing.get(column, ())),
            wording=given.wording if given else "",
            why="set in the map" if given else why or _WHY.get(kind, "named so"),
            approval=_APPROVAL.get(kind, ""),
            examples=() if kind in ("id", "private", "ignore", "time") else _examples(column),
        )
        entry = scales[column].described(entry) if column in scales else entry
        if column in layout.bare:
            # With a scale filled in, the map would settle a direction that nobody has confirmed.
            low, high = scales[column].span[:2]
            why = (
                f"bare numbers. Set its scale to '{low} to {high}', or to '{high} to {low}' if {low} approves"
            )
            entry = replace(entry, scale="", approval="not known", why=why)
        entries.append(replace(entry, kind="unclear") if column in layout.unclear else entry)
    return tuple(entries)


def _examples(column: Column) -> tuple[str, ...]:
    """The two commonest answers."""
    answers = [answer for answer, _ in column.counts.most_common(2)]
    return tuple(blank_out(answer, find_contacts(answer)) for answer in answers)
