"""Any table of respondents: a row a person and a column a question, or a row an answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.questionnaire import Respondent, Survey
from fairslate.core.text import counted
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.private import is_private
from fairslate.scenarios.readers.respondents.columns import (
    MOST_CHOICES,
    PERSON,
    attribute_names,
    inferred_entry,
    is_bookkeeping,
    is_code,
    stray_words,
)
from fairslate.scenarios.readers.respondents.questions import QuestionEntry
from fairslate.scenarios.readers.respondents.roster import Roster
from fairslate.scenarios.readers.tables import (
    Labels,
    Table,
    header_key,
    is_missing,
    plain_id,
    quoted,
    read_table,
)

_QUESTION = ("question", "question id", "qid", "statement", "statement id", "item")
_ANSWER = ("answer", "choice", "response", "vote", "rating")
_OUTSIDE = -2


def read_answers_table(
    source: Any, entries: Mapping[str, QuestionEntry] | None, options: ReadOptions
) -> Survey:
    named = [*options.attribute_column, *options.ignore_column, *filter(None, [options.participant_column])]
    table = read_table(source, options, expect=[*PERSON, *_QUESTION, *_ANSWER, *named, *(entries or ())])
    roster = Roster(entries)
    roster.notes += table.notes
    if options.participant_column:
        person: int | None = table.require(options.participant_column, option="--participant-column")
    else:
        person = table.find(*PERSON)
    ignored = {table.require(name, option="--ignore-column") for name in options.ignore_column}
    forced = {table.require(name, option="--attribute-column") for name in options.attribute_column}
    free = [column for column in range(len(table.header)) if column not in {person, *ignored, *forced}]
    question, answer = table.find(*_QUESTION), table.find(*_ANSWER)
    if (
        person is not None
        and question in free
        and answer in free
        and question is not None
        and answer is not None
    ):
        guessed = attribute_names([table.header[column] for column in free])
        attributes = sorted(forced | {column for column in free if table.header[column] in guessed})
        _note(roster, table, "Attributes", attributes)
        _note(
            roster,
            table,
            "Left out",
            [column for column in free if column not in {question, answer, *attributes}],
        )
        _add_answers(roster, table, (person, question, answer), attributes)
    else:
        if person is None:
            roster.notes.append(
                "No column holds ids, so people are numbered by row from 1. --participant-column names one."
            )
        rows = np.arange(len(table), dtype=np.int32)
        ids = Labels([str(row + 1) for row in rows], rows) if person is None else table.ids(person)
        add_rows(roster, table, ids, *_sort_columns(roster, table, free, forced))
    return roster.survey(table.name)


def _sort_columns(
    roster: Roster, table: Table, free: list[int], forced: set[int]
) -> tuple[dict[int, QuestionEntry], dict[int, str]]:
    """The questions and the attributes, by column."""
    listed = _by_name(roster.entries)
    guessed = attribute_names([table.header[column] for column in free])
    questions: dict[int, QuestionEntry] = {}
    taken: dict[str, int] = {}
    attributes, private, other = set(forced), [], []
    for column in free:
        name, short = table.header[column], table.short_header[column : column + 1]
        entry = next((listed[key] for key in (name, *map(header_key, [name, *short])) if key in listed), None)
        place = f"{table.name}, column {column + 1}"
        if entry is None:
            if is_bookkeeping(name) or all(map(is_missing, cells := table.texts(column))):
                other.append(column)
            elif is_private(name, table.distinct(column)):
                private.append(column)
            elif name in guessed:
                attributes.add(column)
            elif listed:
                raise InputError(
                    f"{place}: unknown question {quoted(name)}. Add it to the file of questions, "
                    "or name it with --attribute-column or --ignore-column."
                )
            elif (entry := inferred_entry(name, cells, place)) is None or len(entry.question.choices) == 1:
                other.append(column)
                continue
            elif stray := stray_words(entry):
                roster.notes.append(
                    f"{table.where(cells.index(stray[0]), column)}: {quoted(stray[0])} is not a "
                    "number as the other answers are, and counts as a choice of its own."
                )
        if entry is not None:
            if taken.setdefault(entry.question.id, column) != column:
                raise InputError(
                    f"{place} repeats the question in column {taken[entry.question.id] + 1}, "
                    f"{quoted(name)}. Rename one."
                )
            questions[column] = roster.entries[entry.question.id] = entry
    _note(roster, table, "Attributes", sorted(attributes))
    _note(roster, table, "Left out, as they may identify people", private)
    _note(roster, table, f"Left out, as weights or without 2 to {MOST_CHOICES} different answers", other)
    if not listed and (codes := sum(is_code(entry.question.text) for entry in questions.values())):
        roster.notes.append(
            f"{counted(codes, 'question')} have only a code. "
            "A language model needs their wording: see --questions."
        )
    return questions, {column: table.header[column] for column in sorted(attributes)}


def _by_name(entries: Mapping[str, QuestionEntry]) -> dict[str, QuestionEntry]:
    """Questions by their exact id, and failing that by id or wording in any case and punctuation."""
    loose = {
        header_key(name): entry
        for entry in entries.values()
        for name in (entry.question.text, entry.question.id)
    }
    return {key: entry for key, entry in loose.items() if key} | dict(entries)


def _note(roster: Roster, table: Table, what: str, columns: list[int]) -> None:
    if columns:
        names = ", ".join(quoted(table.header[column], 40) for column in columns[:15])
        roster.notes.append(
            f"{what}: {names}{f' and {len(columns) - 15:,} more' if len(columns) > 15 else ''}."
        )


def add_rows(
    roster: Roster,
    table: Table,
    ids: Labels,
    questions: Mapping[int, QuestionEntry],
    attributes: Mapping[int, str],
    wave: str = "",
) -> None:
    """Add a respondent for each row."""
    choices = np.empty((len(table), len(questions)), np.int16)
    for position, (column, entry) in enumerate(questions.items()):
        labels = table.labels(column)
        found = [_OUTSIDE if (choice := entry.find(cell)) is None else choice for cell in labels.values]
        choices[:, position] = np.array(found, np.int16)[labels.codes]
    for row, position in np.argwhere(choices == _OUTSIDE)[:1]:
        column = list(questions)[position]
        raise questions[column].outside(table.cell(row, column), table.where(row, column))
    names = [entry.question.id for entry in questions.values()]
    values = {name: table.texts(column) for column, name in attributes.items()}
    for row, chosen in enumerate(choices.tolist()):
        known = {name: plain_id(cells[row]) for name, cells in values.items() if not is_missing(cells[row])}
        answers = {name: choice for name, choice in zip(names, chosen, strict=True) if choice >= 0}
        roster.add(Respondent(ids.values[ids.codes[row]], known, answers), table.where(row), wave)


def _add_answers(roster: Roster, table: Table, columns: tuple[int, int, int], attributes: list[int]) -> None:
    """Add the people of a table with a row for each answer."""
    people, asked, cells = table.ids(columns[0]), table.ids(columns[1]), table.texts(columns[2])
    entries = _long_entries(roster, table, asked, cells, columns[1])
    answers: list[dict[str, int]] = [{} for _ in people.values]
    known: list[dict[str, str]] = [{} for _ in people.values]
    first: dict[tuple[int, str], int] = {}
    for row, (person, code) in enumerate(zip(people.codes.tolist(), asked.codes.tolist(), strict=True)):
        entry = entries[code]
        if (earlier := first.setdefault((person, entry.question.id), row)) != row:
            raise InputError(
                f"{table.where(row)}: the person {quoted(people.values[person])} answers "
                f"{quoted(entry.question.id, 40)} "
                f"a second time, after {table.where(earlier)}. Keep one answer."
            )
        if (choice := entry.find(cells[row])) is None:
            raise entry.outside(cells[row], table.where(row, columns[2]))
        if choice >= 0:
            answers[person][entry.question.id] = choice
        for column in attributes:
            value = plain_id(table.cell(row, column))
            if not is_missing(value) and known[person].setdefault(table.header[column], value) != value:
                raise InputError(
                    f"{table.where(row, column)} differs from this person's earlier rows. "
                    "Make them agree, or see --ignore-column."
                )
    for person, id in enumerate(people.values):
        roster.add(Respondent(id, known[person], answers[person]), table.name)


def _long_entries(
    roster: Roster, table: Table, asked: Labels, cells: list[str], column: int
) -> list[QuestionEntry]:
    listed = _by_name(roster.entries)
    given = defaultdict(list)
    for code, cell in zip(asked.codes.tolist(), cells, strict=True):
        given[code].append(cell)
    # Votes and ratings share one scale, and a question that few saw may not show all of it.
    shared = inferred_entry("", cells, "")
    entries = []
    for code, name in enumerate(asked.values):
        place = table.where(int(np.argmax(asked.codes == code)), column)
        if listed:
            entry = listed.get(name) or listed.get(header_key(name))
            problem = f"unknown question {quoted(name)}. Correct it, or add it to the file of questions."
        else:
            entry = inferred_entry(
                name,
                list(shared.question.choices) if shared and shared.question.ordered else given[code],
                place,
            )
            problem = (
                f"{quoted(name)} has no answers, or over {MOST_CHOICES} different ones, "
                "so it is not multiple choice. Remove its rows."
            )
        if entry is None:
            raise InputError(f"{place}: {problem}")
        entries.append(roster.entries.setdefault(entry.question.id, entry))
    return entries
