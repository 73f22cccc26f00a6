"""`fairslate run`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from fairslate.cli.option_groups import MODEL, with_input_options, with_options
from fairslate.cli.options import (
    FINER,
    AsJson,
    Docx,
    Embeddings,
    Foreword,
    Input,
    Out,
    PageLanguage,
    Pins,
    ProcessName,
    Seats,
    Seed,
    Strict,
    Withhold,
    load_input,
)
from fairslate.cli.running import run_and_show
from fairslate.models.settings import ModelSettings
from fairslate.oracles.generative.settings import GenerationSettings


def _finer(text: str, metavar: str | None = None, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, rich_help_panel=FINER)


@with_options("model", GenerationSettings, "Predicting, writing and judging")
@with_options("model", ModelSettings, MODEL)
@with_input_options
def command(
    source: Input,
    k: Seats = 5,
    words: Annotated[
        int | None, typer.Option(metavar="B", help="A budget of words, in place of k seats.")
    ] = None,
    out: Out = None,
    process: ProcessName = "balanced",
    seed: Seed = 0,
    as_json: AsJson = False,
    embeddings: Embeddings = None,
    pin: Pins = None,
    foreword: Foreword = None,
    docx: Docx = False,
    language: PageLanguage = None,
    proposal: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="What written answers are for or against, if no question says."),
    ] = None,
    withhold: Withhold = None,
    strict: Strict = False,
    no_fill: Annotated[bool, _finer("Leave spare seats empty.", None, "--no-fill")] = False,
    save_approvals: Annotated[
        bool, _finer("Also write approvals.npz, to redo the audit from.", None, "--save-approvals")
    ] = False,
    sample_size: Annotated[int | None, _finer("Show each generative query this many people.", "T")] = None,
    vc_dimension: Annotated[int | None, _finer("For sampled: the bound's VC dimension.", "D")] = None,
    delta: Annotated[float | None, _finer("For sampled: the bound's chance of failure.", "P")] = None,
    constant: Annotated[float | None, _finer("For sampled: the bound's constant.", "C")] = None,
    options: Annotated[
        Path | None, _finer("Options, between which preferences join the personae.", "FILE")
    ] = None,
    options_method: Annotated[str | None, _finer("A method of `compare` to read those with.", "NAME")] = None,
    *,
    reading: dict[str, Any],
    model: dict[str, Any],
) -> None:
    """Choose a slate, audit it and write a report.

    The files go to fairslate-run, unless --out names another folder. The report has every question of a
    survey. Small local models read its written answers, unless you pass --embeddings none. With --llm, a
    language model also writes new statements, and proxies predict who would approve of them.
    """
    run_and_show(
        lambda: load_input(source, reading),
        out or Path("fairslate-run"),
        as_json=as_json,
        save_approvals=save_approvals,
        foreword=foreword,
        docx=docx,
        language=language,
        proposal=proposal,
        withhold=withhold,
        pin=pin,
        k=k,
        words=words,
        process=process,
        seed=seed,
        fill=not no_fill,
        strict=strict,
        embeddings=embeddings,
        sample_size=sample_size,
        vc_dimension=vc_dimension,
        delta=delta,
        constant=constant,
        options=options,
        options_method=options_method,
        **model,
    )
