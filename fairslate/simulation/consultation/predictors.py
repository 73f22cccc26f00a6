"""The approval oracles that a simulated moderator can be given, sound or faulty."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fairslate.agents.belief import Predictor
from fairslate.core.arrays import Flags, Floats, Group
from fairslate.core.persona import Shown
from fairslate.core.scenario import Scenario
from fairslate.core.votes import Votes
from fairslate.models import Client
from fairslate.oracles.proxies import ProxyContext
from fairslate.oracles.proxies.forecast import fill_votes
from fairslate.oracles.proxies.votes.vote_model import VoteModel, fit_vote_model
from fairslate.simulation.consultation.design import OracleDesign
from fairslate.simulation.consultation.truth import Truth

#: The scenario that these votes of these accounts make, with the statements and the voters' attributes.
Known = Callable[[Votes, Group], Scenario]


no_model = ProxyContext.connect


def build_predictor(
    design: OracleDesign,
    truth: Truth,
    accounts: int,
    rng: np.random.Generator,
    known: Known,
    connect: Callable[[], Client] = no_model,
) -> Predictor:
    """The oracle or proxy that `design` names, with its faults. Only `exact` ever looks at opinions."""
    fitted = FittedVotes(known, Shown(design.persona))
    named: dict[str, Predictor] = {
        "vote-model": fitted,
        "votes": fitted,
        "votes-only": lambda votes, voters: np.zeros((votes.m, votes.n), np.float32),
        "exact": lambda votes, voters: _clairvoyant(truth, voters),
        "garbage": lambda votes, voters: rng.random((votes.m, votes.n), np.float32),
    }
    predict = named.get(design.approval) if isinstance(design.approval, str) else design.approval
    if predict is None or hasattr(predict, "chances"):
        predict = partial(_ask_proxy, design.approval, design.persona, known, connect)
    if design.biased_against is not None:
        group = np.zeros(accounts, np.bool_)
        group[: truth.population.n] = truth.population.members(
            design.biased_against, "oracles.biased_against"
        )
        predict = stereotyping(predict, group, group & (rng.random(accounts) < design.bias))
    return noisy(predict, design.noise, rng) if design.noise else predict


class FittedVotes:
    """The vote model, refitted each round from where the last fit ended."""

    def __init__(self, known: Known | None = None, shown: Shown = Shown.BOTH) -> None:
        self._known, self._shown = known, shown
        self._model: VoteModel | None = None

    def __call__(self, votes: Votes, voters: Group) -> Floats:
        attributes = self._known(votes, voters).attributes if self._known and self._shown.explicit else ()
        model = fit_vote_model(votes, attributes, own_votes=self._shown.implicit, start=self._model)
        self._model = model if self._shown.implicit else None
        return model.chances()


def _ask_proxy(
    choice: object, persona: str, known: Known, connect: Callable[[], Client], votes: Votes, voters: Group
) -> Floats:
    """A proxy of `run`, asked afresh each round, since the personae have grown."""
    scenario = known(votes, voters)
    forecast = fill_votes(choice, ProxyContext(scenario, connect, persona=persona))
    return forecast.chances(np.arange(scenario.m), np.arange(scenario.n))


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
