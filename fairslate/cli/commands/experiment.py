"""`fairslate experiment`: one named study."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import with_input_options, with_model_options
from fairslate.cli.options import AsJson, Out, Quick, Scheduler, Seed, Workers, load_input
from fairslate.core.errors import InputError
from fairslate.core.text import counted
from fairslate.experiments import STUDIES
from fairslate.models.settings import ModelSettings

if TYPE_CHECKING:
    from fairslate.experiments.result import ExperimentResult

_MOST_ROWS = 30


@with_input_options
@with_model_options
def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of: {', '.join(STUDIES)}.")],
    inputs: Annotated[
        list[Path] | None, typer.Argument(metavar="[INPUT]...", help="Your data, for studies that take any.")
    ] = None,
    quick: Quick = False,
    out: Out = None,
    seed: Seed = 0,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, as in k=2,3,5. May be repeated."),
    ] = None,
    show_settings: Annotated[
        bool, typer.Option("--settings", help="List the study's settings, and run nothing.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    *,
    model: ModelSettings,
    reading: dict[str, Any],
) -> None:
    """Run a study, and write its CSV, figures and summary.

    Finished cells are kept in the output folder, so the same command resumes an interrupted study.
    """
    from fairslate.api.experiment import experiment
    from fairslate.experiments.settings import assignments

    settings = assignments(overrides or [])
    if show_settings:
        _list_settings(name, settings, quick, as_json)
        return
    if reading and not inputs:
        raise InputError("Options for reading an input were given, but no input. Name it after the study.")
    out = out or Path(f"fairslate-{name}")
    where: dict[str, Any] = {
        "out": out,
        "workers": workers,
        "scheduler": scheduler,
        "read": partial(load_input, reading=reading),
    }
    with console.showing_progress():
        result = experiment(name, inputs or [], settings=settings, quick=quick, seed=seed, llm=model, **where)
    if model.dry_run:
        prices = model.price_in, model.price_out
        console.print_json(result.to_json(*prices)) if as_json else console.say(result.describe(*prices))
        return
    if as_json:
        console.print_json(result.to_json())
    else:
        _show(result, out)
    if result.failures:
        console.warn(
            f"{counted(len(result.failures), 'cell')} failed, and the results lack their rows. The first: "
            f"{result.failures[0]}\nSee {out / 'failures.txt'}. A rerun tries only those cells again."
        )
        raise typer.Exit(2)


def _list_settings(name: str, overrides: dict[str, str], quick: bool, as_json: bool) -> None:
    from fairslate.api.experiment import study_and_settings
    from fairslate.experiments.settings import describe_settings

    study, settings = study_and_settings(name, overrides, quick)
    listed = describe_settings(settings)
    if as_json:
        console.print_json({"experiment": name, "settings": {s.name: s.value for s in listed}})
        return
    console.paragraph(study.question)
    typed = [",".join(map(str, s.value)) if isinstance(s.value, tuple) else s.value for s in listed]
    rows = [(s.name, "" if text is None else text, s.meaning) for s, text in zip(listed, typed, strict=True)]
    console.print_table(["setting", "value", "meaning"], rows)


def _show(result: "ExperimentResult", out: Path) -> None:
    from fairslate.experiments.result import readable

    for sentence in result.findings.summary:
        console.paragraph(sentence)
        console.say()
    for table in result.findings.tables[:1]:
        header, rows = readable(table)
        console.say(table.title)
        console.print_table(header, rows[:_MOST_ROWS])
        console.say(f"… and {len(rows) - _MOST_ROWS:,} more rows.\n" if len(rows) > _MOST_ROWS else "")
    if result.lab.quick:
        console.say("This was the quick version, with too few runs to rely on.")
    if resumed := sum(done.resumed for done in result.lab.sweeps):
        console.say(f"{counted(resumed, 'finished cell')} came from an earlier run in this folder.")
    console.say(f"Summary: {out / 'summary.html'}")
