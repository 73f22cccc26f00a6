"""`fairslate export`: write an input's approvals as a ballot file."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import with_input_options
from fairslate.cli.options import AsJson, Input, load_input
from fairslate.core.errors import InputError
from fairslate.core.text import counted


@with_input_options
def command(
    source: Input,
    out: Annotated[
        Path, typer.Option("--out", metavar="FILE", help="The file to write, ending in .abc.yaml or .cat.")
    ],
    real_only: Annotated[
        bool, typer.Option("--real-only", help="Predict nothing: an unseen statement is not approved.")
    ] = False,
    k: Annotated[
        int | None, typer.Option("-k", help="The committee size to store in an .abc.yaml file.")
    ] = None,
    draw: Annotated[
        int | None, typer.Option(min=0, metavar="SEED", help="Draw each unseen vote by its chance.")
    ] = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Write approvals as an abcvoting or PrefLib file."""
    from fairslate.api.export import CUT, DRAWN, export

    if out.resolve() == source.resolve():
        raise InputError(
            f"{out} is the input itself, and exporting would overwrite it. Give --out another name."
        )
    with console.showing_progress():
        done = export(load_input(source, reading), out, real_only=real_only, k=k, draw=draw)
    if as_json:
        console.print_json({**asdict(done), "path": str(done.path)})
        return
    size = f"{counted(done.participants, 'voter')} on {counted(done.statements, 'statement')}"
    console.say(f"Wrote the ballots of {size} to {done.path}")
    if done.predicted:
        console.say(
            f"{done.predicted:,} of the {done.approvals:,} approvals are predicted. --real-only omits them."
        )
        console.paragraph(f"{CUT} --draw 0 draws them by their chances instead." if draw is None else DRAWN)
