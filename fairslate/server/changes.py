"""What the organiser can change, each for `Store.write`. Doing it twice is the same as doing it once."""

import hashlib
import sqlite3
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

from fairslate.analysis.verification.ballot import Ballot
from fairslate.core.text import one_line
from fairslate.server import history, limits
from fairslate.server.records import new_token, read_settings

#: What stands in the place of a statement's words once they are withdrawn.
WITHDRAWN = "[withdrawn]"


class Refused(Exception):
    """A request that cannot be met. `why` is a phrase's key for a participant, or else the words to show."""

    def __init__(self, why: str, status: int = 400) -> None:
        super().__init__(why)
        self.why, self.status = why, status


def key_of(token: str) -> bytes:
    """Tokens are looked up by their hash, so the time that it takes says nothing about them."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


def configure(db: sqlite3.Connection, **values: Any) -> None:
    db.execute(
        "UPDATE settings SET json = ?", [read_settings(db).model_copy(update=values).model_dump_json()]
    )


def start_edition(db: sqlite3.Connection, cause: str | None = None) -> None:
    """Give up every count so far. Where that includes a closed result, the `cause` goes on record."""
    if db.execute("DELETE FROM closing").rowcount and cause:
        history.record(db, "recount", new=cause)
    db.execute("DELETE FROM placements")
    configure(db, edition=read_settings(db).edition + 1)


def recount(db: sqlite3.Connection, cause: str) -> None:
    """Have a closed result counted again. While voting goes on, the next count comes anyway."""
    if read_settings(db).status == "closed":
        start_edition(db, cause)


def require_round(db: sqlite3.Connection, final: bool) -> None:
    if read_settings(db).final != final:
        raise Refused("The final round began after that page was loaded, so nothing was changed.", 409)


def set_status(db: sqlite3.Connection, status: str) -> str:
    """Open, pause or close the voting. Returns the status that it had."""
    before = read_settings(db).status
    if (before == "closed") != (status == "closed"):
        start_edition(db, "voting was opened again")
    configure(db, status=status)
    return before


def fault_of(text: str) -> str | None:
    """The phrase that says why this line cannot be a statement."""
    if len(text) > limits.STATEMENT_CHARACTERS:
        return "too_long"
    return None if any(map(str.isalpha, text)) else "empty"


def post(
    db: sqlite3.Connection, text: str, origin: str, status: str, author: int | None = None
) -> tuple[int, bool]:
    """Add a statement to the present round, unless it is there. Returns its id, and whether it is new."""
    text, final = one_line(text), read_settings(db).final
    if fault := fault_of(text):
        raise Refused(fault)
    known = db.execute(
        "SELECT id FROM statements WHERE final = ? AND key = ?", (final, _key(text))
    ).fetchone()
    if known:
        return known[0], False
    counts = "SELECT count(*), total(author = ?) FROM statements WHERE final = ?"
    everyones, theirs = db.execute(counts, (author, final)).fetchone()
    if everyones >= limits.STATEMENTS or theirs >= limits.STATEMENTS_EACH:
        raise Refused("no_more_statements", 409)
    return _insert(db, final, text, _key(text), origin, status, author, None), True


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".。 ")


def _insert(db: sqlite3.Connection, *row: object) -> int:
    return (
        db.execute(
            "INSERT OR IGNORE INTO statements (final, text, key, origin, status, author, ballot_id, at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, history.now()),
        ).lastrowid
        or 0
    )


def seed(db: sqlite3.Connection, texts: Iterable[str]) -> int:
    """Show the organiser's statements, and count the new ones. One that was reworded does not come back."""
    reworded = {_key(old) for (old,) in db.execute("SELECT old FROM history WHERE kind = 'statement'")}
    return sum(post(db, text, "organiser", "shown")[1] for text in texts if _key(text) not in reworded)


def _changeable(db: sqlite3.Connection, id: int) -> tuple[str, str, str, int]:
    """A statement's text, status, origin and votes, if the organiser may still change it."""
    row = db.execute(
        "SELECT text, status, origin, agrees + disagrees + passes FROM statements "
        "WHERE id = ? AND final = ? AND ballot_id IS NULL AND withdrawal IS NOT 'done'",
        (id, read_settings(db).final),
    ).fetchone()
    if row is None:
        raise Refused("Nothing was changed: that statement was withdrawn, or its round is over.", 409)
    return row


def moderate(db: sqlite3.Connection, ids: Iterable[int], was: str, status: str) -> None:
    """Give a status to statements which the organiser's page showed with the status `was`."""
    for id in ids:
        text, present, *_ = _changeable(db, id)
        if present not in (was, status):
            raise Refused(f"Nothing was changed: since that page was loaded, “{text}” is {present}.", 409)
        if present != status and "shown" in (present, status):
            recount(db, "the organiser approved or rejected a statement")
        db.execute("UPDATE statements SET status = ? WHERE id = ?", (status, id))


def reword(db: sqlite3.Connection, id: int, was: str, text: str) -> None:
    """Mend the wording of one of the organiser's own statements, which keeps its votes."""
    present, _, origin, votes = _changeable(db, id)
    if (text := one_line(text)) == present:
        return
    if fault := fault_of(text):
        raise Refused(fault)
    if origin != "organiser":
        raise Refused("You can reword only your own statements.", 403)
    if present != was:
        raise Refused(f"It was reworded in another tab, as “{present}”. Save again to replace that.", 409)
    mended = db.execute(
        "UPDATE OR IGNORE statements SET text = ?, key = ? WHERE id = ?", (text, _key(text), id)
    )
    if not mended.rowcount:
        raise Refused("Another statement has those words already.", 409)
    history.record(db, "statement", present, text, votes)
    recount(db, "the organiser reworded a statement")


def withdraw(db: sqlite3.Connection, id: int) -> None:
    """Delete a statement's words for good, as its author asked. Its votes stay, as does a ballot's entry."""
    row = db.execute(
        "SELECT final, agrees + disagrees + passes FROM statements WHERE id = ? AND withdrawal = 'asked'",
        [id],
    ).fetchone()
    if row is None:
        return
    (final, votes), ballot = row, read_settings(db).ballot
    copy = (
        None if final else db.execute("SELECT id FROM statements WHERE ballot_id = ?", [str(id)]).fetchone()
    )
    db.executemany(
        "UPDATE statements SET text = ?, key = id, author = NULL, withdrawal = 'done', status = ? WHERE "
        "id = ?",
        [(WITHDRAWN, "shown" if copy else "rejected", each) for each in (id, *(copy or ()))],
    )
    if ballot and copy:
        entries = [
            e.model_copy(update={"text": WITHDRAWN}) if e.id == str(id) else e for e in ballot.statements
        ]
        configure(db, ballot=ballot.model_copy(update={"statements": tuple(entries)}))
    history.record(db, "withdrawal", count=votes)
    start_edition(db, "a statement was withdrawn")


def decline_withdrawal(db: sqlite3.Connection, id: int) -> None:
    db.execute("UPDATE statements SET withdrawal = NULL WHERE id = ? AND withdrawal = 'asked'", [id])


def set_aside(db: sqlite3.Connection, people: Collection[int]) -> int:
    """Stop counting these people, whose votes are kept. Returns the number that brings them back."""
    bloc = min(people)
    if db.executemany(
        "UPDATE people SET aside = ? WHERE id = ? AND NOT aside", [(bloc, p) for p in people]
    ).rowcount:
        start_edition(db, "the organiser set a bloc aside")
    return bloc


def bring_back(db: sqlite3.Connection, bloc: int) -> None:
    if db.execute("UPDATE people SET aside = 0 WHERE aside AND aside = ?", [bloc]).rowcount:
        start_edition(db, "the organiser brought a bloc back")


def invite(db: sqlite3.Connection, total: int) -> None:
    """Make invitations until there are this many."""
    tokens = [
        new_token() for _ in range(total - db.execute("SELECT count(*) FROM invitations").fetchone()[0])
    ]
    db.executemany("INSERT INTO invitations (token, key) VALUES (?, ?)", [(t, key_of(t)) for t in tokens])


def start_final_round(db: sqlite3.Connection, ballot: Ballot) -> None:
    """Put a ballot to the vote. Submissions that were still waiting go on waiting, as write-ins."""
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
    db.execute("UPDATE OR IGNORE statements SET final = 1 WHERE status = 'waiting'")
    configure(db, ballot=asked, seats=seats, k=ballot.k, status="open")
    start_edition(db)
