"""Keep a record of what the organiser changed, and put it into words for the report."""

import sqlite3
import time
from datetime import UTC, datetime

from fairslate.core.text import counted
from fairslate.report.language import Sentence
from fairslate.server.records import count_set_aside

_NOTES = {
    "title": "the organiser reworded the main question from “{old}” to “{new}”, after {votes}.",
    "statement": "the organiser reworded the statement “{old}” as “{new}”. It kept its {votes}.",
    "question": "the organiser reworded the question “{old}” as “{new}”. It kept its {answers}.",
    "choice": "the organiser reworded the choice “{old}” as “{new}”. It kept its {answers}.",
    "removal": "the organiser removed the question “{old}”, with its {answers}.",
    "withdrawal": "the words of a statement with {votes} were withdrawn, as its author asked.",
}


def now() -> int:
    """Milliseconds since 1970."""
    return time.time_ns() // 1_000_000


def date_of(at: int) -> str:
    return f"{datetime.fromtimestamp(at // 1000, UTC):%Y-%m-%d %H:%M} UTC"


def record(db: sqlite3.Connection, kind: str, old: str = "", new: str = "", count: int = 0) -> None:
    """Add to the history. A "recount" gives its cause as `new`. Every other kind is one of the notes."""
    row = (now(), kind, old, new, count)
    db.execute("INSERT INTO history (at, kind, old, new, count) VALUES (?, ?, ?, ?, ?)", row)


def read_notes(db: sqlite3.Connection) -> tuple[str, ...]:
    """A sentence for each edit that came after somebody had voted or answered."""
    rows = db.execute("SELECT at, kind, old, new, count FROM history WHERE count ORDER BY id")
    return tuple(
        f"On {date_of(at)}, "
        + _NOTES[kind].format(old=old, new=new, votes=counted(n, "vote"), answers=counted(n, "answer"))
        for at, kind, old, new, n in rows
    )


def read_recounts(db: sqlite3.Connection) -> tuple[str, ...]:
    """A sentence for each time that a closed result was given up."""
    rows = db.execute("SELECT at, new FROM history WHERE kind = 'recount' ORDER BY id")
    return tuple(
        f"An earlier closed result was given up on {date_of(at)}, because {why}." for at, why in rows
    )


def read_warnings(db: sqlite3.Connection) -> tuple[str, ...]:
    """Whatever the organiser did that changes the meaning of a result."""
    said = list(read_recounts(db))
    if aside := sum(count_set_aside(db).values()):
        said.append(
            Sentence(
                "People whose votes the organiser has set aside, and who are not counted: {count}.",
                count=aside,
            )
        )
    return tuple(said)
