"""`fairslate inspect`: what was read, what was left out, and why."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import with_input_options
from fairslate.cli.options import AsJson, Input, load_input
from fairslate.core.column_map import MappedColumn
from fairslate.core.errors import InputError
from fairslate.core.text import counted, one_line

if TYPE_CHECKING:
    from fairslate.scenarios.inspection import Inspection

_SHOWN = 8
_HEADINGS = {
    "profile": "Census questions, which describe people and cannot win a seat (--candidate IDS overrules)",
    "excluded": "Struck with --exclude",
    "moderated": "Rejected by the conversation's moderator",
    "too-new": "Too few votes to judge (under 20, and under a fifth of the participants)",
}


@with_input_options
def command(
    source: Input,
    statements: Annotated[
        bool, typer.Option("--statements", help="List every statement, with its id and votes.")
    ] = False,
    write_columns: Annotated[
        Path | None,
        typer.Option(
            "--write-columns", metavar="FILE", help="Save the column map as CSV, to edit for --columns."
        ),
    ] = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Show what was read, what was left out, and why."""
    from fairslate.core.column_map import ColumnError, write_column_map
    from fairslate.scenarios.inspection import Inspection

    if write_columns and write_columns.resolve() == Path(source).resolve():
        raise InputError("--write-columns names the input itself. Give the map another name.")
    try:
        with console.showing_progress():
            found = Inspection(load_input(source, reading))
    except ColumnError as stop:
        if not write_columns:
            raise
        write_column_map(write_columns, stop.columns)
        raise InputError(f"{stop.marked} The map so far is now in {write_columns}.") from None
    columns = found.scenario.source.columns
    if write_columns and not columns:
        raise InputError(
            f"--write-columns describes a table, and {source} is in a format whose columns are fixed."
        )
    if write_columns:
        write_column_map(write_columns, columns)
    if as_json:
        console.print_json(found.to_json())
        return
    _show_counts(found)
    console.say()
    console.print_table(("Detected", "Value", "Overrule with"), _rows(found))
    if columns:
        console.say()
        _show_columns(columns)
        saved = f"Saved as {write_columns}" if write_columns else "--write-columns FILE saves this map"
        console.say(f"{saved}. Edit it, and give it to any command with --columns.")
    _show_set_aside(found, everything=statements)
    if found.scenario.source.notes:
        console.say("\nNotes")
    for note in found.scenario.source.notes:
        console.paragraph(note, "  - ")
    if statements:
        console.say()
        console.print_table(
            ("Id", "Agree", "Disagree", "Pass", "Candidate"),
            ((s.id, t.agree, t.disagree, t.passed, s.text) for s, t in found.candidates),
        )
    else:
        console.say("\nAdd --statements to list every statement with its id.")


def _show_columns(columns: Sequence[MappedColumn]) -> None:
    """A line for each column, and then the reasons for the kinds, each given once."""
    console.print_table(
        ("Column", "Header", "Kind", "Scale", "Approves", "Two answers"),
        (
            (
                each.column,
                _shorten(each.wording or each.header),
                each.kind,
                one_line(each.scale, 14),
                one_line(each.approval, 16),
                " | ".join(one_line(answer, 14) for answer in each.examples),
            )
            for each in columns
        ),
    )
    reasons = defaultdict(list)
    for each in columns:
        reasons[each.kind, each.why].append(str(each.column))
    console.say("\nWhy")
    for (kind, why), numbers in reasons.items():
        console.paragraph(f"{kind} (column{'s' * (len(numbers) > 1)} {', '.join(numbers)}): {why}.", "  - ")


def _shorten(header: str) -> str:
    """The rows of a grid differ at their ends."""
    text = one_line(header, 1000)
    return text if len(text) <= 32 else f"{text[:12]}…{text[-19:]}"


def _rows(found: "Inspection") -> list[tuple[str, str, str]]:
    """The guesses, with a row for each line of one that has several."""
    return [
        ("", line, "") if number else (what, line, option)
        for what, value, option in found.guesses()
        if not what.endswith(" columns")  # The map has a line for each.
        for number, line in enumerate(value.split("\n"))
    ]


def _show_counts(found: "Inspection") -> None:
    scenario, votes = found.scenario, found.votes
    console.say(one_line(scenario.source.title) + (" (fictional)" if scenario.source.fictional else ""))
    console.say(f"  {counted(scenario.n, 'participant')}, {counted(scenario.m, 'candidate statement')}")
    if scenario.ballots is not None:
        console.say(f"  {counted(votes.agree, 'approval')}")
    elif scenario.ratings is not None:
        split = f"{votes.agree:,} approve, {votes.passed:,} are neutral and {votes.disagree:,} do not approve"
        console.say(f"  {counted(votes.total, 'rating')}, of which {split}")
    elif scenario.votes is not None:
        split = f"{votes.agree:,} agree, {votes.disagree:,} disagree, {votes.passed:,} pass"
        console.say(f"  {counted(votes.total, 'vote')}: {split}")
    if scenario.answers:
        console.say(f"  {counted(len(scenario.answers), 'written answer')}")


def _show_set_aside(found: "Inspection", everything: bool) -> None:
    for reason, heading in _HEADINGS.items():
        statements = found.set_aside(reason)
        if not statements:
            continue
        console.say(f"\n{heading}: {len(statements):,}")
        # Census detection is a guess, so all of it is shown. Rejected texts appear only on request.
        shown = statements if everything or reason in ("profile", "excluded") else []
        for statement in shown:
            console.paragraph(one_line(statement.text, 200) or "(no text)", f"  {statement.id:>4}  ")
        if not shown:
            more = ", …" if len(statements) > _SHOWN else ""
            console.paragraph(", ".join(s.id for s in statements[:_SHOWN]) + more, "  ids ")
