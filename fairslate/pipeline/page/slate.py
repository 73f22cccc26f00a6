"""The report of a run: gather what it shows, and draw its figures."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from fairslate.analysis.audit.completions import has_gaps
from fairslate.analysis.audit.voices import Voice
from fairslate.analysis.plots import slates
from fairslate.analysis.slates import beyond_the_slate
from fairslate.analysis.slates.curves import representation_curves
from fairslate.analysis.slates.differences import Difference, differences_in
from fairslate.analysis.slates.profiles import Trait, traits_of, turnout_of
from fairslate.analysis.slates.result import Entry, Result
from fairslate.core import progress
from fairslate.core.version import __version__
from fairslate.pipeline.page import highlights, sentences
from fairslate.pipeline.page.listing import Row, rows_of, write_statements
from fairslate.pipeline.page.topics import with_topics
from fairslate.report import style
from fairslate.report.page import render

#: The page lists this many statements, and statements.csv all.
MOST_LISTED = 2000
_PLATFORM, _MOST_DIFFERENCES, _MOST_VALUES = 5, 12, 30


@dataclass(frozen=True)
class Card:
    """A slate statement as the report shows it. `expected_unseen` members who did not vote would agree."""

    entry: Entry
    label: str
    colour: str
    expected_unseen: float
    runners_up: Sequence[str]
    camp: int | None
    traits: Sequence[Trait]


@dataclass(frozen=True)
class Platform:
    voice: Voice
    rows: Sequence[Row]
    traits: Sequence[Trait]


def report_page(result: Result, folder: Path, foreword: str = "") -> str:
    """The page, with its figures inside it. They are also saved in the folder, beside its tables."""
    scenario, pool, division = result.scenario, result.pool, result.division
    groups = [entry.group for entry in result.slate]
    left_out = beyond_the_slate.left_out(scenario, pool, result.seating, groups)
    findings = sentences.findings(result.audit)
    rows, topics = with_topics(rows_of(result), scenario, result.seed)
    write_statements(folder / "statements.csv", rows, result)
    differences, comparisons = differences_in(scenario)
    shared = division.shared(_PLATFORM) if division else ()
    # The slate's statements and the most voted on are the last to be cut.
    listed = set(sorted(rows, key=lambda id: (not rows[id].seat, -rows[id].votes.total))[:MOST_LISTED])
    script = (files(__package__) / "templates" / "slate" / "appendix.js").read_text(encoding="utf-8")
    return render(
        __package__,
        "slate/report.html",
        result=result,
        scenario=scenario,
        generation=result.generation,
        foreword=foreword,
        rows=rows,
        listed=[row for id, row in rows.items() if id in listed],
        topics=topics,
        agreed=highlights.most_agreed(result, rows),
        divided=highlights.most_divided(result, rows),
        platforms=_platforms(result, rows),
        shared=[rows[pool.statements[column].id] for column in shared],
        turnout=[(a, turnout_of(scenario, a)) for a in scenario.attributes if len(a.values) <= _MOST_VALUES],
        differences=_pick_varied(differences),
        differences_found=len(differences),
        comparisons=comparisons,
        headlines=sentences.headlines(result.camps),
        voices=sentences.voices(result.audit),
        cards=_cards(result),
        predicted=has_gaps(scenario) or result.generation is not None,
        left_out=left_out,
        left_out_traits=traits_of([left_out.members], scenario.attributes, scenario.weights)[0],
        promised=[each for each in findings if each.axiom in result.procedure.promises],
        unpromised=[each for each in findings if each.axiom not in result.procedure.promises],
        unpinned=result.unpinned and sentences.findings(result.unpinned.audit),
        unvoted={
            id for id, row in rows.items() if row.candidate and scenario.real_votes and not row.votes.total
        },
        promise=sentences.promise(result),
        budget=sentences.budget(result),
        scope=sentences.scope(result.audit),
        seat=sentences.a_seat(result.audit),
        aside=Counter(each.reason for each in scenario.set_aside),
        unscored=sum(statement.id not in pool.columns for statement in scenario.statements),
        figures=_figures(result, folder / "figures"),
        most_dots=slates.MOST_DOTS,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def _platforms(result: Result, rows: Mapping[str, Row]) -> list[Platform]:
    if (division := result.division) is None:
        return []
    camps, ids = range(len(division.shares)), list(result.pool.columns)
    traits = traits_of(
        [np.flatnonzero(division.camp == camp) for camp in camps],
        result.scenario.attributes,
        result.scenario.weights,
    )
    return [
        Platform(
            result.audit.voices[camp],
            [rows[ids[j]] for j in division.platform(camp, _PLATFORM)],
            traits[camp],
        )
        for camp in camps
    ]


def _pick_varied(differences: Sequence[Difference]) -> list[Difference]:
    """The widest, but no statement twice, and no kind of people more than twice."""
    shown: list[Difference] = []
    for each in differences:
        new = all(each.statement != other.statement for other in shown)
        if len(shown) < _MOST_DIFFERENCES and new and sum(each.who == other.who for other in shown) < 2:
            shown.append(each)
    return shown


def _cards(result: Result) -> list[Card]:
    pool = result.pool
    traits = traits_of(
        [entry.group for entry in result.slate], result.scenario.attributes, result.scenario.weights
    )
    return [
        Card(
            entry,
            slates.seat_label(place),
            style.colour(place),
            float(pool.chances([pool.columns[entry.id]], entry.group).sum(dtype=float))
            - entry.member_votes.agree,
            entry.stability.runners_up if entry.stability else (),
            result.division.camp_of(pool.columns[entry.id]) if result.division else None,
            traits[place],
        )
        for place, entry in enumerate(result.slate)
    ]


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
    with style.house_style():
        for name, draw in progress.track(plots.items(), "Drawing the figures"):
            figure = draw().get_figure(root=True)
            assert figure is not None
            pictures[name] = style.save_figure(figure, folder / name, truetype=False)
    return pictures
