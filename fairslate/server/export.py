"""Write a consultation as files that `run` and `verify` read."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from fairslate.analysis.slates.result import FORMAT
from fairslate.core.files import write_csv, write_json
from fairslate.core.votes import AGREE, DISAGREE, PASS
from fairslate.scenarios.readers.selection import DEFAULT_MIN_VOTES
from fairslate.server.records import Posting, SiteSettings, read_postings, read_settings

_COMMENT_COLUMNS = (
    *("timestamp", "datetime", "comment-id", "author-id", "agrees", "disagrees", "moderated"),
    *("comment-body", "is-meta", "origin"),
)
_VOTE_COLUMNS = ("timestamp", "datetime", "comment-id", "voter-id", "vote", "by-lot")
#: The ids of the organiser's questions start here, clear of the statements'.
_FIRST_CHOICE = 1_000_000


def write_export(db: sqlite3.Connection, folder: Path) -> None:
    """The main round in Polis's format. Statements that still wait for approval are left out."""
    settings = read_settings(db)
    postings = {id: p for id, p in read_postings(db).items() if not p.final and p.status != "waiting"}
    choices = [(question, choice) for question, offered in settings.questions.items() for choice in offered]
    comments = [
        [
            *(*_times(p.at), p.id, p.author or "", p.votes.agree, p.votes.disagree),
            *(1 if p.status == "shown" else -1, p.text, False, p.origin),
        ]
        for p in postings.values()
    ]
    comments += [
        ["", "", id, "", "", "", 1, f"{question} {choice}", True, "organiser"]
        for id, (question, choice) in enumerate(choices, _FIRST_CHOICE)
    ]
    write_csv(folder / "comments.csv", _COMMENT_COLUMNS, comments)
    write_csv(folder / "votes.csv", _VOTE_COLUMNS, _vote_rows(db, postings, choices))
    write_csv(
        folder / "summary.csv",
        ("topic", settings.question),
        [("conversation-description", settings.description)],
    )
    endorsed = db.execute("SELECT person, statement, yes FROM endorsements")
    write_csv(folder / "endorsements.csv", ("voter-id", "comment-id", "stands-for-me"), endorsed)


def _times(at: int) -> tuple[int, str]:
    return at, datetime.fromtimestamp(at // 1000, UTC).isoformat()


def _vote_rows(
    db: sqlite3.Connection, postings: dict[int, Posting], choices: list[tuple[str, str]]
) -> Iterator[tuple[object, ...]]:
    """Polis asks about people through statements, so each choice is one, and a skipped question a pass.

    Those votes would lift anyone over the fewest that `run` asks for, so only people over it get them.
    """
    cast: defaultdict[int, int] = defaultdict(int)
    latest: dict[int, int] = {}
    for person, statement, value, by_lot, at in db.execute("SELECT * FROM votes"):
        if statement in postings:
            cast[person], latest[person] = cast[person] + 1, at
            yield *_times(at), statement, person, value, by_lot
    answers = {(person, question): answer for person, question, answer in db.execute("SELECT * FROM answers")}
    enough = min(DEFAULT_MIN_VOTES, sum(p.status == "shown" for p in postings.values()))
    for person in (person for person, count in cast.items() if count >= enough):
        for id, (question, choice) in enumerate(choices, _FIRST_CHOICE):
            answer = answers.get((person, question))
            value = PASS if answer is None else AGREE if answer == choice else DISAGREE
            yield *_times(latest[person]), id, person, value, 0


def ballot_name(posting: Posting) -> str:
    return posting.ballot_id or f"write-in-{posting.id}"


def write_final_round(db: sqlite3.Connection, folder: Path) -> None:
    """The ballot and its votes, for `fairslate verify FOLDER FOLDER/votes.csv`."""
    settings: SiteSettings = read_settings(db)
    ballot = settings.seated_ballot()
    slate = [e.model_dump() | {"seats": e.seats} for e in ballot.statements if e.role == "slate"]
    write_json(folder / "result.json", {"format": FORMAT, "k": ballot.k, "slate": slate})
    write_json(folder / "ballot.json", ballot.model_dump())
    names = {
        id: f"#{p.ballot_id}" if p.ballot_id and " " not in p.ballot_id else p.text
        for id, p in read_postings(db).items()
        if p.final and p.status == "shown"
    }
    words = {AGREE: "agree", DISAGREE: "disagree", PASS: "pass"}
    votes = db.execute("SELECT person, statement, value FROM votes")
    rows = ((person, names[id], words[value]) for person, id, value in votes if id in names)
    write_csv(folder / "votes.csv", ("participant", "statement", "vote"), rows)
