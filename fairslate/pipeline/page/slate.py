"""The report of a run: gather what it shows, and fill its template."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

import numpy as np

from fairslate.analysis.audit.completions import has_gaps
from fairslate.analysis.audit.voices import Voice
from fairslate.analysis.slates.differences import compare_attributes
from fairslate.analysis.slates.layout import MOST_DOTS, place_people, seat_label
from fairslate.analysis.slates.profiles import Trait, traits_of, turnout_of
from fairslate.analysis.slates.result import Entry, Result
from fairslate.analysis.slates.small_groups import MOST_VALUES
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario
from fairslate.core.version import __version__
from fairslate.pipeline.options import RunOptions
from fairslate.pipeline.page import highlights, sentences
from fairslate.pipeline.page.foreword import first_paragraph
from fairslate.pipeline.page.listing import SET_ASIDE, Row, rows_of, write_statements
from fairslate.pipeline.page.topics import Topics, with_topics
from fairslate.pipeline.questions import (
    SIDES,
    describe_agreeing,
    facts_first,
    is_a_claim,
    summarise_questions,
)
from fairslate.pipeline.written_answers import read_written_answers
from fairslate.report.dots import Cloud, save_dots
from fairslate.report.guess_language import guess_language
from fairslate.report.language import Language, Sentence, open_language
from fairslate.report.page import render

#: The page lists this many statements, and statements.csv all.
MOST_LISTED = 2000
#: Okabe and Ito's colours, for the camps. No other chart uses them.
CAMP_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b88400")
_NO_CAMP, _PLATFORM = "#56616e", 4


@dataclass(frozen=True)
class Card:
    """A slate statement, with the camp that it speaks for. It is `unstable` if most reruns left it out."""

    entry: Entry
    label: str
    camp: int | None
    unstable: bool


@dataclass(frozen=True)
class Camp:
    """A camp, the statements that set it apart by its agreement, and the kinds of people in it."""

    name: str
    colour: str
    voice: Voice
    rows: Sequence[Row]
    traits: Sequence[Trait]


def report_page(result: Result, options: RunOptions, folder: Path, foreword: str = "") -> str:
    """The page, with its picture inside it. The picture and the table of statements go in the folder too."""
    scenario, pool, division = result.scenario, result.pool, result.division
    voting = scenario.ballots is not None or scenario.real_votes is not None
    rows, topics = rows_of(result), Topics()
    if voting:  # Without votes the statements are written answers, which have key points instead.
        rows, topics = with_topics(rows, scenario, result.seed)
    write_statements(folder / "statements.csv", rows, result)
    camps, written = _describe_camps(result, rows), read_written_answers(scenario, options)
    names = tuple(each.name for each in camps)
    by_camp = Attribute(Sentence("Camps"), names, division.camp) if division else None
    order = {each.name: place for place, each in enumerate(facts_first(scenario))}
    language = options.language or _language_of(scenario)
    script = (files(__package__) / "templates" / "slate" / "appendix.js").read_text(encoding="utf-8")
    return render(
        __package__,
        "slate/report.html",
        language,
        result=result,
        scenario=scenario,
        generation=result.generation,
        description=first_paragraph(scenario.source.description),
        foreword=foreword,
        voting=voting,
        predicted=has_gaps(scenario) or result.generation is not None,
        warnings=[each for each in result.warnings if not _is_for_the_operator(each)],
        operator_warnings=[each for each in result.warnings if _is_for_the_operator(each)],
        picture=_draw_map(result, folder / "figures" / "map") if voting and pool.m else "",
        most_dots=MOST_DOTS,
        rows=rows,
        listed=_list_rows(rows, topics) if voting else [],
        unvoted={id for id, row in rows.items() if row.candidate and voting and not row.votes.total},
        need_question=_need_their_question(scenario, rows),
        agreeing_means=describe_agreeing(scenario),
        topics=topics,
        agreed=highlights.most_agreed(result, rows) if voting else [],
        divided=highlights.most_divided(result, rows) if voting else [],
        camps=camps,
        shared=[rows[pool.statements[j].id] for j in (division.shared(_PLATFORM) if division else ())],
        cards=_describe_seats(result),
        questions=summarise_questions(scenario, by_camp, written.themes),
        written=written,
        sides=SIDES,
        proposal=options.proposal,
        comparisons=sorted(compare_attributes(scenario), key=lambda each: order[each.attribute]),
        turnout={
            each.name: shown
            for each in scenario.attributes
            if len(shown := turnout_of(scenario, each)) <= MOST_VALUES
        },
        sentences=sentences,
        aside=Counter(SET_ASIDE[each.reason] for each in scenario.set_aside),
        struck=SET_ASIDE["excluded"],
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def _language_of(scenario: Scenario) -> Language:
    texts = [each.text for each in scenario.statements] + [each.wording for each in scenario.questions]
    return open_language(guess_language(texts))


def _is_for_the_operator(warning: str) -> bool:
    """Whether it names a flag or a keyword, which means nothing to the report's readers."""
    return " --" in warning or "`" in warning


def _need_their_question(scenario: Scenario, rows: Mapping[str, Row]) -> set[str]:
    """The ids of the statements that make sense only beside the question that they answer."""
    asked = [row.statement for row in rows.values() if row.statement.question not in row.statement.text]
    rated = {id for each in scenario.questions if each.kind == "scale" for id in each.statements}
    if len(scenario.questions) <= 1 and len({each.question for each in asked}) == 1:
        return set()
    return {each.id for each in asked if each.id not in rated or not is_a_claim(each.text)}


def _list_rows(rows: Mapping[str, Row], topics: Topics) -> list[Row]:
    """The appendix, by topic. The slate's statements and the most voted on are the last to be cut."""
    listed = [row for row in rows.values() if row.why not in (SET_ASIDE["moderated"], SET_ASIDE["profile"])]
    listed = sorted(listed, key=lambda row: (not row.seat, -row.votes.total))[:MOST_LISTED]
    place = {topic.label: number for number, topic in enumerate(topics.found)}
    return sorted(listed, key=lambda row: (place.get(row.topic, len(place)), -row.votes.agree))


def _describe_camps(result: Result, rows: Mapping[str, Row]) -> list[Camp]:
    if (division := result.division) is None:
        return []
    numbers, ids = range(len(division.shares)), list(result.pool.columns)
    members = [np.flatnonzero(division.camp == number) for number in numbers]
    traits = traits_of(members, result.scenario.attributes, result.scenario.weights)
    return [
        Camp(
            Sentence("Camp {number}", number=number + 1),
            CAMP_COLOURS[number],
            result.audit.voices[number],
            [rows[ids[column]] for column in division.platform(number, _PLATFORM)],
            traits[number],
        )
        for number in numbers
    ]


def _describe_seats(result: Result) -> list[Card]:
    return [
        Card(
            entry,
            seat_label(place),
            result.division.camp_of(result.pool.columns[entry.id]) if result.division else None,
            entry.stability is not None and 2 * entry.stability.same_statement < entry.stability.resamples,
        )
        for place, entry in enumerate(result.slate)
    ]


def _draw_map(result: Result, stem: Path) -> str:
    shown, points = place_people(result)
    if (division := result.division) is None:
        return save_dots([Cloud(points, _NO_CAMP)], stem)
    clouds = [
        Cloud(points[division.camp[shown] == number], CAMP_COLOURS[number], str(number + 1))
        for number in range(len(division.shares))
    ]
    return save_dots(clouds, stem)
