"""The numbered formats of the store: make the present one, and bring an earlier one up to it."""

import json
import sqlite3
from importlib.resources import files
from itertools import count
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.server.records import Question, SiteSettings

FORMAT = 2
#: The tables of format 1, with the columns that carry over as they are.
_CARRIED_OVER = {
    "people": "id, key, invited",
    "statements": "id, final, text, key, origin, status, author, ballot_id, at",
    "votes": "person, statement, value, by_lot, at",
    "endorsements": "person, statement, yes",
    "invitations": "id, token, key, used",
}
_OLD_TABLES = (*_CARRIED_OVER, "settings", "answers")


def read_format(db: sqlite3.Connection, path: Path) -> int:
    """The store's format, or 0 for an empty file. Raises `sqlite3.DatabaseError` if it is damaged."""
    if (number := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise InputError(f"{path} has format {number}, and this fairslate reads {FORMAT}. Upgrade fairslate.")
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if tables and not (number and tables.issuperset(_OLD_TABLES)):
        raise InputError(f"{path} is another program's database, not a consultation.")
    if (finding := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(finding.splitlines()[-1])
    return number


def bring_up_to_date(db: sqlite3.Connection, number: int) -> None:
    """Give a store of this format the present one, in one transaction. Foreign keys must still be off."""
    if number == FORMAT:
        return
    schema = (files(__package__) / "schema.sql").read_text(encoding="utf-8")
    # SQLite cannot change a table's constraints, so each is made anew and filled from the old one.
    making_room = "DROP TRIGGER counted; DROP TRIGGER uncounted;" + "".join(
        f"ALTER TABLE {table} RENAME TO old_{table};" for table in _OLD_TABLES
    )
    db.executescript(f"BEGIN; {making_room if number else ''} {schema}; PRAGMA user_version = {FORMAT}")
    settings = _copy_format_1(db) if number else SiteSettings()
    db.execute("INSERT INTO settings VALUES (?)", [settings.model_dump_json()])
    db.commit()


def _copy_format_1(db: sqlite3.Connection) -> SiteSettings:
    # The ids of erased rows must not be given out again.
    db.execute("INSERT INTO sqlite_sequence SELECT substr(name, 5), seq FROM sqlite_sequence")
    for table, columns in _CARRIED_OVER.items():
        db.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM old_{table}")
    stored = json.loads(db.execute("SELECT json FROM old_settings").fetchone()[0])
    worded: dict[str, list[str]] = stored["questions"]
    # Format 1 hid the answers to a question or choice that was reworded. They come back under the old words.
    for text, answer in db.execute("SELECT DISTINCT question, answer FROM old_answers").fetchall():
        if answer not in worded.setdefault(text, []):
            worded[text].append(answer)
    ids = count(1)
    questions = [
        Question(id=next(ids), text=text, choices={next(ids): choice for choice in choices})
        for text, choices in worded.items()
    ]
    db.executemany(
        "INSERT INTO answers SELECT person, ?, ? FROM old_answers WHERE question = ? AND answer = ?",
        [(each.id, id, each.text, choice) for each in questions for id, choice in each.choices.items()],
    )
    for table in _OLD_TABLES:
        db.execute(f"DROP TABLE old_{table}")
    return SiteSettings.model_validate(
        stored | {"questions": questions, "last_id": next(ids), "started": True}
    )
