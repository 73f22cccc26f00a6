"""Predict the votes that people did not cast from those that they and others did."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from fairslate.core import progress
from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.persona import Attribute
from fairslate.core.votes import AGREE, DISAGREE, PASS, Votes
from fairslate.core.weights import effective_size
from fairslate.oracles.proxies.votes import factorisation
from fairslate.oracles.proxies.votes.attributes import design_of, expect_from, foretell_votes
from fairslate.oracles.proxies.votes.factorisation import Gaussians, Observations, damping, logistic

RANK = 8
SWEEPS = 12
WARM_SWEEPS = 4
#: The fit treats statements and people as independent, and so understates variances by about this factor.
OVERCONFIDENCE = 1.8


@dataclass(frozen=True, eq=False, repr=False)
class VoteModel:
    """The log odds of agreeing are `participants.mean[i] · statements.mean[j]`.

    A participant's vector is standard normal beforehand, and ends in a constant 1, so that a
    statement's ends in its bias. `objections` gives, in the same way, the log odds that someone who
    does not agree disagrees rather than passes. It is None if the votes never tell the two apart.
    `attributes` names those that helped to place the participants.
    """

    participants: Gaussians
    statements: Gaussians
    objections: Gaussians | None
    attributes: tuple[str, ...] = ()

    def chances(self, columns: Integers | slice = slice(None), group: Group | slice = slice(None)) -> Floats:
        """The calibrated probability of agreeing, as statements × participants. Real votes play no part."""
        log_odds, mean_square = self._moments(columns, group)
        return logistic(damping(log_odds, mean_square) * log_odds)

    def draw(self, columns: Integers, group: Group, rng: np.random.Generator) -> Floats:
        """The probabilities of agreeing under one plausible model, as statements × participants."""
        statements = self.statements[columns]
        wider = Gaussians(statements.mean, OVERCONFIDENCE * statements.covariance)
        return logistic(wider.draw(rng) @ self.participants[group].draw(rng).T)

    def leanings(self, columns: Integers, group: Group) -> Floats:
        """The probability of agreeing for someone who does not pass, as statements × participants."""
        agree = self.chances(columns, group)
        if self.objections is None:
            return agree
        objects = logistic(self.objections.mean[columns] @ self.participants.mean[group].T)
        return agree / (agree + (1 - agree) * objects + np.float32(1e-6))

    def log_odds(self, columns: Integers | slice, group: Group | slice) -> tuple[Floats, Floats]:
        """The mean and variance of the log odds of agreeing, as statements × participants."""
        log_odds, mean_square = self._moments(columns, group)
        return log_odds, np.maximum(mean_square - log_odds**2, 0)

    def _moments(self, columns: Integers | slice, group: Group | slice) -> tuple[Floats, Floats]:
        people, statements = self.participants.moments[1], self.statements.moments[1]
        return self.statements.mean[columns] @ self.participants.mean[group].T, statements[columns] @ people[
            group
        ].T

    def chances_of(self, votes: Votes) -> Floats:
        """The probability of agreeing for each entry of `votes`, whatever its value."""
        chances = np.empty(len(votes), np.float32)
        for column in range(votes.m):
            entries = slice(votes.starts[column], votes.starts[column + 1])
            chances[entries] = self.chances(slice(column, column + 1), votes.participant[entries])[0]
        return chances

    def share_errors(self) -> Floats:
        """The standard error of each statement's share of everyone, from what is unsure about its vector."""
        usual = self.participants.mean.mean(axis=0)
        share = logistic(self.statements.mean @ usual)
        return share * (1 - share) * np.sqrt(self.statements.covariance @ usual @ usual)

    def positions(self) -> Floats:
        """Participants × 2: where each stands on the two axes along which opinions differ most."""
        loadings = self.statements.mean[:, :-1].astype(float)
        loadings -= loadings.mean(axis=0)  # Being agreeable about everything is no opinion.
        strength, axes = np.linalg.eigh(loadings.T @ loadings)
        return self.participants.mean[:, :-1] @ (axes * np.sqrt(np.maximum(strength, 0)))[:, ::-1][:, :2]


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread_each() -> AbstractContextManager[object]:
    """The matrices here are too thin to gain from BLAS's threads, whose number would change the rounding."""
    return _thread_pools().limit(limits=1, user_api="blas")


def fit_vote_model(
    votes: Votes,
    attributes: Sequence[Attribute] = (),
    *,
    weights: Floats | None = None,
    own_votes: bool = True,
    start: VoteModel | None = None,
    sweeps: int | None = None,
) -> VoteModel:
    """Fit the model, at a cost that follows the number of votes. The same votes give the same model.

    Args:
        attributes: they set each person's starting point, if they foretell votes hidden from the fit.
        weights: survey weights, by which people count in what is learnt about the statements.
        own_votes: if false, the result places people by their attributes alone.
        start: a fit to earlier votes of the same participants and statements, which may have been joined
            by more at the end. It needs fewer sweeps.
    """
    kinds = 2 if (votes.value == PASS).any() and (votes.value == DISAGREE).any() else 1
    seen, design = _observations(votes, kinds, weights), design_of(attributes)
    sweeps = sweeps or (SWEEPS if start is None else WARM_SWEEPS)
    prior: Floats = np.eye(RANK)
    centre: Floats = np.zeros((1, RANK))
    with one_thread_each():
        rows, columns = _first_guess(seen, votes, kinds, start)
        for sweep in progress.track(range(sweeps), "Learning from the votes"):
            columns = factorisation.fit_columns(seen, rows, columns, kinds)
            precision, pull = factorisation.row_likelihoods(seen, rows, columns)
            # The first sweeps find the axes, along which attributes can then be judged.
            if design and sweep == sweeps // 3 and not foretell_votes(design, precision, pull):
                design = None
            if design and sweep >= sweeps // 3:
                expected = expect_from(design, precision, pull)
                prior = np.linalg.inv(expected.spread)
                centre = expected.mean @ prior
            if sweep == sweeps - 1 and not own_votes:
                rows = factorisation.rows_from(0 * precision + prior, 0 * pull + centre)
            else:
                rows = factorisation.rows_from(precision + prior, pull + centre)
                rows, columns = factorisation.standardise(rows, columns)
    objections = columns[votes.m :] if kinds == 2 else None
    return VoteModel(rows, columns[: votes.m], objections, design.names if design else ())


def _observations(votes: Votes, kinds: int, weights: Floats | None) -> Observations:
    """A column a statement for agreeing, and a second one for how those who do not agree say so."""
    rest = (votes.value != AGREE) & (kinds == 2)
    return Observations(
        (votes.n, kinds * votes.m),
        np.concatenate([votes.participant, votes.participant[rest]]),
        np.concatenate([votes.statement, votes.statement[rest] + votes.m]),
        np.concatenate([votes.value == AGREE, votes.value[rest] == DISAGREE]),
        None if weights is None else weights * effective_size(weights) / weights.sum(),
    )


def _first_guess(
    seen: Observations, votes: Votes, kinds: int, start: VoteModel | None
) -> tuple[Gaussians, Gaussians]:
    columns = _unknown(kinds * votes.m, 0.5)
    if start is None:
        return factorisation.first_rows(seen, RANK, np.random.default_rng(0)), columns
    rows = _unknown(votes.n, 1.0)
    rows.mean[:, -1], rows.covariance[:, -1, -1] = 1, 0
    _copy(start.participants, rows)
    _copy(start.statements, columns[: votes.m])
    if kinds == 2 and start.objections is not None:
        _copy(start.objections, columns[votes.m :])
    return rows, columns


def _unknown(count: int, variance: float) -> Gaussians:
    covariance = np.tile(variance * np.eye(RANK + 1, dtype=np.float32), (count, 1, 1))
    return Gaussians(np.zeros((count, RANK + 1), np.float32), covariance)


def _copy(source: Gaussians, target: Gaussians) -> None:
    shared = min(len(source), len(target))
    target.mean[:shared], target.covariance[:shared] = source.mean[:shared], source.covariance[:shared]
