"""The options that `predict` and `finetune` share, and how both print a comparison."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli import console, option_groups
from fairslate.cli.input_options import _OPTIONS as READING
from fairslate.cli.option_groups import with_options
from fairslate.oracles.llm.settings import ModelSettings

if TYPE_CHECKING:
    from fairslate.analysis.prediction.result import PredictionResult
    from fairslate.oracles.llm import Estimate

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
option = partial(option_groups.option, panel="Steps of a method")
_TEXT, _WHOLE, _NUMBER = str | None, int | None, float | None
_STEPS = (
    option("judge", _TEXT, None, "A cheaper model to filter attributes and rank opinions.", "SPEC"),
    option("keep", _TEXT, None, "Step 1, the attributes to show: filter, all, random or none.", "HOW"),
    option("pick", _TEXT, None, "Step 2, the opinions to show: rank, similar, random or none.", "HOW"),
    option("top_k", _TEXT, None, "Numbers of opinions to show. ChOiRe votes over 8,10,12.", "K,K"),
    option(
        "embeddings", _TEXT, None, "For similarity: auto, tfidf, local[:MODEL] or provider:model.", "SPEC"
    ),
    option("temperature", _NUMBER, None, "Default: 0.3.", "T"),
    option("top_p", _NUMBER, None, "Default: 0.95.", "P"),
    option("reply_tokens", _WHOLE, None, "The longest reply. Default: 1024.", "N"),
    option("answer_first", bool, False, "Ask for the answer before the reasons, which suits small models."),
)
_ANSWERING = (
    option("reasoning", _TEXT, None, "Step 3: opinions (each in turn), steps or direct.", "HOW"),
    option("samples", _WHOLE, None, "Answers to sample for each K.", "N"),
    option("revisions", _WHOLE, None, "Rounds of self-refinement.", "N"),
    option("rankings", _WHOLE, None, "Rank this many shuffles, to measure their agreement.", "N"),
    option("unsure_below", _NUMBER, None, "hybrid asks the model under this chance. Default: 0.5.", "P"),
    option(
        "trust", _NUMBER, None, "hybrid multiplies the odds of the model's answer by this. Default: 2.", "X"
    ),
    option("practice", _WHOLE, None, "hybrid learns its trust from this many extra questions.", "N"),
)
_TABLE = ("participant_column", "attribute_column", "ignore_column", "min_votes", "flip_votes")
_FILE = ("encoding", "delimiter", "sheet", "header_row", "limit")
_READING = tuple(each for each in READING if each.name in (*_TABLE, *_FILE))


def _gather(limit: list[str] | None, answer_first: bool, **given: Any) -> dict[str, Any]:
    return {**given, "limits": limit, "answer_first": answer_first or None}


with_selection_options = with_options("options", (*_STEPS, *_READING), _gather)
with_method_options = with_options("options", (*_STEPS, *_ANSWERING, *_READING), _gather)


def show_estimate(estimate: "Estimate", model: ModelSettings, as_json: bool) -> None:
    if as_json:
        console.print_json(estimate.to_json(model.price_in, model.price_out))
    else:
        console.say(estimate.describe(model.price_in, model.price_out))


def show_comparison(result: "PredictionResult") -> None:
    from fairslate.analysis.prediction import report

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
