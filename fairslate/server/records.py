"""What the store holds, as plain data, and how it is read."""

import secrets
import sqlite3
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


class SiteSettings(BaseModel):
    """With a `ballot`, the consultation is in its final round. `seats` are its slate's, by id."""

    model_config = ConfigDict(frozen=True)

    question: str = "What do you think?"
    description: str = ""
    k: int = 5
    status: Literal["open", "paused", "closed"] = "open"
    review: Literal["before", "after"] = "before"
    results: Literal["private", "voters", "public"] = "voters"
    invited_only: bool = False
    questions: dict[str, list[str]] = {}
    ballot: Ballot | None = None
    seats: dict[str, int] = {}
    port: int = 8000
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
    votes: Tally

    def statement(self, id: str) -> Statement:
        author = None if self.author is None else str(self.author)
        return Statement(id, self.text, "generated" if self.origin == "generated" else "participant", author)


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
        "SELECT id, final, text, origin, status, author, ballot_id, at, agrees, disagrees, passes "
        "FROM statements ORDER BY id"
    )
    return {row[0]: Posting(*row[:8], votes=Tally(*row[8:])) for row in rows}  # type: ignore[misc]


def read_votes(db: sqlite3.Connection, statements: list[int]) -> StoredVotes:
    """The votes on these statements. Each is fetched as one number, which is three times as quick."""
    rows = db.execute("SELECT (person << 32) + statement * 8 + (value + 1) * 2 + by_lot FROM votes")
    packed = np.fromiter((row[0] for row in rows), np.int64)
    cast = StoredVotes(
        packed >> 32, (packed & 0xFFFFFFFF) >> 3, (packed >> 1 & 3) - 1, (packed & 1).astype(bool)
    )
    return cast.where(np.isin(cast.statement, statements))
