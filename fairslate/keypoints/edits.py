"""The facilitator's word on single answers: another theme, another side, or never to be quoted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.keypoints.sides import SIDES
from fairslate.keypoints.theme_list import cells_under
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import plain_id, read_table

NO_THEME, NO_ANSWER = "(no theme)", "(no answer)"


@dataclass(frozen=True)
class Edit:
    """A participant's answer goes to the theme of this name, or to this side. None changes nothing.

    With a `passage`, only that part of the answer moves. An empty `question` means every one.
    """

    participant: str
    question: str
    passage: str
    theme: str | None
    side: str | None


def read_edits(source: Any) -> list[Edit]:
    """From an edited `themes.csv`, or any table with `participant` and a `theme` or a `side`.

    Where the table has `found_theme` and `found_side`, only the cells that differ from those are edits.
    """
    names = ("participant", "question", "passage", "theme", "found_theme", "side", "found_side")
    table = read_table(source, expect=names)
    table.require("participant")
    table.require("theme", "side")
    edits = []
    for who, question, passage, theme, found_theme, side, found_side in zip(
        *(cells_under(table, name) for name in names), strict=True
    ):
        if (side := side.lower()) not in ("", *SIDES):
            raise InputError(
                f"{table.name} puts participant {who} on the side {side!r}. Write for, against or neither."
            )
        moved = (theme or NO_THEME) if theme != found_theme else None
        if moved or (side and side != found_side):
            edits.append(Edit(plain_id(who), question, passage, moved, side if side != found_side else None))
    return edits


def read_withheld(listed: Any) -> list[str]:
    """The phrases in a list, or in a file with one on each line."""
    if listed is None or isinstance(listed, list | tuple):
        return list(listed or ())
    return decode(InputFile(Path(listed)).read(), str(listed))[0].splitlines()
