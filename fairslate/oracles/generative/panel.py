"""Ask some participants' proxies about a statement, and infer the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.special import expit, logit

from fairslate.core import progress
from fairslate.core.arrays import Floats, Group
from fairslate.core.errors import ModelError
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.oracles.generative.calibration import Calibration
from fairslate.oracles.generative.extrapolation import Extrapolator
from fairslate.oracles.proxies import ApprovalQuestion, Proxy
from fairslate.oracles.proxies.forecast import MOST_MISSING, ask_proxy
from fairslate.oracles.proxies.votes.factorisation import Gaussians

_AT_ONCE = 2000
_SAMPLED_PEOPLE = 500


@dataclass(frozen=True, eq=False)
class Scored:
    """Everyone's predicted chance of approving. The proxies of `asked` answered; the rest are inferred.

    `error` is the standard error of the share who approve, and `placed` the statement's vector.
    """

    statement: Statement
    chances: Floats
    asked: Group
    error: float
    placed: Gaussians | None = None

    @property
    def share(self) -> float:
        return float(self.chances.mean(dtype=float))


class Panel:
    """With an extrapolator, a statement is scored on `size` proxies whatever n is. Without, on all.

    No proxy is asked the same thing twice. A missing answer is inferred, and never counts as disapproval.
    """

    def __init__(
        self,
        scenario: Scenario,
        proxy: Proxy,
        calibration: Calibration,
        extrapolator: Extrapolator | None,
        size: int,
        rng: np.random.Generator,
    ) -> None:
        self.n, self.calibration, self.extrapolator = scenario.n, calibration, extrapolator
        self.size = min(size, self.n) if extrapolator else self.n
        self.questions = self.missing = 0
        self._proxy, self._rng = proxy, rng
        self._persona = lru_cache(_AT_ONCE)(scenario.persona)
        self._answers: dict[str, dict[int, float]] = {}
        self._sample = np.arange(0, self.n, 1 + self.n // _SAMPLED_PEOPLE)

    def ask(self, statements: Sequence[Statement], group: Group) -> Floats:
        """Calibrated answers as statements × participants, with NaN where one is missing."""
        known = [self._answers.setdefault(statement.id, {}) for statement in statements]
        people = group.tolist()
        new = [(who, row) for who, row in product(people, range(len(statements))) if who not in known[row]]
        starts = range(0, len(new), _AT_ONCE)
        for start in progress.track(starts, "Asking everyone") if len(starts) > 1 else starts:
            chunk = new[start : start + _AT_ONCE]
            raw = ask_proxy(
                self._proxy, [ApprovalQuestion(self._persona(who), statements[row]) for who, row in chunk]
            )
            self._count(raw)
            for (who, row), chance in zip(chunk, self.calibration(raw).tolist(), strict=True):
                known[row][who] = chance
        return np.array([[answers[who] for who in people] for answers in known])

    def outlook(self, statement: Statement, group: Group) -> tuple[Floats, float]:
        """From the answers so far: chances for a sample of the group, and the share of everyone."""
        asked, answers = self._answered(statement)
        if self.extrapolator is None:
            chances = answers[np.isin(asked, group)]
            chances = chances if len(chances) else np.zeros(1)
            return chances, float(chances.mean()) * len(group) / self.n
        placed = self.extrapolator.place(asked, self.calibration.evidence(answers), statement)
        chances = self.extrapolator.chances(placed, group[:: 1 + len(group) // _SAMPLED_PEOPLE])
        return chances, float(self.extrapolator.chances(placed, self._sample).mean())

    def score(self, statement: Statement) -> Scored:
        """Score on a fresh panel: the answers that made a statement the winner would flatter it."""
        everyone = np.arange(self.n)
        unasked = np.setdiff1d(everyone, list(self._answers.get(statement.id, ())))
        fresh = self._rng.choice(unasked, self.size, replace=False) if len(unasked) >= self.size else everyone
        (panel_answers,) = self.ask([statement], fresh)
        asked, answers = self._answered(statement)
        if not len(asked):
            raise ModelError(
                "No proxy gave a usable answer about a statement. Check the judge, or try another."
            )
        if self.extrapolator is None:
            placed, chances = None, np.full(self.n, answers.mean())
            chances[asked] = answers
            variance = answers.var() * (1 / len(asked) - 1 / self.n)
        else:
            given = ~np.isnan(panel_answers)
            placed = self.extrapolator.place(
                fresh[given], self.calibration.evidence(panel_answers[given]), statement
            )
            chances = self.extrapolator.chances(placed, everyone).astype(float)
            chances[asked] = expit(logit(chances[asked]) + self.calibration.evidence(answers))
            variance = self.extrapolator.share_error(placed) ** 2
        # People differ from their chances, and the calibration is itself an estimate.
        variance += (chances * (1 - chances)).mean() / self.n
        variance += self.calibration.brier / max(1, self.calibration.answers)
        return Scored(statement, chances.astype(np.float32), asked, float(np.sqrt(variance)), placed)

    def _answered(self, statement: Statement) -> tuple[Group, Floats]:
        known = self._answers[statement.id]
        people, answers = np.fromiter(known, np.intp), np.fromiter(known.values(), float)
        return people[~np.isnan(answers)], answers[~np.isnan(answers)]

    def _count(self, raw: Floats) -> None:
        self.questions += len(raw)
        self.missing += int(np.isnan(raw).sum())
        if self.questions >= 10 and self.missing > MOST_MISSING * self.questions:
            raise ModelError(
                f"The proxies gave no answer to {self.missing:,} of {self.questions:,} questions, "
                "so a slate would not be sound. Check the judge, or try another."
            )
