"""Every change to the store, each for `Store.write`. Making one twice is the same as making it once."""

import hashlib
import sqlite3
import time
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from fairslate.analysis.verification.ballot import Ballot
from fairslate.core.text import one_line
from fairslate.core.votes import AGREE
from fairslate.server import limits
from fairslate.server.records import new_token, read_settings


class Refused(Exception):
    """A request that cannot be met. `why` is a phrase's key for a participant, or else the words to show."""

    def __init__(self, why: str, status: int = 400) -> None:
        super().__init__(why)
        self.why, self.status = why, status


def key_of(token: str) -> bytes:
    """Tokens are looked up by their hash, so the time that it takes says nothing about them."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


def _now() -> int:
    return time.time_ns() // 1_000_000


def configure(db: sqlite3.Connection, **values: Any) -> None:
    db.execute(
        "UPDATE settings SET json = ?", [read_settings(db).model_copy(update=values).model_dump_json()]
    )


def join(db: sqlite3.Connection, key: bytes) -> int:
    """The id of the browser with this key. Nobody is stored until they do something."""
    if known := db.execute("SELECT id FROM people WHERE key = ?", [key]).fetchone():
        return known[0]
    if db.execute("SELECT count(*) FROM people").fetchone()[0] >= limits.PEOPLE:
        raise Refused("full", 409)
    return db.execute("INSERT INTO people (key) VALUES (?)", [key]).lastrowid or 0


def vote(db: sqlite3.Connection, person: int, statement: int, value: int, lot: int | None = None) -> None:
    """A later vote replaces an earlier one. `lot` is the statement that was drawn for them, if any."""
    pair = (person, statement)
    before = db.execute("SELECT value, by_lot FROM votes WHERE person = ? AND statement = ?", pair).fetchone()
    if before and before[0] != value:
        db.execute("DELETE FROM votes WHERE person = ? AND statement = ?", pair)
    db.execute(
        "INSERT OR IGNORE INTO votes SELECT ?, id, ?, ?, ? FROM statements WHERE id = ?",
        (person, value, bool(before and before[1]), _now(), statement),
    )
    if lot is not None:
        db.execute("UPDATE votes SET by_lot = 1 WHERE person = ? AND statement = ?", (person, lot))


def undo(db: sqlite3.Connection, person: int, statement: int, at: int) -> None:
    """The time names the very vote, so a repeated request cannot take back the one that replaced it."""
    db.execute("DELETE FROM votes WHERE person = ? AND statement = ? AND at = ?", (person, statement, at))


def fault_of(text: str) -> str | None:
    """The phrase that says why this line cannot be a statement."""
    if len(text) > limits.STATEMENT_CHARACTERS:
        return "too_long"
    return None if any(map(str.isalpha, text)) else "empty"


def post(db: sqlite3.Connection, text: str, origin: str, status: str, author: int | None = None) -> bool:
    """Add a statement to the present round, unless it is there already. Its author agrees, as on Polis."""
    text, final = one_line(text), read_settings(db).final
    if fault := fault_of(text):
        raise Refused(fault)
    known = db.execute(
        "SELECT id FROM statements WHERE final = ? AND key = ?", (final, _key(text))
    ).fetchone()
    if known is None:
        counts = "SELECT count(*), total(author = ?) FROM statements WHERE final = ?"
        everyones, theirs = db.execute(counts, (author, final)).fetchone()
        if everyones >= limits.STATEMENTS or theirs >= limits.STATEMENTS_EACH:
            raise Refused("no_more_statements", 409)
    number = known[0] if known else _insert(db, final, text, _key(text), origin, status, author, None)
    if author is not None:
        vote(db, author, number, AGREE)
    return known is None


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".。 ")


def _insert(db: sqlite3.Connection, *row: object) -> int:
    return (
        db.execute(
            "INSERT OR IGNORE INTO statements (final, text, key, origin, status, author, ballot_id, at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, _now()),
        ).lastrowid
        or 0
    )


def seed(db: sqlite3.Connection, texts: Iterable[str]) -> int:
    """Show the organiser's statements, and count the new ones."""
    return sum(post(db, text, "organiser", "shown") for text in texts)


def moderate(db: sqlite3.Connection, approved: Iterable[int], rejected: Iterable[int]) -> None:
    """The ballot of a final round is fixed."""
    rows = [("shown", each) for each in approved] + [("rejected", each) for each in rejected]
    db.executemany("UPDATE statements SET status = ? WHERE id = ? AND ballot_id IS NULL", rows)


def answer(db: sqlite3.Connection, person: int, answers: Mapping[str, str]) -> None:
    db.execute("DELETE FROM answers WHERE person = ?", [person])
    db.executemany("INSERT INTO answers VALUES (?, ?, ?)", [(person, *pair) for pair in answers.items()])


def endorse(db: sqlite3.Connection, person: int, statement: int, yes: bool) -> None:
    db.execute(
        "INSERT OR REPLACE INTO endorsements SELECT ?, id, ? FROM statements WHERE id = ?",
        (person, yes, statement),
    )


def erase(db: sqlite3.Connection, key: bytes) -> None:
    """The schema takes their votes, answers and statements with them."""
    db.execute("DELETE FROM people WHERE key = ?", [key])


def invite(db: sqlite3.Connection, total: int) -> None:
    """Make invitations until there are this many."""
    tokens = [
        new_token() for _ in range(total - db.execute("SELECT count(*) FROM invitations").fetchone()[0])
    ]
    db.executemany("INSERT INTO invitations (token, key) VALUES (?, ?)", [(t, key_of(t)) for t in tokens])


def accept(db: sqlite3.Connection, person: int, token: str) -> None:
    """Someone who is in already uses up no second invitation."""
    if db.execute("UPDATE people SET invited = 1 WHERE id = ? AND NOT invited", [person]).rowcount:
        spent = db.execute("UPDATE invitations SET used = 1 WHERE key = ? AND NOT used", [key_of(token)])
        if not spent.rowcount:
            raise Refused("invitation_used", 403)


def start_final_round(db: sqlite3.Connection, ballot: Ballot) -> None:
    if read_settings(db).final:
        return
    keys: set[str] = set()
    for entry in ballot.asked:
        text = one_line(entry.text) or f"[{entry.id}]"
        key = f"{_key(text)}\n{entry.id}" if _key(text) in keys else _key(text)
        keys.add(key)
        _insert(db, True, text, key, entry.origin, "shown", None, entry.id)
    asked = ballot.model_copy(update={"statements": tuple(ballot.asked)})
    seats = {entry.id: entry.seats for entry in ballot.asked if entry.role == "slate"}
    configure(db, ballot=asked, seats=seats, k=ballot.k, status="open")
