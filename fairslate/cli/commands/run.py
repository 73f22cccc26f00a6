"""`fairslate run`"""

from pathlib import Path
from typing import Annotated

import typer

from fairslate.cli.generation_options import with_generation_options
from fairslate.cli.input_options import Input, InputOptions, with_input_options
from fairslate.cli.model_options import with_model_options
from fairslate.cli.options import AsJson, Out, ProcessName, Seats, Seed, Strict
from fairslate.cli.running import run_and_show
from fairslate.oracles.llm.settings import ModelSettings
from fairslate.simulation.generation.settings import GenerationSettings


@with_generation_options
@with_model_options
@with_input_options
def command(
    source: Input,
    k: Seats = 5,
    process: ProcessName = "balanced",
    seed: Seed = 0,
    out: Out = None,
    as_json: AsJson = False,
    strict: Strict = False,
    no_fill: Annotated[
        bool, typer.Option("--no-fill", help="Leave empty the seats that a process leaves spare.")
    ] = False,
    save_approvals: Annotated[
        bool,
        typer.Option(
            "--save-approvals", help="Also write approvals.npz, from which anyone can redo the audit."
        ),
    ] = False,
    sample_size: Annotated[
        int | None,
        typer.Option(metavar="T", help="Show each generative query a random sample of this many people."),
    ] = None,
    vc_dimension: Annotated[
        int | None,
        typer.Option(metavar="D", help="For sampled: size the sample by the bound for this VC dimension."),
    ] = None,
    delta: Annotated[
        float | None, typer.Option(metavar="P", help="For sampled: the bound's chance of failure.")
    ] = None,
    constant: Annotated[
        float | None, typer.Option(metavar="C", help="For sampled: the bound's constant.")
    ] = None,
    options: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A list of options. Preferences read between them join the personae."
        ),
    ] = None,
    options_method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="How to read them: a method of `compare`, or its saved model."),
    ] = None,
    *,
    reading: InputOptions,
    model: ModelSettings,
    generation: GenerationSettings,
) -> None:
    """Choose a slate, audit it and write a report.

    The files go to fairslate-run, unless --out names another folder. With --llm, a language model
    also writes new statements, and proxies predict who would approve of them.
    """
    run_and_show(
        lambda: reading.load(source),
        out or Path("fairslate-run"),
        as_json=as_json,
        save_approvals=save_approvals,
        k=k,
        process=process,
        seed=seed,
        fill=not no_fill,
        strict=strict,
        sample_size=sample_size,
        vc_dimension=vc_dimension,
        delta=delta,
        constant=constant,
        options=options,
        options_method=options_method,
        **vars(model),
        **vars(generation),
    )
