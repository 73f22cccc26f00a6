"""Keep the result of a closed round, so that later erasures and later releases leave it as it was."""

import sqlite3
from collections.abc import Mapping
from typing import Literal

from fairslate.server.records import read_settings
from fairslate.server.standing import Outcome


def store_closing(
    db: sqlite3.Connection,
    edition: int,
    outcome: Outcome,
    own: Mapping[int, int | None],
    report: bytes | None,
    verdict: bytes | None,
) -> None:
    """Store a count, unless the organiser changed something while it was being made."""
    if edition != read_settings(db).edition:
        return
    db.execute("INSERT INTO closing VALUES (?, ?, ?)", (outcome.model_dump_json(), report, verdict))
    db.executemany(
        "INSERT INTO placements SELECT id, ? FROM people WHERE id = ?",
        [(statement, person) for person, statement in own.items()],
    )


def read_closing(db: sqlite3.Connection) -> Outcome | None:
    row = db.execute("SELECT outcome FROM closing").fetchone()
    return row and Outcome.model_validate_json(row[0])


def read_placements(db: sqlite3.Connection) -> dict[int, int | None]:
    return dict(db.execute("SELECT person, statement FROM placements"))


def read_closed_page(db: sqlite3.Connection, name: Literal["report", "verdict"]) -> bytes | None:
    row = db.execute(f"SELECT {name} FROM closing").fetchone()
    return row and row[0]
