"""Collect the rows under a header, compactly enough for millions of them."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.limits import Limits
from fairslate.scenarios.readers.tables.cells import tidy
from fairslate.scenarios.readers.tables.header import Record, reach

_CHUNK_CELLS = 200_000


class Body:
    """The rows under a header, kept in chunks as indices into each chunk's distinct cells."""

    def __init__(self, name: str, width: int, limits: Limits) -> None:
        self.name, self.width, self.limits = name, width, limits
        self.lines = array("i")
        self.short_lines = array("i")
        self.codes = array("i")
        self.words = [np.array([""], dtype=np.dtypes.StringDType())]
        self.word_count = 1

    def read(self, records: Iterator[Record]) -> None:
        flat: list[str] = []
        for line, cells in records:
            if len(cells) == self.width or reach(cells):
                flat += cells if len(cells) == self.width else self._fit(line, cells)
                self.lines.append(line)
            if len(flat) >= _CHUNK_CELLS:
                self._store(flat)
                flat.clear()
        self._store(flat)

    def arrays(self) -> tuple[NDArray[np.int32], NDArray[Any], NDArray[np.int32]]:
        cells = np.frombuffer(self.codes, dtype=np.int32).reshape(-1, self.width)
        return cells, np.concatenate(self.words), np.frombuffer(self.lines, dtype=np.int32)

    def _fit(self, line: int, cells: list[str]) -> list[str]:
        if reach(cells) > self.width:
            raise InputError(
                f"{self.name}, line {line} has {reach(cells)} cells, but the header has {self.width}. Put "
                "quotes around text that holds the delimiter, or use [[--delimiter]] or [[--header-row]]."
            )
        if len(cells) < self.width:
            self.short_lines.append(line)
        return cells[: self.width] + [""] * (self.width - len(cells))

    def _store(self, flat: list[str]) -> None:
        index: dict[str, int] = defaultdict(count().__next__)
        local = np.fromiter(map(index.__getitem__, flat), dtype=np.int32, count=len(flat))
        longest = max(index, key=len, default="")
        if len(longest) > self.limits.text_length:
            line = self.lines[(len(self.codes) + flat.index(longest)) // self.width]
            self.limits.check("text_length", len(longest), f"{self.name}, line {line}", "characters")
        self._append(local, np.array(list(map(tidy, index)), dtype=np.dtypes.StringDType()))

    def add_block(self, lines: NDArray[Any], cells: NDArray[np.int32], words: NDArray[Any]) -> None:
        """Rows that were split elsewhere, with the line on which each starts."""
        self.lines.frombytes(lines.astype(np.int32).tobytes())
        self._append(cells, words)

    def _append(self, cells: NDArray[np.int32], words: NDArray[Any]) -> None:
        self.limits.check("lines", len(self.lines), self.name, "rows or more")
        self.limits.check("cells", len(self.lines) * self.width, self.name, "cells or more")
        # Code 0 is the empty cell in every chunk.
        codes = np.where(words == "", 0, np.arange(len(words)) + self.word_count).astype(np.int32)
        self.codes.frombytes(codes[cells].tobytes())
        self.words.append(words)
        self.word_count += len(words)
