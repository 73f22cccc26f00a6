"""Tell which form a file of respondents is in, and hand it to that form's reader."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.questionnaire import Survey
from fairslate.core.scenario import Scenario
from fairslate.oracles.proxies.opinions.conversation import survey_of
from fairslate.prediction.table_survey import read_answers_table
from fairslate.scenarios.readers.load import list_collection, read_scenario
from fairslate.scenarios.readers.opinionqa.read import read_opinionqa
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.question_file import read_questions
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import TABLE_SUFFIXES, is_frame

# Weighted ballots can stand for millions of people in a few lines.
MOST_PEOPLE = 400_000
_BALLOTS = (".yaml", ".yml", ".cat", ".pb")
_POLIS_FILES = ("comments.csv", "votes.csv", "participants-votes.csv", "participant-votes.csv")


def read_respondents(source: Any, questions: Any = None, options: ReadOptions | None = None) -> Survey:
    """The survey in a path, a DataFrame or a Scenario. `questions` gives wording and choices."""
    options = options or ReadOptions()
    if isinstance(source, Survey):
        return source
    if isinstance(source, Scenario):
        return _from_votes(source, questions)
    entries = None if questions is None else read_questions(questions)
    if is_frame(source):
        return read_answers_table(source, entries, options)
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise InputError(f"Cannot read {source!r:.40}. Give a path, a DataFrame or a Scenario.")
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser fails on "~$book.xlsx")
    with progress.step(f"Reading {path.name or path}"):
        sources = list_collection(path, options)
        if survey := read_opinionqa(path, sources, entries, options):
            return survey
        beside = {name for name in _POLIS_FILES if (path.parent / name).is_file()}
        if path.name in beside and {"comments.csv"} < beside:
            return _from_votes(read_scenario(path.parent, options), entries)
        files = (
            [file for file in sources if file.name.endswith(TABLE_SUFFIXES)] if sources else [InputFile(path)]
        )
        names = ("questions.json", "info.csv", *("questions.csv", "questions.xlsx") * bool(sources))
        listed = [file for file in files if file.name in names]
        tables = [file for file in files if file not in listed]
        if not tables and listed:
            raise InputError(f"{listed[0]} lists questions, not people. Name the file of answers.")
        if len(tables) != 1 or tables[0].name.endswith(_BALLOTS):
            return _from_votes(read_scenario(path, options), entries)
        return read_answers_table(tables[0], entries or next(map(read_questions, listed), None), options)


def _from_votes(scenario: Scenario, questions: Any) -> Survey:
    if questions is not None:
        raise InputError(
            "[[--questions]] describes a table's columns, and votes need none. "
            "For new questions, use [[--ask]]."
        )
    if scenario.n > MOST_PEOPLE:
        raise InputError(
            f"Predictions take at most {MOST_PEOPLE:,} voters, and this input has {scenario.n:,}. "
            "Give a sample of them."
        )
    survey = survey_of(scenario)
    if scenario.weights is None:
        return survey
    weighted = zip(survey.respondents, scenario.weights.tolist(), strict=True)
    return replace(survey, respondents=tuple(replace(person, weight=weight) for person, weight in weighted))
