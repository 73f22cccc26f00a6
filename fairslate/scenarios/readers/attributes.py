"""A table's column as an attribute of its rows, and of the people whose rows they are."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fairslate.core.arrays import Integers
from fairslate.core.persona import Attribute
from fairslate.scenarios.readers.tables import Table, is_missing, plain_id


def attribute_of(table: Table, column: int, missing: Collection[str] = ()) -> Attribute:
    """Each row's value. "north", "North" and "NORTH" get the commonest of those spellings, and "N/A" none."""
    cells = table.labels(column, lambda cell: plain_id(" ".join(cell.split())))
    rarest_first = np.argsort(-np.bincount(cells.codes), kind="stable")[::-1]
    usual = {cells.values[code].casefold(): cells.values[code] for code in rarest_first}
    values = (
        "" if is_missing(value) or value in missing else usual[value.casefold()] for value in cells.values
    )
    found = Attribute.of(table.header[column], values)
    return replace(found, codes=found.codes[cells.codes])


def spread(codes: Integers, people: Integers, n: int) -> Integers:
    """The codes of all `n` people, given those of some. The rest get -1, and a person of -1 is nobody."""
    everyone: Integers = np.full((n + 1, *codes.shape[1:]), -1, codes.dtype)
    everyone[people] = codes
    return everyone[:n]
