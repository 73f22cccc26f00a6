"""The options of every command that reads an INPUT, defined once."""

from dataclasses import dataclass, field
from functools import partial
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli.option_groups import option, with_options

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

_PANEL = "Reading the input"
_option = partial(option, panel=_PANEL)
_ONE, _MANY = str | None, list[str] | None
_FLIP = typer.Option(
    "--flip-votes/--no-flip-votes",
    help="Agree is -1 (or low ratings approve), or is not.",
    show_default=False,
    rich_help_panel=_PANEL,
)
_OPTIONS = (
    _option("min_votes", int | None, None, "Leave out people with fewer votes than this. Default: 7.", "N"),
    _option("exclude", _MANY, None, "Strike these statements.", "IDS"),
    _option("profile", _MANY, None, "Treat these statements as census questions about the voter.", "IDS"),
    _option(
        "candidate", _MANY, None, "Keep these as candidates, though they look like census questions.", "IDS"
    ),
    Parameter("flip_votes", Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[bool | None, _FLIP]),
    _option("title", _ONE, None, "The title for reports.", "TEXT"),
    _option("format", _ONE, None, "The file's format: table, abc, cat or pb.", "NAME"),
    _option("shape", _ONE, None, "The table's shape: long, wide, ratings or text.", "NAME"),
    _option("participant_column", _ONE, None, "The column that says whose row it is.", "NAME"),
    _option(
        "statement_column", _MANY, None, "The column of statements. In a wide table, repeat for each.", "NAME"
    ),
    _option("vote_column", _ONE, None, "The column of votes or ratings in a long table.", "NAME"),
    _option("question_column", _ONE, None, "The column of questions in a long table of free text.", "NAME"),
    _option("text_column", _MANY, None, "A column of free text. Repeatable.", "NAME"),
    _option("attribute_column", _MANY, None, "A column that describes the person. Repeatable.", "NAME"),
    _option("ignore_column", _MANY, None, "A column not to read. Repeatable.", "NAME"),
    _option("skip_question", _MANY, None, "Leave out a question, by number or part of its text.", "QUESTION"),
    _option("scale", _ONE, None, "The lowest and highest rating, as in 1-5.", "LOW-HIGH"),
    _option(
        "approving", _ONE, None, "The lowest approving rating, or PrefLib's approving categories.", "VALUE"
    ),
    _option("encoding", _ONE, None, "The encoding of text files, such as windows-1250.", "NAME"),
    _option("delimiter", _ONE, None, "One character, or comma, semicolon, tab or none.", "CHAR"),
    _option("sheet", _ONE, None, "The sheet of an xlsx workbook.", "NAME"),
    _option("header_row", int | None, None, "The line or row that holds the column names, or 0.", "N"),
    _option("limit", _MANY, None, "Raise a limit on the input, as in statements=100000.", "NAME=VALUE"),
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
