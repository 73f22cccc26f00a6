"""Write a consultation as files that `run` and `verify` read."""

import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from fairslate.analysis.slates.result import FORMAT
from fairslate.core.files import write_csv, write_json
from fairslate.core.votes import AGREE, DISAGREE, PASS
from fairslate.server.records import Posting, read_answers, read_settings, read_voters
from fairslate.server.scenario import main_postings, name_final_postings

_COMMENT_COLUMNS = (
    *("timestamp", "datetime", "comment-id", "author-id", "agrees", "disagrees", "moderated"),
    *("comment-body", "is-meta", "origin"),
)
_VOTE_COLUMNS = ("timestamp", "datetime", "comment-id", "voter-id", "vote", "by-lot")
#: Other readers of the format need an author's id of 0 or more. Participants are numbered from 1.
_NO_AUTHOR = 0


def write_export(db: sqlite3.Connection, folder: Path, *, rejected_text: bool = False) -> None:
    """The main round in Polis's format. The votes that do not count are in a file of their own."""
    settings, postings = read_settings(db), main_postings(db)
    write_csv(folder / "comments.csv", _COMMENT_COLUMNS, (_comment_row(p, rejected_text) for p in postings))
    votes = (
        "SELECT votes.at, statement, person, value, by_lot, CASE WHEN aside THEN 'set aside' ELSE status "
        "END AS why "
        "FROM votes JOIN people ON people.id = person JOIN statements ON statements.id = statement "
        "WHERE NOT final AND status != 'waiting'"
    )
    counted = ((*_times(at), *row) for at, *row, _ in db.execute(f"{votes} AND why = 'shown'"))
    write_csv(folder / "votes.csv", _VOTE_COLUMNS, counted)
    uncounted = ((*_times(at), *row) for at, *row in db.execute(f"{votes} AND why != 'shown'"))
    write_csv(folder / "uncounted.csv", (*_VOTE_COLUMNS, "reason"), uncounted)
    description = [("conversation-description", settings.description)]
    write_csv(folder / "summary.csv", ("topic", settings.question), description)
    endorsed = db.execute("SELECT person, statement, yes FROM endorsements")
    write_csv(folder / "endorsements.csv", ("voter-id", "comment-id", "stands-for-me"), endorsed)
    if questions := settings.questions:
        answers = read_answers(db)
        people = (
            [person, *(q.choices.get(answers.get((person, q.id), 0), "") for q in questions)]
            for person in sorted(read_voters(db, final=False))
        )
        write_csv(folder / "participants.csv", ("voter-id", *(q.text for q in questions)), people)


def _comment_row(posting: Posting, rejected_text: bool) -> tuple[object, ...]:
    text = posting.text if rejected_text else posting.statement().text
    author, votes = posting.author or _NO_AUTHOR, posting.votes
    moderated = 1 if posting.status == "shown" else -1
    return (
        *_times(posting.at),
        posting.id,
        author,
        votes.agree,
        votes.disagree,
        moderated,
        text,
        False,
        posting.origin,
    )


def _times(at: int) -> tuple[int, str]:
    return at, datetime.fromtimestamp(at // 1000, UTC).isoformat()


def write_final_round(db: sqlite3.Connection, folder: Path) -> None:
    """The ballot and its votes, for `fairslate verify`."""
    ballot, names = read_settings(db).seated_ballot(), name_final_postings(db)
    slate = [e.model_dump() | {"seats": e.seats} for e in ballot.statements if e.role == "slate"]
    write_json(folder / "result.json", {"format": FORMAT, "k": ballot.k, "slate": slate})
    write_json(folder / "ballot.json", ballot.model_dump())
    words = {AGREE: "agree", DISAGREE: "disagree", PASS: "pass"}
    votes = db.execute(
        "SELECT person, statement, value FROM votes JOIN people ON id = person WHERE NOT aside"
    )
    rows = ((person, names[id], words[value]) for person, id, value in votes if id in names)
    write_csv(folder / "votes.csv", ("participant", "statement", "vote"), rows)
