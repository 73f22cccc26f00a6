"""Read a table of opinions, or a folder with one table of ratings and one of written answers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from fairslate.core.arrays import Flags
from fairslate.core.column_map import HOW_TO_EDIT, OPINIONS, ColumnError, OpenQuestion
from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.question import Question
from fairslate.core.scenario import Scenario
from fairslate.core.text import counted, one_line
from fairslate.scenarios.readers.attributes import spread
from fairslate.scenarios.readers.dates import period
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.polis.comments import COMMENT_COLUMNS
from fairslate.scenarios.readers.polis.files import ExportFiles
from fairslate.scenarios.readers.polis.read import read_polis
from fairslate.scenarios.readers.private import identifies_people, is_private
from fairslate.scenarios.readers.reading import Log, RawInput
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.detect import detect_layout
from fairslate.scenarios.readers.shapes.direction import ask_direction
from fairslate.scenarios.readers.shapes.free_text import own_statements, read_answers
from fairslate.scenarios.readers.shapes.guess_scales import scales_of
from fairslate.scenarios.readers.shapes.headers import KNOWN_NAMES
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.mapping import column_map, read_column_map
from fairslate.scenarios.readers.shapes.opinions import Opinions, read_long, read_wide
from fairslate.scenarios.readers.shapes.people import anonymise, read_attributes, read_people, read_weights
from fairslate.scenarios.readers.shapes.questions import survey_questions
from fairslate.scenarios.readers.shapes.scales import Scale
from fairslate.scenarios.readers.shapes.unclaimed import places_of
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import Labels, Table, header_key, quote, read_table
from fairslate.scenarios.readers.vocabulary import meaning
from fairslate.text.sentences import word_count

#: As Qualtrics writes them in an export with labels, and in one with numbers.
_TEST_LABELS = ("Survey Preview", "Survey Test", "Spam", "Imported Spam", "Offline Survey Preview")
_TEST_RESPONSES = (*_TEST_LABELS, "1", "2", "8", "9", "12", "17")


def read_survey(source: Any, options: ReadOptions) -> RawInput:
    """The opinions in one table: an :class:`InputFile` or a DataFrame."""
    log = Log()
    table = form_table(source, options, log)
    keys = set(map(header_key, table.header))
    if {"commentid", "voterid"} <= keys or {"nvotes", "nagree"} <= keys or {"commentid", "moderated"} <= keys:
        if "commentbody" in keys and "vote" not in keys and isinstance(source, InputFile):
            return read_polis(ExportFiles(comments=source), table.name, options)
        log.note(
            "This is one file of a Polis export, without comments.csv. Give the whole folder or zip to get "
            "the statements' texts and to leave out the rejected ones."
        )
        return replace(_finish(*_read(table, options, log), options, log), min_votes=None)
    return _finish(*_read(table, options, log), options, log)


def read_survey_folder(ratings: InputFile, responses: InputFile, options: ReadOptions) -> RawInput:
    """Ratings of some statements, joined by participant id with the same people's written answers."""
    log = Log()
    tables = form_table(ratings, options, log), form_table(responses, options, log)
    for_ratings = replace(options, text_column=(), question_column=None, skip_question=())
    for_text = replace(
        options, statement_column=(), vote_column=None, shape="text", weight_column=None, unweighted=True
    )
    rated, hide_rated = _read(tables[0], _applicable(for_ratings, *tables), log)
    wrote, hide_wrote = _read(tables[1], _applicable(for_text, *reversed(tables)), log)
    if rated.real_votes is None:
        raise InputError(f"{ratings} holds no ratings. Name their column with [[--vote-column]].")
    if set(rated.participants).isdisjoint(wrote.participants):
        raise InputError(
            f"{ratings} and {responses} have no participant in common. Give both files the same ids, name "
            "their column with [[--participant-column]], or read one of the files alone."
        )
    people = tuple(dict.fromkeys([*rated.participants, *wrote.participants]))
    attributes, questions = dict[str, Attribute](), dict[str, Question]()
    for part in (wrote, rated):
        who = Labels(list(part.participants), np.arange(part.n, dtype=np.int32)).among(people)
        attributes |= {a.name: replace(a, codes=spread(a.codes, who, len(people))) for a in part.attributes}
        questions |= {q.id: replace(q, answers=spread(q.answers, who, len(people))) for q in part.questions}
    if unrated := len(people) - rated.n:
        log.note(f"{counted(unrated, 'person', 'people')} wrote but rated nothing. --min-votes 0 keeps them.")
    joined = replace(
        rated,
        participants=people,
        votes=None if rated.votes is None else replace(rated.votes, n=len(people)),
        ratings=rated.ratings
        and replace(rated.ratings, entries=replace(rated.ratings.entries, n=len(people))),
        attributes=tuple(attributes.values()),
        answers=rated.answers + wrote.answers,
        questions=tuple(questions.values()),
        weights=None if rated.weights is None else np.append(rated.weights, [np.nan] * unrated),
    )
    return _finish(joined, hide_rated or hide_wrote, options, log)


def form_table(source: Any, options: ReadOptions, log: Log, expect: Iterable[str] = ()) -> Table:
    """A table of people, without the rows that a form tool marks as tests."""
    given = (options.participant_column, options.vote_column, *options.statement_column, *options.text_column)
    table = read_table(
        source, options, expect=(*KNOWN_NAMES, *COMMENT_COLUMNS, *expect, *filter(None, given))
    )
    log.guess("format", table.format)
    log.table(table)
    status = table.find("response type", "status") if {"StartDate", "V1"} & {*table.short_header} else None
    if status is not None and (tests := np.isin(table.texts(status), _TEST_RESPONSES)).any():
        marked = counted(int(tests.sum()), "response")
        log.note(f"Left out {marked} that Qualtrics marks as a preview, test or spam.")
        table = table.rows(~tests)
    if not len(table):
        raise InputError(
            f"{table.name} has a header but no rows under it. Its columns are {table.describe_columns()}."
        )
    return _join_branches(table, log)


def _join_branches(table: Table, log: Log) -> Table:
    """A form with branches has a column for a question in each branch. Move its answers to the first."""
    # A form is read a column at a time, which is several times faster when each lies together.
    cells, first = np.asfortranarray(table.cells) if table.header[16:] else table.cells, dict[str, int]()
    for place, header in enumerate(table.header):
        earlier = first.setdefault(header, place)
        if earlier == place or word_count(header) < 5 or cells[:, [earlier, place]].all(axis=1).any():
            continue
        if any(set(table.distinct(earlier)) & set(table.distinct(place))):
            cells[:, earlier], cells[:, place] = cells[:, earlier] + cells[:, place], 0
            log.note(f"Columns {earlier + 1} and {place + 1} are read as one question: nobody answered both.")
    return replace(table, cells=cells)


def _refuse_data_as_header(table: Table, options: ReadOptions) -> None:
    """A file without a header would silently lose its first row to the column names."""
    if options.header_row is not None or not table.header_line:
        return
    first, votes = table.header[0], [meaning(name) for name in table.header]
    opinion = len(table.header) == 1 and word_count(first) >= 3 and not first.endswith(("?", "？", ":"))
    if (opinion and not Column(table, 0).kind) or (
        all(votes) and any(vote and (vote[0] != "number" or vote[1] < 0) for vote in votes)
    ):
        raise InputError(
            f"{table.name}, line {table.header_line} looks like an answer, not a header ({quote(first)}). "
            f"Use [[--header-row 0]] if the file has no header, or [[--header-row]] {table.header_line} if "
            "this is one."
        )


def _read(table: Table, options: ReadOptions, log: Log) -> tuple[Scenario, bool]:
    """The table's scenario, and whether its participant ids identify people."""
    _refuse_data_as_header(table, options)
    layout = detect_layout(table, options, read_column_map(options.columns))
    scales: dict[Column, Scale] = {}
    try:
        scales = scales_of(layout, options)
        _refuse_unclear(layout, options)
        if layout.bare:
            raise ask_direction({column: scales[column] for column in layout.bare})
        found = read_columns(layout, scales, options, log)
    except InputError as error:
        stop = error if isinstance(error, ColumnError) else ColumnError(error.marked)
        stop.columns = (*log.columns, *column_map(layout, scales))
        raise stop from None
    log.columns += column_map(layout, scales)
    return found


def _refuse_unclear(layout: Layout, options: ReadOptions) -> None:
    table = layout.table
    for column, cause in layout.unclear.items():
        words = " | ".join(quote(word, 30) for word in layout.options[column])
        more = f" So do {len(layout.unclear) - 1:,} more." if len(layout.unclear) > 1 else ""
        place = f"column {column.position + 1}, {quote(column.label)}"
        raise InputError(f"{table.name}: {place} ({words}), {cause}.{more} {HOW_TO_EDIT}.")
    if options.shape in ("wide", "ratings") and not (layout.vote or layout.statements):
        raise InputError(
            f"{table.name}: no column holds votes or ratings. Name them with [[--statement-column]]."
        )
    if not (layout.vote or layout.statements or layout.texts):
        doubt = next((f" {quote(column.label)} is {cause}." for column, cause in layout.doubts.items()), "")
        raise InputError(
            f"{table.name}: found no votes, ratings or free text.{doubt} Its columns are "
            f"{table.describe_columns()}. Name them with [[--statement-column]] and [[--vote-column]], or "
            f"with [[--text-column]]. Or set their kinds: {HOW_TO_EDIT}."
        )


def read_columns(
    layout: Layout, scales: dict[Column, Scale], options: ReadOptions, log: Log
) -> tuple[Scenario, bool]:
    """The scenario in a table whose columns have their roles, and whether its ids identify people."""
    table = layout.table
    if layout.weights[1:] and not options.unweighted:
        raise _ask_weights(layout)
    people = read_people(layout)
    options.limits.check("participants", len(people.values), table.name, "participants")
    opinions = Opinions()
    if layout.vote:
        opinions = read_long(layout, scales[layout.vote], people, options, log)
    elif layout.statements:
        opinions = read_wide(layout, scales, options, log)
    answers = read_answers(layout, people, options, log) if layout.texts or options.skip_question else ()
    attributes = read_attributes(layout, people)
    scenario = Scenario(
        tuple(people.values),
        opinions.statements,
        votes=opinions.votes,
        ratings=opinions.ratings,
        attributes=attributes,
        answers=answers,
        weights=read_weights(layout, people),
        questions=survey_questions(layout, people, opinions.questions, answers),
    )
    _describe(layout, log)
    _warn(layout, log)
    if layout.weight:
        column_name = quote(layout.weight.label)
        log.note(f"People count by the survey weights in {column_name}. --unweighted counts them alike.")
    if layout.times:
        log.guess("dates", period("Answers were given", table, layout.times[0].position))
    column = layout.participant
    by_header = column and is_private(column.header) and not header_key(column.header).endswith("id")
    return scenario, bool(layout.anonymise or by_header or identifies_people(people.values))


def _ask_weights(layout: Layout) -> OpenQuestion:
    names = [column.label for column in layout.weights]
    found = f"{' and '.join(map(quote, names))} could each be the survey weights."
    return OpenQuestion(
        f"{layout.table.name}: {found} Name one, as in [[--weight-column {quote(names[0])}]], or count "
        "people alike with [[--unweighted]].",
        f"{found} Which should people count by?",
        {**{name: {"weight_column": name} for name in names}, "none": {"unweighted": True}},
    )


def _finish(scenario: Scenario, hide: bool, options: ReadOptions, log: Log) -> RawInput:
    if scenario.votes is None and scenario.ratings is None:
        scenario = _texts_as_statements(scenario, options, log)
    # Statements that have only numbers are the columns of a conversation's matrix, and Polis's rule applies.
    form = any(entry.kind in OPINIONS and not entry.header.isdecimal() for entry in log.columns)
    if form and options.min_votes is None:
        scenario = _without_the_silent(scenario, log)
    if form:
        statements = tuple(replace(each, seeded=each.author is None) for each in scenario.statements)
        scenario = replace(scenario, statements=statements)
    if hide:
        scenario = anonymise(scenario)
        log.note("The participants' ids are names or addresses, so they were replaced by numbers.")
    source = replace(log.source(), participants_left_out=scenario.source.participants_left_out)
    weight = next((entry.header for entry in log.columns if entry.kind == "weight"), "")
    return RawInput(replace(scenario, source=source), min_votes=0 if form else None, weight_column=weight)


def _without_the_silent(scenario: Scenario, log: Log) -> Scenario:
    """Skipping questions leaves nobody out of a form. Answering none at all does."""
    cast = scenario.ratings.entries if scenario.ratings else scenario.votes
    assert cast is not None
    writers = {answer.participant for answer in scenario.answers}
    spoke = np.array([name in writers for name in scenario.participants])
    spoke[cast.participant] = True
    blank = int((~spoke).sum())
    for attribute in scenario.attributes:
        spoke |= attribute.codes >= 0
    if kept_blank := blank - int((~spoke).sum()):
        log.warn(
            f"{counted(kept_blank, 'person', 'people')} gave no opinion, so that all their views are "
            "predicted. --min-votes 1 leaves them out."
        )
    return _keep(scenario, spoke, "answered nothing. --min-votes 0 keeps them", log)


def _keep(scenario: Scenario, kept: Flags, cause: str, log: Log) -> Scenario:
    if not (gone := int((~kept).sum())):
        return scenario
    log.note(f"Left out {counted(gone, 'person', 'people')} who {cause}.")
    scenario = scenario.among(np.flatnonzero(kept))
    return replace(scenario, source=replace(scenario.source, participants_left_out=gone))


def _texts_as_statements(scenario: Scenario, options: ReadOptions, log: Log) -> Scenario:
    """With nothing to vote on, people's own answers are the candidates, and those who wrote take part."""
    if not scenario.answers:
        raise InputError("The input has no usable text: every answer is empty or skipped.")
    options.limits.check("statements", len(scenario.answers), "The input", "written answers")
    writers = {answer.participant for answer in scenario.answers}
    kept = _keep(
        scenario, np.array([name in writers for name in scenario.participants]), "wrote nothing", log
    )
    log.note(
        "There are no votes, only free text. `themes`, `run --judge local` and `run --llm` work from that."
    )
    return replace(kept, statements=own_statements(kept.answers))


def _describe(layout: Layout, log: Log) -> None:
    shape = f"{'ratings' if layout.graded else 'votes'}, {'long' if layout.vote else 'wide'}"
    log.guess("shape", shape if layout.vote or layout.statements else "free text")
    log.guess(
        "participant column", layout.participant.label if layout.participant else "none: a row a person"
    )
    unused = [layout.explanation] if layout.explanation and not layout.graded else []
    named = {f"{role} column": [getattr(layout, role)] for role in ("statement", "vote", "question")}
    named |= {f"{role} columns": getattr(layout, f"{role}s") for role in ("statement", "text", "attribute")}
    named["private columns"] = layout.private
    named["ignored columns"] = [*([] if layout.vote else layout.times), *layout.ignored, *unused]
    for role, columns in named.items():
        more = [f"and {len(columns) - 12:,} more"] if len(columns) > 12 else []
        log.guess(role, [*(one_line(column.label, 40) for column in columns[:12] if column), *more])
    if layout.private:
        log.note(f"Did not read {counted(len(layout.private), 'column')} that could identify people.")


def _warn(layout: Layout, log: Log) -> None:
    causes = defaultdict(list)
    for column, cause in layout.doubts.items():
        causes[cause].append(column)
    for column, codes in layout.missing.items():
        if codes and column not in layout.given:
            causes[f"{' and '.join(codes)} is taken for no answer"].append(column)
    for column in layout.kinds:
        if column.is_code and column.kind == "grade" and column not in layout.given:
            causes["the headers are codes, so add the statements' wording"].append(column)
    for cause, columns in causes.items():
        columns.sort(key=lambda column: column.position)
        more = f" and {len(columns) - 3:,} more" if len(columns) > 3 else ""
        log.warn(
            f"{', '.join(quote(column.label, 50) for column in columns[:3])}{more}: {cause} (see --columns)."
        )


def _applicable(options: ReadOptions, table: Table, other: Table) -> ReadOptions:
    """The options without the column names that belong to the folder's other table."""

    def own(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if table.find(name) is not None or other.find(name) is None)

    mapped = (e for e in read_column_map(options.columns) if places_of(e, table) or not places_of(e, other))
    return replace(
        options,
        ignore_column=own(options.ignore_column),
        attribute_column=own(options.attribute_column),
        columns=tuple(mapped),
    )
