from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import with_model_options
from fairslate.cli.options import AsJson, Out, Seed
from fairslate.cli.prediction_options import (
    History,
    Questions,
    Respondents,
    show_comparison,
    show_estimate,
    with_method_options,
)
from fairslate.core.files import check_writable
from fairslate.models.settings import ModelSettings

if TYPE_CHECKING:
    from fairslate.prediction.result import PredictionResult

_METHODS = (
    "population (the default), commonest, choire, hybrid[:METHOD], finetuned:MODEL, a baseline such as "
    "no-persona or dio-top8, or prompting for ChOiRe and all its baselines. Give several to compare them."
)
_MOST_SHOWN = 20


@with_model_options
@with_method_options
def command(
    source: Respondents,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_METHODS)] = None,
    questions: Questions = None,
    ask: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Predict everyone's answers to these new questions.")
    ] = None,
    history: History = None,
    max_questions: Annotated[
        int, typer.Option(metavar="N", help="The most answers to hide for one person.")
    ] = 15,
    people: Annotated[
        int | None, typer.Option(metavar="N", help="Predict for a sample, drawn evenly from the topics.")
    ] = None,
    seed: Seed = 0,
    seeds: Annotated[int, typer.Option(metavar="N", help="Repeat with N seeds, and pool the results.")] = 1,
    out: Out = None,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
    model: ModelSettings,
) -> None:
    """Predict people's answers from their personae."""
    from fairslate.api.predict import predict

    if out is not None:
        check_writable(out)
    sample: dict[str, Any] = {
        "history": history,
        "max_questions": max_questions,
        "people": people,
        "seed": seed,
        "seeds": seeds,
    }
    with console.showing_progress():
        result = predict(
            source, method or "population", questions=questions, ask=ask, **sample, **options, **vars(model)
        )
        if not model.dry_run:
            summary = result.to_json()
            if out is not None:
                result.save(out)
    if model.dry_run:
        show_estimate(result, model, as_json)
    elif as_json:
        console.print_json(summary)
    else:
        show_comparison(result)
        if result.accuracy is None:
            _show_forecasts(result)
        console.say(
            f"Wrote {out / 'report.html'} and predictions.csv."
            if out
            else "Add --out DIR for each prediction, its reasoning and a report."
        )


def _show_forecasts(result: "PredictionResult") -> None:
    from fairslate.prediction.report import forecasts

    rows = [
        (question, method, ", ".join(f"{choice} {share:.0%}" for choice, share in shares))
        for method, question, shares in forecasts(result)
    ]
    console.say()
    console.print_table(("Question", "Method", "Predicted shares"), rows[:_MOST_SHOWN])
    console.say(f"… and {len(rows) - _MOST_SHOWN:,} more." if len(rows) > _MOST_SHOWN else "")
