"""The instances behind the impossibility results of Fish et al. (arXiv 2309.01291), as lazy oracles.

Every small set of people has endless statements that it alone approves, and those win every tie. A
query that sees too few people therefore never meets the popular statements that representation needs.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.scenarios.synthetic.world import (
    People,
    Positive,
    Seed,
    no_such_statement,
    sample_statements,
    scenario_of,
)

_ID = re.compile(r"(popular|niche)-([0-9a-f]+)-(\d+)")


@dataclass(frozen=True, eq=False, repr=False)
class Overshadowed:
    """Each group has a popular statement, or `endless` ones. Niche statements have up to `reach` approvers.

    With `padded`, they have exactly `reach`. `limit` is the query size that the theorem rules out, and
    `most_queries` the number of queries that it needs a process to stay under.
    """

    name: str
    groups: Integers
    reach: int
    limit: int
    endless: bool = False
    padded: bool = False
    most_queries: float = math.inf

    @property
    def n(self) -> int:
        return len(self.groups)

    def statement(self, name: str) -> Statement:
        """An id spells out its approvers in hexadecimal: a group's number, or a bit a person."""
        if match := _ID.fullmatch(name):
            number, copy = int(match[2], 16), int(match[3])
            if match[1] == "popular" and number <= self.groups.max() and (self.endless or copy == 0):
                return self._popular(number, copy)
            fits = number.bit_count() == self.reach if self.padded else number.bit_count() <= self.reach
            if match[1] == "niche" and fits and number.bit_length() <= self.n:
                return self._niche(np.array([i for i in range(self.n) if number >> i & 1], np.intp), copy)
        raise no_such_statement(name)

    def _popular(self, group: int, copy: int) -> Statement:
        text = f"Popular statement {copy + 1} of group {group + 1}"
        return Statement(f"popular-{group:x}-{copy}", text, "generated", content=self.groups == group)

    def _niche(self, members: Group, copy: int) -> Statement:
        approves = np.zeros(self.n, bool)
        approves[members] = True
        number = int.from_bytes(np.packbits(approves, bitorder="little").tobytes(), "little")
        text = f"A niche statement of {len(members):,} people"
        return Statement(f"niche-{number:x}-{copy}", text, "generated", content=approves)

    def approval(self, statement: Statement, participants: Group) -> Floats:
        known = statement if statement.content is not None else self.statement(statement.id)
        return known.content[participants]

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        return next(found for found in self._best_first(participants) if rank or found not in excluded)

    def _best_first(self, participants: Group) -> Iterator[Statement]:
        counts = np.bincount(self.groups[participants])
        for group in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > self.reach)]:
            yield from (
                self._popular(int(group), copy) for copy in (itertools.count() if self.endless else [0])
            )
        members = np.sort(participants)[: self.reach]
        if self.padded and len(members) < self.reach:
            others = np.setdiff1d(np.arange(self.reach + len(members)) % self.n, members)
            members = np.concatenate([members, others])[: self.reach]
        yield from (self._niche(members, copy) for copy in itertools.count())

    def scenario(self, statements: int = 60, seed: int = 0) -> Scenario:
        """Ballots on each group's popular statement, and on the niche ones of `statements` random people."""
        popular = [self._popular(group, 0) for group in range(int(self.groups.max()) + 1)]
        return scenario_of(self, [*sample_statements(self, statements, seed), *popular], self.name)


def _require(name: str, n: int, k: int, multiple: int, spelled: str) -> None:
    if k < 2 or n % multiple:
        raise InputError(
            f"The instance of {name} needs k ≥ 2 and n a multiple of {spelled} = {multiple:,}; "
            f"got k = {k} and n = {n:,}."
        )


def proposition_7(
    n: People = 400, seed: Seed = 0, k: Positive = 4, reach: Positive | None = None
) -> Overshadowed:
    """Defeats JR for queries of up to (n/k)(1 − 1/k) people. `reach` rebuilds it for another size."""
    _require("Proposition 7", n, k, k * k, "k²")
    limit = n * (k - 1) // (k * k)
    return Overshadowed("proposition-7", np.zeros(n, np.intp), reach or limit, limit)


def theorem_3(
    n: People = 400, seed: Seed = 0, k: Positive = 4, reach: Positive | None = None
) -> Overshadowed:
    """Defeats EJR for queries of up to (n/2)(1 − 1/k) people. `reach` rebuilds it for another size.

    The popular statements are endless and everyone approves them, so EJR and EJR+ agree here.
    """
    _require("Theorem 3", n, k, 2 * k, "2k")
    limit = n * (k - 1) // (2 * k)
    return Overshadowed("theorem-3", np.zeros(n, np.intp), reach or limit, limit, endless=True)


def theorem_5(n: People = 480, seed: Seed = 0, k: Positive = 8) -> Overshadowed:
    """A random instance that is likely to defeat JR for few queries of up to n/8 people.

    Everyone falls in one of k/2 groups by lot, and niche statements have n/2k approvers.
    """
    _require("Theorem 5", n, k, math.lcm(8, 2 * k), "lcm(8, 2k)")
    if k % 2:
        raise InputError(f"The instance of Theorem 5 needs an even k, not {k}.")
    groups = np.random.default_rng(seed).integers(k // 2, size=n)
    queries = 2 / k * math.exp(min(n / (12 * k), 700))
    return Overshadowed("theorem-5", groups, n // (2 * k), n // 8, padded=True, most_queries=queries)
