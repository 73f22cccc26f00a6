"""The list in which a facilitator renames, merges, drops and supplies themes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairslate.core.arrays import Floats, Integers
from fairslate.core.errors import InputError
from fairslate.keypoints.space import Space
from fairslate.scenarios.readers.tables import read_table

FORMAT = 1
FIELDS = ("question", "found", "name", "description", "generated")
#: A passage joins a supplied theme only if it is at least this like it.
LEAST_LIKE = 0.03
_BEST_MATCHES, _LENDS = 5, 0.1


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
        return ". ".join(dict.fromkeys(filter(None, (self.name, self.found, self.description))))


def read_theme_list(source: Any) -> list[Listed]:
    """From a table, or from a list of names."""
    if isinstance(source, list | tuple):
        if not source or not all(isinstance(name, str) and name.strip() for name in source):
            raise InputError("[[--theme-list]] takes a file, or a list of one or more names.")
        return [Listed(name=name) for name in source]
    table = read_table(source, expect=(*FIELDS, "theme"))
    if (column := table.find("format")) is not None and set(table.texts(column)) - {"", str(FORMAT)}:
        raise InputError(f"{table.name} is a theme list of a later format than {FORMAT}. Upgrade fairslate.")
    places = [table.require("name", "theme") if name == "name" else table.find(name) for name in FIELDS]
    columns = [[""] * len(table) if place is None else table.texts(place) for place in places]
    # An apostrophe keeps a spreadsheet from running a cell as a formula.
    cells = (
        [c[1:] if c[:2] in ("'=", "'+", "'-", "'@") else c for c in row] for row in zip(*columns, strict=True)
    )
    if not (listed := [each for row in cells if (each := Listed(*row)).name or each.found]):
        raise InputError(f"{table.name} lists no theme. Give each a row, with its name under `name`.")
    return listed


def likeness(passages: Space, supplied: Space) -> Floats:
    """Passages × supplied themes. A name is short, so its best matches lend it their words."""
    direct = passages.similarities(supplied)
    best, lenders = direct.argmax(axis=1), np.full(len(passages), -1)
    for number in range(len(supplied)):
        mine = np.flatnonzero((best == number) & (direct[:, number] >= _LENDS))
        lenders[mine[np.argsort(-direct[mine, number])[: max(_BEST_MATCHES, len(mine) // 2)]]] = number
    lent = passages.similarities(passages.means(lenders, len(supplied)))
    # Words that every answer uses are no sign of any theme.
    return (direct + lent - passages.similarities(passages.means(np.zeros_like(lenders), 1))) / 2


def apply_theme_list(
    theme: Integers, fit: Floats, labels: Sequence[str], listed: Sequence[Listed], like: Floats
) -> tuple[Integers, list[Listed]]:
    """Each passage's place in the new list. `like` has a column for each of `listed`.

    A found theme that the list leaves out stays, unless the list keeps none: it is then a code book.
    A row whose theme was not found again, as when more answers have come in, counts as supplied.
    """
    rows = {each.found: place for place, each in enumerate(listed) if each.found in labels}
    unlisted = [Listed(found=label, name=label) for label in labels if rows and label not in rows]
    rows |= {each.found: len(listed) + place for place, each in enumerate(unlisted)}
    places = np.array([*(rows.get(label, -1) for label in labels), -1])[theme]
    if supplied := [place for place, each in enumerate(listed) if each.found not in labels]:
        best, nearest = like[:, supplied].max(axis=1), np.array(supplied)[like[:, supplied].argmax(axis=1)]
        places = np.where(best >= np.maximum(LEAST_LIKE, fit * (places >= 0)), nearest, places)
    return places, [*listed, *unlisted]
