"""Votes and ratings, from a long table or a wide one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.core.votes import Ratings, Votes
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.repeats import latest_rows
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.naming import grid_rows, named_statements, statement_text
from fairslate.scenarios.readers.shapes.scales import Scale, read_ratings
from fairslate.scenarios.readers.tables import Labels, Table, is_missing, quoted
from fairslate.scenarios.readers.vocabulary import UNSEEN, meaning, read_votes


@dataclass(frozen=True, eq=False)
class Opinions:
    statements: tuple[Statement, ...] = ()
    votes: Votes | None = None
    ratings: Ratings | None = None
    grid_questions: list[str] = field(default_factory=list)


def read_long(layout: Layout, people: Labels, options: ReadOptions, log: Log) -> Opinions:
    """A row a vote or rating."""
    assert layout.vote and layout.statement
    table = layout.table
    named = table.ids((layout.statement_id or layout.statement).position)
    options.limits.check_shape(len(people.values), len(named.values), table.name)
    if layout.statement_id in (None, layout.statement):
        named = table.labels(layout.statement.position, statement_text)
        statements = named_statements(named.values)
    else:
        statements = _worded(table, named, layout.statement)
    values, scale = _values(layout, layout.vote.position, options, log)
    rows = np.flatnonzero(values != UNSEEN)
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
    if layout.explanation and scale:
        reasons = table.texts(layout.explanation.position)
        explanations = {
            (people.values[people.codes[row]], statements[named.codes[row]].id): reasons[row]
            for row in rows.tolist()
            if not is_missing(reasons[row])
        }
    return _opinions(statements, entries, scale, explanations)


def read_wide(layout: Layout, people: Labels, options: ReadOptions, log: Log) -> Opinions:
    """A row a person and a column a statement."""
    table = layout.table
    options.limits.check_shape(len(table), len(layout.statements), table.name)
    texts, stems = grid_rows(layout.statements)
    for text, times in Counter(texts).items():
        if times > 1 or not text:
            numbers = [
                str(c.position + 1) for c, t in zip(layout.statements, texts, strict=True) if t == text
            ]
            fault = f"all hold votes on {quoted(text)}" if text else "hold votes but have no header"
            raise InputError(
                f"{table.name}: the columns numbered {', '.join(numbers)} {fault}. Give each a header of its "
                f"own, or leave one out with --ignore-column {numbers[-1]}."
            )
    matrix, scale = _values(layout, [column.position for column in layout.statements], options, log)
    rows, columns = np.nonzero(matrix != UNSEEN)
    entries = Votes.of(len(table), len(texts), people.codes[rows], columns, matrix[rows, columns])
    found = _opinions(named_statements(texts), entries, scale, {})
    found.grid_questions.extend(stems)
    return found


def _values(
    layout: Layout, columns: int | Sequence[int], options: ReadOptions, log: Log
) -> tuple[NDArray[np.int8], Scale | None]:
    if layout.graded:
        return read_ratings(layout.table, columns, options, log)
    advice = "For graded ratings, use --shape ratings"
    advice += (
        "." if layout.vote else "; if the column holds no votes, use --attribute-column or --ignore-column."
    )
    votes = read_votes(layout.table, columns, advice)
    if not (votes != UNSEEN).any():
        raise InputError(f"{layout.table.name} has no usable votes: every one is empty.")
    found = set(filter(None, map(meaning, layout.table.distinct(columns))))
    spellings = {"number": "1, 0 and -1", "agreement": "agreement in words", "yes/no": "yes and no"}
    log.guess("votes as", sorted({spellings[family] for family, _ in found}))
    if all(grade > 0 for _, grade in found) and (votes == UNSEEN).any():
        log.note(
            "Every vote is an agree, and empty cells count as unseen. If they mean no, fill them with -1."
        )
    if any(abs(grade) == 2 for _, grade in found):
        log.note(
            "Strong and mild agreement both count as agree, and neutral as pass. --shape ratings keeps the "
            "grades."
        )
    if any(family == "number" for family, _ in found):
        log.guess("agree is", "-1" if options.flip_votes else "1")
    return (np.where(votes == UNSEEN, votes, -votes) if options.flip_votes else votes), None


def _opinions(
    statements: tuple[Statement, ...],
    entries: Votes,
    scale: Scale | None,
    explanations: dict[tuple[str, str], str],
) -> Opinions:
    if scale is None:
        return Opinions(statements, votes=entries)
    return Opinions(
        statements, ratings=Ratings(entries, scale.lowest, scale.highest, scale.approving, explanations)
    )


def _worded(table: Table, ids: Labels, wording: Column) -> tuple[Statement, ...]:
    """Statements from a column of ids and one of texts, which need be filled only once for each id."""
    texts = table.labels(wording.position, statement_text)
    _, rows = np.unique(ids.codes.astype(np.int64) * len(texts.values) + texts.codes, return_index=True)
    found: dict[str, str] = {}
    for row in np.sort(rows).tolist():
        name, text = ids.values[ids.codes[row]], texts.values[texts.codes[row]]
        if text and found.setdefault(name, text) != text:
            raise InputError(
                f"{table.where(row, wording.position)}: statement {quoted(name)} had another text in an "
                "earlier row. Give each id one text, or leave one of the two columns out with "
                "--ignore-column."
            )
    return tuple(Statement(name, found.get(name, "")) for name in ids.values)
