"""What a run returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.verdicts import Audit
from fairslate.analysis.slates.blocs import Bloc
from fairslate.analysis.slates.camps import Camps
from fairslate.analysis.slates.division import Division
from fairslate.analysis.slates.proxy_check import ProxyCheck
from fairslate.analysis.slates.stability import Stability
from fairslate.analysis.verification.ballot import Ballot, ballot_of
from fairslate.core.arrays import Group
from fairslate.core.intervals import Interval
from fairslate.core.notebook import html_table
from fairslate.core.pool import Pool, blocks
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.core.text import counted, one_line
from fairslate.core.votes import Tally
from fairslate.oracles.proxies.votes.vote_model import VoteModel
from fairslate.text.sentences import word_count

if TYPE_CHECKING:
    import pandas as pd

    from fairslate.analysis.verification.verdict import Verification

#: The version of `result.json` and of the folder around it.
FORMAT = 1
USAGE = ("approval_queries", "generative_queries", "model_calls", "input_tokens", "output_tokens")


class Generation(Protocol):
    """What a language model added to a run."""

    def to_json(self) -> Mapping[str, Any]: ...

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    """One statement of the slate.

    `votes` and `member_votes` are real votes, of everyone and of its group. `expected_support` also
    counts predictions for those who did not vote, and is None where there are none.
    `distinctive` says whether agreeing with it sets its group apart, and is None for ballots.
    A `pinned` statement was seated by the organiser.
    """

    statement: Statement
    seats: int
    filled: bool
    votes: Tally
    member_votes: Tally
    expected_support: Interval | None
    stability: Stability | None
    group: Group = field(repr=False)
    _participants: Sequence[str] = field(repr=False)
    distinctive: bool | None = None
    pinned: bool = False

    def __repr__(self) -> str:
        return f"<Entry {self.id!r}: {one_line(self.text, 50)!r}, {counted(self.seats, 'seat')}>"

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def text(self) -> str:
        return self.statement.text

    @property
    def origin(self) -> str:
        return self.statement.origin

    @property
    def members(self) -> list[str]:
        """The ids of the participants it stands for."""
        return [self._participants[position] for position in self.group.tolist()]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            "origin": self.origin,
            "seats": self.seats,
            "words": word_count(self.text),
            "filled": self.filled,
            "pinned": self.pinned,
            "distinctive": self.distinctive,
            "votes": self.votes.to_json(),
            "member_votes": self.member_votes.to_json(),
            "expected_support": self.expected_support and self.expected_support.to_json(),
            "stability": self.stability and self.stability.to_json(),
            "members": self.members,
        }


@dataclass(frozen=True, eq=False)
class Unpinned:
    """The slate without the pins. `agreeing` is the share expected to agree with their own statement."""

    slate: Slate
    audit: Audit
    agreeing: float
    agreeing_with_pins: float

    def to_json(self) -> dict[str, Any]:
        shares = {"agreeing": self.agreeing, "agreeing_with_pins": self.agreeing_with_pins}
        return {"slate": self.slate.ids, "audit": self.audit.to_json(), **shares}


def frame_of(slate: Sequence[Entry]) -> "pd.DataFrame":
    import pandas as pd

    names = ("id", "text", "origin", "seats", "filled")
    return pd.DataFrame(
        {name: getattr(entry, name) for name in names}
        | {"words": word_count(entry.text), "members": len(entry.group), **entry.votes.to_json()}
        | {f"members_{name}": count for name, count in entry.member_votes.to_json().items()}
        for entry in slate
    )


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A slate with its audit. `camps` and `represented` are None where no real vote can check them.

    `warnings` holds whatever changes the meaning of the result. `division` holds the camps, if any.
    `proxy` says what predicted the unseen votes, and how well. `blocs` are sets of ballots too alike for
    chance, and `without_blocs` is the slate that the other people would have had.
    """

    slate: tuple[Entry, ...]
    audit: Audit
    represented: Interval | None
    usage: Mapping[str, int]
    seed: int
    scenario: Scenario
    procedure: Procedure
    pool: Pool
    seating: Slate
    vote_model: VoteModel | None = None
    generation: Generation | None = None
    camps: Camps | None = None
    warnings: tuple[str, ...] = ()
    division: Division | None = None
    unpinned: Unpinned | None = None
    proxy: ProxyCheck | None = None
    blocs: tuple[Bloc, ...] = ()
    without_blocs: Slate | None = None
    #: The verdict of a later vote on this slate, which outranks the audit in the report.
    verification: "Verification | None" = None
    #: Writes the folder. The pipeline hands it over, so that a result knows nothing of reports.
    writer: Callable[..., Any] = field(kw_only=True, repr=False, compare=False)

    def __repr__(self) -> str:
        return f"<Result of {self.process!r} for {self.n:,} participants: {self.seating.ids}>"

    def _repr_html_(self) -> str:
        rows = [(e.id, e.text, e.origin, e.seats, *e.votes.to_json().values()) for e in self.slate]
        caption = " ".join([f"{self.process}, {self.n:,} people, with real votes.", *self.warnings])
        return html_table(caption, ("id", "text", "origin", "seats", "agree", "disagree", "pass"), rows)

    @property
    def n(self) -> int:
        return self.pool.n

    @property
    def k(self) -> int:
        return int(self.seating.k)

    @property
    def words(self) -> int | None:
        """The budget of words, if there was one. k is then the number of groups."""
        return self.seating.words

    @property
    def used(self) -> int:
        """The words that there are to read on the slate."""
        return sum(word_count(entry.text) for entry in self.slate)

    @property
    def unassigned(self) -> int:
        """The people who are in no statement's group."""
        return self.n - sum(len(entry.group) for entry in self.slate)

    @property
    def process(self) -> str:
        return self.procedure.name

    def to_frame(self) -> "pd.DataFrame":
        """A row for each statement, with its real votes."""
        return frame_of(self.slate)

    def chances(self) -> "pd.DataFrame":
        """Participants × statements: the chance of agreeing, which is 0 or 1 only for a real vote."""
        import pandas as pd

        table = np.vstack([self.pool.chances(block) for block in blocks(self.pool.m, self.n)]).T
        return pd.DataFrame(table, list(self.pool.participants), list(self.pool.columns))

    def ballot(self) -> Ballot:
        """The slate and its challengers, among them any whose votes would settle a close verdict."""
        settle = [each for verdict in self.audit.verdicts.values() for each in verdict.settle]
        return ballot_of(self.pool, self.seating, settle=settle)

    def to_json(self) -> dict[str, Any]:
        """The contents of `result.json`."""
        source = self.scenario.source
        aside = [{"id": each.statement.id, "reason": each.reason} for each in self.scenario.set_aside]
        spent = {"budget": self.words, "used": self.used, "unassigned": self.unassigned}
        return {
            "format": FORMAT,
            "title": source.title,
            "n": self.n,
            "k": self.k,
            **({"words": spent} if self.words else {}),
            "process": self.process,
            "seed": int(self.seed),
            "warnings": list(self.warnings),
            "camps": self.camps and self.camps.to_json(),
            "represented": self.represented and self.represented.to_json(),
            "promised": list(self.procedure.promises),
            "promise_kept": {
                axiom: (self.audit.on_levels or self.audit.verdicts)[axiom].holds
                for axiom in self.procedure.promises
                if axiom in self.audit.verdicts
            },
            "proxy": self.proxy and self.proxy.to_json(),
            "blocs": [bloc.to_json(self.scenario.participants) for bloc in self.blocs],
            **({"without_blocs": self.without_blocs.ids} if self.without_blocs else {}),
            "audit": self.audit.to_json(),
            "audit_scope": self.audit.scope_json(),
            **({"without_pins": self.unpinned.to_json()} if self.unpinned else {}),
            "usage": dict.fromkeys(USAGE, 0) | dict(self.usage),
            **({"generation": self.generation.to_json()} if self.generation else {}),
            "left_out": {"participants": source.participants_left_out, "statements": len(aside)},
            "set_aside": aside,
            "notes": list(source.notes),
            "slate": [entry.to_json() for entry in self.slate],
        }

    def save(
        self,
        folder: str | Path,
        *,
        save_approvals: bool = False,
        foreword: str | Path | None = None,
        docx: bool = False,
    ) -> Path:
        """Write the report and its data into a folder, whole or not at all, and return the report's path.

        `foreword` is a Markdown file, and `docx` adds a Word copy.
        """
        return self.writer(self, Path(folder), save_approvals, foreword, docx)
