"""`fairslate verify`: hold a slate against fresh, real votes."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import with_input_options
from fairslate.cli.options import AsJson, Out
from fairslate.core.text import one_line

if TYPE_CHECKING:
    from fairslate.analysis.verification.verdict import Verification, VerifiedStatement

_MOST_RIVALS = 12
_MOST_NAMED = 30


class Requirement(StrEnum):
    JR = "jr"
    SUPPORT = "support"


@with_input_options
def command(
    run_dir: Annotated[
        Path,
        typer.Argument(
            metavar="RUN_DIR",
            help="The folder that `fairslate run` wrote, or a consultation's final-round.zip.",
        ),
    ],
    votes: Annotated[
        Path | None,
        typer.Argument(
            metavar="[VOTES]", help="The filled-in ballot.csv, a table of votes or a Polis export."
        ),
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
    require: Annotated[
        Requirement,
        typer.Option(help="With support, also exit with 1 if too few agree with a statement for its seats."),
    ] = Requirement.JR,
    *,
    reading: dict[str, Any],
) -> None:
    """Hold a slate against fresh, real votes.

    Exits with 0 if they uphold it, 1 if they reject it, and 4 if too few people voted on the whole slate.
    """
    from fairslate.api.verify import verify

    with console.showing_progress():
        result = verify(run_dir, votes, **reading)
        if out:
            result.save(out)
    if as_json:
        console.print_json(result.to_json())
    else:
        _show(result)
        if out:
            console.say(f"\nReport: {out / 'verification.html'}")
    raise typer.Exit(1 if require == Requirement.SUPPORT and result.unsupported else result.exit_status)


def _title_of(statement: "VerifiedStatement") -> str:
    return statement.text if statement.id == statement.text else f"[{statement.id}] {statement.text}"


def _name_of(statement: "VerifiedStatement") -> str:
    return _title_of(statement) + (" (written by a model)" * (statement.origin == "generated"))


def _show(result: "Verification") -> None:
    console.paragraph(result.verdict())
    if witness := result.jr.witness:
        console.say()
        console.paragraph(
            next(_name_of(s) for s in result.statements if s.id == witness.statement), "Witness: "
        )
        more = f" and {witness.size - _MOST_NAMED:,} more" if witness.size > _MOST_NAMED else ""
        console.paragraph(", ".join(witness.participants[:_MOST_NAMED]) + more, "People:  ")
        console.say("\nFallback slate, which passes over no group on the statements voted on:")
        for place, statement in enumerate(result.fallback, 1):
            console.paragraph(_name_of(statement), f"  {place}. ")
    if result.n:
        console.say()
        listed = sorted(
            result.statements, key=lambda each: (each.role != "slate", -each.uncovered, each.role == "other")
        )
        rows = [
            (
                one_line(_title_of(s), 52),
                s.role,
                f"{s.votes.agree:,} of {s.votes.total:,}",
                result.amount(s.required) if s.seats else "",
                "" if s.role == "slate" else result.amount(s.uncovered),
                "" if s.share is None else f"{s.share:.0%}",
                "" if s.expected is None else f"{s.expected:.0%}",
            )
            for s in listed[: result.k + _MOST_RIVALS]
        ]
        console.print_table(["statement", "role", "agree", "needs", "uncovered", "real", "predicted"], rows)
        console.say(f"… and {len(listed) - len(rows):,} more.\n" if len(listed) > len(rows) else "")
    if result.effective_n:
        console.say("Counts are of people, and shares are weighted.")
    for remark in result.remarks():
        console.paragraph(remark)
    for note in result.notes:
        console.paragraph(note, "Note: ")
