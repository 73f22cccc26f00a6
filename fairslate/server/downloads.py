"""The organiser's slow requests, which run in a process of their own."""

import io
import sqlite3
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from fairslate.analysis.slates.result import Result
from fairslate.analysis.verification.ballot import Ballot, ballot_of
from fairslate.core.errors import InputError
from fairslate.server.export import write_export, write_final_round
from fairslate.server.records import read_settings
from fairslate.server.scenario import result_of
from fairslate.server.store import NAME, snapshot


def _zip_files(path: Path, write: Callable[[sqlite3.Connection, Path], None]) -> bytes:
    packed = io.BytesIO()
    with snapshot(path) as db, tempfile.TemporaryDirectory() as folder:
        write(db, Path(folder))
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(Path(folder).iterdir()):
                archive.write(file, file.name)
    return packed.getvalue()


def export(path: Path) -> bytes:
    return _zip_files(path, write_export)


def final_round(path: Path) -> bytes:
    return _zip_files(path, write_final_round)


def backup(path: Path) -> bytes:
    with snapshot(path) as db, tempfile.TemporaryDirectory() as folder:
        with closing(sqlite3.connect(Path(folder) / NAME)) as copy:
            db.backup(copy)
        return (Path(folder) / NAME).read_bytes()


def _result(path: Path) -> Result:
    with snapshot(path) as db:
        k = read_settings(db).k
        try:
            return result_of(db)
        except InputError as error:
            raise InputError(
                f"There are too few votes for a slate. At least {k} people must each vote on seven "
                "statements, or on all of them if there are fewer."
            ) from error


def report(path: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        return _result(path).save(folder).read_bytes()


def ballot(path: Path) -> Ballot:
    """The report's slate, with its challengers."""
    result = _result(path)
    seats, made = {entry.id: entry.seats for entry in result.slate}, ballot_of(result.pool, result.seating)
    entries = tuple(entry.model_copy(update={"seats": seats.get(entry.id, 1)}) for entry in made.asked)
    return made.model_copy(update={"statements": entries})
