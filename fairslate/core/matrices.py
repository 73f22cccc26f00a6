"""Tables that a caller hands over: participants × statements, as arrays or as DataFrames with names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fairslate.core.arrays import Floats
from fairslate.core.errors import InputError
from fairslate.core.ids import NumberedIds
from fairslate.core.persona import Attribute
from fairslate.core.statement import Statement


@dataclass(frozen=True, eq=False)
class GivenChances:
    """The caller's own predictions, with NaN for none. They go by ids, so any subset can use them."""

    participants: Sequence[str]
    statements: Sequence[str]
    table: Floats

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{id: place for place, id in enumerate(ids)} for ids in (self.participants, self.statements)]

    def for_ids(self, participants: Sequence[str], statements: Sequence[str]) -> Floats:
        """Statements × participants, with NaN where nothing was given."""
        rows, columns = (
            [places.get(id, -1) for id in ids]
            for places, ids in zip(self._places, (participants, statements), strict=True)
        )
        return np.pad(self.table, (0, 1), constant_values=np.nan)[np.ix_(rows, columns)].T


def names_in(table: Any, n: int, m: int) -> tuple[Sequence[str], tuple[Statement, ...]]:
    """The participants and statements: a DataFrame's index and columns, or else numbers from "0"."""
    if not hasattr(table, "columns"):
        return NumberedIds(n), tuple(Statement(str(j)) for j in range(m))
    people, ids = tuple(map(str, table.index)), list(map(str, table.columns))
    if len(set(people)) < n or len(set(ids)) < m:
        raise InputError("The DataFrame repeats a name in its index or columns. Give each its own.")
    return people, tuple(Statement(id, "" if id.isdecimal() else id) for id in ids)


def attributes_in(table: Any, participants: Sequence[str]) -> tuple[Attribute, ...]:
    """From a DataFrame that is indexed by participant, or a mapping from each name to everyone's values."""
    if table is None:
        return ()
    import pandas as pd

    frame = pd.DataFrame(table)
    if hasattr(table, "columns") and not isinstance(participants, NumberedIds):
        frame = frame.set_axis(frame.index.map(str))
        if frame.index.has_duplicates or not pd.Index(participants).isin(frame.index).all():
            raise InputError("The attributes need one row for each participant, under the same index.")
        frame = frame.loc[list(participants)]
    if len(frame) != len(participants):
        raise InputError(f"There are attributes for {len(frame):,} people, not {len(participants):,}.")
    return tuple(
        Attribute.of(str(name), (None if pd.isna(value) else str(value) for value in values))
        for name, values in frame.items()
    )


def chance_matrix(chances: ArrayLike) -> Floats:
    try:
        matrix = np.asarray(chances, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("Chances must be numbers, with as many in every row.") from error
    if matrix.ndim != 2 or 0 in matrix.shape or ((matrix < 0) | (matrix > 1)).any():
        raise InputError("Chances must be participants × statements, each from 0 to 1, or NaN if unknown.")
    return matrix


def boolean_matrix(approvals: ArrayLike) -> np.ndarray:
    try:
        matrix = np.asarray(approvals)
    except ValueError as error:
        raise InputError("Approvals must have the same number of statements in every row.") from error
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(
            f"Approvals must be participants × statements, one or more of each, not {matrix.shape}."
        )
    if matrix.dtype != np.bool_ and not ((matrix == 0) | (matrix == 1)).all():
        raise InputError(
            "Approvals must all be true or false (1 or 0). For votes with gaps, use Scenario.from_chances."
        )
    return matrix.astype(np.bool_, copy=False)
