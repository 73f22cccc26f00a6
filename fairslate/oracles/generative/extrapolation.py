"""Carry a panel's answers on a new statement to everyone, through the participants' vote factors.

The new statement gets a vector like those of the vote model, whose prior is the spread of the existing
ones. An answer counts by its likelihood ratio, so a doubtful judge moves the vector little.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from fairslate.core.arrays import Floats, Group
from fairslate.core.statement import Statement
from fairslate.oracles.proxies.votes.factorisation import Gaussians
from fairslate.oracles.proxies.votes.vote_model import VoteModel

_STEPS = 40
_DRAWS = 400
_SAMPLED_PEOPLE = 1000


@dataclass(frozen=True, eq=False)
class Extrapolator:
    participants: Gaussians
    prior_mean: Floats
    prior_precision: Floats
    #: Where a statement's text puts it. The panel then starts from there, and not from `prior_mean`.
    by_text: Callable[[Statement], Floats] | None = None

    @classmethod
    def of(cls, model: VoteModel, candidates: int) -> "Extrapolator":
        known = model.statements[:candidates]
        # A few statements say little about the spread, so it is pulled towards a broad one.
        spread = np.cov(known.mean.T, ddof=0) + known.covariance.mean(axis=0)
        spread += np.eye(len(spread)) / candidates
        return cls(model.participants, known.mean.mean(axis=0, dtype=float), np.linalg.inv(spread))

    def place(self, panel: Group, evidence: Floats, statement: Statement | None = None) -> Gaussians:
        """The posterior of the statement's vector, by expectation-maximisation and Laplace's method."""
        start = self.by_text(statement) if self.by_text and statement else self.prior_mean
        people, vector = self.participants.mean[panel].astype(float), start.astype(float)
        for _ in range(_STEPS):
            before, after = expit(people @ vector), expit(people @ vector + evidence)
            slope = people.T @ (after - before) - self.prior_precision @ (vector - start)
            step = np.linalg.solve(people.T @ people / 4 + self.prior_precision, slope)
            vector += step
            if np.abs(step).max() < 1e-3:
                break
        # What an answer tells, on average, is what it would tell if it were sure, less the doubt left.
        information = (after - before) ** 2
        covariance = np.linalg.inv((people.T * information) @ people + self.prior_precision)
        return Gaussians(vector[None].astype(np.float32), covariance[None].astype(np.float32))

    def chances(self, statement: Gaussians, group: Group) -> Floats:
        return VoteModel(self.participants[group], statement, None).chances()[0]

    def share_error(self, statement: Gaussians) -> float:
        """The standard error that the panel's size leaves in the share of everyone who approves."""
        sample = self.participants.mean[:: 1 + len(self.participants) // _SAMPLED_PEOPLE]
        vectors = statement[np.zeros(_DRAWS, np.intp)].draw(np.random.default_rng(0))
        return float(expit(vectors @ sample.T).mean(axis=1).std())
