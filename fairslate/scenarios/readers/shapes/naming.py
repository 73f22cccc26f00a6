"""Statements' texts and ids, from tables that spell out the text and give no id."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from fairslate.core.statement import Statement
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.tables import plain_id
from fairslate.text.sentences import word_count

# A name this short can be typed after --slate, so it serves as its own id.
_LONGEST_ID = 40
_ID_WORDS = 3
_SATISFIED = re.compile(
    "satis|soddis|zufrieden|tevreden|importan|likely|useful|helpful|favou?rab|wichtig|belangrijk",
    re.IGNORECASE,
)


def statement_text(cell: str) -> str:
    """A statement on one line, so that wrapping it differently does not make it another statement."""
    return " ".join(plain_id(cell).split())


def named_statements(names: Sequence[str]) -> tuple[Statement, ...]:
    """Short names are their own ids. Sentences get their first words, so ids never depend on order.

    >>> [s.id for s in named_statements(["Build the bypass, and soon.", "No more flats"])]
    ['build-the-bypass', 'no-more-flats']
    """
    if all(len(name) <= _LONGEST_ID and "," not in name for name in names):
        return tuple(Statement(name, "" if name.isdecimal() else name) for name in names)
    slugs = _slugs({name: re.findall(r"\w{1,12}", re.sub("['’]", "", name[:400].lower())) for name in names})
    times = Counter(slugs.values())
    for name, slug in slugs.items():
        slugs[name] = slug if slug and times[slug] == 1 else f"{slug or 's'}-{zlib.crc32(name.encode()):08x}"
    return tuple(Statement(slugs[name], name) for name in names)


def grid_rows(columns: Sequence[Column]) -> tuple[dict[Column, str], list[str]]:
    """Each column's statement, and the grids' questions. A row keeps its question if it needs it."""
    stems = Counter(column.stem for column in columns if column.grid)
    rows = {}
    for column in columns:
        # "Parks" means nothing without "How would you rate…"; a sentence stands alone.
        if column.grid and stems[column.stem] > 1:
            agreed = column.kind == "agreement" and not _SATISFIED.search(" ".join(column.counts))
            if agreed or word_count(column.grid[1]) >= 3 or not column.stem:
                rows[column] = column.grid[1]
    repeats = Counter(rows.values())
    texts = {c: rows[c] if repeats[rows.get(c, "")] == 1 else statement_text(c.label) for c in columns}
    return texts, [stem for stem, times in stems.items() if times > 1 and stem]


def _slugs(words: dict[str, list[str]]) -> dict[str, str]:
    """Each statement's first words or, where several open alike, its first words after what they share."""
    groups: dict[str, dict[str, list[str]]] = {}
    for name, own in words.items():
        groups.setdefault("-".join(own[:_ID_WORDS]), {})[name] = own
    slugs = {}
    for slug, group in groups.items():
        shared = len(list(takewhile(lambda row: len(set(row)) == 1, zip(*group.values(), strict=False))))
        if all(len(own) == shared for own in group.values()):
            slugs.update(dict.fromkeys(group, slug))
        else:
            later = _slugs({name: own[shared:] for name, own in group.items()})
            slugs.update({name: later[name] or slug for name in group})
    return slugs
