"""Options that several commands share, so that each is spelled one way."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on stdout.")]
Seed = Annotated[
    int, typer.Option("--seed", min=0, metavar="N", help="The same input and seed give the same result.")
]
Out = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="The folder to write to.")]
Quick = Annotated[bool, typer.Option("--quick", help="A small version that takes seconds.")]
Seats = Annotated[int, typer.Option("-k", metavar="K", help="The number of seats on the slate.")]
ProcessName = Annotated[
    str,
    typer.Option(
        "--process",
        metavar="NAME",
        help="balanced, jr, ejr, sampled or exhaustive; or top, random or one-shot.",
    ),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Let the slate's near-duplicates challenge it in the audit.")
]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Local processes; one a core by default.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
]
