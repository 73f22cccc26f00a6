"""Drive a process, and turn its rounds into a slate. The Moderator and `select` both go through here."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from fairslate.agents.camp_search import with_camps
from fairslate.agents.filling import filled
from fairslate.agents.local_search import MOST_SEATS, improved
from fairslate.agents.processes import PROCESSES, PROMISES
from fairslate.core.errors import InputError
from fairslate.core.names import choose
from fairslate.core.pool import Pool
from fairslate.core.queries import ApprovalOracle, GenerativeOracle, Process, Round
from fairslate.core.slate import Slate
from fairslate.core.text import counted
from fairslate.oracles.exact import ExactOracle
from fairslate.oracles.wrappers import Sampled, check_size


def check_seats(k: object, n: int) -> None:
    if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
        raise InputError(f"k is the number of seats, and must be a whole number from 1 up, not {k!r}.")
    if int(k) > n:
        people = counted(n, "participant")
        raise InputError(f"k = {k} is more than the {people}: a seat stands for at least one. Lower -k.")


@lru_cache(maxsize=64)
def _keywords(process: Process) -> frozenset[str]:
    return frozenset(list(inspect.signature(process).parameters)[4:])


@dataclass(frozen=True)
class Procedure:
    """A process, by name or as a function, with the number of seats and its settings.

    `fill` fills spare seats, and `improve` lets local search improve a slate with equal groups.
    Any process that asks queries takes the setting `sample_size`: unless it samples for itself,
    each of its generative queries sees a fresh sample of its group.
    """

    k: int = 5
    process: str | Process = "balanced"
    fill: bool = True
    improve: bool = True
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.process if isinstance(self.process, str) else getattr(self.process, "__name__", "custom")

    @property
    def promises(self) -> tuple[str, ...]:
        """The axioms that are certain to hold. Sampling makes them only likely."""
        exact = isinstance(self.process, str) and "sample_size" not in self.settings
        return PROMISES.get(self.name, ()) if exact or self.process == "exhaustive" else ()

    @property
    def needs_pool(self) -> bool:
        """Whether the process reads a list of statements, as the baselines do."""
        return "pool" in _keywords(self.function())

    def function(self) -> Process:
        """The process, once it is known to take every setting given."""
        process: Process = choose("process", self.process, PROCESSES)
        if not callable(process):
            raise InputError(f"A process is a name or a generator function, not {process!r}.")
        if "sample_size" in self.settings:
            check_size(self.settings["sample_size"])
        supplied = set() if self.name in ("top", "random") else {"sample_size"}
        for setting in sorted(self.settings.keys() - _keywords(process) - supplied):
            raise InputError(f"The process {self.name!r} has no setting {setting!r}. Leave it out.")
        return process

    def rounds(
        self,
        n: int,
        approval: ApprovalOracle,
        generation: GenerativeOracle,
        rng: np.random.Generator | int,
        pool: Pool | None = None,
    ) -> Iterator[Round]:
        check_seats(self.k, n)
        process, keywords = self.function(), dict(self.settings)
        if "sample_size" in keywords and "sample_size" not in _keywords(process):
            rng = np.random.default_rng(rng)
            generation = Sampled(generation, keywords.pop("sample_size"), rng)
        if "rng" in _keywords(process):
            keywords["rng"] = np.random.default_rng(rng)
        if "vc_dimension" in _keywords(process) and pool is not None:
            # Shattering d people takes 2ᵈ statements.
            keywords.setdefault("vc_dimension", pool.m.bit_length() - 1)
        if "pool" in _keywords(process):
            if pool is None:
                raise InputError(f"The process {self.name!r} needs a list of statements, and there is none.")
            keywords["pool"] = pool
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
            if assignment.min() < 0 or sum(map(len, groups)) != n or np.ptp([len(g) for g in groups]) > 1:
                raise InputError(f"The process {self.name!r} must put everyone in one of k equal groups.")
            slate = Slate(self.k, seats, assignment)
            # Local search sees everyone, which would hide what sampling did from those who study it.
            improve = self.improve and (self.fill or "sample_size" not in self.settings)
            return self._improved(slate, pool) if pool and improve else slate
        slate = Slate(self.k, tuple(dict.fromkeys(seats)))
        return filled(slate, pool) if pool and self.fill else slate

    def _improved(self, slate: Slate, pool: Pool) -> Slate:
        seeks_camps = self.process == "balanced" and pool.positions is not None and self.k <= MOST_SEATS
        return (with_camps(slate, pool) if seeks_camps else None) or improved(slate, pool)

    def choose(self, pool: Pool, rng: np.random.Generator | int = 0) -> Slate:
        """Run the process on a pool, with exact oracles."""
        oracle = ExactOracle(pool)
        return self.slate(pool.n, self.rounds(pool.n, oracle, oracle, rng, pool), pool)
