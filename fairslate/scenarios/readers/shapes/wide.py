"""Tell the statements of a wide table from its other columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from fairslate.scenarios.readers.shapes.columns import TEXT, Column
from fairslate.scenarios.readers.tables import header_key
from fairslate.text.sentences import word_count

_SENTENCE = 3


def mostly_grades(columns: Sequence[Column]) -> bool:
    """A statement that nearly everyone rates 0 or 1 looks like votes, so a minority of grades decides."""
    kinds = Counter(column.kind for column in columns)
    numbers = kinds["grade"] + kinds["sign"]
    return 2 * kinds["grade"] > kinds["sign"] and numbers > max(kinds["agreement"], kinds["yes/no"])


def statement_columns(columns: Sequence[Column], beside_text: bool) -> list[Column]:
    """The columns that hold votes on a statement, and not a yes, a no or a count about the person."""
    voted = [column for column in columns if column.kind and not column.is_bookkeeping]
    voted = [column for column in voted if column.is_surely_votes or not column.is_demographic]
    sentences = sum(word_count(column.header) >= _SENTENCE for column in voted)
    if not voted or (len(voted) == 1 and not sentences and (beside_text or any(c.is_prose for c in columns))):
        return []
    kinds, graded = Counter(column.kind for column in voted), mostly_grades(voted)
    usual = (
        {"grade", "sign"}
        if graded
        else {max(kinds, key=lambda kind: ((kind != "grade") * kinds[kind], kind == "agreement"))}
    )

    def is_statement(column: Column) -> bool:
        words = word_count(column.header)
        if column.is_surely_votes or (column.kind in usual and 2 * sentences <= len(voted)):
            return True
        if column.kind in usual:
            return words > 1 or len(column.counts) > 2
        return words > _SENTENCE and not graded and (column.kind != "grade" or "sign" in usual)

    def is_unseen_statement(column: Column) -> bool:
        """An empty column whose header looks like those of the statements."""
        if column.counts or column.is_bookkeeping or column.is_demographic or column.is_private:
            return False
        asks = column.header.endswith("?") or header_key(column.header) in TEXT
        return not asks and (word_count(column.header) >= _SENTENCE or not sentences)

    found = [*filter(is_statement, voted), *filter(is_unseen_statement, columns)]
    return sorted(found, key=lambda column: column.position)


def may_be_long(columns: Sequence[Column], statements: Sequence[Column]) -> bool:
    """Whether this could be a row a vote, under odd names: two repeating columns tell the rows apart."""
    if not statements or len(statements) > 3 or any(word_count(c.header) >= _SENTENCE for c in statements):
        return False
    rows = len(columns[0].table)
    repeating = [column for column in columns[:12] if len(column.counts) > 1 and not column.is_demographic]
    labels = {column: column.table.labels(column.position) for column in repeating}
    for one, other in combinations(repeating, 2):
        if {one, other} >= set(statements) or (one.kind and other.kind and len(statements) < 3):
            continue
        first, second = labels[one], labels[other]
        pairs = len(np.unique(first.codes.astype(np.int64) * len(second.values) + second.codes))
        if rows >= 6 and 1.5 * max(len(first.values), len(second.values)) <= rows and pairs >= 0.9 * rows:
            return True
    return False
