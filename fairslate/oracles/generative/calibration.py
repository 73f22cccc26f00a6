"""Score a judge on real votes that it has not seen, and learn what its answers are worth."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.special import expit, logit

from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.core.persona import Persona
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE
from fairslate.oracles.proxies import ApprovalQuestion

_FEWEST_OF_A_KIND = 10
_ONE_SIDED_95 = 1.645
_EDGE = 1e-3


@dataclass(frozen=True)
class Calibration:
    """How a judge did on held-out votes, and the logistic curve that turns its answers into chances.

    `accuracy` and `brier` are cross-validated. Without enough real votes the verdict is "unchecked",
    and answers are taken as they come.
    """

    verdict: Literal["trusted", "no say", "unchecked"] = "unchecked"
    answers: int = 0
    auc: float | None = None
    auc_error: float = 0.0
    accuracy: float | None = None
    brier: float = 0.0
    base_rate: float = 0.5
    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, raw: Floats) -> Floats:
        return expit(self.slope * _log_odds(raw) + self.intercept)

    def evidence(self, chances: Floats) -> Floats:
        """The log likelihood ratio of each calibrated answer: what it adds to any prior."""
        return _log_odds(chances) - logit(self.base_rate)

    def to_json(self) -> dict[str, Any]:
        auc = None
        if self.auc is not None:
            margin = 1.96 * self.auc_error
            auc = {
                "estimate": self.auc,
                "low": max(0.0, self.auc - margin),
                "high": min(1.0, self.auc + margin),
            }
        return {"verdict": self.verdict, "held_out": self.answers, "auc": auc, "accuracy": self.accuracy}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Questions whose real answers are known, and the scenario without those answers."""

    questions: list[ApprovalQuestion]
    approves: Flags
    rest: Scenario


def hold_out(
    scenario: Scenario, size: int, rng: np.random.Generator, whole_statements: bool = False
) -> HeldOut:
    """Random real votes, at most half of them. Each persona lacks only the vote in question.

    A proxy that learns from other people's votes will have none on a new statement. For such a proxy,
    `whole_statements` takes the questions from a quarter of the statements, and hides all their votes.
    """
    votes = scenario.real_votes
    if votes is None:
        return HeldOut([], np.zeros(0, np.bool_), scenario)
    if whole_statements:
        hidden = np.flatnonzero(np.isin(votes.statement, rng.permutation(votes.m)[: (votes.m + 3) // 4]))
    else:
        hidden = np.arange(len(votes))
    questions, entries = list[ApprovalQuestion](), list[int]()
    for entry in rng.choice(hidden, min(2 * size, len(votes) // 2, len(hidden)), replace=False).tolist():
        person, statement = int(votes.participant[entry]), scenario.statements[votes.statement[entry]]
        # Authors' votes on their own statements are too easy.
        if statement.author != scenario.participants[person] and len(entries) < size:
            questions.append(blind_question(scenario.persona(person), statement))
            entries.append(entry)
    asked = np.array(entries, np.intp)
    rest = without_votes(scenario, hidden if whole_statements else asked)
    return HeldOut(questions, votes.value[asked] == AGREE, rest)


def without_votes(scenario: Scenario, entries: Integers) -> Scenario:
    """The scenario less these entries of its votes or ratings."""
    votes = scenario.ratings.entries if scenario.ratings else scenario.votes
    assert votes is not None
    keep = np.ones(len(votes), np.bool_)
    keep[entries] = False
    if scenario.ratings is None:
        return replace(scenario, votes=votes.where(keep))
    return replace(scenario, ratings=replace(scenario.ratings, entries=votes.where(keep)))


def calibrate(raw: Floats, approves: Flags) -> Calibration:
    """A judge is trusted only if its AUC is above a half with 95% confidence."""
    answered = ~np.isnan(raw)
    raw, approves = raw[answered], approves[answered]
    yes, no = int(approves.sum()), int((~approves).sum())
    if min(yes, no) < _FEWEST_OF_A_KIND:
        return Calibration(answers=len(raw))
    score = auc(raw, approves)
    # Hanley and McNeil (1982).
    spread = (yes - 1) * (score / (2 - score) - score**2) + (no - 1) * (2 * score**2 / (1 + score) - score**2)
    error = float(np.sqrt(max(score * (1 - score) + spread, 0) / (yes * no)))
    folds, predicted = np.arange(len(raw)) % 5, np.empty(len(raw))
    for fold in range(5):
        slope, intercept = _fit(raw[folds != fold], approves[folds != fold])
        predicted[folds == fold] = expit(slope * _log_odds(raw[folds == fold]) + intercept)
    slope, intercept = _fit(raw, approves)
    return Calibration(
        "trusted" if score - _ONE_SIDED_95 * error > 0.5 and slope > 0 else "no say",
        len(raw),
        score,
        error,
        float(np.mean((predicted >= 0.5) == approves)),
        float(np.mean((predicted - approves) ** 2)),
        yes / len(raw),
        slope,
        intercept,
    )


def auc(scores: Floats, approves: Flags) -> float:
    """The chance that an approval outscores a non-approval, with ties counting a half."""
    from scipy.stats import rankdata

    yes, no = int(approves.sum()), int((~approves).sum())
    return float((rankdata(scores)[approves].mean() - (yes + 1) / 2) / no) if yes and no else np.nan


def blind_question(persona: Persona, statement: Statement) -> ApprovalQuestion:
    """A question whose persona lacks any real vote on the statement, and the reason given for it."""
    opinions = tuple(each for each in persona.opinions if each.statement != statement)
    return ApprovalQuestion(replace(persona, opinions=opinions), statement)


def _log_odds(chances: Floats) -> Floats:
    return logit(np.clip(chances, _EDGE, 1 - _EDGE))


def _fit(raw: Floats, approves: Flags) -> tuple[float, float]:
    from sklearn.linear_model import LogisticRegression

    curve = LogisticRegression().fit(_log_odds(raw)[:, None], approves)
    return float(curve.coef_[0, 0]), float(curve.intercept_[0])
