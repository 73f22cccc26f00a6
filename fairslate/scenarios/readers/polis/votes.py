"""The votes of a Polis export, from the list or from the matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.core.text import counted
from fairslate.core.votes import Votes
from fairslate.scenarios.readers.dates import period
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.polis.comments import STATEMENT_ID, by_number
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.repeats import TIME_COLUMNS, latest_rows
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import Labels, header_key, plain_id, quote, read_table
from fairslate.scenarios.readers.vocabulary import BLANK, read_votes

VOTER = ("voter-id", "participant", "participant-id", "pid", "voter")
_MATRIX_COLUMNS = (*VOTER, "xid", "group-id", "n-comments", "n-votes", "n-agree", "n-disagree")


@dataclass(frozen=True, eq=False)
class Cast:
    """The people who voted, by id, and their votes."""

    participants: list[str]
    votes: Votes


def read_vote_list(source: InputFile, columns: Sequence[str], options: ReadOptions, log: Log) -> Cast:
    """``votes.csv``, a row a vote. ``columns`` are the known statements' ids."""
    table = read_table(source, options, expect=(*VOTER, *STATEMENT_ID, "vote", "timestamp"))
    log.table(table)
    voter, statement, vote = table.require(*VOTER), table.require(*STATEMENT_ID), table.require("vote")
    values, voters, named = read_votes(table, vote), table.ids(voter), table.ids(statement)
    options.limits.check_shape(len(voters.values), len(columns), table.name)
    positions, cast = named.among(columns), values != BLANK
    _note_unknown(int(np.count_nonzero(cast & (positions < 0))), log)
    if not cast.all():
        log.note(f"{table.file_name} has {counted(int((~cast).sum()), 'row')} with an empty vote: unseen.")
    rows = np.flatnonzero(cast & (positions >= 0))
    # With the voters in their final order, the one sort that finds repeats also puts the votes in order.
    ids = by_number(voters.values)
    voters = Labels(ids, voters.among(ids))
    pairs = positions[rows].astype(np.int64) * len(voters.values) + voters.codes[rows]
    log.guess("dates", period("Votes were cast", table, table.find("timestamp")))
    ignored = {header_key(name) for name in options.ignore_column}
    times = [table.find(name) for name in TIME_COLUMNS if header_key(name) not in ignored]
    rows = latest_rows(table, rows, pairs, values[rows], [c for c in times if c is not None], log)
    return _cast(voters.values, len(columns), voters.codes[rows], positions[rows], values[rows], log)


def read_vote_matrix(source: InputFile, columns: Sequence[str], options: ReadOptions, log: Log) -> Cast:
    """``participants-votes.csv``, a row a person and a column a statement id."""
    table = read_table(source, options, expect=_MATRIX_COLUMNS)
    log.table(table)
    voters = table.unique_ids(table.require(*VOTER))
    options.limits.check_shape(len(table), len(columns), table.name)
    names, places = list(map(plain_id, table.header)), {name: place for place, name in enumerate(columns)}
    found = [column for column, name in enumerate(names) if name in places or name.isdecimal()]
    times = Counter(names[column] for column in found)
    if twice := [name for name in times if times[name] > 1]:
        raise InputError(f"{table.name} has two columns for statement {twice[0]}. Delete one of them.")
    usual = {*map(header_key, _MATRIX_COLUMNS), ""}
    if others := [name for name in names if name not in times and header_key(name) not in usual]:
        log.note(
            f"{table.file_name}: ignored {counted(len(others), 'column')} that name no statement, such as "
            f"{quote(others[0])}."
        )
    matrix = read_votes(table, found)
    people, offsets = np.nonzero(matrix != BLANK)
    positions = np.array([places.get(name, -1) for name in times], dtype=np.int32)[offsets]
    known = positions >= 0
    _note_unknown(int((~known).sum()), log)
    values = matrix[people, offsets][known]
    return _cast(voters.values, len(columns), people[known], positions[known], values, log)


def _note_unknown(count: int, log: Log) -> None:
    if count:
        log.note(
            f"Left out {counted(count, 'vote')} on unknown statements, which comments.csv does not have."
        )


def _cast(ids: list[str], m: int, people: NDArray, statements: NDArray, values: NDArray, log: Log) -> Cast:
    voted = np.flatnonzero(np.bincount(people, minlength=len(ids)))
    if silent := len(ids) - len(voted):
        log.note(
            f"{counted(silent, 'person in the export has', 'people in the export have')} no vote at all."
        )
    participants = by_number(ids[code] for code in voted.tolist())
    renumbered = Labels(ids, people).among(participants)
    return Cast(participants, Votes.of(len(participants), m, renumbered, statements, values))
