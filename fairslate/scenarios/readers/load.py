"""Tell which format an input is in, and hand it to that format's reader."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.names import choose
from fairslate.core.scenario import Scenario
from fairslate.privacy.masking import mask_scenario
from fairslate.scenarios.readers.opinionqa.read import read_opinionqa
from fairslate.scenarios.readers.opinionqa.scenario import options_as_statements
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.polis.files import ExportFiles, export_files
from fairslate.scenarios.readers.polis.read import read_polis
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.remesh import read_remesh, remesh_files
from fairslate.scenarios.readers.selection import select
from fairslate.scenarios.readers.sources import InputFile, list_sources
from fairslate.scenarios.readers.summary import add_summary
from fairslate.scenarios.readers.tables import TABLE_SUFFIXES, is_frame
from fairslate.scenarios.readers.tables.read import WORKBOOK_SUFFIXES


@dataclass(frozen=True)
class Format:
    """`reader` takes a file and the options, and returns a RawInput. A suffix or the `opening` tells it."""

    reader: str
    also_called: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    opening: bytes = b"(?!)"


_HERE = "fairslate.scenarios.readers"
FORMATS = {
    "table": Format(
        f"{_HERE}.shapes.read:read_survey", ("csv", "tsv", "xlsx", "jsonl", "json lines", "polis", "sav")
    ),
    "cat": Format(
        f"{_HERE}.ballots.preflib:read_cat", ("preflib",), (".cat",), rb"^# *(NUMBER ALTERNATIVES|DATA TYPE):"
    ),
    "pb": Format(f"{_HERE}.ballots.pabulib:read_pb", ("pabulib",), (".pb",), rb"META\W+key\Wvalue"),
    "abc": Format(
        f"{_HERE}.ballots.abc:read_abc", ("abcvoting",), (".yaml", ".yml"), rb"^profile: *(\[|\s+-)"
    ),
}
_ALSO_CALLED = {other: name for name, each in FORMATS.items() for other in each.also_called}
_SUFFIXES = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}
_SURVEY_PART = re.compile(r"(responses|ratings)( ?\(\d+\))?\.\w+$")


def read_scenario(source: Any, options: ReadOptions, *, needs_candidates: bool = True) -> Scenario:
    """The scenario in a path, a DataFrame or an abcvoting profile."""
    if isinstance(source, str | os.PathLike):
        if not os.fspath(source):
            raise InputError("The input's path is empty. Name a file, a folder or a zip.")
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser fails on "~$book.xlsx")
        name = str(path)
        with progress.step(f"Reading {path.name or name}"):
            reading = _read_path(path, options)
        title = re.sub(r"(\.abc)?\.[A-Za-z]{2,6}$", "", Path(os.path.abspath(path)).name)  # noqa: PTH100
    elif is_frame(source):
        name, title, reading = "the DataFrame", "", _reader("table")(source, options)
    elif hasattr(source, "num_cand"):
        from fairslate.scenarios.readers.ballots.profiles import read_profile

        name, title, reading = "the profile", "", read_profile(source, options)
    else:
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a path, a DataFrame or an abcvoting profile; "
            "for a matrix of approvals, use Scenario.from_approvals."
        )
    if options.columns is not None and not reading.scenario.source.columns:
        raise InputError(
            f"[[--columns]] describes a table, and {name} is in a format whose columns are fixed."
        )
    scenario = select(reading, name, options)
    if needs_candidates and not scenario.statements and not scenario.answers:
        raise InputError(
            f"{name} has no candidate statement left: every one is moderated out, excluded, a census "
            "question or has too few votes. Bring some back with [[--candidate]], or exclude fewer."
        )
    source = replace(scenario.source, title=options.title or scenario.source.title or title)
    return mask_scenario(replace(scenario, source=source), keep_details=options.keep_details)


def _reader(kind: Any) -> Any:
    name = str(kind).lower()
    return choose("format", _ALSO_CALLED.get(name, name), {key: each.reader for key, each in FORMATS.items()})


def _read_path(path: Path, options: ReadOptions) -> RawInput:
    if callable(options.format):
        return RawInput(options.format(path))
    sources = list_collection(path, options)
    if options.format is None and (survey := read_opinionqa(path, sources, None, options)):
        return options_as_statements(survey)
    if not sources:
        return _read_file(InputFile(path), options)
    files = export_files(sources)
    return add_summary(_read_collection(path, sources, files, options), files, options)


def list_collection(path: Path, options: ReadOptions) -> list[InputFile]:
    """The files of a folder or zip, or an empty list if the path is a single file."""
    if not (os.path.isdir(path) or _is_zip(path)):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
        return []
    if sources := list_sources(path, options.limits):
        return sources
    raise InputError(f"{path} holds no Polis export (comments.csv and votes.csv), and no other file to read.")


def _is_zip(path: Path) -> bool:
    """Whether this is a zip, and not the kind that an xlsx workbook is."""
    start = InputFile(path).opening()
    if not start.startswith(b"PK\x03\x04"):
        return bool(start) and path.suffix.lower() == ".zip"
    return not (
        path.suffix.lower() in WORKBOOK_SUFFIXES
        or re.search(rb"\[Content_Types\]|docProps/|xl/|mimetype", start[:80])
    )


def _read_file(file: InputFile, options: ReadOptions) -> RawInput:
    kind = options.format or _SUFFIXES.get(Path(file.name).suffix)
    if kind is None:
        start = file.opening().replace(b"\0", b"")
        kind = next((kind for kind, each in FORMATS.items() if re.search(each.opening, start, re.M)), "table")
    return _reader(kind)(file, options)


def _read_collection(
    path: Path, sources: list[InputFile], files: ExportFiles, options: ReadOptions
) -> RawInput:
    polis_votes = files.votes and re.search(rb"comment-id.*voter-id", files.votes.opening())
    if files.comments or files.matrix or polis_votes:
        return read_polis(files, str(path), options)
    if dialogue := remesh_files(sources):
        return read_remesh(dialogue, options)
    readable = [s for s in sources if s.name.endswith((*TABLE_SUFFIXES, *_SUFFIXES))]
    readable = [s for s in readable if s not in (files.summary, files.attribution) and "readme" not in s.name]
    parts = {match[1]: source for source in readable if (match := _SURVEY_PART.search(source.name))}
    if len(parts) == 2 == sum(bool(_SURVEY_PART.search(source.name)) for source in readable):
        from fairslate.scenarios.readers.shapes.read import read_survey_folder

        return read_survey_folder(parts["ratings"], parts["responses"], options)
    if len(readable) == 1:
        return _read_file(readable[0], options)
    held = ", ".join(source.name for source in readable[:6]) + (", …" if len(readable) > 6 else "")
    raise InputError(
        f"{path} holds {f'several files ({held}), but ' if readable else ''}no Polis export (comments.csv "
        "and votes.csv), and no responses.csv with ratings.csv. Name the file to read."
    )
