"""`fairslate audit`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import MODEL, with_input_options, with_options
from fairslate.cli.options import AsJson, Docx, Foreword, Input, Seed, Strict, load_input
from fairslate.core.files import check_writable
from fairslate.models.settings import ModelSettings
from fairslate.oracles.generative.settings import GenerationSettings

VIOLATED, UNDECIDED = 1, 4


@with_options("model", GenerationSettings, "Unseen votes", only=("proxy", "persona"))
@with_options("model", ModelSettings, MODEL)
@with_input_options
def command(
    source: Input,
    slate: Annotated[str, typer.Option(metavar="ID,ID,…", help="The ids of the slate's statements.")],
    k: Annotated[
        int | None, typer.Option("-k", metavar="K", help="The number of seats, if not the slate's length.")
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AXIOM", help="Also end with status 1 if this fails: ejr_plus, ejr, pjr or bjr."
        ),
    ] = None,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long the search for EJR or PJR may take.")
    ] = 10.0,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the whole report here.")] = None,
    foreword: Foreword = None,
    docx: Docx = False,
    strict: Strict = False,
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
    model: dict[str, Any],
) -> None:
    """Check anybody's slate for groups that it passes over.

    The status is 1 if JR fails, or an axiom named with --require. A verdict that is too close to call
    is no failure.
    """
    from fairslate.analysis.audit.verdicts import axiom_keys
    from fairslate.api.audit import audit
    from fairslate.cli.audit_summary import show_audit

    required = ["jr", *(key for names in require or () for key in axiom_keys(names))]
    if out is not None:
        check_writable(out)
    with console.showing_progress():
        scenario = load_input(source, reading)
        result = audit(
            scenario,
            slate,
            k,
            [*required, "ejr_plus", "bjr"],
            strict=strict,
            seed=seed,
            time_limit=time_limit,
            out=out,
            foreword=foreword,
            docx=docx,
            **model,
        )
    if as_json:
        console.print_json(
            {"n": result.n, "k": result.k, "audit": result.to_json(), "audit_scope": result.scope_json()}
        )
    else:
        show_audit(result)
        if out is not None:
            console.say(f"Report: {out / 'report.html'}")
    verdicts = [result.verdicts.get(axiom) for axiom in required]
    if any(each is not None and each.holds is False for each in verdicts):
        raise typer.Exit(VIOLATED)
    if any(each is None or (each.holds is None and each.chance is None) for each in verdicts):
        raise typer.Exit(UNDECIDED)
