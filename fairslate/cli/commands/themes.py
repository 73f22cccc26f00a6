"""`fairslate themes`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import MODEL, with_input_options, with_options
from fairslate.cli.options import AsJson, Embeddings, Input, Out, Seed, Withhold, load_input
from fairslate.cli.running import show_estimate
from fairslate.core.files import check_writable
from fairslate.core.text import counted, one_line
from fairslate.models.estimate import CostEstimate
from fairslate.models.settings import ModelSettings

if TYPE_CHECKING:
    from fairslate.keypoints.question import QuestionThemes

_POINTS_SHOWN = 3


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
    proposal: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="What answers are for or against, if the question does not say."),
    ] = None,
    edits: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A themes.csv in which you changed a theme or a side.")
    ] = None,
    withhold: Withhold = None,
    out: Out = None,
    embeddings: Embeddings = "auto",
    judge: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="Checks points and sides: an entailment model's name or folder, or none."
        ),
    ] = "auto",
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
    model: dict[str, Any],
) -> None:
    """Find the key points of written answers, with their sides and counts.

    The files go to fairslate-themes, unless --out names another folder. The first run downloads two small
    models for the answers' language; --embeddings none needs no download. With --llm, a language model
    names the themes and drafts key points.
    """
    out = out or Path("fairslate-themes")
    check_writable(out)
    with console.showing_progress():
        scenario = load_input(source, {"min_votes": 0} | reading)
        from fairslate.api.themes import themes

        choices: dict[str, Any] = {
            "proposal": proposal,
            "theme_list": theme_list,
            "edits": edits,
            "withhold": withhold,
        }
        result = themes(scenario, number, embeddings=embeddings, judge=judge, seed=seed, **choices, **model)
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
        _show_question(each)
    console.paragraph(
        "A theme counts all who raised it, for or against. Under it are the points that they made."
    )
    console.say(f"Page: {page}")


def _show_question(found: "QuestionThemes") -> None:
    console.paragraph(one_line(found.question, 200) or "What was raised")
    if found.sides:
        sides = (
            f"{n.estimate:,.0f} {side} ({n.low:,.0f} to {n.high:,.0f})" for side, n in found.sides.items()
        )
        console.paragraph(f"On “{one_line(found.proposal)}”: {', '.join(sides)}.", "  ")
    for theme in found.themes:
        notes = [f"{count.estimate:,.0f} {side}" for side, count in theme.sides.items() if count.estimate]
        notes += [f"{theme.share:.0%} by weight"] * found.weighted + ["named by a model"] * (
            theme.named_by == "model"
        )
        label = f"About “{theme.label}”" if theme.named_by == "words" else theme.label
        console.paragraph(label + _in_brackets(notes), f"{theme.people:>8,}  ")
        for point in theme.points[:_POINTS_SHOWN]:
            notes = [
                point.side,
                f"{point.copies:,} copies" * bool(point.copies),
                "by a model" * point.generated,
            ]
            console.paragraph(point.text + _in_brackets(notes), f"{point.people.estimate:>14,.0f}  ")
    console.paragraph(
        f"{counted(found.people, 'person', 'people')} answered in their own words. Answers in no theme: "
        f"{len(found.unthemed):,}. Blank: {found.blank:,}. “n/a” and the like: {found.not_applicable:,}. "
        f"{found.caution}",
        "  ",
    )
    console.say()


def _in_brackets(notes: list[str]) -> str:
    return f" [{', '.join(filter(None, notes))}]" if any(notes) else ""
