"""Hold a published slate against fresh, real votes."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fairslate.analysis.report.page import percent, render
from fairslate.analysis.verification.ballot import Ballot
from fairslate.analysis.verification.returns import Returns
from fairslate.core.axioms import Verdict
from fairslate.core.files import staged_folder, write_json, write_text
from fairslate.core.intervals import wilson
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.core.text import counted
from fairslate.core.votes import AGREE, Tally
from fairslate.scenarios.readers.vocabulary import UNSEEN
from fairslate.simulation.falsify import (
    FEWEST_VOTERS,
    Decision,
    RealVote,
    chance_of_rejection,
    put_to_the_vote,
)

FORMAT = 1


@dataclass(frozen=True)
class VerifiedStatement:
    """A statement with the real votes of the n people. `expected` is the run's estimate, not a vote.

    `uncovered` counts those who agree with it and with nothing on the slate. On the slate, it holds
    `seats`, and `required` people must agree with it to earn those.
    """

    id: str
    text: str
    origin: str
    role: str
    votes: Tally
    uncovered: int
    expected: float | None
    seats: int = 0
    required: int = 0

    @property
    def share(self) -> float | None:
        return self.votes.agree / self.votes.total if self.votes.total else None

    @property
    def surprising(self) -> bool:
        """Whether the expected share lies outside the 95% interval of the real one."""
        if self.expected is None or not self.votes.total:
            return False
        low, high = wilson(self.votes.agree, self.votes.total)
        return not low <= self.expected <= high

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"votes": self.votes.to_json()}


@dataclass(frozen=True)
class Closeness:
    """JR fails when `largest` reaches `quota`, which is n/k rounded up; `margin` is then 1 or more.

    `at_most` is what `largest` would be if uncovered people agreed with all that they did not vote on.
    """

    largest: int
    quota: int
    margin: float
    at_most: int
    resamples_rejecting: float


@dataclass(frozen=True, eq=False)
class Verification:
    """`decision` is "adopted", "rejected" or "inconclusive". n is those who voted on the whole slate."""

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

    @property
    def exit_status(self) -> int:
        return {"adopted": 0, "rejected": 1, "inconclusive": 4}[self.decision]

    @property
    def unsupported(self) -> tuple[str, ...]:
        """The ids of the slate's statements that fewer people agree with than their seats stand for."""
        judged = self.statements if self.decision != "inconclusive" else ()
        return tuple(each.id for each in judged if each.votes.agree < each.required)

    @property
    def gaps(self) -> dict[str, float]:
        """The real share of agreement less the expected one, for each statement that has both."""
        known = [(each, each.share) for each in self.statements]
        return {s.id: real - s.expected for s, real in known if real is not None and s.expected is not None}

    def verdict(self) -> str:
        """The decision and its ground, in words, and any statement that lacks support."""
        short = [each for each in self.statements if each.id in self.unsupported]
        if not short:
            return self._decision()
        seated = sum(each.seats > 0 for each in self.statements)
        counts = "; ".join(f"{s.id} has {s.votes.agree:,} of the {s.required:,} it needs" for s in short)
        return (
            f"Unsupported: too few people agree with {len(short)} of the slate's "
            f"{counted(seated, 'statement')} ({counts}). {self._decision()}"
        )

    def _decision(self) -> str:
        voted = f"{counted(self.n, 'person', 'people')} voted on the whole slate"
        if self.decision == "inconclusive" or self.closeness is None:
            return f"Inconclusive: {voted}, and a verdict takes {FEWEST_VOTERS}."
        if self.jr.witness is None:
            return (
                f"{'Adopted on JR alone' if self.unsupported else 'Adopted'}: {voted}, and their votes show "
                f"no violation of JR. No {self.closeness.quota:,} of them agree with one statement and with "
                "nothing on the slate."
            )
        return (
            f"Rejected: {voted}, and their votes violate JR. {self.jr.witness.size:,} of them agree with "
            f"statement {self.jr.witness.statement} and with nothing on the slate, "
            f"and {self.closeness.quota:,} are enough to earn a seat."
        )

    def remarks(self) -> list[str]:
        """How close the call was, and how far the predictions were from the votes."""
        said, close = [], self.closeness
        if close is not None:
            over = close.largest - close.quota
            gap = f"{over:,} over" if over > 0 else f"{-over:,} short of" if over else "exactly"
            said.append(
                f"How close: the largest uncovered coalition is {close.largest:,} "
                f"({close.margin:.2f} of n/k), {gap} the {close.quota:,} that reject a slate. "
                f"JR fails in {percent(close.resamples_rejecting)} of resamples of these voters."
            )
            if close.largest < close.quota <= close.at_most:
                said.append(
                    f"Missing votes could change this: up to {close.at_most:,} uncovered people may share a "
                    "statement that not all of them voted on. Put every statement to them."
                )
        if gaps := self.gaps:
            worst = max(gaps, key=lambda id: abs(gaps[id]))
            usual, outside = np.abs([*gaps.values()]).mean(), sum(s.surprising for s in self.statements)
            said.append(
                f"Predictions: the run's expected agreement was off by {100 * usual:.0f} points on average, "
                f"and by {100 * abs(gaps[worst]):.0f} at most (statement {worst}). "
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

    def save(self, folder: str | Path) -> None:
        """Write verification.json and verification.html."""
        with staged_folder(folder, "verify") as scratch:
            write_json(scratch / "verification.json", self.to_json())
            write_text(scratch / "verification.html", render("verification.html", result=self))


def verified(ballot: Ballot, returns: Returns) -> Verification:
    slate = [place for place, entry in enumerate(returns.statements) if entry.role == "slate"]
    statements = [Statement(entry.id, entry.text) for entry in returns.statements]
    agreed, voted = returns.votes == AGREE, returns.votes != UNSEEN
    trial = put_to_the_vote(returns.participants, statements, agreed, voted, slate, ballot.k)
    votes = returns.votes[trial.voters]
    unserved = votes[~(votes[:, slate] == AGREE).any(axis=1)]
    listed = tuple(
        VerifiedStatement(
            entry.id,
            entry.text,
            entry.origin,
            "write-in" if entry.id in returns.write_ins else entry.role,
            Tally.of(votes[:, place]),
            int(np.count_nonzero(unserved[:, place] == AGREE)),
            entry.expected,
            seats := entry.seats * (entry.role == "slate"),
            Quota(len(trial.voters), ballot.k).needed(seats),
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
    at_most = int(((unserved == AGREE) | (unserved == UNSEEN)).sum(axis=0).max(initial=0))
    jr, closeness = _judged(trial, slate, ballot.k, at_most)
    coverage = 1 - len(unserved) / n if n else None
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
    )


def _judged(trial: RealVote, slate: list[int], k: int, at_most: int) -> tuple[Verdict, Closeness | None]:
    pool, largest = trial.pool, trial.largest
    if trial.decision == "inconclusive" or pool is None or largest is None:
        return Verdict(None), None
    verdict = Verdict(True) if trial.decision == "adopted" else Verdict(False, largest.witness(pool))
    quota, margin = pool.quota(k).needed(), pool.quota(k).share(largest.size)
    return verdict, Closeness(largest.size, quota, margin, at_most, chance_of_rejection(pool, slate, k))
