"""A file of questions' wording and choices, and finding an answer among those choices."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.core.questionnaire import SurveyQuestion
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import (
    Table,
    header_key,
    is_frame,
    is_missing,
    parse_number,
    plain_id,
    quote,
    read_table,
)
from fairslate.scenarios.readers.tables.cells import cell_text
from fairslate.scenarios.readers.tables.typed import first_json
from fairslate.scenarios.readers.vocabulary import spelling

MAX_CHOICES = 200
_ID = ("id", "qid", "key", "question id", "column", "variable")
_TEXT = ("question", "text", "wording", "question text", "statement")
_CHOICES = ("choices", "references", "options", "answers", "option mapping")
_CHOICE_COLUMN = re.compile(r"(choice|option)(\d+|[a-j])")
_CODED = re.compile(r"(-?\d+)\s*=\s*(.+)", re.DOTALL)


@dataclass(frozen=True)
class QuestionEntry:
    """A question, where it was defined, and the codes that may stand for its choices."""

    question: SurveyQuestion
    where: str
    codes: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {**self.codes, **{spelling(choice): i for i, choice in enumerate(self.question.choices)}}

    def find(self, answer: str) -> int | None:
        """The choice's position; -1 for no answer; None for an answer outside the choices."""
        return self._positions.get(spelling(answer), -1 if is_missing(answer) else None)

    def read(self, table: Table, column: int) -> Integers:
        """Each row's choice in a column, with -1 for no answer. An answer outside the choices is an error."""
        cells = table.labels(column)
        found = list(map(self.find, cells.values))
        if None in found:
            row = int(np.argmax(cells.codes == found.index(None)))
            raise self.outside(table.cell(row, column), table.where(row, column))
        return np.array(found, np.int16)[cells.codes]

    def outside(self, answer: str, where: str) -> InputError:
        choices = self.question.choices
        listed = ", ".join(quote(choice, 40) for choice in choices[:8]) + (", …" if len(choices) > 8 else "")
        advice = f"Correct it, or add the choice ({self.where})."
        if parse_number(answer) is not None and not self.codes and parse_number(choices[0]) is None:
            advice = f"If the answers are codes, write the choices as 1={choices[0]}|2=… ({self.where})."
        return InputError(
            f"{where}: {quote(answer)} is not a choice of {quote(self.question.id, 40)}: {listed}. {advice}"
        )


def entry_of(id: str, text: Any, choices: Any, topic: Any, where: str) -> QuestionEntry:
    """`choices` is a list, a mapping from codes, either written out, or text with | between the choices."""
    if isinstance(choices, str):
        choices = _parse_choices(choices, where)
    if not isinstance(choices, list | tuple | dict):
        raise InputError(f'{where}: the question {quote(id)} has no choices. List them, as in "Yes|No".')
    labels = tuple(
        cell_text(label).strip() for label in (choices.values() if isinstance(choices, dict) else choices)
    )
    if not 2 <= len(labels) <= MAX_CHOICES or "" in labels:
        raise InputError(
            f'{where}: the question {quote(id)} needs 2 to {MAX_CHOICES} choices, none empty, as in "Yes|No".'
        )
    if len(set(map(spelling, labels))) < len(labels):
        raise InputError(f"{where}: the question {quote(id)} lists a choice twice. Remove one.")
    codes = (
        {spelling(cell_text(code)): i for i, code in enumerate(choices)} if isinstance(choices, dict) else {}
    )
    return QuestionEntry(
        SurveyQuestion(id, cell_text(text).strip() or id, labels, cell_text(topic).strip()), where, codes
    )


def _parse_choices(text: str, where: str) -> Any:
    if text.startswith(("[", "{")):
        try:
            return ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise InputError(
                f'{where}: the choices {quote(text)} cannot be read. Write them as "Yes|No".'
            ) from None
    separator = next((mark for mark in "|\n;" if mark in text), "|")
    parts = [part.strip() for part in text.split(separator) if part.strip()]
    coded = {found[1]: found[2] for part in parts if (found := _CODED.fullmatch(part))}
    return coded if len(coded) == len(parts) else parts


def read_questions(source: Any) -> dict[str, QuestionEntry]:
    """The questions of a table, a JSON file, a DataFrame or a mapping like that JSON file's, by id."""
    entries: dict[str, QuestionEntry] = {}
    for entry in _entries(source):
        earlier = entries.setdefault(entry.question.id, entry)
        if earlier is not entry:
            raise InputError(
                f"{entry.where}: the question {quote(entry.question.id)} is already defined "
                f"({earlier.where})."
            )
    if not entries:
        name = "The list" if is_frame(source) or isinstance(source, Mapping) else source
        raise InputError(f"{name} holds no questions. Give each an id, its wording and its choices.")
    return entries


def _entries(source: Any) -> Iterator[QuestionEntry]:
    if isinstance(source, Mapping):
        yield from _from_mapping(source, "the questions")
        return
    if not is_frame(source):
        source = source if isinstance(source, InputFile) else InputFile(Path(source))
        if source.name.endswith(".json"):
            text = decode(source.read(), str(source))[0]
            if text.lstrip().startswith("{") and _is_by_id(whole := first_json(text, str(source))):
                yield from _from_mapping(whole, str(source))
                return
    yield from _from_table(read_table(source, expect=(*_ID, *_TEXT, *_CHOICES)))


def _is_by_id(document: Mapping[str, Any]) -> bool:
    return not any(header_key(key) in map(header_key, _CHOICES) for key in document)


def _from_mapping(questions: Mapping[Any, Any], name: str) -> Iterator[QuestionEntry]:
    for id, fields in questions.items():
        where = f"{name}, entry {quote(str(id))}"
        if not isinstance(fields, Mapping):
            raise InputError(f'{where} must look like {{"question": "…", "choices": ["Yes", "No"]}}.')
        text = next((fields[key] for key in _TEXT if key in fields), "")
        choices = next((fields[key] for key in _CHOICES if key in fields), None)
        yield entry_of(str(id), text, choices, fields.get("topic"), where)


def _from_table(table: Table) -> Iterator[QuestionEntry]:
    id, topic = table.find(*_ID), table.find("topic")
    text = table.require(*_TEXT) if id is None else table.find(*_TEXT)
    spread = [
        column for column, name in enumerate(table.header) if _CHOICE_COLUMN.fullmatch(header_key(name))
    ]
    listed = None if spread else table.require(*_CHOICES)

    def cell(row: int, column: int | None) -> str:
        return "" if column is None else table.cell(row, column)

    for row in range(len(table)):
        name = plain_id(cell(row, id)) or cell(row, text)
        if not name:
            raise InputError(
                f"{table.where(row)} has neither an id nor a question. Fill it in, or delete the row."
            )
        choices = (
            [cell(row, column) for column in spread if cell(row, column)] if spread else cell(row, listed)
        )
        yield entry_of(name, cell(row, text), choices, cell(row, topic), table.where(row))
