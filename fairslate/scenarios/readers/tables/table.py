"""A table of text cells that remembers where each row came from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.scenarios.readers.tables.cells import header_key, is_missing, parse_number, plain_id, quote


@dataclass(frozen=True, eq=False)
class Labels:
    """A column as its distinct values, in order of first appearance, and each row's index into them."""

    values: list[str]
    codes: Integers

    def among(self, names: Iterable[str]) -> NDArray[np.int32]:
        """The position of each row's value in `names`, or -1."""
        places = {name: place for place, name in enumerate(names)}
        return np.array([places.get(value, -1) for value in self.values], np.int32)[self.codes]


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of trimmed text under a header. Columns are addressed by position: see :meth:`find`.

    Cells are indices into ``words``, so millions of votes are parsed once for each distinct spelling.
    """

    name: str
    header: tuple[str, ...]
    cells: NDArray[np.int32]
    words: NDArray[Any]
    lines: NDArray[np.int32]
    """The line of the file, or row of the sheet, on which each row starts."""
    format: str
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_line: int = 0
    short_header: tuple[str, ...] = ()
    """Qualtrics' short names (``Q3_1``), where ``header`` holds the questions' wording."""
    notes: tuple[str, ...] = ()
    value_labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By short name, the answers that an SPSS or Stata file declares, in the order of their codes."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def file_name(self) -> str:
        """The name without its folders, for notes, which a public report repeats."""
        return PurePath(self.name).name

    def rows(self, keep: NDArray[Any]) -> Table:
        """The same table with only these rows."""
        return replace(self, cells=self.cells[keep], lines=self.lines[keep])

    def find(self, *names: str) -> int | None:
        """The column with the first of ``names`` that the table has, whatever its case and punctuation."""
        for header in (self.header, self.short_header):
            keys = [header_key(name) for name in header]
            for name in names:
                key = header_key(name)
                matches = [column for column, found in enumerate(keys) if key and found == key]
                if any(self.texts(other) != self.texts(matches[0]) for other in matches[1:]):
                    numbers = " and ".join(str(column + 1) for column in matches)
                    raise InputError(
                        f"{self.name}: columns {numbers} are both called {quote(name)}. Rename one of them."
                    )
                if matches:
                    return matches[0]
        return None

    def require(self, *names: str, option: str | None = None) -> int:
        """As :meth:`find`, but a missing column is an error, which names ``option`` as the way out."""
        column = self.find(*names)
        if column is None:
            advice = f"Name the right one with {option}." if option else "Check the file's header."
            raise InputError(
                f"{self.name} has no column called {quote(names[0])}. Its columns are "
                f"{self.describe_columns()}. {advice}"
            )
        return column

    def describe_columns(self) -> str:
        """The first few column names, for a message."""
        more = f" and {len(self.header) - 12:,} more" if len(self.header) > 12 else ""
        return ", ".join(quote(name, 40) for name in self.header[:12]) + more

    def where(self, row: int, column: int | None = None) -> str:
        """``votes.csv, line 12, column 'vote'``: how an error message starts."""
        place = f"{self.name}, {'row' if self.encoding is None else 'line'} {self.lines[row]}"
        return place if column is None else f"{place}, column {quote(self.header[column], 40)}"

    def cell(self, row: int, column: int) -> str:
        """The text of one cell."""
        return str(self.words[self.cells[row, column]])

    def texts(self, column: int) -> list[str]:
        """Every cell of a column. An empty cell is ``""``."""
        return self.words[self.cells[:, column]].tolist()

    def distinct(self, columns: int | Sequence[int]) -> list[str]:
        """The distinct cells of one or more columns, in no promised order."""
        return list(dict.fromkeys(self.words[self._used(self.cells[:, columns])].tolist()))

    def labels(self, column: int, clean: Callable[[str], str] | None = None) -> Labels:
        """A column as categories. Cells that ``clean`` makes equal are one category."""
        cells = np.ascontiguousarray(self.cells[:, column])
        first = np.full(len(self.words), len(cells), np.int32)
        np.minimum.at(first, cells, np.arange(len(cells), dtype=np.int32))
        used = cells[np.sort(first[first < len(cells)])]
        words = self.words[used].tolist()
        index: dict[str, int] = {}
        codes = np.empty(len(self.words), dtype=np.int32)
        codes[used] = [index.setdefault(word, len(index)) for word in (map(clean, words) if clean else words)]
        return Labels(list(index), codes[cells])

    def ids(self, column: int) -> Labels:
        """A column of ids, none of which may be empty. ``12.0`` is ``12``."""
        labels = self.labels(column, plain_id)
        if "" in labels.values:
            row = int(np.argmax(labels.codes == labels.values.index("")))
            raise InputError(f"{self.where(row, column)} is empty. Fill it in, or delete the row.")
        return labels

    def unique_ids(self, column: int, what: str = "participant") -> Labels:
        """A column of ids, none of which may come twice."""
        ids = self.ids(column)
        if len(ids.values) < len(self):
            row = int(np.argmax(ids.codes != np.arange(len(self))))
            raise InputError(
                f"{self.where(row)}: {what} {quote(ids.values[ids.codes[row]])} is already on line "
                f"{self.lines[ids.codes[row]]}. Delete one of the two rows."
            )
        return ids

    def convert(
        self, columns: int | Sequence[int], parse: Callable[[str], Any], dtype: DTypeLike, expected: str
    ) -> NDArray[Any]:
        """One column, or a block of them, through ``parse``, which gives None for a cell that it rejects.

        The first rejected cell is an error: "<where>: '<cell>' is not <expected>".
        """
        block = self.cells[:, columns]
        used = self._used(block)
        words = self.words[used].tolist()
        meaning = {word: parse(word) for word in set(words)}
        rejected = [code for code, word in zip(used, words, strict=True) if meaning[word] is None]
        if rejected:
            row, offset = divmod(int(np.isin(block, rejected).argmax()), np.size(columns))
            column = int(np.ravel(columns)[offset])
            message = f"{self.where(row, column)}: {quote(self.cell(row, column))} is not {expected}"
            raise InputError(message if message.endswith(".") else message + ".")
        values = np.zeros(len(self.words), dtype=dtype)
        values[used] = [meaning[word] for word in words]
        return values[block]

    def numbers(self, column: int) -> NDArray[np.float64]:
        """A column of numbers, with NaN for empty cells. ``1``, ``1.0`` and ``1,0`` are the same."""
        words = self.words[self.cells[:, column]]
        # Millions of distinct timestamps are too many to parse one by one.
        if len(words) and np.strings.isdecimal(words).all() and np.strings.str_len(words).max() < 20:
            return words.astype(np.float64)
        expected = "a plain number. Write it with digits and at most a decimal point"
        return self.convert(
            column, lambda c: np.nan if is_missing(c) else parse_number(c), np.float64, expected
        )

    def _used(self, block: NDArray[np.int32]) -> NDArray[np.intp]:
        seen = np.zeros(len(self.words), dtype=bool)
        seen[block] = True
        return np.flatnonzero(seen)
