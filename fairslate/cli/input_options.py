"""The options of every command that reads an INPUT, defined once."""

from dataclasses import dataclass, field
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli.model_options import option, with_options

if TYPE_CHECKING:
    from fairslate.core.scenario import Scenario

Input = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT",
        help="A Polis export (folder or zip), a table (CSV, TSV, xlsx, JSON Lines) or a ballot file.",
        show_default=False,
    ),
]

_ONE, _MANY = str | None, list[str] | None
_FLIP = typer.Option(
    "--flip-votes/--no-flip-votes",
    help="Agree is -1 (or low ratings approve), or is not.",
    show_default=False,
)
_OPTIONS = (
    option("min_votes", int | None, None, "Leave out people with fewer votes than this. Default: 7.", "N"),
    option("exclude", _MANY, None, "Strike these statements.", "IDS"),
    option("profile", _MANY, None, "Treat these statements as census questions about the voter.", "IDS"),
    option(
        "candidate", _MANY, None, "Keep these as candidates, though they look like census questions.", "IDS"
    ),
    Parameter("flip_votes", Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[bool | None, _FLIP]),
    option("title", _ONE, None, "The title for reports.", "TEXT"),
    option("format", _ONE, None, "The file's format: table, abc, cat or pb.", "NAME"),
    option("shape", _ONE, None, "The table's shape: long, wide, ratings or text.", "NAME"),
    option("participant_column", _ONE, None, "The column that says whose row it is.", "NAME"),
    option(
        "statement_column", _MANY, None, "The column of statements. In a wide table, repeat for each.", "NAME"
    ),
    option("vote_column", _ONE, None, "The column of votes or ratings in a long table.", "NAME"),
    option("question_column", _ONE, None, "The column of questions in a long table of free text.", "NAME"),
    option("text_column", _MANY, None, "A column of free text. Repeatable.", "NAME"),
    option("attribute_column", _MANY, None, "A column that describes the person. Repeatable.", "NAME"),
    option("ignore_column", _MANY, None, "A column not to read. Repeatable.", "NAME"),
    option("skip_question", _MANY, None, "Leave out a question, by number or part of its text.", "QUESTION"),
    option("scale", _ONE, None, "The lowest and highest rating, as in 1-5.", "LOW-HIGH"),
    option(
        "approving", _ONE, None, "The lowest approving rating, or PrefLib's approving categories.", "VALUE"
    ),
    option("encoding", _ONE, None, "The encoding of text files, such as windows-1250.", "NAME"),
    option("delimiter", _ONE, None, "One character, or comma, semicolon, tab or none.", "CHAR"),
    option("sheet", _ONE, None, "The sheet of an xlsx workbook.", "NAME"),
    option("header_row", int | None, None, "The line or row that holds the column names, or 0.", "N"),
    option("limit", _MANY, None, "Raise a limit on the input, as in statements=100000.", "NAME=VALUE"),
)


@dataclass(frozen=True)
class InputOptions:
    """The reading options that were given, as keywords of `fairslate.load`."""

    keywords: dict[str, Any] = field(default_factory=dict)

    def load(self, source: Path) -> "Scenario":
        from fairslate.api.load import load

        return load(source, **self.keywords)


def _gather(limit: list[str] | None, **given: Any) -> InputOptions:
    keywords = {**given, "limits": limit}
    return InputOptions({name: value for name, value in keywords.items() if value not in (None, [])})


with_input_options = with_options("reading", _OPTIONS, _gather)
"""Turns a command's keyword-only parameter `reading: InputOptions` into --min-votes and its companions."""
