"""Options that several commands share, so that each is spelled one way."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fairslate.agents.rules import RULES
from fairslate.cli import console
from fairslate.core.column_map import OpenQuestion
from fairslate.core.options import flag_of

FINER = "Finer control"
Input = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT",
        help="A Polis export (folder or zip), a table (such as CSV, xlsx or SPSS) or a ballot file.",
        show_default=False,
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on stdout.")]
Seed = Annotated[
    int, typer.Option("--seed", min=0, metavar="N", help="The same input and seed give the same result.")
]
Out = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="The folder to write to.")]
Quick = Annotated[bool, typer.Option("--quick", help="A small version that takes seconds.")]
Seats = Annotated[int, typer.Option("-k", metavar="K", help="The number of seats on the slate.")]
ProcessName = Annotated[str, typer.Option("--process", metavar="NAME", help=f"One of: {', '.join(RULES)}.")]
Strict = Annotated[
    bool,
    typer.Option(
        "--strict", help="Let the slate's near-duplicates challenge it in the audit.", rich_help_panel=FINER
    ),
]
Embeddings = Annotated[
    str | None,
    typer.Option(
        "--embeddings",
        metavar="NAME",
        help="Read texts for meaning: small (English), multilingual, a model's name or folder, or none.",
    ),
]
Pins = Annotated[
    list[str] | None, typer.Option("--pin", metavar="IDS", help="Seat these statements. The report says so.")
]
Foreword = Annotated[
    Path | None,
    typer.Option("--foreword", metavar="FILE", help="Your own words for the report, in Markdown."),
]
Withhold = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Texts to count but never quote, one on each line.")
]
Docx = Annotated[bool, typer.Option("--docx", help="Also write the report for Word, as report.docx.")]
PageLanguage = Annotated[
    str | None,
    typer.Option(
        "--language",
        metavar="CODE",
        help="The report's language: en, de, es, fr, ja, nl, pt, zh-Hans, zh-Hant, or a .po file. "
        "By default, that of the statements.",
    ),
]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Local processes; one a core by default.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
]


def load_input(source: Path, reading: dict[str, Any]) -> Any:
    """`fairslate.load`. In a terminal, what the file leaves open is asked, and the answer joins `reading`."""
    from fairslate.api.load import load  # Only now, so that `--help` stays quick.

    while True:
        try:
            return load(source, **reading)
        except OpenQuestion as stop:
            answer = console.ask(stop.question, list(stop.answers)) if console.can_ask() else None
            if answer is None:
                raise
            reading |= stop.answers[answer]
            for keyword, value in stop.answers[answer].items():
                flag = flag_of(f"no_{keyword}" if value is False else keyword)
                console.warn(f"Next time, add {flag if isinstance(value, bool) else f'{flag} {value!r}'}.")
