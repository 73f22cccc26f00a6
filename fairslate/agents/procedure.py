"""Drive a process, and turn its rounds into a slate. The Moderator and `select` both go through here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from fairslate.agents.processes.words import RULE as WORDS
from fairslate.agents.processes.words import with_spare_words
from fairslate.agents.rules import Rule, rule_of
from fairslate.agents.search.equal_groups import seat_equally
from fairslate.agents.search.filling import fill_seats
from fairslate.agents.search.like_minded import group_like_minded
from fairslate.agents.search.local_search import MOST_SEATS, improve_slate
from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.core.names import nearest
from fairslate.core.pool import Pool
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Process, Round
from fairslate.core.slate import Slate
from fairslate.core.text import counted
from fairslate.core.weights import enough, weight_of
from fairslate.oracles.exact import ExactOracle
from fairslate.oracles.wrappers import Sampled, Subgroup, check_size

_WEIGHTED_SAMPLE = 6000
Rng = np.random.Generator | int


def check_seats(k: object, n: int) -> None:
    if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
        raise InputError(f"k is the number of seats, and must be a whole number from 1 up, not {k!r}.")
    if int(k) > n:
        people = counted(n, "participant")
        raise InputError(f"k = {k} is more than the {people}: a seat stands for at least one. Lower [[-k]].")


@dataclass(frozen=True)
class Procedure:
    """A process, by name or as a function, with the number of seats and its settings.

    `fill` fills spare seats, and `improve` lets local search improve a slate with equal groups.
    Where a slate is chosen many times over, the search for like-minded groups need not be `thorough`.
    `pins` are the ids of statements that take a seat before the process starts. `words` is a budget of
    words, which takes the place of the k seats and has a process of its own.
    Any process that asks queries takes the setting `sample_size`: unless it samples for itself,
    each of its generative queries sees a fresh sample of its group.
    """

    k: int = 5
    process: str | Process = "balanced"
    fill: bool = True
    improve: bool = True
    settings: Mapping[str, Any] = field(default_factory=dict)
    thorough: bool = True
    pins: tuple[str, ...] = ()
    words: int | None = None

    @property
    def name(self) -> str:
        if isinstance(self.process, str) and not self.words:
            return self.process
        return getattr(self.rule.function, "__name__", "custom")

    @cached_property
    def rule(self) -> Rule:
        return WORDS if self.words else rule_of(self.process)

    @property
    def promises(self) -> tuple[str, ...]:
        """The axioms that are certain to hold. Sampling makes them only likely, and a pin voids them."""
        exact = self.rule.asks_subsets or "sample_size" not in self.settings
        return self.rule.promises if exact and not self.pins else ()

    def check(self, other_keywords: Iterable[str] = ()) -> None:
        """Refuse a setting that the process does not take. It may be one of the caller's, misspelt."""
        own = [name for name in self.rule.keywords if name not in ("rng", "pool", "weights")]
        if "sample_size" in self.settings:
            check_size(self.settings["sample_size"])
        supplied = [] if self.rule.needs_pool and isinstance(self.process, str) else ["sample_size"]
        for setting in sorted(self.settings.keys() - {*self.rule.keywords, *supplied}):
            advice = nearest(setting, {*own, *other_keywords} - {setting}) or " Leave it out."
            raise InputError(f"The process {self.name!r} has no setting {setting!r}.{advice}")

    def rounds(
        self,
        n: int,
        approval: ApprovalOracle,
        generation: GenerativeOracle,
        rng: Rng,
        pool: Pool | None = None,
    ) -> Iterator[Round]:
        """The rounds of the process for n people, each run when it is asked for."""
        check_seats(self.k, n)
        self.check()
        if pool and self._pins_in(pool):
            return self._rounds_with_pins(pool, approval, generation, rng)
        process, keywords = self.rule.function, dict(self.settings)
        if "sample_size" in keywords and "sample_size" not in self.rule.keywords:
            rng = np.random.default_rng(rng)
            generation = Sampled(generation, keywords.pop("sample_size"), rng)
        if "rng" in self.rule.keywords:
            keywords["rng"] = np.random.default_rng(rng)
        if "vc_dimension" in self.rule.keywords and pool is not None:
            # Shattering d people takes 2ᵈ statements.
            keywords.setdefault("vc_dimension", pool.m.bit_length() - 1)
        if "pool" in self.rule.keywords:
            if pool is None:
                raise InputError(f"The process {self.name!r} needs a list of statements, and there is none.")
            keywords["pool"] = pool
        elif pool is not None and pool.weights is not None:
            if "weights" not in self.rule.keywords:
                raise InputError(
                    f"The process {self.name!r} needs a keyword `weights` to use survey weights."
                )
            keywords["weights"] = pool.weights
        return process(n, self.words or int(self.k), approval, generation, **keywords)

    def slate(self, n: int, rounds: Iterable[Round], pool: Pool | None = None) -> Slate:
        """The statements that the rounds seated; with a pool, after filling or local search."""
        seated = [each for each in rounds if each.seated]
        seats = tuple(each.statement for each in seated if each.statement is not None)
        if pool and self.words:
            return with_spare_words(Slate(len(seats), seats, _assignment(n, seated), words=self.words), pool)
        if pool and self._pins_in(pool):
            return self._slate_with_pins(pool, seated)
        if len(seats) > self.k:
            raise InputError(f"The process {self.name!r} seated {len(seats)} statements in {self.k} seats.")
        groups = [each.members for each in seated if each.members is not None]
        if len(groups) == self.k:
            assignment = _assignment(n, seated)
            unequal = np.ptp([len(g) for g in groups]) > 1 and (pool is None or pool.weights is None)
            if assignment.min() < 0 or sum(map(len, groups)) != n or unequal:
                raise InputError(f"The process {self.name!r} must put everyone in one of k equal groups.")
            slate = Slate(self.k, seats, assignment)
            # Local search sees everyone, which would hide what sampling did from those who study it.
            improve = self.improve and (self.fill or "sample_size" not in self.settings)
            return self._improve(slate, pool) if pool and improve else slate
        slate = Slate(self.k, tuple(dict.fromkeys(seats)))
        return fill_seats(slate, pool) if pool and self.fill else slate

    def _improve(self, slate: Slate, pool: Pool) -> Slate:
        by_opinion = self.rule.groups_like_minded and pool.positions is not None and self.k <= MOST_SEATS
        if by_opinion and (found := group_like_minded(slate, pool, self.thorough)):
            return found
        if pool.weights is None:
            return improve_slate(slate, pool)
        # Choose for a sample in which people appear as often as they weigh, and then place the real ones.
        people, copies = np.unique(pool.typical(_WEIGHTED_SAMPLE), return_inverse=True)
        if len(copies) < self.k:
            return slate
        seats = self.choose(replace(pool.among(people).among(copies), weights=None, copies=None)).seats
        placed, verdict = seat_equally(pool, pool.columns_of(seats), self.k)
        return placed if verdict else slate

    def choose(self, pool: Pool, rng: Rng = 0) -> Slate:
        """The slate that the process gives on a pool, with exact oracles and no agents."""
        oracle = ExactOracle(pool)
        return self.slate(pool.n, self.rounds(pool.n, oracle, oracle, rng, pool), pool)

    def _pins_in(self, pool: Pool | None) -> list[int]:
        return [] if pool is None else [pool.columns[each] for each in self.pins if each in pool.columns]

    def _after(self, pins: list[int]) -> "Procedure":
        """The procedure for the seats that the pins leave."""
        return replace(self, k=self.k - len(pins), pins=())

    def _rounds_with_pins(
        self, pool: Pool, approval: ApprovalOracle, generation: GenerativeOracle, rng: Rng
    ) -> Iterator[Round]:
        """Each pin takes its keenest n/k people. The process fills the other seats for the other people."""
        pins, free = self._pins_in(pool), np.arange(pool.n)
        for seat, pin in enumerate(pins):
            wanted = pool.quota(self.k).needed(seat + 1) - pool.total + weight_of(free, pool.weights)
            grades = np.asarray(approval.approval(pool.statements[pin], free), np.float32)
            members = np.sort(enough(free[np.argsort(-grades, kind="stable")], wanted, pool.weights))
            support = int(np.count_nonzero(grades >= APPROVES))
            yield Round(pool.statements[pin], True, len(free), support, members=members)
            free = np.setdiff1d(free, members)
        if len(pins) < self.k:
            others = Subgroup(approval, generation, free, tuple(pool.statements[pin] for pin in pins))
            rest = replace(pool.among(free), beside=tuple(pins))
            for each in self._after(pins).rounds(len(free), others, others, rng, rest):
                yield each if each.members is None else replace(each, members=free[each.members])

    def _slate_with_pins(self, pool: Pool, rounds: list[Round]) -> Slate:
        pins = self._pins_in(pool)
        seats = tuple(pool.statements[pin] for pin in pins)
        assignment = _assignment(pool.n, rounds[: len(pins)])
        if len(pins) == self.k:
            return Slate(self.k, seats, assignment)
        free = np.flatnonzero(assignment < 0)
        later = [
            each if each.members is None else replace(each, members=np.searchsorted(free, each.members))
            for each in rounds[len(pins) :]
        ]
        rest = self._after(pins).slate(len(free), later, replace(pool.among(free), beside=tuple(pins)))
        if rest.assignment is not None:
            assignment[free] = len(pins) + rest.assignment
            return Slate(self.k, seats + rest.seats, assignment)
        slate = Slate(self.k, tuple(dict.fromkeys(seats + rest.held)))
        return fill_seats(slate, pool) if self.fill else slate


def _assignment(n: int, seated: Iterable[Round]) -> Integers:
    """Each participant's seat, by the members that the rounds name, or -1 for none."""
    assignment = np.full(n, -1, np.int32)
    for seat, each in enumerate(seated):
        if each.members is not None:
            assignment[each.members] = seat
    return assignment
