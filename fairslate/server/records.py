"""What the store holds, as plain data, and how it is read."""

import secrets
import sqlite3
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fairslate.analysis.verification.ballot import Ballot
from fairslate.core.arrays import Flags, Integers
from fairslate.core.statement import Statement
from fairslate.core.votes import Tally


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Record(BaseModel):
    """Something that is stored as JSON."""

    model_config = ConfigDict(frozen=True)


class Question(Record):
    """A question about participants. Answers name it and its `choices` by id, so the wording can change."""

    id: int
    text: str
    choices: dict[int, str]


class SiteSettings(Record):
    """With a `ballot`, the consultation is in its final round. `seats` are its slate's, by id."""

    question: str = "What do you think?"
    description: str = ""
    k: int = 5
    status: Literal["open", "paused", "closed"] = "open"
    review: Literal["before", "after"] = "before"
    results: Literal["private", "voters", "public"] = "voters"
    invited_only: bool = False
    questions: tuple[Question, ...] = ()
    #: Whether the options of a first command have been applied.
    started: bool = False
    #: The last id that a question or a choice was given.
    last_id: int = 0
    ballot: Ballot | None = None
    seats: dict[str, int] = {}
    host: str = "127.0.0.1"
    port: int = 8000
    public_url: str | None = None
    #: The code, or the path of the .po file, that was last given.
    language: str | None = None
    #: Goes up whenever the counts made so far may no longer be shown.
    edition: int = 0
    #: How many people have erased their data.
    erasures: int = 0
    token: str = Field(default_factory=new_token)
    #: Signs the forms.
    secret: str = Field(default_factory=new_token)

    @property
    def final(self) -> bool:
        return self.ballot is not None

    def seated_ballot(self) -> Ballot:
        assert self.ballot is not None
        entries = [e.model_copy(update={"seats": self.seats.get(e.id, 1)}) for e in self.ballot.statements]
        return self.ballot.model_copy(update={"statements": tuple(entries)})


@dataclass(frozen=True)
class Posting:
    """A row of `statements`."""

    id: int
    final: bool
    text: str
    origin: str
    status: str
    author: int | None
    ballot_id: str | None
    at: int
    withdrawal: str | None
    votes: Tally

    def statement(self) -> Statement:
        """The words of a rejected statement stay with the organiser."""
        return Statement(
            str(self.id),
            self.text if self.status == "shown" else "[rejected]",
            "generated" if self.origin == "generated" else "participant",
            None if self.author is None else str(self.author),
            seeded=self.origin == "organiser",
        )


@dataclass(frozen=True, eq=False)
class StoredVotes:
    """Votes, as parallel arrays. People and statements go by their ids."""

    person: Integers
    statement: Integers
    value: Integers
    by_lot: Flags

    def where(self, keep: Flags) -> "StoredVotes":
        return StoredVotes(self.person[keep], self.statement[keep], self.value[keep], self.by_lot[keep])


def read_settings(db: sqlite3.Connection) -> SiteSettings:
    return SiteSettings.model_validate_json(db.execute("SELECT json FROM settings").fetchone()[0])


def read_postings(db: sqlite3.Connection) -> dict[int, Posting]:
    """By id, the oldest first."""
    rows = db.execute(
        "SELECT id, final, text, origin, status, author, ballot_id, at, withdrawal, agrees, disagrees, "
        "passes "
        "FROM statements ORDER BY id"
    )
    return {row[0]: Posting(*row[:9], votes=Tally(*row[9:])) for row in rows}  # type: ignore[misc]


def read_votes(db: sqlite3.Connection, statements: list[int]) -> StoredVotes:
    """The votes on these statements, of people not set aside. Fetching each as one number is far quicker."""
    rows = db.execute(
        "SELECT (person << 32) + statement * 8 + (value + 1) * 2 + by_lot FROM votes "
        "WHERE person IN (SELECT id FROM people WHERE NOT aside)"
    )
    packed = np.fromiter((row[0] for row in rows), np.int64)
    cast = StoredVotes(
        packed >> 32, (packed & 0xFFFFFFFF) >> 3, (packed >> 1 & 3) - 1, (packed & 1).astype(bool)
    )
    return cast.where(np.isin(cast.statement, statements))


def read_answers(db: sqlite3.Connection) -> dict[tuple[int, int], int]:
    """The id of each choice that was made, by the ids of the person and the question."""
    rows = db.execute("SELECT person, question, choice FROM answers")
    return {(person, question): choice for person, question, choice in rows}


def count_choices(db: sqlite3.Connection) -> Counter[int]:
    """How many people made each choice, by its id."""
    return Counter(dict(db.execute("SELECT choice, count(*) FROM answers GROUP BY choice")))


def count_set_aside(db: sqlite3.Connection) -> dict[int, int]:
    """The number of people in each bloc that is set aside, by the bloc's number."""
    return dict(db.execute("SELECT aside, count(*) FROM people WHERE aside GROUP BY aside"))


def read_voters(db: sqlite3.Connection, final: bool) -> set[int]:
    """The people with a vote that counts in a round."""
    rows = db.execute(
        "SELECT id FROM people WHERE NOT aside AND EXISTS (SELECT 1 FROM votes CROSS JOIN statements AS s "
        "WHERE person = people.id AND s.id = statement AND final = ? AND status = 'shown')",
        [final],
    )
    return {person for (person,) in rows}
