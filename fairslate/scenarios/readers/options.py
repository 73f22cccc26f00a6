"""Everything that a user can say about how an input is read. None and `()` mean "detect it"."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.options import check_options, option
from fairslate.scenarios.readers.limits import DEFAULT_LIMITS, Limits, parse_limits

#: One name, or several.
Names = str | int | Iterable[str | int] | None
Several = tuple[str, ...]


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `fairslate.load`, and the flags of every command that reads an input."""

    min_votes: int | None = option(
        None, "Leave out people with fewer votes. Default: 7, or none in a form.", "N", least=0
    )
    exclude: Several = option((), "Strike these statements.", "IDS")
    profile: Several = option((), "Treat these statements as census questions about the voter.", "IDS")
    candidate: Several = option(
        (), "Keep these as candidates, though they look like census questions.", "IDS"
    )
    flip_votes: bool | None = option(
        None,
        "Low numbers approve (1 of 1 to 5, or -1 among votes), or high ones do.",
        flag="--flip-votes/--no-flip-votes",
    )
    title: str | None = option(None, "The title for reports.", "TEXT")
    keep_details: bool = option(False, "Leave names, addresses and contact details in people's texts.")
    only: Several = option((), "Keep only the people with this attribute. Repeatable.", "ATTRIBUTE=VALUE")
    weight_column: str | None = option(None, "The column of survey weights, if it is not found.", "NAME")
    unweighted: bool = option(False, "Count people alike, though the file has survey weights.")
    census: Any = option(None, "Weight people to match a table of attribute,value,share.", "FILE")
    format: Any = option(None, "The file's format: table, abc, cat or pb.", "NAME")
    shape: str | None = option(None, "The table's shape: long, wide, ratings or text.", "NAME")
    columns: Any = option(None, "A column map, as `inspect --write-columns` saves it.", "FILE")
    participant_column: str | None = option(None, "The column that says whose row it is.", "NAME")
    statement_column: Several = option(
        (), "The column of statements. In a wide table, repeat for each.", "NAME"
    )
    vote_column: str | None = option(None, "The column of votes or ratings in a long table.", "NAME")
    question_column: str | None = option(
        None, "The column of questions in a long table of free text.", "NAME"
    )
    text_column: Several = option((), "A column of free text. Repeatable.", "NAME")
    attribute_column: Several = option((), "A column that describes the person. Repeatable.", "NAME")
    ignore_column: Several = option((), "A column not to read. Repeatable.", "NAME")
    skip_question: Several = option((), "Leave out a question, by number or part of its text.", "QUESTION")
    scale: Any = option(None, "The lowest and highest rating, as in 1-5.", "LOW-HIGH")
    approving: Any = option(None, "The lowest approving rating, or PrefLib's approving categories.", "VALUE")
    encoding: str | None = option(None, "The encoding of text files, such as windows-1250.", "NAME")
    delimiter: str | None = option(None, "One character, or comma, semicolon, tab or none.", "CHAR")
    sheet: str | None = option(None, "The sheet of a workbook.", "NAME")
    header_row: int | None = option(None, "The line or row that holds the column names, or 0.", "N", least=0)
    limits: Limits = option(
        DEFAULT_LIMITS,
        "Raise a limit on the input, as in statements=100000.",
        "NAME=VALUE",
        typed_as=list[str] | None,
        flag="--limit",
    )

    def __post_init__(self) -> None:
        check_options(self)
        if self.unweighted and self.weight_column:
            raise InputError("[[--unweighted]] and [[--weight-column]] contradict each other. Give only one.")
        object.__setattr__(self, "limits", parse_limits(self.limits))
        for name in (field.name for field in fields(self) if field.default == ()):
            object.__setattr__(self, name, as_names(getattr(self, name)))


def as_names(names: Names) -> Several:
    """Names as a tuple of strings, whether one was given or many."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return tuple(map(str, names))
    return () if names is None else (str(names),)


DETECT = ReadOptions()
#: The options that say how a file was saved.
SAVED_AS = ("encoding", "delimiter", "sheet", "header_row")
#: Those that `predict` and `finetune` take.
OF_RESPONDENTS = (
    *SAVED_AS,
    "columns",
    "participant_column",
    "attribute_column",
    "ignore_column",
    "weight_column",
    "unweighted",
    "min_votes",
    "flip_votes",
    "limits",
)
