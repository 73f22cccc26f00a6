"""`fairslate themes`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import MODEL, with_input_options, with_options
from fairslate.cli.options import AsJson, Embeddings, Input, Out, Seed, load_input
from fairslate.cli.running import show_estimate
from fairslate.core.files import check_writable
from fairslate.core.text import counted, one_line
from fairslate.models.estimate import CostEstimate
from fairslate.models.settings import ModelSettings


@with_options("model", ModelSettings, MODEL)
@with_input_options
def command(
    source: Input,
    number: Annotated[
        int | None, typer.Option(metavar="N", help="Themes for each question. By default the data decide.")
    ] = None,
    theme_list: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An edited theme-list.csv, or your own themes.")
    ] = None,
    out: Out = None,
    embeddings: Embeddings = "small",
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
    model: dict[str, Any],
) -> None:
    """Find what people raised in their written answers, and how often.

    The files go to fairslate-themes, unless --out names another folder. With --llm, a language model
    names and merges the themes.
    """
    out = out or Path("fairslate-themes")
    check_writable(out)
    with console.showing_progress():
        scenario = load_input(source, {"min_votes": 0} | reading)
        from fairslate.api.themes import themes

        result = themes(scenario, number, embeddings=embeddings, theme_list=theme_list, seed=seed, **model)
    if isinstance(result, CostEstimate):
        show_estimate(result, as_json, model)
        return
    page = result.save(out)
    for warning in result.warnings:
        console.warn(f"Warning: {warning}")
    if as_json:
        console.print_json(result.to_json())
        return
    for each in result.questions:
        console.paragraph(one_line(each.question, 200) or "What was raised")
        for theme, share in zip(each.themes, each.shares, strict=True):
            named = " [named by a model]" * (theme.named_by == "model")
            weighted = f" ({share:.0%} by weight)" if each.weights else ""
            console.paragraph(theme.label + named + weighted, f"{theme.people:>8,}  ")
        console.paragraph(
            f"{counted(each.people, 'person', 'people')} answered in their own words. Answers in no theme: "
            f"{len(each.unthemed):,}. Pasted letters: {sum(len(one.answers) for one in each.letters):,}. "
            f"Blank: {each.blank:,}. “n/a” and the like: {each.not_applicable:,}. {each.caution}",
            "  ",
        )
        console.say()
    console.paragraph("The numbers count people who raised a theme, whether for or against.")
    console.say(f"Page: {page}")
