"""The statements of a Polis export."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.core.text import counted
from fairslate.scenarios.readers.limits import Limits
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.tables import Table, is_missing, parse_flag, parse_number, plain_id, quote

STATEMENT_ID = ("comment-id", "tid", "statement-id")
_BODY = ("comment-body", "txt", "comment", "statement", "text")
COMMENT_COLUMNS = (*STATEMENT_ID, *_BODY, "author-id", "moderated", "agrees", "disagrees", "timestamp")


@dataclass(frozen=True, eq=False)
class Comments:
    """The statements by id, with what the export says about them."""

    statements: tuple[Statement, ...]
    rejected: frozenset[str]
    meta: frozenset[str]
    ids: list[str]
    totals: NDArray[np.float64]
    """Agrees and disagrees as exported, or NaN, with a row a statement. They count repeated votes."""


def by_number(ids: Iterable[str]) -> list[str]:
    """Ids in numeric order, so that the order of a file's rows never matters."""
    # Stable sorts by built-in keys are several times faster than one by a tuple.
    return sorted(sorted(sorted(ids), key=len), key=str.isdecimal, reverse=True)


def read_comments(table: Table, limits: Limits, log: Log) -> Comments:
    id_column, body = table.require(*STATEMENT_ID), table.require(*_BODY)
    if not len(table):
        raise InputError(f"{table.name} has a header but no statements.")
    limits.check("statements", len(table), table.name, "statements")
    table = _one_row_each(table, id_column, body, log)
    ids = table.ids(id_column).values
    author = table.find("author-id", "pid")
    authors = [""] * len(ids) if author is None else list(map(plain_id, table.texts(author)))
    authors = ["" if is_missing(who) or (parse_number(who) or 0) < 0 else who for who in authors]
    statements = tuple(
        Statement(
            name,
            text,
            "generated" if by == "generated" else "participant",
            who or None,
            seeded=by == "organiser",
        )
        for name, text, who, by in zip(ids, table.texts(body), authors, _origins(table, authors), strict=True)
    )
    moderation, meta = np.ones(len(ids)), np.zeros(len(ids), dtype=bool)
    if (column := table.find("moderated", "mod")) is not None:
        moderation = table.convert(column, _moderation, np.int8, "-1, 0 or 1")
    if (column := table.find("is-meta")) is not None:
        meta = table.convert(column, parse_flag, np.bool_, "true or false")
    if blank := sum(not statement.text for statement in statements):
        log.note(f"{counted(blank, 'statement has', 'statements have')} no text.")
    if waiting := int(np.count_nonzero(moderation == 0)):
        log.note(f"{counted(waiting, 'statement has', 'statements have')} not been moderated yet: kept.")
    rejected, flagged = (frozenset(compress(ids, flags)) for flags in (moderation < 0, meta))
    return Comments(statements, rejected, flagged, ids, _totals(table))


def _origins(table: Table, authors: list[str]) -> list[str]:
    """`serve` exports them. Polis numbers people as they first act, so its 0 is whoever seeded it."""
    if (column := table.find("origin")) is not None:
        return table.texts(column)
    if (column := table.find("is-seed")) is not None:
        return ["organiser" if parse_flag(cell) else "" for cell in table.texts(column)]
    return ["organiser" if author == "0" else "" for author in authors]


def _one_row_each(table: Table, id_column: int, body: int, log: Log) -> Table:
    """The table in id order. A repeated row is skipped; two different rows with one id are an error."""
    ids = table.ids(id_column)
    first: dict[str, int] = {}
    for row, code in enumerate(ids.codes.tolist()):
        earlier = first.setdefault(ids.values[code], row)
        if earlier != row and (table.words[table.cells[row]] != table.words[table.cells[earlier]]).any():
            raise InputError(
                f"{table.where(row)}: statement {quote(ids.values[code])} is already on line "
                f"{table.lines[earlier]}, as {quote(table.cell(earlier, body))}. Delete one of the two."
            )
    if len(first) < len(table):
        log.note(f"{table.file_name}: skipped {counted(len(table) - len(first), 'repeated row')}.")
    return table.rows(np.array([first[name] for name in by_number(first)]))


def _moderation(cell: str) -> float | None:
    number = 0 if is_missing(cell) else parse_number(cell)
    return number if number in (-1, 0, 1) else None


def _totals(table: Table) -> NDArray[np.float64]:
    """They only check the votes' signs, so one that cannot be read is passed over."""
    agrees, disagrees = table.find("agrees", "agree-count"), table.find("disagrees", "disagree-count")
    if agrees is None or disagrees is None:
        return np.full((len(table), 2), np.nan)
    return np.array([list(map(parse_number, table.texts(column))) for column in (agrees, disagrees)], float).T
