"""The columns of a table that have no role yet."""

from collections.abc import Iterable

from fairslate.core.column_map import MappedColumn
from fairslate.core.errors import InputError
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.tables import Table, quote


def places_of(entry: MappedColumn, table: Table) -> list[int]:
    words = entry.header.split()
    places = [place for place, header in enumerate(table.header) if header.split() == words]
    return [entry.column - 1] if entry.column - 1 in places else places


class Unclaimed:
    """Each column is taken once, so none plays two parts."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = {position: Column(table, position) for position in range(len(table.header))}

    def peek(self, known: Iterable[str]) -> Column | None:
        found = (self.table.find(name) for name in known)
        return next((self.columns[position] for position in found if position in self.columns), None)

    def take(self, column: Column | None) -> Column | None:
        return column and self.columns.pop(column.position)

    def take_all(self, columns: Iterable[Column]) -> list[Column]:
        return [self.columns.pop(column.position) for column in list(columns)]

    def named(self, given: Iterable[str], option: str) -> list[Column]:
        """The columns that the user named: by header, by number from 1, or by a unique part of a header."""
        found = []
        for name in dict.fromkeys(filter(None, given)):
            position = self._position(name, option)
            if position not in self.columns:
                raise InputError(f"{option} {quote(name)}: another option already names that column.")
            found.append(self.columns.pop(position))
        return found

    def one_named(self, name: str | None, option: str) -> Column | None:
        return self.named([name], option)[0] if name else None

    def mapped(self, entries: Iterable[MappedColumn]) -> dict[Column, MappedColumn]:
        """The columns that a map settles. Its lines are matched by header, and by number among equal ones."""
        found = {}
        for entry in entries:
            places = places_of(entry, self.table)
            if len(places) != 1:
                raise InputError(
                    f"[[--columns]]: {self.table.name} has {len(places) or 'no'} columns headed "
                    f"{quote(entry.header)}. Correct that line of the map, or delete it."
                )
            if entry.kind != "unclear" and places[0] in self.columns:
                found[self.columns.pop(places[0])] = entry
        return found

    def _position(self, name: str, option: str) -> int:
        header = self.table.header
        if name not in header and name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(header):
            return int(name) - 1
        position = header.index(name) if header.count(name) == 1 else self.table.find(name)
        partial = [place for place, text in enumerate(header) if name.casefold() in text.casefold()]
        if position is None and len(partial) != 1:
            return self.table.require(name, option=option)
        return partial[0] if position is None else position
