"""Read an input into a scenario."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.scenarios.readers.limits import parse_limits
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import Names, ReadOptions, listed
from fairslate.scenarios.readers.tables import TableOptions


def load(
    source: Any,
    *,
    min_votes: int | None = None,
    exclude: Names = None,
    profile: Names = None,
    candidate: Names = None,
    flip_votes: bool | None = None,
    title: str | None = None,
    format: str | Callable[[Path], Scenario] | None = None,
    shape: str | None = None,
    participant_column: str | None = None,
    statement_column: Names = None,
    vote_column: str | None = None,
    question_column: str | None = None,
    text_column: Names = None,
    attribute_column: Names = None,
    ignore_column: Names = None,
    skip_question: Names = None,
    scale: str | tuple[int, int] | None = None,
    approving: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    limits: Mapping[str, int] | Iterable[str] | None = None,
) -> Scenario:
    """Read a Polis export, a table, a ballot file, a pandas DataFrame or an abcvoting profile.

    Everything is detected; `scenario.source` lists each guess and what was left out. The keywords,
    which are the command line's options, overrule the guesses.

    Args:
        source: a file, folder or zip, a DataFrame, or an abcvoting `Profile`.
        min_votes: leave out people with fewer votes. The default is 7, or all the statements if fewer.
        exclude: ids of statements to strike.
        profile: ids of statements to treat as census questions, which become persona attributes.
        candidate: ids of statements to keep as candidates, though they look like census questions.
        flip_votes: True if agree is -1, or if low ratings approve. False skips the check of a Polis export.
        title: the title for reports.
        format: "table", "abc", "cat" or "pb", or your own function from a path to a `Scenario`.
        shape: of a table: "long", "wide", "ratings" or "text".
        participant_column: the column that says whose row it is.
        statement_column: the column that names the statement or, in a wide table, each statement's column.
        vote_column: in a long table, the column of votes or ratings.
        question_column: in a long table of free text, the column of questions.
        text_column: columns of free text.
        attribute_column: columns of persona attributes.
        ignore_column: columns not to read.
        skip_question: questions whose answers to leave out, each by its number or a part of its text.
        scale: the lowest and highest rating, as (1, 5) or "1-5".
        approving: the lowest rating that approves or, for PrefLib, the approving categories.
        encoding: of text files.
        delimiter: one character, or "comma", "semicolon", "tab" or "none".
        sheet: of an xlsx workbook.
        header_row: the line or row, from 1, that holds the column names; 0 if none does.
        limits: limits on the input to change, as in `{"statements": 100_000}`.

    Raises:
        InputError: the input is missing, damaged, ambiguous or past a limit.
    """
    for option, value, least in (("--min-votes", min_votes, 0), ("--header-row", header_row, 0)):
        if value is not None and not (isinstance(value, Integral) and value >= least):
            raise InputError(f"{option} must be a whole number, {least} or more, not {value!r}.")
    options = ReadOptions(
        min_votes=min_votes,
        exclude=listed(exclude),
        profile=listed(profile),
        candidate=listed(candidate),
        flip_votes=flip_votes,
        title=title,
        format=format,
        shape=shape,
        participant_column=participant_column,
        statement_column=listed(statement_column),
        vote_column=vote_column,
        question_column=question_column,
        text_column=listed(text_column),
        attribute_column=listed(attribute_column),
        ignore_column=listed(ignore_column),
        skip_question=listed(skip_question),
        scale=scale,
        approving=approving,
        table=TableOptions(encoding, delimiter, sheet, header_row, parse_limits(limits)),
    )
    return read_scenario(source, options)
