"""How each column of a table is read, in the words of the file that a person can edit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.core.files import write_csv

FORMAT = 1
FIELDS = ("column", "header", "kind", "scale", "approves", "missing", "wording", "why")
#: The kinds of column that give statements, where a row is a person.
OPINIONS = ("votes", "rating", "tick", "ticks", "options", "ranking")
KINDS = (
    *OPINIONS,
    *("text", "attribute", "choice", "weight", "id", "private", "ignore", "unclear"),
    *("statement", "statement id", "vote", "explanation", "question", "time"),
)
UPPER_HALF = "upper half"
HOW_TO_EDIT = "`fairslate inspect INPUT --write-columns map.csv` saves the column map, and --columns reads it"


@dataclass(frozen=True)
class MappedColumn:
    """`column` counts from 1. `approval` spells out `approves`, and `examples` are real answers.

    Those two are for people to read, and are not saved.
    """

    column: int
    header: str
    kind: str
    scale: str = ""
    approves: str = ""
    missing: str = ""
    wording: str = ""
    why: str = ""
    approval: str = ""
    examples: tuple[str, ...] = field(default=(), compare=False, repr=False)


class ColumnError(InputError):
    """A table that could not be read, with the map as far as it was worked out, so that it can be edited."""

    columns: tuple[MappedColumn, ...] = ()


class OpenQuestion(ColumnError):
    """A stop that one answer settles. `answers` gives, for each possible one, the keywords to read with."""

    def __init__(
        self, message: str, question: str = "", answers: Mapping[str, Mapping[str, object]] | None = None
    ) -> None:
        super().__init__(message)
        self.question, self.answers = question, answers or {}


def write_column_map(path: Path, columns: Iterable[MappedColumn]) -> None:
    write_csv(path, (*FIELDS, "format"), ([*(getattr(c, name) for name in FIELDS), FORMAT] for c in columns))
