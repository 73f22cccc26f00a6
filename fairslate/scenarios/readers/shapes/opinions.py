"""Votes and ratings, from a long table or a wide one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.core.question import NO_ANSWER, Question, QuestionKind
from fairslate.core.statement import Statement
from fairslate.core.votes import Ratings, Votes
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.repeats import latest_rows
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.naming import grid_rows, named_statements, statement_text
from fairslate.scenarios.readers.shapes.options_in_cells import read_box, read_ranks, read_ticks, written_in
from fairslate.scenarios.readers.shapes.questions import plain_question, scale_question, wording_of
from fairslate.scenarios.readers.shapes.scales import VOTES, Scale
from fairslate.scenarios.readers.tables import Labels, Table, is_missing, quote
from fairslate.scenarios.readers.vocabulary import BLANK, is_unseen, is_unsure

_NOT_CHOSEN = "An option that someone chose counts as agree. One that they did not choose is a pass."


@dataclass(frozen=True, eq=False)
class Opinions:
    statements: tuple[Statement, ...] = ()
    votes: Votes | None = None
    ratings: Ratings | None = None
    grid_questions: list[str] = field(default_factory=list)
    questions: dict[Column, Question] = field(default_factory=dict)


def read_long(layout: Layout, scale: Scale, people: Labels, options: ReadOptions, log: Log) -> Opinions:
    """A row a vote or rating."""
    assert layout.vote and layout.statement
    table = layout.table
    named = table.ids((layout.statement_id or layout.statement).position)
    options.limits.check_shape(len(people.values), len(named.values), table.name)
    if layout.statement_id in (None, layout.statement):
        named = table.labels(layout.statement.position, statement_text)
        statements = named_statements(named.values)
    else:
        statements = _statements_from(table, named, layout.statement)
    values = scale.read(layout.vote)
    rows = np.flatnonzero(values != BLANK)
    if empty := len(table) - len(rows):
        log.note(
            f"{table.file_name}: {empty:,} of the rows have an empty {layout.vote.label}, which means unseen."
        )
    pairs = named.codes[rows].astype(np.int64) * len(people.values) + people.codes[rows]
    rows = latest_rows(table, rows, pairs, values[rows], [time.position for time in layout.times], log)
    entries = Votes.of(
        len(people.values), len(statements), people.codes[rows], named.codes[rows], values[rows]
    )
    explanations = {}
    if layout.explanation and layout.graded:
        reasons = table.texts(layout.explanation.position)
        explanations = {
            (people.values[people.codes[row]], statements[named.codes[row]].id): reasons[row]
            for row in rows.tolist()
            if not is_missing(reasons[row])
        }
    return _opinions(layout, statements, entries, [scale], scale, explanations, log)


@dataclass(frozen=True, eq=False)
class _Item:
    """One statement of a wide table, with each row's level on its own scale. `option` is what was offered."""

    text: str
    column: Column
    scale: Scale
    levels: NDArray[np.int8]
    option: str = ""


def read_wide(layout: Layout, scales: Mapping[Column, Scale], options: ReadOptions, log: Log) -> Opinions:
    """A row a person, and a column a statement or a list of options."""
    table = layout.table
    options.limits.check_shape(len(table), len(layout.statements), table.name)
    texts, stems = grid_rows(layout.statements)
    items = list(_items(layout, scales, texts, log))
    times = Counter(item.text for item in items)
    items = [
        replace(item, text=f"{item.column.stem or item.column.header} [{item.text}]")
        if times[item.text] > 1 and item.column in layout.options
        else item
        for item in items
    ]
    for text, count in Counter(item.text for item in items).items():
        if count > 1 or not text:
            numbers = [str(item.column.position + 1) for item in items if item.text == text]
            fault = f"all hold votes on {quote(text)}" if text else "hold votes but have no header"
            raise InputError(
                f"{table.name}: the columns numbered {', '.join(numbers)} {fault}. Give each a header of its "
                f"own, or leave one out with [[--ignore-column]] {numbers[-1]}."
            )
    common = _common_scale([item.scale for item in items]) if layout.graded else VOTES
    levels = np.empty((len(items), len(table)), np.int8)
    for row, item in zip(levels, items, strict=True):
        scale, own = item.scale, item.levels
        if layout.kinds[item.column] == "votes":
            scale, own = VOTES, scale.on(VOTES, own)
        row[:] = own if scale.span == common.span else scale.on(common, own)
    seen = levels != BLANK
    people = np.broadcast_to(np.arange(len(table), dtype=np.int32), seen.shape)[seen]
    columns = np.repeat(np.arange(len(items), dtype=np.int32), seen.sum(axis=1))
    entries = Votes(len(table), len(items), people, columns, levels[seen].astype(np.int16))
    statements = tuple(
        replace(statement, question=_question_of(item, layout))
        for statement, item in zip(named_statements([item.text for item in items]), items, strict=True)
    )
    found = _opinions(layout, statements, entries, [item.scale for item in items], common, {}, log)
    found.grid_questions.extend(stems)
    found.questions.update(_questions(layout, items, statements))
    return found


def _question_of(item: _Item, layout: Layout) -> str:
    """The question of which a statement is an option or a row, unless its text already has it."""
    kind = layout.kinds[item.column]
    whole = kind in ("ticks", "options") or (kind == "ranking" and not item.column.stem)
    asked = wording_of(item.column, layout) if whole else item.column.stem
    return "" if asked in item.text and not item.option else asked


def _questions(
    layout: Layout, items: Sequence[_Item], statements: Sequence[Statement]
) -> dict[Column, Question]:
    """The questions that the statements were made from, by their first column."""
    questions, lists = {}, defaultdict(list)
    for item, statement in zip(items, statements, strict=True):
        column, kind = item.column, layout.kinds[item.column]
        if kind in ("votes", "rating"):
            questions[column] = scale_question(column, layout, item.scale, statement.id)
        else:
            lists[column.battery if kind == "tick" else column].append((item, statement))
    for members in lists.values():
        first, statement = members[0]
        column, ids = first.column, {item.option: statement.id for item, statement in members}
        if layout.kinds[column] == "options":
            plain = plain_question(column, layout)
            questions[column] = replace(
                plain, statements=tuple(ids.get(option, "") for option in plain.options)
            )
            continue
        levels = np.column_stack([item.levels for item, _ in members]).astype(np.int16)
        ranked = layout.kinds[column] == "ranking"
        answers = np.where(levels == BLANK, NO_ANSWER, len(ids) + 1 - levels if ranked else levels)
        wording = statement.question or column.battery
        kind_of: QuestionKind = "ranking" if ranked else "ticks"
        questions[column] = Question(
            wording or "ticks", wording, kind_of, tuple(ids), answers, tuple(ids.values())
        )
    return questions


def _items(layout: Layout, scales: Mapping[Column, Scale], texts: Sequence[str], log: Log) -> Iterator[_Item]:
    for column, text in zip(layout.statements, texts, strict=True):
        kind, entry = layout.kinds[column], layout.given.get(column)
        text = statement_text(entry.wording) if entry and entry.wording else text
        same = (c for c in layout.statements if c is column or (c.stem and c.stem == column.stem))
        grid = [] if column in scales else [other for other in same if layout.kinds[other] == kind]
        if column in scales:
            yield _Item(text, column, scales[column], scales[column].read(column))
        elif kind == "tick":
            log.note(_NOT_CHOSEN)
            option = column.grid[1] if column.grid and not (entry and entry.wording) else text
            yield _Item(text, column, VOTES, read_box(column), option)
        elif kind == "options":
            log.note(_NOT_CHOSEN)
            asked = plain_question(column, layout)
            offered = [
                place for place, name in enumerate(asked.options) if not (is_unseen(name) or is_unsure(name))
            ]
            for place in offered:
                levels = np.where(np.isin(asked.answers, offered), asked.answers == place, BLANK).astype(
                    np.int8
                )
                name = asked.options[place]
                yield _Item(statement_text(f"{asked.wording} [{name}]"), column, VOTES, levels, name)
        elif kind == "ticks":
            log.note(_NOT_CHOSEN)
            names = layout.options[column]
            if other := written_in(column, names):
                log.warn(
                    f"{quote(column.label)}: {other:,} of the answers add words that are no option. "
                    "Those words were not read."
                )
            yield from (
                _Item(n, column, VOTES, row, n)
                for n, row in zip(names, read_ticks(column, names), strict=True)
            )
        elif column is grid[0]:
            log.note("In a ranking, the upper half of a person's places counts as agree.")
            names = tuple(dict.fromkeys(name for place in grid for name in layout.options[place]))
            if not 2 <= len(names) <= 100:
                raise InputError(f"{quote(column.label)} is no ranking of 2 to 100 options. Change its kind.")
            scale = Scale(1, len(names))
            yield from (
                _Item(n, column, scale, row, n) for n, row in zip(names, read_ranks(grid, names), strict=True)
            )


def _common_scale(scales: Sequence[Scale]) -> Scale:
    """The columns' one scale or, where they differ, one with a midpoint on which all can be compared."""
    if len({scale.span for scale in scales}) == 1:
        return scales[0]
    return Scale(1, 5) if all(scale.highest - scale.lowest <= 4 for scale in scales) else Scale(0, 10)


def _opinions(
    layout: Layout,
    statements: tuple[Statement, ...],
    entries: Votes,
    scales: Sequence[Scale],
    common: Scale,
    explanations: dict[tuple[str, str], str],
    log: Log,
) -> Opinions:
    if not len(entries):
        what = "ratings" if layout.graded else "votes"
        raise InputError(f"{layout.table.name} has no usable {what}: every one is empty.")
    if not layout.graded:
        if any(column.kind == "sign" and kind == "votes" for column, kind in layout.kinds.items()):
            log.guess("agree is", "-1" if common.reverse or scales[0].reverse else "1")
        if (entries.value > 0).all() and len(entries) < entries.n * entries.m:
            log.note(
                "Every vote is an agree, and empty cells count as unseen. If they mean no, fill them with -1."
            )
        return Opinions(statements, votes=entries)
    lowest, highest, approving = common.span
    log.guess("scale", f"{lowest} to {highest}" + ", reversed" * common.reverse)
    log.guess("lowest approving rating", str(approving))
    if len({scale.span for scale in scales}) > 1:
        log.note(
            f"The columns have different scales, and are compared on one of {lowest} to {highest}. No answer "
            "changes side by that, and a midpoint stays neutral."
        )
    else:
        log.note(
            f"Ratings run from {lowest} to {highest}{' once reversed' * common.reverse}, and {approving} or "
            "more counts as approval (--scale and --approving change this)."
        )
    ratings = Ratings(entries, lowest, highest, approving, explanations)
    worded = all(scale.named for scale in scales) and not layout.asked_for_ratings
    return Opinions(statements, ratings.as_votes() if worded else None, ratings)


def _statements_from(table: Table, ids: Labels, wording: Column) -> tuple[Statement, ...]:
    """Statements from a column of ids and one of texts, which need be filled only once for each id."""
    texts = table.labels(wording.position, statement_text)
    _, rows = np.unique(ids.codes.astype(np.int64) * len(texts.values) + texts.codes, return_index=True)
    found: dict[str, str] = {}
    for row in np.sort(rows).tolist():
        name, text = ids.values[ids.codes[row]], texts.values[texts.codes[row]]
        if text and found.setdefault(name, text) != text:
            raise InputError(
                f"{table.where(row, wording.position)}: statement {quote(name)} had another text in an "
                "earlier row. Give each id one text, or leave one of the two columns out with "
                "[[--ignore-column]]."
            )
    return tuple(Statement(name, found.get(name, "")) for name in ids.values)
