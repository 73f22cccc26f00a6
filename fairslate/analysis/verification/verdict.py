"""Hold a published slate against fresh, real votes."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fairslate.analysis.verification.ballot import Ballot
from fairslate.analysis.verification.returns import Returns
from fairslate.core.arrays import Integers
from fairslate.core.axioms import Verdict
from fairslate.core.files import staged_folder, write_json, write_text
from fairslate.core.intervals import wilson
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.core.text import counted, one_line
from fairslate.core.votes import AGREE, UNSEEN, Tally
from fairslate.core.weights import effective_size, weight_of
from fairslate.report.page import percent, render
from fairslate.simulation.falsify import (
    FEWEST_VOTERS,
    Decision,
    RealVote,
    chance_of_rejection,
    put_to_the_vote,
)

FORMAT = 1


@dataclass(frozen=True)
class Weighted:
    """The weighted share of a statement's voters who agree, and their effective number."""

    share: float
    effective_n: float


@dataclass(frozen=True)
class VerifiedStatement:
    """A statement with the real votes of the n people. `expected` is the run's estimate, not a vote.

    `uncovered` counts those who agree with it and with nothing on the slate. On the slate, it holds
    `seats`, and `required` people must agree with it to earn those. With survey weights, these two
    are shares of everyone's weight, and `votes` still counts people.
    """

    id: str
    text: str
    origin: str
    role: str
    votes: Tally
    uncovered: float
    expected: float | None
    seats: int = 0
    required: float = 0
    weighted: Weighted | None = None

    @property
    def share(self) -> float | None:
        if self.weighted:
            return self.weighted.share
        return self.votes.agree / self.votes.total if self.votes.total else None

    @property
    def support(self) -> float:
        """What is held against `required`. Everyone voted on a statement of the slate."""
        return self.weighted.share if self.weighted else self.votes.agree

    @property
    def surprising(self) -> bool:
        """Whether the expected share lies outside the 95% interval of the real one."""
        if self.expected is None or self.share is None:
            return False
        size = self.weighted.effective_n if self.weighted else self.votes.total
        low, high = wilson(self.share * size, size)
        return not low <= self.expected <= high

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"votes": self.votes.to_json()}


@dataclass(frozen=True)
class Closeness:
    """JR fails when `largest` reaches `quota`, which is n/k rounded up; `margin` is then 1 or more.

    `at_most` is what `largest` would be if uncovered people agreed with all that they did not vote on.
    With survey weights, the three are shares of everyone's weight.
    """

    largest: float
    quota: float
    margin: float
    at_most: float
    resamples_rejecting: float


@dataclass(frozen=True, eq=False)
class Verification:
    """`decision` is "adopted", "rejected" or "inconclusive". n is those who voted on the whole slate.

    With survey weights, every share is weighted, and `effective_n` is Kish's effective sample size.
    """

    decision: Decision
    n: int
    k: int
    left_out: int
    jr: Verdict
    statements: tuple[VerifiedStatement, ...]
    fallback: tuple[VerifiedStatement, ...]
    closeness: Closeness | None
    coverage: float | None
    expected_coverage: float | None
    notes: tuple[str, ...]
    effective_n: float | None = None

    def amount(self, size: float) -> str:
        """A number of people or, with weights, a share of them."""
        return f"{size:,}" if self.effective_n is None else f"{size:.1%}"

    @property
    def exit_status(self) -> int:
        return {"adopted": 0, "rejected": 1, "inconclusive": 4}[self.decision]

    @property
    def unsupported(self) -> tuple[str, ...]:
        """The ids of the slate's statements that fewer people agree with than their seats stand for."""
        judged = self.statements if self.decision != "inconclusive" else ()
        return tuple(each.id for each in judged if each.support < each.required)

    @property
    def gaps(self) -> dict[str, float]:
        """The real share of agreement less the expected one, for each statement that has both."""
        known = [(each, each.share) for each in self.statements]
        return {s.id: real - s.expected for s, real in known if real is not None and s.expected is not None}

    def name_of(self, id: str) -> str:
        """A statement in a sentence: its words, or its id if it has none."""
        text = next(each.text for each in self.statements if each.id == id)
        return f"“{one_line(text, 200)}”" if text else f"statement {id}"

    def verdict(self) -> str:
        """The decision and its ground, in words, and any statement that lacks support."""
        short = [each for each in self.statements if each.id in self.unsupported]
        if not short:
            return self._decision()
        seated = sum(each.seats > 0 for each in self.statements)
        counts = "; ".join(
            f"{self.name_of(s.id)} has {self.amount(s.support)} of the {self.amount(s.required)} it needs"
            for s in short
        )
        lacking = (
            f"Unsupported: too few people agree with {len(short)} of the slate's "
            f"{counted(seated, 'statement')} ({counts})."
        )
        # The graver news comes first.
        parts = (self._decision(), lacking) if self.decision == "rejected" else (lacking, self._decision())
        return " ".join(parts)

    def _decision(self) -> str:
        voted = f"{counted(self.n, 'person', 'people')} voted on the whole slate"
        if self.decision == "inconclusive" or self.closeness is None:
            return f"Inconclusive: {voted}, and a verdict takes {FEWEST_VOTERS}."
        if self.effective_n is not None:
            voted += f" (weighted, an effective sample of {self.effective_n:,.0f})"
        quota = self.amount(self.closeness.quota)
        if self.jr.witness is None:
            return (
                f"{'Adopted all the same' if self.unsupported else 'Adopted'}: {voted}, and no group large "
                f"enough for a seat was passed over. A seat takes {quota} of them."
            )
        return (
            f"Rejected: {voted}, and a group large enough for a seat was passed over. "
            f"{self.amount(self.closeness.largest)} of them agree with "
            f"{self.name_of(self.jr.witness.statement)} and with nothing on the slate, and {quota} are "
            "enough to earn a seat."
        )

    def remarks(self) -> list[str]:
        """How close the call was, and how far the predictions were from the votes."""
        said, close = [], self.closeness
        if close is not None:
            over = close.largest - close.quota
            gap = f"{self.amount(abs(over))} {'over' if over > 0 else 'short of'}" if over else "exactly"
            said.append(
                f"How close: the largest group that was passed over is {self.amount(close.largest)}, "
                f"{gap} the {self.amount(close.quota)} that reject a slate. Drawing these voters again at "
                f"random rejects it {percent(close.resamples_rejecting)} of the time."
            )
            if close.largest < close.quota <= close.at_most:
                said.append(
                    "Missing votes could change this: "
                    f"up to {self.amount(close.at_most)} of the voters agree "
                    "with nothing on the slate, and may share a statement that not all of them voted on. "
                    "Put every "
                    "statement to them."
                )
        if gaps := self.gaps:
            worst = max(gaps, key=lambda id: abs(gaps[id]))
            usual, outside = np.abs([*gaps.values()]).mean(), sum(s.surprising for s in self.statements)
            said.append(
                f"Predictions: the run's expected agreement was off by {100 * usual:.0f} points on average, "
                f"and by {100 * abs(gaps[worst]):.0f} at most ({self.name_of(worst)}). "
                f"{outside} of {len(gaps)} fell outside the votes' 95% interval."
            )
        if self.coverage is not None:
            expected = (
                ""
                if self.expected_coverage is None
                else f"; the run expected {percent(self.expected_coverage)}"
            )
            said.append(f"{percent(self.coverage)} agree with something on the slate{expected}.")
        return said

    def to_json(self) -> dict[str, Any]:
        errors = np.abs([*self.gaps.values()])
        return {
            "format": FORMAT,
            "decision": self.decision,
            "unsupported": list(self.unsupported),
            "n": self.n,
            "effective_n": self.effective_n,
            "k": self.k,
            "left_out": self.left_out,
            "audit": {"jr": self.jr.to_json()},
            "fallback": [each.to_json() for each in self.fallback] if self.decision == "rejected" else None,
            "closeness": self.closeness and asdict(self.closeness),
            "coverage": self.coverage,
            "predictions": {
                "coverage": self.expected_coverage,
                "mean_error": float(errors.mean()) if len(errors) else None,
                "largest_error": float(errors.max()) if len(errors) else None,
            },
            "statements": [each.to_json() for each in self.statements],
            "notes": list(self.notes),
        }

    def to_html(self) -> str:
        return render(__package__, "verification.html", result=self)

    def save(self, folder: str | Path) -> None:
        """Write verification.json and verification.html."""
        with staged_folder(folder, "verify") as scratch:
            write_json(scratch / "verification.json", self.to_json())
            write_text(scratch / "verification.html", self.to_html())


def verify_returns(ballot: Ballot, returns: Returns) -> Verification:
    slate = [place for place, entry in enumerate(returns.statements) if entry.role == "slate"]
    statements = [Statement(entry.id, entry.text) for entry in returns.statements]
    agreed, voted = returns.votes == AGREE, returns.votes != UNSEEN
    trial = put_to_the_vote(returns.participants, statements, agreed, voted, slate, ballot.k, returns.weights)
    votes = returns.votes[trial.voters]
    weights = trial.pool.weights if trial.pool else None
    unserved = ~(votes[:, slate] == AGREE).any(axis=1)
    quota = Quota(weight_of(np.arange(len(votes)), weights), ballot.k)

    def size(weight: int) -> float:
        return weight if weights is None else weight / quota.total

    listed = tuple(
        VerifiedStatement(
            entry.id,
            entry.text,
            entry.origin,
            "write-in" if entry.id in returns.write_ins else entry.role,
            Tally.of(votes[:, place]),
            size(weight_of(unserved & (votes[:, place] == AGREE), weights)),
            entry.expected,
            seats := entry.seats * (entry.role == "slate"),
            size(quota.needed(seats)),
            _weigh(votes[:, place], weights),
        )
        for place, entry in enumerate(returns.statements)
    )
    n, left_out = len(trial.voters), len(returns.participants) - len(trial.voters)
    notes = returns.notes
    if left_out:
        notes += (f"Left out {counted(left_out, 'person', 'people')} who did not vote on the whole slate.",)
    if n and len(listed) == len(slate):
        notes += (
            "Only the slate was voted on, so nothing could challenge it. Add the ballot's challengers.",
        )
    if ballot.weighted and returns.weights is None:
        notes += (
            "The run was weighted, and these votes are not. If these voters are unlike the population, "
            "weight them with --weight-column or --census.",
        )
    at_most = max(weight_of(unserved & np.isin(column, (AGREE, UNSEEN)), weights) for column in votes.T)
    jr, closeness = _judge(trial, slate, ballot.k, at_most, size)
    coverage = 1 - weight_of(unserved, weights) / quota.total if n else None
    fallback = tuple(listed[place] for place in trial.fallback)
    return Verification(
        trial.decision,
        n,
        ballot.k,
        left_out,
        jr,
        listed,
        fallback,
        closeness,
        coverage,
        ballot.expected_coverage,
        notes,
        None if weights is None else effective_size(weights),
    )


def _weigh(votes: Integers, weights: Integers | None) -> Weighted | None:
    voted = votes != UNSEEN
    if weights is None or not voted.any():
        return None
    return Weighted(
        weight_of(votes == AGREE, weights) / weight_of(voted, weights), effective_size(weights[voted])
    )


def _judge(
    trial: RealVote, slate: list[int], k: int, at_most: int, size: Callable[[int], float]
) -> tuple[Verdict, Closeness | None]:
    pool, largest = trial.pool, trial.largest
    if trial.decision == "inconclusive" or pool is None or largest is None:
        return Verdict(None), None
    verdict = Verdict(True) if trial.decision == "adopted" else Verdict(False, largest.witness(pool))
    quota, margin = pool.quota(k).needed(), pool.quota(k).share(largest.size)
    return verdict, Closeness(
        size(largest.size), size(quota), margin, size(at_most), chance_of_rejection(pool, slate, k)
    )
