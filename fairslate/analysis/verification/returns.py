"""Read fresh votes, and match their statements with a ballot's by id or by text. The rest are write-ins."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from fairslate.analysis.verification.ballot import Ballot, BallotEntry
from fairslate.core import bits
from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.core.options import build_options
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.text import counted
from fairslate.core.votes import AGREE, DISAGREE, UNSEEN, Votes
from fairslate.core.weights import whole
from fairslate.scenarios.readers.options import ReadOptions, as_names
from fairslate.scenarios.readers.shapes.detect import detect_layout
from fairslate.scenarios.readers.tables import TABLE_SUFFIXES, is_frame, quote, read_table

_TITLE = re.compile(r"\[(?P<id>[^\]]+)\]\s*(?P<text>.*)|#(?P<bare>\S+)", re.DOTALL)
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
#: Beside the right id, a text this alike is the same statement, retyped.
_ALIKE = 0.9
_WHY_ASIDE = {
    "moderated": "Rejected by a moderator",
    "excluded": "Struck with --exclude",
    "profile": "Taken for census questions (--candidate overrules this)",
}


@dataclass(frozen=True, eq=False)
class Returns:
    """`votes` is participants × statements, with UNSEEN for no vote. The slate's statements come first."""

    participants: list[str]
    statements: list[BallotEntry]
    write_ins: frozenset[str]
    votes: Integers
    notes: tuple[str, ...]
    weights: Integers | None = None


class _Names:
    """Finds the ballot's statement that a name stands for."""

    def __init__(self, ballot: Ballot) -> None:
        self.by_id = {entry.id: entry for entry in ballot.statements}
        # Of two statements with the same words, a voter was shown the one on the ballot.
        ranked = sorted(
            ballot.statements, key=lambda entry: ("other", "challenger", "slate").index(entry.role)
        )
        self._by_text = {_plain(entry.text): entry for entry in ranked if entry.text}

    def find(self, text: str, id: str = "") -> BallotEntry | None:
        if not text or text == id:
            text, id = text or id, ""
        if (entry := self.by_id.get(id)) and _alike(entry.text, text):
            return entry
        if entry := self.by_id.get(text) or self._by_text.get(_plain(text)):
            return entry
        title = _TITLE.fullmatch(text)
        return title and self.find(title["text"] or "", title["id"] or title["bare"])


def _plain(text: str) -> str:
    """Without what a form, a spreadsheet or a typist changes: case, spacing, quotes and the full stop."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)
    return " ".join(text.split()).strip("'\" ").rstrip(".。 ")


def _alike(first: str, second: str) -> bool:
    return SequenceMatcher(None, _plain(first)[:500], _plain(second)[:500], autojunk=False).ratio() >= _ALIKE


def read_returns(source: Scenario, ballot: Ballot) -> Returns:
    names = _Names(ballot)
    read, votes, reasons = _every_statement(source)
    notes = list(source.source.notes)
    entries = {entry.id: entry for entry in ballot.statements if entry.role == "slate"}
    columns: defaultdict[str, list[int]] = defaultdict(list)
    write_ins: dict[str, BallotEntry] = {}
    barred: defaultdict[str, list[str]] = defaultdict(list)
    for column, (statement, reason) in enumerate(zip(read, reasons, strict=True)):
        entry, name = names.find(statement.text, statement.id), statement.text or statement.id
        if not len(votes.on(column)[0]):
            continue
        if reason in _WHY_ASIDE and not (entry and (entry.role == "slate" or reason == "profile")):
            barred[reason].append(quote(name, 40))
            continue
        if entry is None:
            own_id = name == statement.id and name not in names.by_id
            new = BallotEntry(
                id=name if own_id else f"write-in-{len(write_ins) + 1}", text=statement.text, role="other"
            )
            entry = write_ins.setdefault(_plain(name), new)
        entries[entry.id] = entry
        columns[entry.id].append(column)

    matrix = np.full((source.n, len(entries)), UNSEEN, np.int8)
    for place, entry in enumerate(entries.values()):
        for column in columns[entry.id]:
            voters, values = votes.on(column)
            if (clash := (matrix[voters, place] != UNSEEN) & (matrix[voters, place] != values)).any():
                raise InputError(
                    f"Participant {quote(source.participants[voters[clash.argmax()]])} voted in two ways on "
                    f"statement {quote(entry.id)}, under two spellings of it. Keep one of the votes."
                )
            matrix[voters, place] = values
    notes += _lookalikes(list(write_ins)[:200])
    for reason, listing in barred.items():
        notes.append(f"{_WHY_ASIDE[reason]}, and so unable to challenge the slate: {_some(listing)}.")
    notes += _describe_unvoted(
        [entry for entry in ballot.asked if not columns[entry.id]], list(write_ins.values())
    )
    if unread := [
        attribute.name for attribute in source.attributes if attribute.name not in {s.text for s in read}
    ]:
        notes.append(
            f"These columns were not read as votes: {_some([quote(name) for name in unread])}. "
            "If one is a write-in, name it with --statement-column."
        )
    written = frozenset(entry.id for entry in write_ins.values())
    return Returns(
        list(source.participants),
        list(entries.values()),
        written,
        matrix,
        tuple(notes),
        whole(source.weights),
    )


def locate_columns(source: Any, ballot: Ballot, reading: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """What to give `load`, which cannot know that a column headed `12` is one of the ballot's statements."""
    keywords = {"min_votes": 0, **reading}
    is_table = isinstance(source, str | os.PathLike) and str(source).lower().endswith(TABLE_SUFFIXES)
    if not (is_frame(source) or (is_table and os.path.isfile(source))):  # noqa: PTH113 (it never raises)
        return source, keywords
    table = read_table(
        source, build_options(ReadOptions, reading), expect=["participant", "statement", "vote"]
    )
    is_polis = table.find("voter-id", "n-votes") is not None
    if is_polis and is_table and any(Path(source).parent.glob("*comments.csv")):
        return Path(source).parent, keywords  # A new conversation numbers its comments afresh.
    names = _Names(ballot)
    ours = [title for title in table.header if title and names.find(title)]
    if not ours or is_polis or reading.get("shape") == "long":
        return source, keywords
    others = (*as_names(reading.get("ignore_column")), *as_names(reading.get("attribute_column")))
    try:
        layout = detect_layout(table, ReadOptions(ignore_column=others, shape="wide"))
        guessed = [column.header for column in layout.statements]
    except InputError:
        guessed = []
    titles = dict.fromkeys([*ours, *guessed, *as_names(reading.get("statement_column"))])
    wanted = [
        title
        for title in titles
        if title not in (*others, reading.get("participant_column"), reading.get("weight_column"))
    ]
    return source, {"shape": "wide", **keywords, "statement_column": wanted}


def _every_statement(scenario: Scenario) -> tuple[list[Statement], Votes, list[str]]:
    """Candidates and the statements set aside, since a write-in with few votes still counts here."""
    votes = scenario.real_votes
    if scenario.ballots is not None:
        votes = Votes.from_matrix(np.where(bits.unpack(scenario.ballots, scenario.n).T, AGREE, DISAGREE))
    if votes is None:
        raise InputError(
            f"The file holds {counted(len(scenario.answers), 'written answer')} but no votes. Give a "
            "filled-in ballot.csv, a table of participant, statement and vote, or a Polis export."
        )
    aside = scenario.set_aside if scenario.aside_votes is not None else ()
    if scenario.aside_votes is not None:
        votes = votes.beside(scenario.aside_votes)
    reasons = [""] * scenario.m
    return (
        [*scenario.statements, *(each.statement for each in aside)],
        votes,
        reasons + [a.reason for a in aside],
    )


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")


def _lookalikes(texts: list[str]) -> list[str]:
    """Two spellings of one write-in split its supporters, which could hide a violation."""
    return [
        f"The write-ins {quote(other)} and {quote(text)} count apart. If they are one, spell them alike."
        for place, text in enumerate(texts)
        for other in get_close_matches(text, texts[:place], 1, _ALIKE)
    ][:8]


def _describe_unvoted(missing: list[BallotEntry], write_ins: list[BallotEntry]) -> list[str]:
    """Say which of the ballot's statements got no vote, and whether one may have been retyped."""
    notes = []
    for entry in missing:
        retyped = next((w for w in write_ins[:200] if entry.text and _alike(entry.text, w.text)), None)
        hint = (
            f" If {quote(retyped.text)} is meant, write it as on the ballot, or by its id." if retyped else ""
        )
        if entry.role == "slate" or hint:
            notes.append(f"Nobody voted on {entry.role} statement {entry.id}.{hint}")
    if challengers := [entry.id for entry in missing if entry.role == "challenger"]:
        notes.append(f"These challengers got no votes, so they were not tested: {', '.join(challengers)}.")
    return notes
