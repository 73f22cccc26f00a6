"""A table's columns as the questions of a survey, each with everyone's answer."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fairslate.core.arrays import Integers
from fairslate.core.persona import Answer
from fairslate.core.question import NO_ANSWER, Question, QuestionKind
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.scales import VOTES, Scale, split_labels
from fairslate.scenarios.readers.tables import Labels, is_missing, parse_number
from fairslate.scenarios.readers.vocabulary import BLANK, is_unsure, meaning, spelling

#: With more distinct numbers than this, a question asks for an amount, and not for a code.
_MOST_CODES = 12
#: Written answers with more headings than this are not the answers to a form.
_MOST_TEXT_QUESTIONS = 200


def wording_of(column: Column, layout: Layout) -> str:
    """The wording that the map gives a column, or else its header."""
    entry = layout.given.get(column)
    return entry.wording if entry and entry.wording else column.label


def plain_question(column: Column, layout: Layout, kind: QuestionKind = "choice") -> Question:
    """A column as a question whose options are the answers given, with an answer for each row.

    Value labels, numbers and words of agreement are put in order. Any other words have none.
    """
    cells, entry = column.table.labels(column.position), layout.given.get(column)
    declined = set(map(spelling, split_labels(entry.missing) if entry else ()))
    times = dict(zip(cells.values, np.bincount(cells.codes).tolist(), strict=True))
    spelled: dict[str, str] = {}
    for cell in sorted(times, key=lambda cell: (-times[cell], cell)):
        if not is_missing(cell) and spelling(cell) not in declined:
            spelled.setdefault(spelling(cell), cell)
    numbers = {key: number for key in spelled if (number := parse_number(key)) is not None}
    declared = {spelling(label): place for place, label in enumerate(column.value_labels)}
    if len(numbers) == len(spelled):
        # Codes that count from 1 use -1 for a refusal, which goes last as it does on a questionnaire.
        refusals = 0 not in numbers.values() and sum(number < 0 for number in numbers.values()) == 1
        options, ordered = (
            sorted(numbers, key=lambda key: (refusals and numbers[key] < 0, numbers[key])),
            True,
        )
        kind = "number" if kind != "fact" and (len(options) > _MOST_CODES or kind == "text") else kind
    elif spelled.keys() <= declared.keys():
        options, ordered = sorted(spelled.values(), key=lambda cell: declared[spelling(cell)]), True
    elif all(map(meaning, spelled.values())):
        options, ordered = (
            sorted(spelled.values(), key=lambda cell: (-(meaning(cell) or ("", 0))[1], cell)),
            True,
        )
    else:
        options, ordered = sorted(spelled.values()), False
    places = {spelling(option): place for place, option in enumerate(options)}
    answers = _recode(cells.codes, [places.get(spelling(cell), NO_ANSWER) for cell in cells.values])
    return Question(
        column.label,
        wording_of(column, layout),
        kind,
        tuple(options),
        answers,
        ordered=ordered,
        group=column.stem,
    )


def scale_question(column: Column, layout: Layout, scale: Scale, statement: str) -> Question:
    """A column of votes or ratings, with its points from least to most approving, and then other answers."""
    given = plain_question(column, layout)
    levels = {option: scale.level(option) for option in given.options}
    # A point that nobody chose is still part of the question. Other rows of a grid show how it is spelled.
    unused = scale.words or ([] if scale.named else map(str, range(scale.lowest, scale.highest + 1)))
    rows = (other.counts for other in layout.kinds if scale.named and other.stem == column.stem != "")
    for option in (*unused, *(cell for counts in rows for cell in counts if not is_unsure(cell))):
        if (level := scale.level(option)) not in (
            None,
            BLANK,
            *(levels[o] for o in levels if not is_unsure(o)),
        ):
            levels[option] = level
    on = {option: level for option, level in levels.items() if level is not None and level != BLANK}
    options = sorted(levels, key=lambda option: (option not in on, is_unsure(option), on.get(option, 0)))
    votes = dict(zip(on, scale.on(VOTES, np.array(list(on.values()), np.int8)).tolist(), strict=True))
    return replace(
        given,
        kind="scale",
        options=tuple(options),
        answers=_recode(given.answers, [*map(options.index, given.options), NO_ANSWER]),
        statements=(statement,),
        votes=tuple(map(votes.get, options)),
        ordered=True,
    )


def survey_questions(
    layout: Layout, people: Labels, voted: Mapping[Column, Question], answers: Sequence[Answer]
) -> tuple[Question, ...]:
    """Every question in the table's order: those that were `voted` on, and the plain and written ones."""
    found = [(column.position, question) for column, question in voted.items()]
    for column in (*layout.attributes, *layout.unshared):
        kind: QuestionKind = "choice" if column in layout.choices or column.is_fixed else "text"
        fact = column not in layout.choices and column not in layout.unshared
        question = plain_question(column, layout, "fact" if fact else kind)
        own = np.full(len(people.values), NO_ANSWER, question.answers.dtype)
        rows = question.answered
        own[people.codes[rows]] = question.answers[rows]
        found.append((column.position, replace(question, answers=own)))
    places = {column.header: column.position for column in layout.texts}
    for question in _text_questions(answers, people.values):
        found.append((places.get(question.wording, min(places.values())), question))
    seen: Counter[str] = Counter()
    questions = []
    for _, question in sorted(found, key=lambda pair: pair[0]):
        seen[question.id] += 1
        times = seen[question.id]
        questions.append(replace(question, id=f"{question.id} ({times})") if times > 1 else question)
    return tuple(questions)


def _text_questions(answers: Iterable[Answer], people: Sequence[str]) -> Iterable[Question]:
    """A question for each that was answered in writing. Several answers by one person are joined."""
    written: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        written[answer.question][answer.participant].append(answer.text)
    for wording, texts in written.items() if len(written) <= _MOST_TEXT_QUESTIONS else ():
        places = {who: place for place, who in enumerate(texts)}
        own = np.array([places.get(who, NO_ANSWER) for who in people], np.int32)
        yield Question(wording or "text", wording, "text", tuple(map("\n\n".join, texts.values())), own)


def _recode(codes: Integers, places: Sequence[int]) -> Integers:
    """`places[code]` for each code, in the smallest type that holds them."""
    table: Integers = np.array(places, "int16" if len(places) < 2**15 else "int32")
    return table[codes]
