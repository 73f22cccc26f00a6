"""A table as multiple-choice questions. The part that each column plays comes from `shapes`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.questionnaire import Respondent, Survey, SurveyQuestion
from fairslate.core.text import counted
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.private import identifies_people
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.respondents.questions import QuestionEntry
from fairslate.scenarios.readers.respondents.roster import Roster
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.detect import detect_layout
from fairslate.scenarios.readers.shapes.headers import PARTICIPANT, ROW_ID
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.mapping import read_column_map
from fairslate.scenarios.readers.shapes.read import form_table
from fairslate.scenarios.readers.shapes.scales import mapped_scale, split_labels
from fairslate.scenarios.readers.tables import (
    Labels,
    Table,
    header_key,
    is_missing,
    parse_number,
    plain_id,
    quote,
)
from fairslate.scenarios.readers.vocabulary import meaning, spelling

_QUESTION = ("question", "question id", "qid", "statement", "statement id", "item")
_ANSWER = ("answer", "choice", "response", "vote", "rating")
_OUTSIDE = -2
#: A column with more distinct answers than this is a number or free text, not multiple choice.
MOST_CHOICES = 20


def read_answers_table(
    source: Any, entries: Mapping[str, QuestionEntry] | None, options: ReadOptions
) -> Survey:
    log, roster, mapped = Log(), Roster(entries), read_column_map(options.columns)
    table = form_table(
        source, options, log, [*_QUESTION, *_ANSWER, *options.attribute_column, *(entries or ())]
    )
    roster.notes += log.notes
    # Any answer is a choice here, so the names of the columns are enough to tell a row an answer.
    question, answer = table.find(*_QUESTION), table.find(*_ANSWER)
    person = options.participant_column or table.find(*PARTICIPANT, *ROW_ID)
    if person is not None and question is not None and answer is not None and not mapped:
        options = replace(
            options,
            participant_column=table.header[person] if isinstance(person, int) else person,
            statement_column=(table.header[question],),
            vote_column=table.header[answer],
        )
    elif all(entry.kind != "vote" for entry in mapped):
        options = replace(options, shape="wide")
    layout = detect_layout(table, options, mapped)
    if layout.vote and layout.statement and layout.participant:
        roles = layout.roles()
        attributes = [column.position for column, kind in roles.items() if kind == "attribute"]
        _note(roster, table, "Attributes", attributes)
        unread = ("choice", "text", "private", "ignore", "time", "weight", "explanation")
        _note(roster, table, "Left out", [c.position for c, kind in roles.items() if kind in unread])
        columns = layout.participant.position, layout.statement.position, layout.vote.position
        _add_answers(roster, table, columns, attributes)
        return roster.survey(table.name)
    rows = np.arange(len(table), dtype=np.int32)
    ids = Labels([str(row + 1) for row in rows], rows)
    if layout.participant is None:
        roster.notes.append(
            "No column holds ids, so people are numbered by row from 1. --participant-column names one."
        )
    else:
        own = table.ids(layout.participant.position)
        ids = Labels(ids.values, own.codes) if layout.anonymise or identifies_people(own.values) else own
    add_rows(roster, table, ids, *_questions(roster, layout))
    return roster.survey(table.name)


def _questions(roster: Roster, layout: Layout) -> tuple[dict[int, QuestionEntry], dict[int, str]]:
    """The questions and the attributes, by column. A file of questions outranks every guess."""
    table, known = layout.table, _by_name(roster.entries)
    questions: dict[int, QuestionEntry] = {}
    taken: dict[str, int] = {}
    private: list[int] = []
    other: list[int] = []
    attributes, codes = [], 0
    for column, kind in sorted(layout.roles().items(), key=lambda pair: pair[0].position):
        name, number = column.header, column.position
        entry = next((known[key] for key in (name, *map(header_key, column.names)) if key in known), None)
        place = f"{table.name}, column {number + 1}"
        if kind == "id" or (column in layout.chosen and kind == "ignore"):
            continue
        if column in layout.chosen and kind == "attribute":
            entry = None
        if entry is None:
            if len(column.counts) == 1 and not (known or column.is_background or column in layout.chosen):
                kind = "ignore"
            if kind == "attribute" or (column.is_background and column not in layout.chosen):
                attributes.append(number)
                continue
            if kind in ("private", "ignore", "time", "weight") or not column.counts:
                (private if kind == "private" else other).append(number)
                continue
            if known:
                raise InputError(
                    f"{place}: unknown question {quote(name)}. Add it to the file of questions, "
                    "or name it with [[--attribute-column]] or [[--ignore-column]]."
                )
            cells = table.texts(number)
            entry = _mapped_entry(layout, column, cells, place)
            if entry is None or len(entry.question.choices) == 1:
                other.append(number)
                continue
            codes += column.is_code and entry.question.text == name
            if stray := _stray_words(entry):
                roster.notes.append(
                    f"{table.where(cells.index(stray[0]), number)}: {quote(stray[0])} is not a "
                    "number as the other answers are, and counts as a choice of its own."
                )
        if taken.setdefault(entry.question.id, number) != number:
            raise InputError(
                f"{place} repeats the question in column {taken[entry.question.id] + 1}, "
                f"{quote(name)}. Rename one."
            )
        questions[number] = roster.entries[entry.question.id] = entry
    _note(roster, table, "Attributes", attributes)
    _note(roster, table, "Left out, as they may identify people", private)
    _note(roster, table, f"Left out, as bookkeeping or without 2 to {MOST_CHOICES} different answers", other)
    if codes:
        roster.notes.append(
            f"{counted(codes, 'question')} have only a code. "
            "A language model needs their wording: see --questions."
        )
    return questions, {number: table.header[number] for number in attributes}


def _mapped_entry(layout: Layout, column: Column, cells: list[str], where: str) -> QuestionEntry | None:
    """A question with the wording, the order of choices and the missing codes that a map gives it."""
    given = layout.given.get(column)
    if given is None:
        return inferred_entry(column.header, cells, where)
    missing = dict.fromkeys(map(spelling, split_labels(given.missing)), -1)
    entry = inferred_entry(column.header, [cell for cell in cells if spelling(cell) not in missing], where)
    if entry is None:
        return None
    question = replace(entry.question, text=given.wording or column.header)
    if given.kind in ("votes", "rating") and (scale := mapped_scale(given)) and scale.words:
        question = replace(question, choices=scale.words[::-1], ordered=True)
    return QuestionEntry(question, where, missing)


def inferred_entry(id: str, cells: Sequence[str], where: str) -> QuestionEntry | None:
    """A question whose choices are the answers given. None if there are too many for multiple choice.

    Numbers and words of agreement are put in order. Any other words have none.
    """
    spelled: dict[str, str] = {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        if not is_missing(cell):
            spelled.setdefault(spelling(cell), cell)
    if not 1 <= len(spelled) <= MOST_CHOICES:
        return None
    numbers = {key: number for key in spelled if (number := parse_number(key)) is not None}
    grades = {cell: found[1] for cell in spelled.values() if (found := meaning(cell))}
    if len(numbers) == len(spelled):
        # Codes that count from 1 use -1 for a refusal, which goes last as it does on a questionnaire.
        refusals = 0 not in numbers.values() and sum(number < 0 for number in numbers.values()) == 1
        choices, ordered = (
            sorted(numbers, key=lambda key: (refusals and numbers[key] < 0, numbers[key])),
            True,
        )
    elif len(grades) == len(spelled):
        choices, ordered = sorted(grades, key=lambda cell: (-grades[cell], cell)), True
    else:
        choices, ordered = sorted(spelled.values()), len(spelled) == 2
    return QuestionEntry(SurveyQuestion(id, id, tuple(choices), ordered=ordered), where)


def _stray_words(entry: QuestionEntry) -> list[str]:
    """The choices that are not numbers, where most are."""
    words = [choice for choice in entry.question.choices if parse_number(choice) is None]
    return words if 2 * len(words) < len(entry.question.choices) else []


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
        names = ", ".join(quote(table.header[column], 40) for column in columns[:15])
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
                f"{table.where(row)}: the person {quote(people.values[person])} answers "
                f"{quote(entry.question.id, 40)} "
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
                    "Make them agree, or see [[--ignore-column]]."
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
            problem = f"unknown question {quote(name)}. Correct it, or add it to the file of questions."
        else:
            entry = inferred_entry(
                name,
                list(shared.question.choices) if shared and shared.question.ordered else given[code],
                place,
            )
            problem = (
                f"{quote(name)} has no answers, or over {MOST_CHOICES} different ones, "
                "so it is not multiple choice. Remove its rows."
            )
        if entry is None:
            raise InputError(f"{place}: {problem}")
        entries.append(roster.entries.setdefault(entry.question.id, entry))
    return entries
