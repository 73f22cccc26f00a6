"""`fairslate compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import READING, with_model_options, with_options
from fairslate.cli.options import AsJson, Out, Seed
from fairslate.core.files import check_writable
from fairslate.core.text import counted, one_line
from fairslate.models.settings import ModelSettings
from fairslate.preferences.settings import BASE_MODEL, LONG_TEXT, MethodSettings
from fairslate.scenarios.readers.options import SAVED_AS, ReadOptions

if TYPE_CHECKING:
    from fairslate.preferences.group import GroupPreferences
    from fairslate.preferences.result import ComparisonResult
    from fairslate.preferences.scores import Scores

_DEFAULT = MethodSettings()
_METHODS = "linear, encoder, zero-shot[-long], few-shot[-long], ensemble, or a saved model's folder."
_ROWS_SHOWN = 10


def _option(panel: str | None, metavar: str | None, text: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, rich_help_panel=panel)


@with_model_options
@with_options("reading", ReadOptions, READING, only=("participant_column", "skip_question", *SAVED_AS))
def command(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="Texts, each with two options; or see --options.")
    ],
    method: Annotated[str, _option(None, "NAME", _METHODS)] = "linear",
    train: Annotated[Path | None, _option(None, "FILE", "Labelled texts to learn from.")] = None,
    options: Annotated[
        Path | None, _option(None, "FILE", "Options and aliases, to rank from a group's texts.")
    ] = None,
    members: Annotated[str, _option(None, "NAMES", "The ensemble's methods, separated by commas.")] = "",
    sample: Annotated[int | None, _option(None, "N", "Ask about N rows, drawn at random.")] = None,
    out: Out = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    folds: Annotated[
        int | None, _option("Training", "N", "Cross-validate on the input's own labels.")
    ] = None,
    teacher: Annotated[
        str | None, _option("Training", "NAME", "A method that labels the --train texts.")
    ] = None,
    save_model: Annotated[
        Path | None, _option("Training", "DIR", "Keep the model, for --method DIR.")
    ] = None,
    base_model: Annotated[str, _option("Training", "NAME", "What the encoder starts from.")] = BASE_MODEL,
    epochs: Annotated[
        int | None, _option("Training", "N", "Encoder passes: 2, or more on few texts.")
    ] = None,
    learning_rate: Annotated[float, _option("Training", "RATE", "For the encoder.")] = _DEFAULT.learning_rate,
    domain: Annotated[
        str, _option("Prompting", "NOUN", "What the options are, as in 'colleges'.")
    ] = _DEFAULT.domain,
    both_orders: Annotated[
        bool,
        _option(
            "Prompting", None, "Ask with A and B swapped too, and report position bias.", "--both-orders"
        ),
    ] = False,
    summarise_over: Annotated[
        int | None,
        _option("Prompting", "WORDS", f"Summarise longer texts first. The paper suggests {LONG_TEXT}."),
    ] = None,
    format_retries: Annotated[
        int, _option("Prompting", "N", "Reminders after a malformed reply.")
    ] = _DEFAULT.format_retries,
    text_column: Annotated[str | None, _option(READING, "NAME", "The column of texts.")] = None,
    a_column: Annotated[str | None, _option(READING, "NAME", "The column of option A.")] = None,
    b_column: Annotated[str | None, _option(READING, "NAME", "The column of option B.")] = None,
    label_column: Annotated[str | None, _option(READING, "NAME", "The column of right answers.")] = None,
    *,
    reading: dict[str, Any],
    model: ModelSettings,
) -> None:
    """Read which of two options each text prefers.

    With --options, rank a list of options by what a whole group wrote.
    """
    keywords = {
        name: value for name, value in locals().items() if name not in ("out", "as_json", "model", "reading")
    }
    if out is not None:
        check_writable(out)
    with console.showing_progress():
        from fairslate.api.compare import compare

        result = compare(**keywords, **reading, **asdict(model))
        if out is not None and not model.dry_run:
            result.save(out)
    prices = (model.price_in, model.price_out) if model.dry_run else ()
    if as_json:
        console.print_json(result.to_json(*prices))
    elif model.dry_run:
        console.say(result.describe(*prices))
    else:
        _describe(result)
        if save_model is not None:
            console.say(f"\nThe model is saved. Use it with --method {save_model}")
        console.say(
            f"\nReport: {out / 'report.html'}" if out else "\nAdd --out DIR for a report and every answer."
        )


def _describe(result: "ComparisonResult") -> None:
    learnt = f", which learnt from {result.reading.trained_on}" if result.reading.trained_on else ""
    console.paragraph(f"Read {counted(len(result.answered), 'comparison')} with {result.method}{learnt}.")
    counts = ", ".join(
        f"{kind.replace('_', ' ')} {count:,}" for kind, count in result.counts.items() if count
    )
    console.say(f"Answers: {counts or 'none to give'}.\n")
    if result.group:
        _describe_group(result.group)
    elif result.scores:
        _describe_scores("Three classes", result.scores)
        if result.four_class:
            _describe_scores("Four classes", result.four_class)
        bands = ([b.name, f"{b.n:,}", f"{b.macro_f1:.3f}", f"{b.micro_f1:.3f}"] for b in result.by_length)
        console.print_table(["words", "rows", "macro F1", "micro F1"], bands)
    else:
        rows = (
            [row.id, one_line(row.text, 60), row.a.name, row.b.name, answer.preference or answer.failure]
            for row, answer in result.answered[:_ROWS_SHOWN]
        )
        console.print_table(["id", "text", "A", "B", "prefers"], rows)
        if len(result.answered) > _ROWS_SHOWN:
            console.say(f"And {len(result.answered) - _ROWS_SHOWN:,} more.")
    for index, line in enumerate([*result.effort, *result.notes]):
        if not index:
            console.say()
        console.paragraph(line, "- ")


def _describe_scores(title: str, scores: "Scores") -> None:
    low, high = scores.macro_f1_interval
    console.say(
        f"{title}: macro F1 {scores.macro_f1:.3f} ({low:.3f} to {high:.3f}), micro F1 {scores.micro_f1:.3f}"
    )
    rows = (
        [label, *counts, "–" if f1 is None else f"{f1:.3f}"]
        for (label, f1), counts in zip(scores.f1.items(), scores.confusion, strict=True)
    )
    console.print_table(["label", *(f"read as {label}" for label in scores.f1), "no answer", "F1"], rows)
    console.say()


def _describe_group(group: "GroupPreferences") -> None:
    for line in group.verdict:
        console.paragraph(line)
    if not group.margins:
        return
    console.say(f"This is a program's reading of {counted(group.participants, 'participant')}, not a vote.")
    for ranking in group.rankings:
        console.say()
        rows = ([s.option, f"{s.strength:+.2f}", f"{s.low:+.2f} to {s.high:+.2f}"] for s in ranking)
        console.print_table(["option", "strength", "95% interval"], rows)
    console.say()
    margins = (
        [m.a, m.b, f"{m.prefer_a}–{m.prefer_b}", m.equal, f"“{one_line(m.evidence[0].quote, 50)}”"]
        for m in group.margins[: 2 * _ROWS_SHOWN]
    )
    console.print_table(["option", "against", "people", "level", "for example"], margins)
