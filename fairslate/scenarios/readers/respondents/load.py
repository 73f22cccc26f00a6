"""Tell which form a file of respondents is in, and hand it to that form's reader."""

from __future__ import annotations

import os
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.questionnaire import Survey
from fairslate.core.scenario import Scenario
from fairslate.oracles.proxies.opinions.conversation import survey_of
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.polis.files import export_files
from fairslate.scenarios.readers.remesh import remesh_files
from fairslate.scenarios.readers.respondents.opinionqa import holds_records, read_records, read_waves
from fairslate.scenarios.readers.respondents.questions import QuestionEntry, read_questions
from fairslate.scenarios.readers.respondents.table import read_answers_table
from fairslate.scenarios.readers.sources import InputFile, list_sources
from fairslate.scenarios.readers.tables import is_frame

# Weighted ballots can stand for millions of people in a few lines.
MOST_PEOPLE = 400_000
_TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json", ".sav", ".zsav")
_BALLOTS = (".yaml", ".yml", ".cat", ".pb")
_POLIS_FILES = ("comments.csv", "votes.csv", "participants-votes.csv", "participant-votes.csv")
_WAVE_FILES = ("info.csv", "metadata.csv", "responses.csv")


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
        if os.path.isdir(path) or (path.suffix.lower() == ".zip" and zipfile.is_zipfile(path)):  # noqa: PTH112
            return _read_collection(path, entries, options)
        return _read_file(InputFile(path), entries, options)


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
    return survey_of(scenario)


def _read_file(
    file: InputFile,
    entries: Mapping[str, QuestionEntry] | None,
    options: ReadOptions,
    beside: Sequence[InputFile] = (),
) -> Survey:
    if file.name.endswith(_BALLOTS):
        return _from_votes(read_scenario(file.path, options), entries)
    records = holds_records(file)
    if file.name in ("questions.json", "info.csv") and not records:
        raise InputError(f"{file} lists questions, not people. Name the folder, or the file of answers.")
    if file.member is None and not beside and file.path.is_file():
        beside = [
            InputFile(path)
            for name in ("questions.json", *_WAVE_FILES, *_POLIS_FILES)
            if (path := file.path.with_name(name)).is_file()
        ]
        named = {source.name: source for source in beside}
        if file.name == "responses.csv" and "info.csv" in named:
            return read_waves([named], str(file), options)
        if file.name in _POLIS_FILES and "comments.csv" in named and len(named.keys() & _POLIS_FILES) > 1:
            return _from_votes(read_scenario(file.path.parent, options), entries)
        beside = beside if records else ()
    if entries is None:
        entries = next(
            (read_questions(source) for source in beside if source.name.startswith("questions.")), None
        )
    return read_records(file, entries, options) if records else read_answers_table(file, entries, options)


def _read_collection(path: Path, entries: Mapping[str, QuestionEntry] | None, options: ReadOptions) -> Survey:
    sources = list_sources(path, options.limits)
    nested = (
        [InputFile(file) for name in _WAVE_FILES for file in sorted(path.glob(f"*/{name}"))]
        if path.is_dir()
        else []
    )
    folders: defaultdict[PurePath, dict[str, InputFile]] = defaultdict(dict)
    for source in (*sources, *nested):
        folders[PurePath(str(source)).parent][source.name] = source
    waves = [files for _, files in sorted(folders.items()) if "info.csv" in files]
    lacking = [wave["info.csv"] for wave in waves if "responses.csv" not in wave]
    if waves and not lacking:
        return read_waves(waves, str(path), options)
    files = [s for s in sources if s.name.endswith(_TABLES) and not s.name.startswith("questions.")]
    files = [s for s in files if not (waves and s.name in _WAVE_FILES)]
    if lacking and (len(lacking) < len(waves) or len(files) != 1):
        raise InputError(
            f"{lacking[0]} has no responses.csv beside it. That file holds the wave's answers: add it."
        )
    if (
        export_files(sources).comments
        or remesh_files(sources)
        or any(source.name.startswith("ratings.") for source in sources)
    ):
        return _from_votes(read_scenario(path, options), entries)
    if len(files) != 1:
        held = ", ".join(file.name for file in files[:6])
        raise InputError(
            f"{path} holds {f'several tables ({held})' if files else 'no table of respondents'}. "
            "Name the file to read."
        )
    return _read_file(files[0], entries, options, sources)
