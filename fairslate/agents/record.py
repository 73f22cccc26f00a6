"""Everything that people have said and voted in a consultation. It is all that a moderator knows."""

from dataclasses import replace

import numpy as np

from fairslate.core.arrays import Group, Integers
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, UNSEEN, Votes


class PublicRecord:
    """The statements posted so far, numbered from 0, and the votes on them (accounts × statements)."""

    def __init__(self, accounts: int) -> None:
        self.statements: list[Statement] = []
        self._votes = np.full((accounts, 16), UNSEEN, dtype=np.int8)
        self._voters: Group = np.empty(0, np.intp)

    @property
    def votes(self) -> Integers:
        return self._votes[:, : len(self.statements)]

    def post(self, text: str, author: int | None = None, *, generated: bool = False) -> Statement:
        """Add a statement. Its author agrees with it, as on Polis."""
        number = len(self.statements)
        if number == self._votes.shape[1]:
            self._votes = np.hstack([self._votes, np.full_like(self._votes, UNSEEN)])
        statement = Statement(str(number), text, author=None if author is None else str(author))
        self.statements.append(replace(statement, origin="generated") if generated else statement)
        if author is not None:
            self._votes[author, number] = AGREE
        return self.statements[-1]

    def open_accounts(self, accounts: int) -> None:
        """Make room for this many in all."""
        if (more := accounts - len(self._votes)) > 0:
            self._votes = np.pad(self._votes, ((0, more), (0, 0)), constant_values=UNSEEN)

    def voters(self) -> Group:
        """The accounts that have voted, earlier ones first. The moderator has never heard of the others."""
        newcomer = (self.votes != UNSEEN).any(axis=1)
        newcomer[self._voters] = False
        self._voters = np.concatenate([self._voters, np.flatnonzero(newcomer)])
        return self._voters

    def votes_of(self, accounts: Group) -> Votes:
        """The votes of these accounts, who are renumbered in the order given."""
        columns = np.ascontiguousarray(self.votes[accounts].T)
        statement, row = np.nonzero(columns != UNSEEN)
        values = columns[statement, row].astype(np.int16)
        return Votes(len(accounts), len(columns), row.astype(np.int32), statement.astype(np.int32), values)

    def tally(self) -> tuple[Integers, Integers]:
        """For each statement, its agree votes and all its votes."""
        return np.count_nonzero(self.votes == AGREE, axis=0), np.count_nonzero(self.votes != UNSEEN, axis=0)
