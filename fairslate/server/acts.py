"""What a participant can change, each for `Store.write`. Doing it twice is the same as doing it once.

No act changes anybody else's votes. Each checks that it is still allowed, since its page may be an old one.
"""

import sqlite3
from collections.abc import Mapping

from fairslate.core.votes import AGREE
from fairslate.server import history, limits
from fairslate.server.changes import Refused, configure, key_of, post
from fairslate.server.records import read_settings


def join(db: sqlite3.Connection, key: bytes) -> int:
    """The id of the browser with this key. Nobody is stored until they do something."""
    if known := db.execute("SELECT id FROM people WHERE key = ?", [key]).fetchone():
        return known[0]
    if db.execute("SELECT count(*) FROM people").fetchone()[0] >= limits.PEOPLE:
        raise Refused("full", 409)
    return db.execute("INSERT INTO people (key) VALUES (?)", [key]).lastrowid or 0


def _require_open(db: sqlite3.Connection, why: str) -> None:
    # Reading the settings whole would cost more than the vote.
    if db.execute("SELECT json_extract(json, '$.status') FROM settings").fetchone()[0] != "open":
        raise Refused(why, 403)


def _is_showing(db: sqlite3.Connection, statement: int) -> bool:
    found = db.execute(
        "SELECT 1 FROM statements, settings WHERE id = ? AND status = 'shown' "
        "AND final = (json_type(json, '$.ballot') = 'object')",
        [statement],
    )
    return found.fetchone() is not None


def vote(db: sqlite3.Connection, person: int, statement: int, value: int, lot: int | None = None) -> None:
    """A later vote replaces an earlier one. `lot` is the statement that was drawn for them, if any."""
    _require_open(db, "vote_not_open")
    if not _is_showing(db, statement):
        shown = db.execute("SELECT 1 FROM statements WHERE id = ? AND status = 'shown'", [statement])
        raise Refused("vote_too_late" if shown.fetchone() else "vote_withdrawn", 409)
    pair = (person, statement)
    before = db.execute("SELECT value, by_lot FROM votes WHERE person = ? AND statement = ?", pair).fetchone()
    if before and before[0] != value:
        db.execute("DELETE FROM votes WHERE person = ? AND statement = ?", pair)
    db.execute(
        "INSERT OR IGNORE INTO votes SELECT ?, id, ?, ?, ? FROM statements WHERE id = ?",
        (person, value, bool(before and before[1]), history.now(), statement),
    )
    if lot is not None:
        db.execute("UPDATE votes SET by_lot = 1 WHERE person = ? AND statement = ?", (person, lot))


def undo(db: sqlite3.Connection, person: int, statement: int, at: int) -> None:
    """The time names the very vote, so a repeated request cannot take back the one that replaced it."""
    _require_open(db, "not_undone")
    pair = (person, statement)
    cast = db.execute("SELECT at FROM votes WHERE person = ? AND statement = ?", pair).fetchone()
    if not _is_showing(db, statement) or (cast and cast[0] != at):
        raise Refused("not_undone", 409)
    db.execute("DELETE FROM votes WHERE person = ? AND statement = ?", pair)


def write(db: sqlite3.Connection, person: int, text: str, final: bool) -> str:
    """Add a statement to the round that they wrote it for, and give the phrase that says what became of it.

    Its author agrees with it, as on Polis.
    """
    settings = read_settings(db)
    _require_open(db, settings.status)
    if final != settings.final:
        raise Refused("write_too_late", 409)
    id, _ = post(db, text, "participant", "waiting" if settings.review == "before" else "shown", person)
    status, author = db.execute("SELECT status, author FROM statements WHERE id = ?", [id]).fetchone()
    if status == "rejected":
        raise Refused("already_rejected", 409)
    db.execute("DELETE FROM votes WHERE person = ? AND statement = ? AND value != ?", (person, id, AGREE))
    db.execute("INSERT OR IGNORE INTO votes VALUES (?, ?, ?, 0, ?)", (person, id, AGREE, history.now()))
    return "already_there" if status == "shown" and author != person else f"thanks_{status}"


def ask_to_withdraw(db: sqlite3.Connection, person: int, statement: int | None = None) -> None:
    """Ask the organiser to withdraw the words of one of their statements, or of all."""
    db.execute(
        "UPDATE statements SET withdrawal = 'asked' "
        "WHERE author = ? AND id = coalesce(?, id) AND withdrawal IS NULL",
        (person, statement),
    )


def answer(db: sqlite3.Connection, person: int, answers: Mapping[int, int | None]) -> None:
    """Store a choice, or None for no answer, for each of these questions. The others keep theirs."""
    settings = read_settings(db)
    _require_open(db, settings.status)
    offered = {question.id: question.choices for question in settings.questions}
    for question, choice in answers.items():
        if question not in offered or choice not in (None, *offered[question]):
            raise Refused("questions_changed", 409)
        db.execute("DELETE FROM answers WHERE person = ? AND question = ?", (person, question))
        if choice is not None:
            db.execute("INSERT INTO answers VALUES (?, ?, ?)", (person, question, choice))


def endorse(db: sqlite3.Connection, person: int, statement: int, yes: bool) -> None:
    db.execute(
        "INSERT OR REPLACE INTO endorsements SELECT ?, id, ? FROM statements WHERE id = ?",
        (person, yes, statement),
    )


def erase(db: sqlite3.Connection, key: bytes, withdraw: bool) -> None:
    """Delete a person's votes and answers, and those of their statements that nobody else has voted on.

    The other statements stay with no author. With `withdraw`, the organiser is asked to withdraw their words.
    An invited browser stays invited, under a new id.
    """
    if (found := db.execute("SELECT id, invited FROM people WHERE key = ?", [key]).fetchone()) is None:
        return
    person, invited = found
    if db.execute("SELECT 1 FROM votes WHERE person = ?", [person]).fetchone():
        configure(db, erasures=read_settings(db).erasures + 1)
    if withdraw:
        ask_to_withdraw(db, person)
    db.execute(
        "DELETE FROM statements WHERE author = :person AND NOT EXISTS "
        "(SELECT 1 FROM votes WHERE statement = statements.id AND person != :person)",
        {"person": person},
    )
    db.execute("DELETE FROM people WHERE id = ?", [person])
    if invited:
        db.execute("INSERT INTO people (key, invited) VALUES (?, 1)", [key])


def accept(db: sqlite3.Connection, person: int, token: str) -> None:
    """Someone who is in already uses up no second invitation."""
    if db.execute("UPDATE people SET invited = 1 WHERE id = ? AND NOT invited", [person]).rowcount:
        spent = db.execute("UPDATE invitations SET used = 1 WHERE key = ? AND NOT used", [key_of(token)])
        if not spent.rowcount:
            raise Refused("invitation_used", 403)
