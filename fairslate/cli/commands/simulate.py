"""`fairslate simulate`: a deliberation scenario, or a sweep of them."""

from pathlib import Path
from typing import Annotated

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import with_model_options
from fairslate.cli.options import AsJson, Out, Quick, Scheduler, Workers
from fairslate.core.files import check_writable
from fairslate.core.text import counted
from fairslate.models.settings import ModelSettings

_MOST_ROWS = 40


@with_model_options
def command(
    scenario: Annotated[
        str | None,
        typer.Argument(
            metavar="[SCENARIO]", help="A TOML file, or an example's name. Without it, list them."
        ),
    ] = None,
    quick: Quick = False,
    out: Out = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="The first seed, in place of the scenario's.")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change a setting, as in moderator.k=4. May be repeated."
        ),
    ] = None,
    source: Annotated[
        bool, typer.Option("--show", help="Print the scenario file, to start your own from.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    store: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep finished runs here, and resume from them.")
    ] = None,
    as_json: AsJson = False,
    *,
    model: ModelSettings,
) -> None:
    """Simulate a consultation before you run it.

    People arrive, write, vote and influence one another, and a moderator publishes a slate each round.
    """
    from fairslate.simulation.consultation.design_file import parse_setting, source_text

    if scenario is None:
        _list_examples(as_json)
        return
    if source:
        console.print_json({"source": source_text(scenario)}) if as_json else console.say(
            source_text(scenario).rstrip()
        )
        return
    settings = dict(map(parse_setting, overrides or [])) | ({} if seed is None else {"seed": seed})

    from fairslate.api.simulate import simulate

    if model.dry_run:
        estimate, prices = (
            simulate(scenario, settings, quick=quick, llm=model),
            (model.price_in, model.price_out),
        )
        console.print_json(estimate.to_json(*prices)) if as_json else console.say(estimate.describe(*prices))
        return
    out = out or Path(f"fairslate-{Path(scenario).stem}")
    check_writable(out)
    with console.showing_progress():
        result = simulate(
            scenario, settings, quick=quick, workers=workers, scheduler=scheduler, store=store, llm=model
        )
        result.save(out)
    if as_json:
        console.print_json(result.to_json())
    else:
        header, rows = result.table()
        console.paragraph(result.design.question or "A simulated consultation")
        console.say()
        # A dotted key is one long word, which the table would break anywhere.
        console.print_table(
            [title.replace(".", ". ") if len(title) > 24 else title for title in header], rows[:_MOST_ROWS]
        )
        console.say(f"… and {len(rows) - _MOST_ROWS:,} more rows.\n" if len(rows) > _MOST_ROWS else "")
        spread = ": means over seeds, with 95% intervals" if len(result.final) > len(rows) else ""
        console.say(f"The last round of {counted(len(result.final), 'simulated run')}{spread}.")
        if quick:
            console.say("This was the quick version, with too few people and seeds to rely on.")
        console.say(f"Report: {out / 'report.html'}")
    if result.failures:
        failed = counted(len(result.failures), "run")
        console.warn(f"{failed} failed, and the results lack them. The first: {result.failures[0]}")
        raise typer.Exit(2)


def _list_examples(as_json: bool) -> None:
    from fairslate.simulation.consultation.design_file import examples, load_design

    questions = {name: load_design(path).question for name, path in examples().items()}
    if as_json:
        console.print_json({"examples": questions})
    else:
        console.print_table(["example", "question"], questions.items())
        console.say(
            "\nRun one with `fairslate simulate NAME`, or copy it with `fairslate simulate NAME --show`."
        )
