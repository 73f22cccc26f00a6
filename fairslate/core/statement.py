"""A statement that can sit on a slate."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Statement:
    """Statements are the same when their ids are.

    `text` is empty for ballots that only number their candidates. `author` is a participant's id.
    A generated statement cites in `sources` the participants' texts that it was written from.
    `content` is for oracles whose statements are not text, such as a box in space. `question` is the one
    that its author was answering, or of which it is an option. A `seeded` one is the organiser's.
    """

    id: str
    text: str = field(default="", compare=False)
    origin: Literal["participant", "generated"] = field(default="participant", compare=False)
    author: str | None = field(default=None, compare=False)
    sources: tuple[str, ...] = field(default=(), compare=False, repr=False)
    content: Any = field(default=None, compare=False, repr=False)
    question: str = field(default="", compare=False, repr=False)
    seeded: bool = field(default=False, compare=False, repr=False)


#: Why a statement is not a candidate: a census question, rejected by the conversation's moderator,
#: struck by the user, or with too few votes to judge. In a sampled design, an answer may also have had its
#: votes pooled into a key point, or tell of other people's views.
Reason = Literal["profile", "moderated", "excluded", "too-new", "pooled", "second-hand"]


@dataclass(frozen=True)
class SetAside:
    """A statement of the input that is not a candidate."""

    statement: Statement
    reason: Reason
