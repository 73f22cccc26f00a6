"""Imperfect oracles made from any other: limited in size, sampling, noisy or weak.

Each wraps one of the two queries and answers that query, so they stack in any order.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from fairslate.core.arrays import Floats, Group
from fairslate.core.errors import InputError
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle
from fairslate.core.statement import Statement


class SizeLimitError(InputError):
    """A generative query was asked about more people than it may see."""


def check_size(size: object) -> None:
    if isinstance(size, bool) or not isinstance(size, Integral) or int(size) < 1:
        raise InputError(
            f"The sample size t must be a whole number from 1 up, not {size!r}: a query needs someone."
        )


def _check_share(name: str, share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError(f"{name} must be from 0 to 1, not {share!r}.")


@dataclass(frozen=True)
class SizeLimited:
    """The paper's t-GENERATE: a query about more than `limit` people raises SizeLimitError."""

    generator: GenerativeOracle
    limit: int

    def __post_init__(self) -> None:
        check_size(self.limit)

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        if len(participants) > self.limit:
            raise SizeLimitError(
                f"A generative query asked about {len(participants):,} people; the limit is {self.limit:,}. "
                "Give the process a sample size within the limit."
            )
        return self.generator.generate(participants, excluded, rank)


@dataclass(frozen=True)
class Sampled:
    """Each query sees a fresh sample of at most `size` of its group, drawn without replacement."""

    generator: GenerativeOracle
    size: int
    rng: np.random.Generator

    def __post_init__(self) -> None:
        check_size(self.size)

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        if len(participants) > self.size:
            if rank is not None:
                rank = -(-rank * self.size // len(participants))
            participants = np.sort(self.rng.choice(participants, self.size, replace=False, shuffle=False))
        return self.generator.generate(participants, excluded, rank)


@dataclass(frozen=True, eq=False)
class Noisy:
    """Misses each real approval with chance `missed`, and invents one with chance `invented`.

    With a `group`, only its members are misjudged. An error belongs to its pair of participant and
    statement, so asking again does not average it away.
    """

    approver: ApprovalOracle
    missed: float = 0.0
    invented: float = 0.0
    group: Group | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        _check_share("missed", self.missed)
        _check_share("invented", self.invented)

    def approval(self, statement: Statement, participants: Group) -> Floats:
        grades = np.asarray(self.approver.approval(statement, participants), np.float32)
        approves = grades >= APPROVES
        wrong = self._fixed_draws(statement, participants) < np.where(approves, self.missed, self.invented)
        if self.group is not None:
            wrong &= np.isin(participants, self.group)
        return np.where(wrong, np.where(approves, APPROVES - 1, APPROVES), grades).astype(np.float32)

    def _fixed_draws(self, statement: Statement, participants: Group) -> Floats:
        """A uniform number for each participant: SplitMix64, which can jump straight to any position."""
        name = f"{self.seed} {statement.id}".encode(errors="replace")
        start = np.uint64(int.from_bytes(hashlib.blake2b(name, digest_size=8).digest()))
        state = start + np.asarray(participants, np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            state = (state ^ state >> np.uint64(shift)) * np.uint64(factor)
        return (state >> np.uint64(11)) / 2.0**53


@dataclass(frozen=True)
class Weak:
    """Returns the worst statement it can find that still has `fraction` of the best one's support.

    It knows only the two queries, so it looks among what `tries` random individuals and pairs from
    the group would have been given. Each query therefore costs `tries + 1` of the inner oracle's.
    """

    generator: GenerativeOracle
    approver: ApprovalOracle
    fraction: float
    rng: np.random.Generator
    tries: int = 24

    def __post_init__(self) -> None:
        _check_share("fraction", self.fraction)

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        best = self.generator.generate(participants, excluded, rank)
        if best is None or self.fraction == 1 or len(participants) < 2:
            return best
        supports = {best: self._support(best, participants)}
        for attempt in range(self.tries):
            few = self.rng.choice(participants, 1 + attempt % 2, replace=False)
            other = self.generator.generate(few, excluded, None if rank is None else len(few))
            if other is not None and other not in supports:
                supports[other] = self._support(other, participants)
        enough = [found for found, support in supports.items() if support >= self.fraction * supports[best]]
        return min(enough, key=supports.__getitem__)

    def _support(self, statement: Statement, participants: Group) -> int:
        return int(np.count_nonzero(self.approver.approval(statement, participants) >= APPROVES))


@dataclass(frozen=True, eq=False)
class Subgroup:
    """Both queries for some of the people, numbered afresh, beside statements that are `seated` already."""

    approver: ApprovalOracle
    generator: GenerativeOracle
    people: Group
    seated: tuple[Statement, ...] = ()

    def approval(self, statement: Statement, participants: Group) -> Floats:
        return self.approver.approval(statement, self.people[participants])

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        return self.generator.generate(self.people[participants], (*self.seated, *excluded), rank)
