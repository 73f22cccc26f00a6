"""The report of a run: gather what it shows, and draw its figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes

from fairslate.analysis.audit.completions import has_gaps
from fairslate.analysis.plots import slates, style
from fairslate.analysis.report import sentences
from fairslate.analysis.report.page import render
from fairslate.analysis.slates import beyond_the_slate
from fairslate.analysis.slates.beyond_the_slate import Voted, tally_of
from fairslate.analysis.slates.curves import representation_curves
from fairslate.analysis.slates.profiles import Trait, traits_of
from fairslate.analysis.slates.result import Entry, Result
from fairslate.core import progress
from fairslate.core.statement import Statement
from fairslate.core.version import __version__


@dataclass(frozen=True)
class Card:
    """A slate statement as the report shows it. `expected_unseen` members who did not vote would agree."""

    entry: Entry
    label: str
    colour: str
    expected_unseen: float
    traits: Sequence[Trait]
    runners_up: Sequence[Voted]


def report_page(result: Result, figure_folder: Path) -> str:
    """The page, with its figures inside it. They are also saved in `figure_folder`."""
    scenario, pool = result.scenario, result.pool
    groups = [entry.group for entry in result.slate]
    left_out = beyond_the_slate.left_out(scenario, pool, result.seating, groups)
    findings = sentences.findings(result.audit)
    aside: dict[str, list[Statement]] = {}
    for each in scenario.set_aside:
        aside.setdefault(each.reason, []).append(each.statement)
    return render(
        "slate/report.html",
        result=result,
        scenario=scenario,
        generation=result.generation,
        headlines=sentences.headlines(result.camps),
        cards=_cards(result),
        predicted=has_gaps(scenario) or result.generation is not None,
        common_ground=beyond_the_slate.common_ground(scenario, pool, groups),
        most_agreed=beyond_the_slate.most_agreed(scenario, pool),
        left_out=left_out,
        left_out_traits=traits_of([left_out.members], scenario.attributes)[0],
        promised=[each for each in findings if each.axiom in result.procedure.promises],
        unpromised=[each for each in findings if each.axiom not in result.procedure.promises],
        scope=sentences.scope(result.audit),
        statements={statement.id: statement for statement in pool.statements},
        aside=aside,
        unscored=sum(statement.id not in pool.columns for statement in scenario.statements),
        figures=_figures(result, figure_folder),
        most_dots=slates.MOST_DOTS,
        version=__version__,
    )


def _cards(result: Result) -> list[Card]:
    pool = result.pool
    traits = traits_of([entry.group for entry in result.slate], result.scenario.attributes)
    cards = []
    for place, entry in enumerate(result.slate):
        expected = float(pool.chances([pool.columns[entry.id]], entry.group).sum(dtype=float))
        others = [
            pool.statements[pool.columns[each]]
            for each in (entry.stability.runners_up if entry.stability else ())
        ]
        runners_up = [Voted(statement, tally_of(result.scenario, statement)) for statement in others]
        label, colour = slates.seat_label(place), style.colour(place)
        cards.append(
            Card(entry, label, colour, expected - entry.member_votes.agree, traits[place], runners_up)
        )
    return cards


def _figures(result: Result, folder: Path) -> Mapping[str, str]:
    curves = representation_curves(result.pool, result.k, result.seed)
    plots: dict[str, Callable[[], Axes]] = {
        "map": partial(slates.opinion_map, result),
        "coverage": partial(slates.coverage_by_k, result, curves),
        "uncovered": partial(slates.uncovered_by_k, result, curves),
    }
    if any(entry.votes.total for entry in result.slate):
        plots["heatmap"] = partial(slates.group_heatmap, result)
    pictures = {}
    with style.styled():
        for name, draw in progress.tracked(plots.items(), "Drawing the figures"):
            figure = draw().get_figure(root=True)
            assert figure is not None
            pictures[name] = style.save_figure(figure, folder / name, truetype=False)
    return pictures
