"""Turn an input into comparisons: a table's own pairs, or the pairs that participants' texts mention."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.preferences.comparison import Comparison, Examples, Option
from fairslate.preferences.stated import mentioned_pairs, stances, written_texts
from fairslate.preferences.table import Columns, has_pairs, open_table, read_comparisons
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.tables import TABLE_SUFFIXES, is_frame

if TYPE_CHECKING:
    from fairslate.preferences.group import GroupPreferences
    from fairslate.preferences.reading import JudgedText


@dataclass(frozen=True)
class Material:
    """`mentions` counts the texts that name each listed option. It is None for a table of pairs."""

    name: str
    rows: Sequence[Comparison]
    notes: tuple[str, ...] = ()
    mentions: Mapping[str, int] | None = None

    def group(self, reading: JudgedText) -> GroupPreferences | None:
        if self.mentions is None:
            return None
        from fairslate.preferences.group import group_preferences

        return group_preferences(stances(reading.comparisons, reading.judgements), self.mentions)


def read_material(
    source: Any,
    options: Sequence[Option] | None,
    columns: Columns,
    table_options: ReadOptions,
    load: Callable[[Any], Scenario],
) -> Material:
    """A table that names a pair in each row is read as it is, and `options` then only supplies aliases."""
    is_path = isinstance(source, str | os.PathLike)
    if not (is_path or is_frame(source) or isinstance(source, Scenario)):
        raise InputError(f"Cannot compare a {type(source).__name__}. Give a path, a DataFrame or a Scenario.")
    if options is None and (isinstance(source, Scenario) or (is_path and os.path.isdir(source))):  # noqa: PTH112
        raise InputError(
            "Name a table of texts and pairs or, for a whole conversation, give [[--options FILE]]."
        )
    if options is None or is_frame(source) or (is_path and Path(source).suffix.lower() in TABLE_SUFFIXES):
        table = open_table(source, columns, table_options)
        if options is None or has_pairs(table, columns):
            found = read_comparisons(table, columns, options or ())
            return Material(found.name, found.rows, found.notes)
    return texts_of(source if isinstance(source, Scenario) else load(source), options)


def texts_of(scenario: Scenario, options: Sequence[Option]) -> Material:
    texts = written_texts(scenario)
    if not texts:
        raise InputError(
            "[[--options]] looks for preferences in what participants wrote, and this input has no text "
            "with a "
            "known author. If a column holds their words, name it with [[--text-column]]."
        )
    rows, counts = mentioned_pairs(texts, options)
    # The reader's advice on how to get a slate without votes is beside the point here.
    notes = [note for note in scenario.source.notes if "--llm" not in note]
    if unnamed := [option.name for option in options if not counts[option.name]]:
        notes.append(f"No text names {', '.join(unnamed)}. If people use other names, add them as aliases.")
    mentions = {option.name: counts[option.name] for option in options}
    return Material(scenario.source.title or "the texts", rows, tuple(notes), mentions)


def read_training(
    source: Any, options: Sequence[Option] | None, columns: Columns
) -> tuple[Examples, tuple[str, ...]]:
    """The training rows, and the reader's notes on them."""
    if not (isinstance(source, str | os.PathLike) or is_frame(source)):
        raise InputError(f"Cannot train on a {type(source).__name__}. Give a path or a DataFrame.")
    found = read_comparisons(
        open_table(source, columns, ReadOptions()), columns, options or (), training=True
    )
    return Examples(found.rows, found.name), found.notes
