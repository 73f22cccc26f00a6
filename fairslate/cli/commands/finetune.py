from pathlib import Path
from typing import Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import with_model_options
from fairslate.cli.options import AsJson, Seed
from fairslate.cli.prediction_options import (
    History,
    Questions,
    Respondents,
    show_comparison,
    show_estimate,
    with_selection_options,
)
from fairslate.core.text import counted
from fairslate.models.settings import ModelSettings


@with_model_options
@with_selection_options
def command(
    source: Respondents,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the examples and the model.")],
    base: Annotated[
        str, typer.Option(metavar="MODEL", help="A sequence-to-sequence or causal model's name or folder.")
    ] = "google/flan-t5-small",
    questions: Questions = None,
    examples: Annotated[int, typer.Option(metavar="N", help="The most training examples.")] = 1000,
    test_share: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of people kept out of training.")
    ] = 0.2,
    test_answers: Annotated[
        int, typer.Option(metavar="N", help="Their answers to score on, before and after.")
    ] = 500,
    history: History = None,
    epochs: Annotated[int, typer.Option(metavar="N", help="Passes over the examples.")] = 1,
    batch_size: Annotated[int, typer.Option(metavar="N", help="Examples a step.")] = 8,
    learning_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="Default: 5e-4, or 5e-5 for a causal model.")
    ] = None,
    export_only: Annotated[
        bool, typer.Option("--export-only", help="Write the examples, and train nothing.")
    ] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
    model: ModelSettings,
) -> None:
    """Train a small model to predict people's answers."""
    from fairslate.api.finetune import finetune

    with console.showing_progress():
        result = finetune(
            source,
            out,
            base=base,
            questions=questions,
            examples=examples,
            test_share=test_share,
            test_answers=test_answers,
            history=history,
            epochs=epochs,
            batch_size=batch_size,
            learning_rate=learning_rate,
            export_only=export_only,
            seed=seed,
            **options,
            **vars(model),
        )
    if model.dry_run:
        show_estimate(result, model, as_json)
    elif as_json:
        console.print_json(result.to_json())
    else:
        console.paragraph(
            f"Wrote {counted(result.examples, 'example')} to {out / 'train.jsonl'}, drawn from "
            f"{counted(result.training_people, 'person', 'people')}, "
            f"and kept {result.test_people:,} more for testing."
        )
        if result.evaluation:
            show_comparison(result.evaluation)
        if not export_only:
            console.say(
                f"Trained in {result.training_seconds:,.0f} s. Use it with: "
                f"fairslate predict INPUT --method finetuned:{out}"
            )
