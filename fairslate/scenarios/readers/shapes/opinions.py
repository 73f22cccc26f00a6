"""Votes and ratings, from a long table or a wide one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.core.question import NO_ANSWER, Question
from fairslate.core.statement import Statement
from fairslate.core.text import one_line
from fairslate.core.votes import Ratings, Votes
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.repeats import latest_rows
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.naming import grid_rows, named_statements, statement_text
from fairslate.scenarios.readers.shapes.questions import list_question, plain_question, scale_question
from fairslate.scenarios.readers.shapes.scales import VOTES, Scale
from fairslate.scenarios.readers.tables import Labels, Table, is_missing, quote
from fairslate.scenarios.readers.vocabulary import BLANK, is_unseen, is_unsure

_NOT_CHOSEN = "An option that someone chose counts as agree. One that they did not choose is a pass."
_RANKED = "In a ranking, the upper half of a person's places counts as agree, even if they like none of them."


@dataclass(frozen=True, eq=False)
class Opinions:
    statements: tuple[Statement, ...] = ()
    votes: Votes | None = None
    ratings: Ratings | None = None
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
    """One statement of a wide table, with each row's level on its own scale.

    An option has the question in which it is `offered`, and its `place` there.
    """

    text: str
    column: Column
    scale: Scale
    levels: NDArray[np.int8]
    offered: Question | None = None
    place: int = 0

    @property
    def question(self) -> str:
        """The question of which this is an option or a row, unless a row's text already has it."""
        if self.offered:
            return self.offered.wording
        return "" if self.column.stem in self.text else self.column.stem


def read_wide(layout: Layout, scales: Mapping[Column, Scale], options: ReadOptions, log: Log) -> Opinions:
    """A row a person, and a column a statement or a list of options."""
    table = layout.table
    options.limits.check_shape(len(table), len(layout.statements), table.name)
    texts, stems = grid_rows(layout.statements)
    log.guess("grid questions", (one_line(stem, 90) for stem in stems))
    texts |= {c: statement_text(entry.wording) for c, entry in layout.given.items() if entry.wording}
    items = [_Item(texts[column], column, scale, scale.read(column)) for column, scale in scales.items()]
    for columns in _lists(layout):
        items += _options(columns, layout, texts, log)
    items = _tell_apart(sorted(items, key=lambda item: item.column.position), layout)
    common = _common_scale([item.scale for item in items]) if layout.graded else VOTES
    levels = np.empty((len(items), len(table)), np.int8)
    for row, item in zip(levels, items, strict=True):
        scale, own = item.scale, item.levels
        if layout.kinds[item.column] == "votes":
            scale, own = VOTES, scale.on(VOTES, own)
        row[:] = own if scale.span == common.span else scale.on(common, own)
    seen = levels != BLANK
    people = np.broadcast_to(np.arange(len(table), dtype=np.int32), seen.shape)[seen]
    numbers = np.repeat(np.arange(len(items), dtype=np.int32), seen.sum(axis=1))
    entries = Votes(len(table), len(items), people, numbers, levels[seen].astype(np.int16))
    named = list(zip(items, named_statements([item.text for item in items]), strict=True))
    statements = tuple(replace(statement, question=item.question) for item, statement in named)
    found = _opinions(layout, statements, entries, [item.scale for item in items], common, {}, log)
    return replace(found, questions=dict(_questions(layout, named)))


def _lists(layout: Layout) -> Iterable[list[Column]]:
    """The columns of each question that offers options: its boxes, its places, or its one column."""
    lists = defaultdict(list)
    for column in layout.statements:
        kind = layout.kinds[column]
        shared = {"tick": column.battery, "ranking": column.stem or column}.get(kind, column)
        if kind not in ("votes", "rating"):
            lists[kind, shared].append(column)
    return lists.values()


def _options(columns: list[Column], layout: Layout, texts: Mapping[Column, str], log: Log) -> Iterator[_Item]:
    first, kind = columns[0], layout.kinds[columns[0]]
    log.note(_RANKED if kind == "ranking" else _NOT_CHOSEN)
    asked = plain_question(first, layout) if kind == "options" else list_question(columns, kind, layout)
    scale, given, names = VOTES, asked.answers, dict(enumerate(asked.options))
    levels = np.where(given == NO_ANSWER, BLANK, given if kind != "ranking" else len(names) + 1 - given)
    if kind == "ranking":
        scale = Scale(1, len(names))
    elif kind == "options":
        real = (pair for pair in names.items() if not (is_unseen(pair[1]) or is_unsure(pair[1])))
        names = {place: statement_text(f"{asked.wording} [{name}]") for place, name in real}
        chosen = given[:, None] == np.arange(len(asked.options))
        levels = np.where(np.isin(given, list(names))[:, None], chosen, BLANK)
    for place, name in names.items():
        column, text = (columns[place], texts[columns[place]]) if kind == "tick" else (first, name)
        yield _Item(text, column, scale, levels[:, place].astype(np.int8), asked, place)


def _tell_apart(items: list[_Item], layout: Layout) -> list[_Item]:
    """Give statements with one text their questions and, where those are the same too, their columns."""
    times = Counter(item.text for item in items)
    items = [
        replace(i, text=f"{i.question} [{i.text}]") if times[i.text] > 1 and i.question else i for i in items
    ]
    times = Counter(item.text for item in items)
    for place, item in enumerate(items):
        if times[item.text] > 1:
            items[place] = replace(item, text=f"{item.text} (column {item.column.position + 1})")
            layout.doubts[item.column] = "shares its wording with another column, and is read by itself"
    return items


def _questions(layout: Layout, named: Sequence[tuple[_Item, Statement]]) -> Iterator[tuple[Column, Question]]:
    """The questions that the statements were made from, each with its first column."""
    ids = {(item.offered, item.place): statement.id for item, statement in named}
    done = set()
    for item, statement in named:
        if (asked := item.offered) is None:
            yield item.column, scale_question(item.column, layout, item.scale, statement.id)
        elif asked not in done:
            done.add(asked)
            made = tuple(ids.get((asked, place), "") for place in range(len(asked.options)))
            yield item.column, replace(asked, statements=made)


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
