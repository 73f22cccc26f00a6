"""Weighted approval ballots, and their expansion into one bit for each person."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Bits
from fairslate.core.errors import InputError
from fairslate.core.ids import NumberedIds
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.limits import Limits
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import parse_number, quote


@dataclass(frozen=True)
class Election:
    """Each ballot lists positions in ``candidates``, and stands for as many people as its weight.

    Where any weight has a fraction, they are all survey weights, and each ballot is one person.
    """

    candidates: Sequence[Statement]
    ballots: Sequence[Sequence[int]]
    weights: Sequence[float]

    def scenario(self, name: str, limits: Limits) -> Scenario:
        """The election with its voters numbered from "0", in the order of their ballots."""
        weights = np.asarray(self.weights, float)
        fractional = bool((weights % 1).any())
        copies = [int(weight > 0 if fractional else weight) for weight in self.weights]
        n = sum(copies)
        if not n or not self.candidates:
            raise InputError(f"{name} has no {'candidates' if n else 'voters'}. It may be cut short.")
        limits.check_shape(n, len(self.candidates), name)
        for candidate in self.candidates:
            limits.check(
                "text_length", len(candidate.text), f"{name}, candidate {candidate.id}", "characters"
            )
        return Scenario(
            NumberedIds(n),
            tuple(self.candidates),
            ballots=self._packed(copies),
            weights=weights[weights > 0] if fractional else None,
        )

    def _packed(self, copies: Sequence[int]) -> Bits:
        voters = np.repeat(np.arange(len(self.ballots)), [len(ballot) for ballot in self.ballots])
        approved = np.fromiter(chain.from_iterable(self.ballots), np.int64, len(voters))
        order = np.argsort(approved, kind="stable")
        starts = np.searchsorted(approved[order], np.arange(len(self.candidates) + 1))
        repeats = np.asarray(copies, np.int64)
        rows = np.zeros((len(self.candidates), bits.words_for(sum(copies))), np.uint64)
        for candidate in np.flatnonzero(np.diff(starts)):
            flags = np.zeros(len(self.ballots), np.bool_)
            flags[voters[order[starts[candidate] : starts[candidate + 1]]]] = True
            rows[candidate] = bits.pack(np.repeat(flags, repeats))
        return rows


def ballot_text(file: InputFile, kind: str, options: ReadOptions) -> tuple[str, Log]:
    """A ballot file's text, and a log that names its format and encoding."""
    text, encoding = decode(file.read(options.limits, "ballot_mb"), str(file), options.encoding)
    log = Log({"format": kind, "encoding": encoding})
    if options.min_votes:
        log.note("Ballots are complete, so --min-votes leaves no one out.")
    if options.flip_votes:
        raise InputError(f"{file} holds approval ballots, which [[--flip-votes]] does not apply to. Drop it.")
    return text, log


def whole_number(value: object, where: str, what: str) -> int:
    """A count or an index. ``2.0`` is 2."""
    text = str(value).strip()
    number = int(text) if text.isdecimal() and len(text) < 19 else parse_number(text)
    if number is None or number < 0 or number != int(number):
        raise InputError(f"{where}: {what} is {quote(text)}, but must be a whole number, 0 or more.")
    return int(number)


def ballot_weight(value: object, where: str, voter: int) -> float:
    """A voter's weight: a whole number of people, or a survey weight."""
    number = parse_number(str(value).strip())
    if number is None or number < 0:
        raise InputError(
            f"{where}: voter {voter}'s weight is {quote(str(value))}, but must be a number, 0 or more."
        )
    return int(number) if number.is_integer() else number


def check_count(declared: int | None, found: int, name: str, what: str, field: str) -> None:
    """A file that holds fewer voters or candidates than it declares has most likely been cut short."""
    if declared is not None and declared != found:
        raise InputError(
            f"{name} declares {declared:,} {what} but holds {found:,}. It may be cut short: get it again or, "
            f"if you edited it, correct {field}."
        )
