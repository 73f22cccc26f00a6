"""Everything that a user can say about how an input is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from fairslate.core.scenario import Scenario
from fairslate.scenarios.readers.limits import Limits
from fairslate.scenarios.readers.tables.options import DETECT, TableOptions

Names = str | int | Iterable[str | int] | None
"""One name, or several."""


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of :func:`fairslate.load`, which describes them. None and ``()`` mean "detect it"."""

    min_votes: int | None = None
    exclude: tuple[str, ...] = ()
    profile: tuple[str, ...] = ()
    candidate: tuple[str, ...] = ()
    flip_votes: bool | None = None
    title: str | None = None
    format: str | Callable[[Path], Scenario] | None = None
    shape: str | None = None
    participant_column: str | None = None
    statement_column: tuple[str, ...] = ()
    vote_column: str | None = None
    question_column: str | None = None
    text_column: tuple[str, ...] = ()
    attribute_column: tuple[str, ...] = ()
    ignore_column: tuple[str, ...] = ()
    skip_question: tuple[str, ...] = ()
    scale: str | tuple[int, int] | None = None
    approving: str | int | None = None
    table: TableOptions = DETECT

    @property
    def limits(self) -> Limits:
        return self.table.limits


def listed(names: Names) -> tuple[str, ...]:
    """Names as a tuple of strings, whether one was given or many."""
    if names is None:
        return ()
    return (
        (str(names),) if isinstance(names, str) or not isinstance(names, Iterable) else tuple(map(str, names))
    )
