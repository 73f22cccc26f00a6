"""The approval oracles that a simulated moderator can be given, sound or faulty."""

import numpy as np

from fairslate.agents.belief import Predictor
from fairslate.core.arrays import Flags, Floats, Group
from fairslate.core.votes import Votes
from fairslate.oracles.proxies.votes.vote_model import VoteModel, fit_vote_model
from fairslate.simulation.consultation.design import OracleDesign
from fairslate.simulation.consultation.truth import Truth


def build_predictor(design: OracleDesign, truth: Truth, accounts: int, rng: np.random.Generator) -> Predictor:
    """The oracle that `design` names, with its faults. Only `exact` ever looks at opinions."""
    named: dict[str, Predictor] = {
        "vote-model": FittedVotes(),
        "votes-only": lambda votes, voters: np.zeros((votes.m, votes.n), np.float32),
        "exact": lambda votes, voters: _clairvoyant(truth, voters),
        "garbage": lambda votes, voters: rng.random((votes.m, votes.n), np.float32),
    }
    predict = named[design.approval] if isinstance(design.approval, str) else design.approval
    if design.biased_against is not None:
        group = np.zeros(accounts, np.bool_)
        group[: truth.population.n] = truth.population.members(
            design.biased_against, "oracles.biased_against"
        )
        predict = stereotyping(predict, group, group & (rng.random(accounts) < design.bias))
    return noisy(predict, design.noise, rng) if design.noise else predict


class FittedVotes:
    """The vote model, refitted each round from where the last fit ended."""

    def __init__(self) -> None:
        self._model: VoteModel | None = None

    def __call__(self, votes: Votes, voters: Group) -> Floats:
        self._model = fit_vote_model(votes, start=self._model)
        return self._model.chances()


def _clairvoyant(truth: Truth, voters: Group) -> Floats:
    real = voters < truth.population.n
    return (truth.approvals[:, np.where(real, voters, 0)] & real).astype(np.float32)


def stereotyping(predict: Predictor, group: Flags, misread: Flags) -> Predictor:
    """For each `misread` account, answer as for a voter from outside the group: the proxy mistakes them."""

    def biased(votes: Votes, voters: Group) -> Floats:
        chances = np.array(predict(votes, voters), np.float32)
        mistaken, outsiders = (
            np.flatnonzero(np.isin(voters, np.flatnonzero(misread))),
            np.flatnonzero(~np.isin(voters, np.flatnonzero(group))),
        )
        if len(outsiders):
            chances[:, mistaken] = chances[:, np.resize(outsiders, len(mistaken))]
        return chances

    return biased


def noisy(predict: Predictor, noise: float, rng: np.random.Generator) -> Predictor:
    """Turn each prediction into its opposite with chance `noise`."""

    def flipped(votes: Votes, voters: Group) -> Floats:
        chances = predict(votes, voters)
        return np.where(rng.random(chances.shape, np.float32) < noise, 1 - chances, chances)

    return flipped
