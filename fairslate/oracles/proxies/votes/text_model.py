"""The vote model for a design in which everyone writes, and votes on a few of the others' answers.

Five votes cannot place a statement, so it borrows from texts like it and from its author, and a voter
borrows from those who wrote and answered the polls alike. This is a logistic regression with Gaussian
priors. Its log odds are a sum of terms, each a product of something of the voter and of the statement.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from fairslate.core.arrays import Floats
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, Votes
from fairslate.oracles.proxies.votes.factorisation import Gaussians, Observations, logistic
from fairslate.oracles.proxies.votes.text_features import TextFeatures, features_of, principal
from fairslate.oracles.proxies.votes.vote_model import VoteModel, one_thread_each

# Standard deviations beforehand, in log odds. A voter's own lean, and that from their words and polls:
VOTER, VOTER_WORDS, VOTER_POLLS = 0.55, 0.6, 0.3
# A statement's own appeal, and that from its text, its text within its question, and its author:
STATEMENT, TEXT, TEXT_IN_QUESTION, AUTHOR, AUTHOR_WORDS = 0.5, 0.6, 0.5, 0.2, 0.35
# How a kind of voter takes to a kind of statement; one voter to a kind; a kind to one statement:
KINDS, OWN_TASTE, OWN_SIDE = 0.9, 0.35, 0.45
# One voter's lean on a question; liking for texts and authors like oneself; camps seen in the votes alone:
QUESTION, LIKENESS, UNSPOKEN = 0.5, 1.0, 0.45
#: The dimensions of a kind of statement, of a side, of unspoken camps, and of the model that results.
KIND_RANK, SIDE_RANK, UNSPOKEN_RANK, RANK = 48, 12, 2, 16
STEPS = 80
_OVERALL = 3.0


@dataclass(frozen=True, eq=False)
class _Side:
    """Columns of the voters' or statements' vectors: `features` times `width` columns of weights.

    With no width they are the features themselves. With `shared`, they are all scaled by one weight.
    """

    features: Floats | sparse.csr_array
    width: int = 0
    shared: bool = False

    @property
    def size(self) -> int:
        return self.features.shape[1] * self.width + self.shared

    def columns(self, weights: Floats) -> Floats:
        if self.width:
            return self.features @ weights.reshape(-1, self.width)
        return self.features * weights if self.shared else self.features

    def slope(self, residuals: sparse.sparray, opposite: Floats) -> Floats:
        if not self.size:
            return np.zeros(0, np.float32)
        pull = residuals @ opposite
        return (self.features.T @ pull).ravel() if self.width else np.array([np.vdot(self.features, pull)])


def fit_text_model(scenario: Scenario, votes: Votes, quick: bool = False) -> VoteModel:
    """`votes` have a column for each candidate. The model also has one for each statement set aside."""
    if scenario.aside_votes is not None:
        struck = np.array([each.reason in ("excluded", "moderated") for each in scenario.set_aside])
        votes = votes.beside(scenario.aside_votes.where(~struck[scenario.aside_votes.statement]))
        aside = tuple(each.statement for each in scenario.set_aside)
        scenario = replace(scenario, statements=(*scenario.statements, *aside))
    seen = Observations((votes.n, votes.m), votes.participant, votes.statement, votes.value == AGREE)
    with one_thread_each():
        people, statements = _most_likely(seen, _terms(features_of(scenario)), STEPS // (1 + quick))
        return _with_doubts(seen, people, statements)


def _terms(known: TextFeatures) -> list[tuple[_Side, _Side]]:
    words, polls, texts = known.words[:-1], known.polls[:-1], known.texts
    their_words, their_polls = known.words[known.authors], known.polls[known.authors]
    n, m = len(words), len(texts)

    def own(count: int, spread: float) -> sparse.csr_array:
        return sparse.eye_array(count, dtype=np.float32, format="csr") * np.float32(spread)

    def beside(*parts: Floats | sparse.csr_array) -> sparse.csr_array:
        return sparse.hstack([sparse.csr_array(part) for part in parts], "csr", np.float32)

    asked = np.eye(known.questions.max() + 1, dtype=np.float32)[known.questions]
    wrote = own(n + 1, AUTHOR)[known.authors][:, :n]
    appeal = beside(
        np.full((m, 1), _OVERALL), QUESTION * asked, own(m, STATEMENT), wrote, TEXT * texts,
        AUTHOR_WORDS * their_words, AUTHOR * their_polls,
        *(TEXT_IN_QUESTION * texts * each[:, None] for each in asked.T),
    )  # fmt: skip
    voter = np.hstack([0.7 * words, 0.7 * polls])
    kind = principal(np.hstack([0.75 * texts, 0.4 * their_words, 0.55 * their_polls, 0.3 * asked]), KIND_RANK)
    side = principal(voter, SIDE_RANK)
    ones = np.ones((max(n, m), 1), np.float32)
    return [
        (_Side(beside(own(n, VOTER), VOTER_WORDS * words, VOTER_POLLS * polls), 1), _Side(ones[:m])),
        (_Side(ones[:n]), _Side(appeal, 1)),
        (_Side(own(n, QUESTION), asked.shape[1]), _Side(asked)),
        (_Side(beside(own(n, OWN_TASTE), KINDS * voter), kind.shape[1]), _Side(kind)),
        (_Side(side), _Side(own(m, OWN_SIDE), side.shape[1])),
        (_Side(LIKENESS * words, shared=True), _Side(texts + their_words)),
        (_Side(LIKENESS * polls, shared=True), _Side(their_polls)),
        (_Side(own(n, 1.0), UNSPOKEN_RANK), _Side(own(m, UNSPOKEN), UNSPOKEN_RANK)),
    ]


def _most_likely(seen: Observations, terms: list[tuple[_Side, _Side]], steps: int) -> tuple[Floats, Floats]:
    """The voters' and the statements' vectors at the posterior's mode. Every weight is standard normal."""
    sides = [side for term in terms for side in term]
    ends = np.cumsum([side.size for side in sides])

    def columns(weights: Floats) -> list[Floats]:
        parts = np.split(weights.astype(np.float32), ends[:-1])
        return [side.columns(part) for side, part in zip(sides, parts, strict=True)]

    def loss(weights: Floats) -> tuple[float, Floats]:
        found = columns(weights)
        log_odds = seen.products(np.hstack(found[::2]), np.hstack(found[1::2]))
        residuals = seen.matrix(logistic(log_odds) - seen.yes)
        # Sides come in pairs, the voters' first.
        slopes = [s.slope(residuals.T if at % 2 else residuals, found[at ^ 1]) for at, s in enumerate(sides)]
        misfit = (np.logaddexp(0, log_odds) - seen.yes * log_odds).sum(dtype=float)
        return misfit + weights @ weights / 2, np.concatenate(slopes) + weights

    start = 0.05 * np.random.default_rng(0).standard_normal(ends[-1])
    settings = {"maxiter": steps, "maxcor": 5, "ftol": 1e-5}
    found = columns(minimize(loss, start, jac=True, method="L-BFGS-B", options=settings).x)
    return np.hstack(found[::2]), np.hstack(found[1::2])


def _with_doubts(seen: Observations, people: Floats, statements: Floats) -> VoteModel:
    """The strongest directions of the fit, with each vector as unsure as its own votes leave it.

    A voter's vector is their tastes, their lean, and 1. A statement's is its sides, 1, and its appeal.
    """
    chances = logistic(seen.products(people, statements))
    information = seen.matrix(chances * (1 - chances))
    usual, common = people.mean(axis=0), statements.mean(axis=0)
    tastes, spread = np.linalg.qr(people - usual)
    turn, strength, sides = np.linalg.svd(spread @ (statements - common).T, full_matrices=False)
    root, rank = len(people) ** 0.5, min(RANK, len(strength))
    tastes, sides = tastes @ turn[:, :rank] * root, sides[:rank].T * strength[:rank] / root
    rows = np.column_stack([tastes, (people - usual) @ common, np.ones(len(people))])
    columns = np.column_stack([sides, np.ones(len(statements)), statements @ usual])
    # What the features' weights leave unsure is counted as part of each one's own spread.
    side_variance = [OWN_SIDE**2 / rank] * rank
    row_variances = [*[OWN_TASTE**2] * rank, VOTER**2 + VOTER_WORDS**2 / 2, 0]
    column_variances = [*side_variance, 0, STATEMENT**2 + (TEXT**2 + TEXT_IN_QUESTION**2) / 2]
    return VoteModel(
        _gaussians(rows, np.array(row_variances), information @ columns**2),
        _gaussians(columns, np.array(column_variances), information.T @ rows**2),
        None,
    )


def _gaussians(means: Floats, before: Floats, information: Floats) -> Gaussians:
    variances = before / (1 + before * information)
    return Gaussians(
        means.astype(np.float32), (variances[..., None] * np.eye(len(before))).astype(np.float32)
    )
