"""Read a table of texts, each with two options and perhaps a label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.text import counted
from fairslate.preferences.comparison import CLASSES, Comparison, Option, Preference
from fairslate.preferences.mentions import name_key
from fairslate.privacy.contacts import blank_out, find_contacts
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.tables import Table, is_missing, parse_number, plain_id, quote, read_table

_KINDS = ("option", "alternative", "object", "entity", "item", "choice")
_TEXT = ("text", "sentence", "comment", "post", "review", "response", "answer", "body")
_A = (*(f"{kind}_{mark}" for mark in "a1" for kind in _KINDS), "a", "first")
_B = (*(f"{kind}_{mark}" for mark in "b2" for kind in _KINDS), "b", "second")
_LABEL = ("label", "most_frequent_label", "preference", "gold", "preferred", "winner")
_SPELLINGS = {
    Preference.NONE: ("none", "nopreference", "n/a", "neither"),
    Preference.A: ("a", "better", "a>b", "b<a", "prefersa", "aispreferredoverb"),
    Preference.B: ("b", "worse", "a<b", "b>a", "prefersb", "bispreferredovera"),
    Preference.EQUAL: ("equal", "a=b", "tie", "same", "both", "equalpreference", "likesbothequally"),
}
_LABELS = {word: label for label, words in _SPELLINGS.items() for word in words}
_NUMBERS = "0 for none, 1 for A, 2 for B and 3 for equal"


@dataclass(frozen=True)
class Columns:
    """The names of the columns, where the guess is wrong."""

    text: str | None = None
    a: str | None = None
    b: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class ComparisonTable:
    name: str
    rows: tuple[Comparison, ...]
    notes: tuple[str, ...] = ()


def open_table(source: Any, columns: Columns, options: ReadOptions) -> Table:
    named = filter(None, (columns.text, columns.a, columns.b, columns.label))
    return read_table(source, options, expect=(*named, *_TEXT, *_A, *_B, *_LABEL))


def has_pairs(table: Table, columns: Columns) -> bool:
    """Whether each row names its own two options.

    A survey may well have columns called "A" or "Option 1", so only the unmistakable names count.
    """
    lettered = len(_KINDS)
    found = table.find(*_A[:lettered]) is not None and table.find(*_B[:lettered]) is not None
    return bool(columns.a or columns.b) or (found and table.find(*_TEXT) is not None)


def read_comparisons(
    table: Table, columns: Columns, aliases: Sequence[Option] = (), *, training: bool = False
) -> ComparisonTable:
    """The rows of a table. An option that is among `aliases` gets its other names from there.

    A `training` table need not have the columns that were named for the input, and its labels may be the
    `prediction` column that an earlier run wrote.
    """

    def column(given: str | None, usual: Sequence[str], flag: str) -> int:
        names = usual if given is None else (given, *usual) if training else (given,)
        return table.require(*names, option=flag)

    text = column(columns.text, _TEXT, "[[--text-column]]")
    pairless = ", or list the options in a file and give it to [[--options]]" * (not training)
    a = column(columns.a, _A, f"[[--a-column]] and [[--b-column]]{pairless}")
    b = column(columns.b, _B, "[[--b-column]]")
    if len({text, a, b}) < 3:
        raise InputError(f"{table.name}: the text and the two options must be three different columns.")
    if not len(table):
        raise InputError(f"{table.name} has a header but no rows.")
    # Notes end up in reports, which are shared, so they show the file's name and not its path.
    name, notes = Path(table.name).name, list(table.notes)
    if columns.label and not training:
        label: int | None = column(columns.label, (), "[[--label-column]]")
    else:
        label = table.find(*filter(None, [columns.label]), *_LABEL)
    if label is None and training and (label := table.find("prediction")) is not None:
        notes.append(f"The labels in {name} are an earlier run's predictions.")
    if label is not None and any(parse_number(cell) is not None for cell in table.distinct(label)):
        notes.append(f"Labels in {name} are read as {_NUMBERS}.")

    known = {name_key(name): option for option in aliases for name in option.names}
    named = {name: _with_aliases(name, known) for name in table.distinct([a, b])}
    given_id = table.find("id")
    ids = [""] * len(table) if given_id is None else table.texts(given_id)
    cells = zip(table.texts(text), table.texts(a), table.texts(b), ids, strict=True)
    rows = tuple(
        Comparison(
            blank_out(said, find_contacts(said)),  # Names stay, because an option may be one.
            named[first],
            named[second],
            None if label is None else _label(table, row, label, first, second),
            plain_id(own_id) or str(row + 1),
        )
        for row, (said, first, second, own_id) in enumerate(cells)
    )
    if 0 < (unlabelled := sum(row.label is None for row in rows)) < len(rows):
        notes.append(
            f"Without a label in {name}, so not scored or learnt from: {counted(unlabelled, 'row')}."
        )
    return ComparisonTable(name, rows, tuple(notes))


def _with_aliases(name: str, known: dict[str, Option]) -> Option:
    listed = known.get(name_key(name))
    return Option(name, tuple(other for other in listed.names if other != name) if listed else ())


def _label(table: Table, row: int, column: int, a: str, b: str) -> Preference | None:
    cell = table.cell(row, column)
    number = parse_number(cell)
    spelled = _LABELS.get("".join(cell.casefold().replace("_", "").split()))
    readings = {CLASSES[int(number)] if number in (0, 1, 2, 3) else spelled}
    if cell and name_key(a) != name_key(b):
        readings.add({name_key(a): Preference.A, name_key(b): Preference.B}.get(name_key(cell)))
    readings.discard(None)
    if len(readings) > 1:
        raise InputError(
            f"{table.where(row, column)}: {quote(cell)} is both a label and an option's name, and they "
            "clash. Write 'better' where the first option is preferred, and 'worse' where the second is."
        )
    if readings or is_missing(cell):
        return next(iter(readings), None)
    if name_key(cell) == name_key(a):
        return None  # The two options are the same, which is reported when the row is judged.
    raise InputError(
        f"{table.where(row, column)}: {quote(cell)} is not a label. Write a, b, equal or none; the "
        f"preferred option's name; or {_NUMBERS}. If the labels are in another column, "
        "name it with [[--label-column]]."
    )
