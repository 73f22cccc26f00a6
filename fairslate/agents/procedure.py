"""Drive a process, and turn its rounds into a slate. The Moderator and `select` both go through here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from fairslate.agents.rules import Rule, rule_of
from fairslate.agents.search.camps import with_camps
from fairslate.agents.search.filling import filled
from fairslate.agents.search.local_search import MOST_SEATS, improved
from fairslate.core.errors import InputError
from fairslate.core.names import nearest
from fairslate.core.pool import Pool
from fairslate.core.queries import ApprovalOracle, GenerativeOracle, Process, Round
from fairslate.core.slate import Slate
from fairslate.core.text import counted
from fairslate.core.weights import enough, weight_of
from fairslate.oracles.exact import ExactOracle
from fairslate.oracles.wrappers import Sampled, check_size


def check_seats(k: object, n: int) -> None:
    if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
        raise InputError(f"k is the number of seats, and must be a whole number from 1 up, not {k!r}.")
    if int(k) > n:
        people = counted(n, "participant")
        raise InputError(f"k = {k} is more than the {people}: a seat stands for at least one. Lower -k.")


@dataclass(frozen=True)
class Procedure:
    """A process, by name or as a function, with the number of seats and its settings.

    `fill` fills spare seats, and `improve` lets local search improve a slate with equal groups.
    Where a slate is chosen many times over, the search for camps need not be `thorough`. `pins` are the
    ids of statements that take a seat before the process starts, if the slate is chosen with `choose`.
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

    @property
    def name(self) -> str:
        return (
            self.process
            if isinstance(self.process, str)
            else getattr(self.rule.function, "__name__", "custom")
        )

    @cached_property
    def rule(self) -> Rule:
        return rule_of(self.process)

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
        rng: np.random.Generator | int,
        pool: Pool | None = None,
    ) -> Iterator[Round]:
        check_seats(self.k, n)
        self.check()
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
        return process(n, int(self.k), approval, generation, **keywords)

    def slate(self, n: int, rounds: Iterable[Round], pool: Pool | None = None) -> Slate:
        """The statements that the rounds seated; with a pool, after filling or local search."""
        seated = [each for each in rounds if each.seated]
        seats = tuple(each.statement for each in seated if each.statement is not None)
        if len(seats) > self.k:
            raise InputError(f"The process {self.name!r} seated {len(seats)} statements in {self.k} seats.")
        groups = [each.members for each in seated if each.members is not None]
        if len(groups) == self.k:
            assignment = np.full(n, -1, np.int32)
            for seat, members in enumerate(groups):
                assignment[members] = seat
            unequal = np.ptp([len(g) for g in groups]) > 1 and (pool is None or pool.weights is None)
            if assignment.min() < 0 or sum(map(len, groups)) != n or unequal:
                raise InputError(f"The process {self.name!r} must put everyone in one of k equal groups.")
            slate = Slate(self.k, seats, assignment)
            # Local search sees everyone, which would hide what sampling did from those who study it.
            improve = self.improve and (self.fill or "sample_size" not in self.settings)
            return self._improved(slate, pool) if pool and improve else slate
        slate = Slate(self.k, tuple(dict.fromkeys(seats)))
        return filled(slate, pool) if pool and self.fill else slate

    def _improved(self, slate: Slate, pool: Pool) -> Slate:
        seeks_camps = self.rule.seeks_camps and pool.positions is not None and self.k <= MOST_SEATS
        return (with_camps(slate, pool, self.thorough) if seeks_camps else None) or improved(slate, pool)

    def choose(self, pool: Pool, rng: np.random.Generator | int = 0) -> Slate:
        """Run the process on a pool, with exact oracles."""
        if pins := [pool.columns[each] for each in self.pins if each in pool.columns]:
            return self._around(pins, pool, rng)
        oracle = ExactOracle(pool)
        return self.slate(pool.n, self.rounds(pool.n, oracle, oracle, rng, pool), pool)

    def _around(self, pins: list[int], pool: Pool, rng: np.random.Generator | int) -> Slate:
        """Each pin takes its keenest n/k people. The process fills the other seats for the other people."""
        assignment, seats = np.full(pool.n, -1, np.int32), tuple(pool.statements[pin] for pin in pins)
        for seat, pin in enumerate(pins):
            free = np.flatnonzero(assignment < 0)
            wanted = pool.quota(self.k).needed(seat + 1) - weight_of(assignment >= 0, pool.weights)
            assignment[
                enough(free[np.argsort(-pool.grades([pin], free)[0], kind="stable")], wanted, pool.weights)
            ] = seat
        if len(pins) == self.k:
            return Slate(self.k, seats, assignment)
        free = np.flatnonzero(assignment < 0)
        rest = replace(self, k=self.k - len(pins), pins=()).choose(
            replace(pool.among(free), beside=tuple(pins)), rng
        )
        if rest.assignment is not None:
            assignment[free] = len(pins) + rest.assignment
            return Slate(self.k, seats + rest.seats, assignment)
        slate = Slate(self.k, tuple(dict.fromkeys(seats + rest.seats[: len(rest.seats) - rest.filled])))
        return filled(slate, pool) if self.fill else slate
