"""What a consultation opens with. The command sets up a new one, and never undoes the site's settings."""

import json
import logging
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from fairslate.analysis.verification.ballot import Ballot, read_ballot
from fairslate.core.errors import InputError
from fairslate.core.names import nearest
from fairslate.core.text import one_line
from fairslate.report.language import open_language
from fairslate.server import changes, limits
from fairslate.server.options import FORGET, ServeOptions
from fairslate.server.records import new_token, read_settings
from fairslate.server.seeds import read_seeds
from fairslate.server.settings_form import checked_question
from fairslate.server.store import NAME

_log = logging.getLogger("fairslate")


@dataclass(frozen=True)
class Opening:
    """What the command asks for. The folder of a finished run brings a `ballot`, and its `title`."""

    folder: Path
    question: str | None
    k: int | None
    seeds: list[str]
    ballot: Ballot | None = None
    title: str = ""


def read_opening(folder: Path, options: ServeOptions) -> Opening:
    """Check the command before anything is written, so that a mistake leaves no folder behind."""
    seeds = [] if options.statements is None else read_seeds(Path(options.statements))
    question = None if options.question is None else checked_question(options.question)
    if options.language not in (None, FORGET):
        open_language(str(options.language))
    if (folder / "result.json").is_file():
        ballot = read_ballot(folder)
        title = json.loads((folder / "result.json").read_bytes()).get("title")
        title = one_line(str(title or ""), limits.QUESTION_CHARACTERS)
        return Opening(folder, question, options.k, seeds, ballot, title)
    if not (question or seeds or (folder / NAME).is_file()):
        others = [str(path.parent) for path in folder.parent.glob(f"*/{NAME}")]
        raise InputError(
            f"{folder} holds no consultation.{nearest(str(folder), others)} "
            "To start a new one, give its [[--question]]."
        )
    return Opening(folder, question, options.k, seeds)


def set_up(db: sqlite3.Connection, opening: Opening) -> None:
    """Start a new consultation, or take up a stored one. Either gets the statements that it lacks."""
    if not read_settings(db).started:
        _start(db, opening)
    settings = read_settings(db)
    if opening.question not in (None, settings.question):
        _log.warning(f"The question stays “{settings.question}”. You can change it on the Settings page.")
    if opening.k not in (None, settings.k):
        where = (
            "Its final round has begun." if settings.final else "You can change that on the Settings page."
        )
        _log.warning(f"The slate keeps its {settings.k} seats. {where}")
    if settings.final and opening.seeds:
        _log.warning("The final round has its own ballot, so the statements in the file were not added.")
    elif opening.seeds:
        try:
            changes.seed(db, opening.seeds)
        except changes.Refused:
            raise InputError(f"A consultation can hold {limits.STATEMENTS:,} statements.") from None


def remember(db: sqlite3.Connection, options: ServeOptions) -> None:
    """Store the options that hold until another command gives others."""
    language = options.language and str(options.language)
    if language and language.lower().endswith(".po"):
        language = str(Path(language).resolve())
    given = {
        "host": options.host,
        "port": options.port,
        "public_url": options.public_url,
        "language": language,
    }
    kept = {name: None if value == FORGET else value for name, value in given.items() if value is not None}
    changes.configure(db, **kept, token=new_token() if options.new_link else read_settings(db).token)


def _start(db: sqlite3.Connection, opening: Opening) -> None:
    default = read_settings(db)
    question = opening.question or opening.title or default.question
    changes.configure(db, started=True, question=question, k=opening.k or default.k)
    if opening.ballot:
        changes.start_final_round(db, opening.ballot)
    _log.warning(f"Started a new consultation in {opening.folder.resolve()}.")
