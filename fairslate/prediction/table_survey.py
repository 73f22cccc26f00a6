"""A table as the multiple-choice questions that `predict` works on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fairslate.core.arrays import Integers
from fairslate.core.column_map import MappedColumn
from fairslate.core.errors import InputError
from fairslate.core.question import NO_ANSWER, Question
from fairslate.core.questionnaire import Respondent, Survey, SurveyQuestion
from fairslate.core.scenario import Scenario
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.question_file import QuestionEntry
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.detect import detect_layout
from fairslate.scenarios.readers.shapes.guess_scales import scales_of
from fairslate.scenarios.readers.shapes.headers import CODE, PARTICIPANT, ROW_ID
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.mapping import read_column_map
from fairslate.scenarios.readers.shapes.people import anonymise, read_people
from fairslate.scenarios.readers.shapes.questions import plain_question
from fairslate.scenarios.readers.shapes.read import form_table, read_columns
from fairslate.scenarios.readers.tables import Table, header_key, parse_number, quote
from fairslate.scenarios.readers.weighting import apply_weights

_QUESTION = ("question", "question id", "qid", "statement", "statement id", "item")
_ANSWER = ("answer", "choice", "response", "vote", "rating")
#: A question with more distinct answers than this is a number or free text, not multiple choice.
MOST_CHOICES = 20
#: A question, and each participant's choice.
Asked = tuple[SurveyQuestion, Integers]


def read_answers_table(
    source: Any, entries: Mapping[str, QuestionEntry] | None, options: ReadOptions
) -> Survey:
    """The survey in a table with a row a person or a row an answer. `entries` are a file of questions."""
    log, listed = Log(), _by_name(entries or {})
    table = form_table(
        source, options, log, [*_QUESTION, *_ANSWER, *options.attribute_column, *(entries or ())]
    )
    layout, long = _lay_out(table, listed, options)
    # Every answer is a choice of its own here, so it does not matter which end of a scale approves.
    options = replace(options, flip_votes=False)
    scenario, identifying = read_columns(layout, scales_of(layout, options), options, Log())
    weight = layout.weight.label if layout.weight else ""
    if long:
        asked = list(_long_questions(layout, long[0], long[1], listed))
    else:
        if layout.participant and scenario.n < len(table):
            table.unique_ids(layout.participant.position)
        asked = _listed_questions(layout, listed) if listed else list(_own_questions(scenario))
    facts = _facts(layout) if not long else {attribute.name for attribute in scenario.attributes}
    asked = [(question, answers) for question, answers in asked if question.id not in facts]
    questions = {id: entry.question for id, entry in (entries or {}).items()} | {q.id: q for q, _ in asked}
    scenario = anonymise(scenario) if identifying else scenario
    attributes = [a for a in scenario.attributes if a.name in facts]
    kept = apply_weights(scenario, table.name, weight, options)
    weights = dict(
        zip(kept.participants, [1.0] * kept.n if kept.weights is None else kept.weights.tolist(), strict=True)
    )
    choices = np.array([answers for _, answers in asked]).reshape(len(asked), scenario.n).T.tolist()
    respondents = tuple(
        Respondent(
            who,
            {a.name: a.values[a.codes[row]] for a in attributes if a.codes[row] >= 0},
            {q.id: choice for (q, _), choice in zip(asked, choices[row], strict=True) if choice >= 0},
            weight=weights[who],
        )
        for row, who in enumerate(scenario.participants)
        if who in weights
    )
    return Survey(questions, respondents, (*log.notes, *_notes(layout, scenario, facts, questions, long)))


def _by_name(entries: Mapping[str, QuestionEntry]) -> dict[str, QuestionEntry]:
    """Questions by their exact id, and failing that by id or wording in any case and punctuation."""
    loose = {
        header_key(name): entry
        for entry in entries.values()
        for name in (entry.question.text, entry.question.id)
    }
    return {key: entry for key, entry in loose.items() if key} | dict(entries)


def _entry_for(column: Column, listed: Mapping[str, QuestionEntry]) -> QuestionEntry | None:
    return next(
        (listed[key] for key in (column.header, *map(header_key, column.names)) if key in listed), None
    )


def _lay_out(
    table: Table, listed: Mapping[str, QuestionEntry], options: ReadOptions
) -> tuple[Layout, tuple[int, ...]]:
    """The columns' roles and, if a row is one answer, the positions of its question and its answer."""
    mapped = read_column_map(options.columns)
    roles = {entry.kind: entry.column - 1 for entry in mapped}
    question = roles.get("statement", table.find(*_QUESTION))
    answer = roles.get("vote", table.find(*_ANSWER))
    has_ids = options.participant_column or table.find(*PARTICIPANT, *ROW_ID) is not None
    by_answer = "vote" in roles if mapped else has_ids
    long = (question, answer) if by_answer and question is not None and answer is not None else ()
    own = dict.fromkeys(long, "ignore")
    own |= {
        p: "choice" for p in range(len(table.header)) if not long and _entry_for(Column(table, p), listed)
    }
    given = [MappedColumn(place + 1, table.header[place], kind) for place, kind in own.items()]
    given += [entry for entry in mapped if entry.column - 1 not in own]
    return detect_layout(table, replace(options, shape="text" if long else "wide"), given), long


def _facts(layout: Layout) -> set[str]:
    """The attributes' names. A fact that is put as a question, such as "Do you own a car?", is predicted."""
    return {
        entry.wording if (entry := layout.given.get(column)) and entry.wording else column.label
        for column in layout.attributes
        if column not in layout.choices
        and (len(column.counts) > 1 or column.is_background or column in layout.chosen)
        and (
            column in layout.chosen or column.is_demographic or column.is_background or not column.asks_a_fact
        )
    }


def _own_questions(scenario: Scenario) -> Iterator[Asked]:
    """The scenario's multiple-choice questions. Each box to tick, and each option to rank, is one."""
    for question in scenario.questions:
        if question.answers.ndim == 1 and question.kind != "text":
            yield from _multiple_choice(question)
        for place, option in enumerate(question.options if question.answers.ndim == 2 else ()):
            places = tuple(map(str, range(len(question.options) + 1)))
            wording = f"{question.wording} [{option}]" if question.wording else option
            choices = ("Not chosen", "Chosen") if question.kind == "ticks" else places
            yield from _multiple_choice(
                Question(wording, wording, "choice", choices, question.answers[:, place], ordered=True)
            )


def _multiple_choice(question: Question) -> Iterator[Asked]:
    """The question with the choices that someone gave, if there are 2 to 20 of them.

    Numbers run upwards and words from the best, as a questionnaire lists them.
    """
    used = np.flatnonzero(question.totals()).tolist()
    if question.kind == "scale":
        on = [place for place in used if question.votes[place] is not None]
        numbers = {
            place: number for place in on if (number := parse_number(question.options[place])) is not None
        }
        ordered = sorted(on, key=numbers.__getitem__) if len(numbers) == len(on) else on[::-1]
        used = ordered + [place for place in used if place not in on]
    if 2 <= len(used) <= MOST_CHOICES:
        places = np.full(len(question.options) + 1, NO_ANSWER)
        places[used] = range(len(used))
        choices = tuple(question.options[place] for place in used)
        in_order = question.ordered or len(used) == 2
        yield (
            SurveyQuestion(question.id, question.wording, choices, ordered=in_order),
            places[question.answers],
        )


def _listed_questions(layout: Layout, listed: Mapping[str, QuestionEntry]) -> list[Asked]:
    """The columns as a file of questions defines them. It must have every question."""
    table, facts = layout.table, _facts(layout)
    columns: dict[str, Column] = {}
    asked = []
    for column in sorted((*layout.attributes, *layout.statements, *layout.texts), key=lambda c: c.position):
        entry, place = _entry_for(column, listed), f"{table.name}, column {column.position + 1}"
        constant = len(column.counts) < 2 and column in layout.attributes and column not in layout.choices
        if column.label in facts or (entry is None and (constant or not column.counts)):
            continue
        if entry is None:
            raise InputError(
                f"{place}: unknown question {quote(column.header)}. Add it to the file of questions, "
                "or name it with [[--attribute-column]] or [[--ignore-column]]."
            )
        if (earlier := columns.setdefault(entry.question.id, column)) is not column:
            raise InputError(
                f"{place} repeats the question in column {earlier.position + 1}, {quote(column.header)}. "
                "Rename one."
            )
        asked.append((entry.question, entry.read(table, column.position)))
    return asked


def _long_questions(
    layout: Layout, question: int, answer: int, listed: Mapping[str, QuestionEntry]
) -> Iterator[Asked]:
    """The questions of a table with a row for each answer."""
    table, people = layout.table, read_people(layout)
    names = table.ids(question)
    # Votes and ratings share one scale, and a question that few saw may not show all of it.
    shared = plain_question(Column(table, answer), layout)
    for code, name in enumerate(names.values):
        rows = np.flatnonzero(names.codes == code)
        own, who = table.rows(rows), people.codes[rows]
        if len(again := np.setdiff1d(np.arange(len(rows)), np.unique(who, return_index=True)[1])):
            raise InputError(
                f"{own.where(again[0])}: the person {quote(people.values[who[again[0]]])} answers "
                f"{quote(name, 40)} a second time. Keep one answer."
            )
        entry = listed.get(name) or listed.get(header_key(name))
        if listed and entry is None:
            raise InputError(
                f"{own.where(0, question)}: unknown question {quote(name)}. "
                "Correct it, or add it to the file of questions."
            )
        if entry is None:
            given = (
                shared
                if shared.ordered and shared.kind == "choice"
                else plain_question(Column(own, answer), layout)
            )
            if not 1 <= len(given.options) <= MOST_CHOICES:
                raise InputError(
                    f"{own.where(0, question)}: "
                    f"{quote(name)} has no answers, or over {MOST_CHOICES} different "
                    "ones, so it is not multiple choice. Remove its rows."
                )
            entry = QuestionEntry(
                SurveyQuestion(name, name, given.options, ordered=given.ordered or len(given.options) == 2),
                table.name,
            )
        answers = np.full(len(people.values), NO_ANSWER, np.int16)
        answers[who] = entry.read(own, answer)
        yield entry.question, answers


def _notes(
    layout: Layout,
    scenario: Scenario,
    facts: set[str],
    questions: Mapping[str, SurveyQuestion],
    long: tuple[int, ...],
) -> Iterator[str]:
    """What was guessed about the columns, and what was left out."""
    if layout.participant is None:
        yield "No column holds ids, so people are numbered by row from 1. --participant-column names one."
    if layout.weight:
        yield f"Scores count people by the weights in {quote(layout.weight.label)}, unless --unweighted."
    for question in questions.values():
        words = [choice for choice in question.choices if parse_number(choice) is None]
        if words and 2 * len(words) < len(question.choices):
            yield f"{quote(question.id)}: {quote(words[0])} is no number, and counts as a choice of its own."
    unused = [q.id for q in scenario.questions if q.id not in {*questions, *facts} and q.answers.ndim == 1]
    unused += [column.label for column in (*layout.ignored, *layout.times) if column.position not in long]
    for what, names in (
        ("Attributes", sorted(facts)),
        ("Left out, as they may identify people", [column.label for column in layout.private]),
        (
            f"Left out, as bookkeeping or without 2 to {MOST_CHOICES} different answers",
            [name for name in unused if name not in {q.text for q in questions.values()}],
        ),
        (
            "Questions with only a code, whose wording a language model needs (see --questions)",
            [q.id for q in questions.values() if CODE.fullmatch(header_key(q.text))],
        ),
    ):
        if names:
            more = f" and {len(names) - 15:,} more" if len(names) > 15 else ""
            yield f"{what}: {', '.join(quote(name, 40) for name in names[:15])}{more}."
