"""The options that `predict` and `finetune` share, and how both print a comparison."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import READING, Command, with_options
from fairslate.models.settings import ModelSettings
from fairslate.oracles.proxies.opinions.recipe import MethodAids, PromptRecipe
from fairslate.scenarios.readers.options import OF_RESPONDENTS, ReadOptions

if TYPE_CHECKING:
    from fairslate.models import CostEstimate
    from fairslate.prediction.result import PredictionResult

Respondents = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT",
        help="OpinionQA, a table with a row a person or a row an answer, or a Polis export.",
        show_default=False,
    ),
]
Questions = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The wording and choices of INPUT's questions (a table or JSON)."),
]
History = Annotated[
    int | None, typer.Option(metavar="N", help="Past answers shown of each person. Default: a fifth of them.")
]

_MOST_COLUMNS = 6
#: The options of `finetune` stop at choosing what a prompt shows.
_SELECTING = (
    "judge",
    "embeddings",
    "keep",
    "pick",
    "top_k",
    "temperature",
    "top_p",
    "reply_tokens",
    "answer_first",
)


def with_method_options(command: Command, only: Collection[str] = ()) -> Command:
    for group in PromptRecipe, MethodAids:
        command = with_options("options", group, "Steps of a method", only=only)(command)
    return with_options("options", ReadOptions, READING, only=OF_RESPONDENTS)(command)


with_selection_options = partial(with_method_options, only=_SELECTING)


def show_estimate(estimate: "CostEstimate", model: ModelSettings, as_json: bool) -> None:
    if as_json:
        console.print_json(estimate.to_json(model.price_in, model.price_out))
    else:
        console.say(estimate.describe(model.price_in, model.price_out))


def show_comparison(result: "PredictionResult") -> None:
    from fairslate.prediction import report

    console.paragraph(report.headline(result))
    console.say()
    header, rows = report.comparison(result)
    # More columns than this would fold a terminal's lines in the middle of a number.
    columns = range(len(header))
    for part in [columns] if len(header) <= _MOST_COLUMNS else [columns[:4], [0, *columns[4:]]]:
        console.print_table([header[i] for i in part], [[row[i] for i in part] for row in rows])
        console.say()
    for line in report.setting_notes(result):
        console.paragraph(line)
    for note in result.notes:
        console.paragraph(note, "Note: ")
    if result.ledger.exchanges:
        usage = result.ledger.usage
        console.paragraph(
            f"Sent {usage.model_calls:,} model calls ({usage.input_tokens:,} tokens in, "
            f"{usage.output_tokens:,} out), and reused {usage.cached_calls:,}."
        )
