"""A table's columns as the questions of a survey, each with everyone's answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.core.persona import Answer
from fairslate.core.question import NO_ANSWER, Question, QuestionKind
from fairslate.scenarios.readers.attributes import spread
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.options_in_cells import read_box, read_places, written_in
from fairslate.scenarios.readers.shapes.scales import VOTES, Scale, split_labels
from fairslate.scenarios.readers.tables import Labels, is_missing, parse_number, quote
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
    options, ordered = sorted(spelled.values()), True
    if len(numbers) == len(spelled):
        # Codes that count from 1 use -1 for a refusal, which goes last as it does on a questionnaire.
        refusals = 0 not in numbers.values() and sum(number < 0 for number in numbers.values()) == 1
        options = sorted(numbers, key=lambda key: (refusals and numbers[key] < 0, numbers[key]))
        kind = "number" if kind != "fact" and (len(options) > _MOST_CODES or kind == "text") else kind
    elif spelled.keys() <= declared.keys():
        options.sort(key=lambda cell: declared[spelling(cell)])
    elif ordered := all(map(meaning, options)):
        options.sort(key=lambda cell: -(meaning(cell) or ("", 0))[1])
    places = {spelling(option): place for place, option in enumerate(options)}
    answers = _recode(cells.codes, [places.get(spelling(cell), NO_ANSWER) for cell in cells.values])
    wording = wording_of(column, layout)
    return Question(column.label, wording, kind, tuple(options), answers, ordered=ordered, group=column.stem)


def scale_question(column: Column, layout: Layout, scale: Scale, statement: str) -> Question:
    """A column of votes or ratings, with its points from least to most approving, and then other answers."""
    given = plain_question(column, layout)
    levels = {option: scale.level(option) for option in given.options}
    # A point that nobody chose is still part of the question. Other rows of a grid show how it is spelled.
    unused = scale.words or ([] if scale.named else map(str, range(scale.lowest, scale.highest + 1)))
    rows = (other.counts for other in layout.kinds if scale.named and other.stem == column.stem != "")
    taken = {None, BLANK, *(level for option, level in levels.items() if not is_unsure(option))}
    for option in (*unused, *(cell for counts in rows for cell in counts if not is_unsure(cell))):
        if (level := scale.level(option)) not in taken:
            levels[option] = level
            taken.add(level)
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


def list_question(columns: Sequence[Column], kind: str, layout: Layout) -> Question:
    """A set of boxes (the `kind` "tick"), ticks joined in a cell, or a ranking. Each row has an answer."""
    first = columns[0]
    if kind == "tick":
        names = [
            c.grid[1] if c.grid and wording_of(c, layout) == c.label else wording_of(c, layout)
            for c in columns
        ]
        boxes = np.column_stack(list(map(read_box, columns)))
        return Question(first.battery or "ticks", first.battery, "ticks", tuple(names), boxes)
    options = tuple(dict.fromkeys(name for column in columns for name in layout.options[column]))
    wording, places = first.stem if columns[1:] else wording_of(first, layout), read_places(columns, options)
    if kind == "ticks":
        return Question(wording, wording, "ticks", options, np.minimum(places, 1))
    if not 2 <= len(options) <= 100:
        raise InputError(f"{quote(first.label)} is no ranking of 2 to 100 options. Change its kind.")
    # What somebody left out of their ranking comes last.
    places[(places == 0) | (places > len(options))] = len(options)
    return Question(wording, wording, "ranking", options, places)


def survey_questions(
    layout: Layout, people: Labels, voted: Mapping[Column, Question], answers: Sequence[Answer]
) -> tuple[Question, ...]:
    """Every question in the table's order: those that were `voted` on, and the plain and written ones."""
    found = [(column.position, question) for column, question in voted.items()]
    for column in (*layout.attributes, *layout.unshared):
        question = _unvoted_question(column, layout)
        own = spread(question.answers[question.answered], people.codes[question.answered], len(people.values))
        found.append((column.position, replace(question, answers=own)))
    for column in sorted(layout.options, key=lambda column: column.position):
        if layout.kinds.get(column) == "ticks" or column in layout.lists:
            texts = zip(people.codes.tolist(), written_in(column, layout.options[column]), strict=True)
            wording = f"{wording_of(column, layout)} [Other]"
            added = (Answer(people.values[who], text, wording) for who, text in texts if text)
            found += [(column.position, question) for question in _text_questions(added, people.values)]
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


def _unvoted_question(column: Column, layout: Layout) -> Question:
    if column in layout.lists:
        return list_question([column], layout.lists[column], layout)
    if column in layout.unshared:
        return plain_question(column, layout, "choice" if column.is_fixed else "text")
    return plain_question(column, layout, "choice" if column in layout.choices else "fact")


def _text_questions(answers: Iterable[Answer], people: Sequence[str]) -> Iterable[Question]:
    """A question for each that was answered in writing. Several answers by one person are joined."""
    written: dict[str, dict[str, str]] = defaultdict(dict)
    for answer in answers:
        texts, who = written[answer.question], answer.participant
        texts[who] = f"{texts[who]}\n\n{answer.text}" if who in texts else answer.text
    for wording, texts in written.items() if len(written) <= _MOST_TEXT_QUESTIONS else ():
        places = {who: place for place, who in enumerate(texts)}
        own = np.array([places.get(who, NO_ANSWER) for who in people], np.int32)
        yield Question(wording or "text", wording, "text", tuple(texts.values()), own)


def _recode(codes: Integers, places: Sequence[int]) -> Integers:
    """`places[code]` for each code, in the smallest type that holds them."""
    table: Integers = np.array(places, "int16" if len(places) < 2**15 else "int32")
    return table[codes]
