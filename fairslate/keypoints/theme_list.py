"""The list in which a facilitator renames, merges, drops and supplies themes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairslate.core.arrays import Floats
from fairslate.core.errors import InputError
from fairslate.scenarios.readers.tables import Table, parse_number, read_table

#: In format 1, `found` held a theme's typical words. Now it holds a sentence. Both are read alike.
FORMAT = 2
FIELDS = ("question", "found", "name", "description", "generated")
# A row whose label is not found again takes a theme whose passages are this like the label, on average,
# and any other that is at least this share as like it.
_LEAST_LIKE, _NEARLY = 0.08, 0.6


@dataclass(frozen=True)
class Listed:
    """A theme that was `found` under that label, or else one that is supplied.

    Themes of one `name` are merged, and one with no name is dropped. An empty `question` means every one.
    `generated` is the name that a model gave it, if any.
    """

    question: str = ""
    found: str = ""
    name: str = ""
    description: str = ""
    generated: str = ""

    @property
    def text(self) -> str:
        """What the row's theme is recognised by."""
        return self.found or ". ".join(filter(None, (self.name, self.description)))


def read_theme_list(source: Any) -> list[Listed]:
    """From a table, or from a list of names."""
    if isinstance(source, list | tuple):
        if not source or not all(isinstance(name, str) and name.strip() for name in source):
            raise InputError("[[--theme-list]] takes a file, or a list of one or more names.")
        return [Listed(name=name) for name in source]
    table = read_table(source, expect=(*FIELDS, "theme"))
    if any((parse_number(cell) or 0) > FORMAT for cell in cells_under(table, "format")):
        raise InputError(f"{table.name} is a theme list of a later format than {FORMAT}. Upgrade fairslate.")
    named = table.header[table.require("name", "theme")]
    columns = [cells_under(table, named if name == "name" else name) for name in FIELDS]
    if not (
        listed := [each for row in zip(*columns, strict=True) if (each := Listed(*row)).name or each.found]
    ):
        raise InputError(f"{table.name} lists no theme. Give each a row, with its name under `name`.")
    return listed


def cells_under(table: Table, header: str) -> list[str]:
    """A column of a file that fairslate wrote and someone edited. It is blank if the file lacks it."""
    if (place := table.find(header)) is None:
        return [""] * len(table)
    # An apostrophe keeps a spreadsheet from running a cell as a formula.
    return [cell[1:] if cell[:2] in ("'=", "'+", "'-", "'@") else cell for cell in table.texts(place)]


def rows_for(labels: Sequence[str], listed: Sequence[Listed], like: Floats) -> tuple[list[Listed], list[int]]:
    """A row for each found theme, and the places in `listed` of the rows that no found theme has taken.

    `like` is found themes × `listed`. Labels change when more answers come in, so a row whose label is not
    found again goes to the themes that are most like it. A theme with no row keeps its label.
    """
    exact = {row.found: place for place, row in enumerate(listed) if row.found in labels}
    stale = np.array([bool(row.found) and row.found not in exact for row in listed], bool)
    like = like * stale * np.array([label not in exact for label in labels], bool)[:, None]
    like = like * (like >= np.maximum(_LEAST_LIKE, _NEARLY * like.max(axis=0, initial=0)))
    rows, taken = [], set()
    for label, likes in zip(labels, like, strict=True):
        place = exact.get(label, int(likes.argmax()) if likes.any() else -1)
        row = listed[place] if place >= 0 else Listed(found=label, name=label)
        rows.append(replace(row, found=label, name=row.name if _is_edited(row, listed) else label))
        taken.add(place)
    left = [at for at, row in enumerate(listed) if at not in taken and row.name and _is_edited(row, listed)]
    return rows, left


def _is_edited(row: Listed, listed: Sequence[Listed]) -> bool:
    """Whether a row has a name of the facilitator's, or another row has been merged into it."""
    return row.name != row.found or any(other.name == row.name and other is not row for other in listed)
