"""The organiser's slow requests, which run in a process of their own."""

import io
import sqlite3
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from fairslate.analysis.slates.result import Result
from fairslate.analysis.verification.ballot import Ballot, ballot_of
from fairslate.analysis.verification.verdict import Verification
from fairslate.report.language import Language, Sentence
from fairslate.server.closing import read_closed_page
from fairslate.server.export import write_export, write_final_round
from fairslate.server.records import read_settings
from fairslate.server.scenario import final_round_of, result_of, verdict_of
from fairslate.server.store import snapshot


def _zip_files(path: Path, write: Callable[[sqlite3.Connection, Path], None]) -> bytes:
    packed = io.BytesIO()
    with snapshot(path) as db, tempfile.TemporaryDirectory() as folder:
        write(db, Path(folder))
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(Path(folder).iterdir()):
                archive.write(file, file.name)
    return packed.getvalue()


def export(path: Path, rejected_text: bool) -> bytes:
    return _zip_files(path, partial(write_export, rejected_text=rejected_text))


def final_round(path: Path) -> bytes:
    return _zip_files(path, write_final_round)


def verdict(path: Path) -> bytes:
    with snapshot(path) as db:
        return read_closed_page(db, "verdict") or verdict_of(db, final_round_of(db)).to_html().encode()


def report_of(result: Result, verification: Verification | None = None) -> bytes:
    """The report's page. A final round's verdict takes the audit's place, and a rejection also leads."""
    if verification and verification.decision == "rejected":
        warning = Sentence(
            "The final round’s real votes rejected this slate. The verdict is under “How far to trust it”."
        )
        result = replace(result, warnings=(warning, *result.warnings))
    with tempfile.TemporaryDirectory() as folder:
        return replace(result, verification=verification).save(folder).read_bytes()


def report(path: Path, language: Language) -> bytes:
    with snapshot(path) as db:
        if closed := read_closed_page(db, "report"):
            return closed
        result = result_of(db, language)
        return report_of(result, verdict_of(db, final_round_of(db)) if read_settings(db).final else None)


def ballot(path: Path) -> Ballot:
    """The report's slate, with its challengers."""
    with snapshot(path) as db:
        result = result_of(db)
    seats, made = {entry.id: entry.seats for entry in result.slate}, ballot_of(result.pool, result.seating)
    entries = tuple(entry.model_copy(update={"seats": seats.get(entry.id, 1)}) for entry in made.asked)
    return made.model_copy(update={"statements": entries})
