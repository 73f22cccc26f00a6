"""Ids that are made on demand, so that millions of anonymous voters cost no memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload


@dataclass(frozen=True)
class NumberedIds(Sequence[str]):
    """The ids "0", "1", … of `size` participants."""

    size: int

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[str]:
        return map(str, range(self.size))

    @overload
    def __getitem__(self, position: int) -> str: ...
    @overload
    def __getitem__(self, position: slice) -> list[str]: ...
    def __getitem__(self, position: int | slice) -> str | list[str]:
        if isinstance(position, slice):
            return list(map(str, range(self.size)[position]))
        return str(range(self.size)[position])
