"""A twin of a real conversation: any number of people drawn from its fitted vote model."""

from dataclasses import dataclass, replace

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.scenario import Scenario
from fairslate.core.votes import Votes
from fairslate.oracles.proxies.votes.pools import model_of
from fairslate.oracles.proxies.votes.vote_model import VoteModel
from fairslate.scenarios.synthetic.population import Catalogue, Population, cluster


@dataclass(frozen=True, eq=False)
class Original:
    """A conversation with its vote model and its camps, which stay the same for every twin."""

    scenario: Scenario
    model: VoteModel
    camp: Integers
    camp_names: tuple[str, ...]

    @classmethod
    def of(cls, scenario: Scenario, clusters: int = 3) -> "Original":
        scenario = as_votes(scenario)
        model = model_of(scenario)
        assert model is not None
        return cls(scenario, model, *cluster(model.positions(), clusters))

    def twin(self, n: int, rng: np.random.Generator) -> Population:
        """Each twin is a plausible version of a real participant, and each statement of a real one.

        Drawing from the posteriors, and not taking their means, keeps the spread of real opinions.
        """
        real = np.resize(rng.permutation(self.scenario.n), n)
        factors = self.model.participants[real].draw(rng)
        return self.population(real, factors, self.model.statements[: self.scenario.m].draw(rng))

    def population(self, real: Group, factors: Floats, statements: Floats) -> Population:
        """People who stand for the participants `real`, from their vectors and those of the statements."""
        scenario, factors, statements = self.scenario, factors[:, :-1].astype(float), statements.astype(float)
        turn = _into_opinion_space(statements[:, :-1])
        opinions, weights = factors @ turn, statements[:, :-1] @ np.linalg.inv(turn).T
        texts = [statement.text for statement in scenario.statements]
        attributes = {a.name: np.array([*a.values, ""])[a.codes[real]] for a in scenario.attributes}
        return Population(
            opinions,
            self.camp[real],
            self.camp_names,
            Catalogue.over(opinions, texts, weights, statements[:, -1]),
            fuzz=1.0,
            attributes=attributes,
            question=scenario.source.title,
            credit=scenario.source.attribution,
        )


def as_votes(scenario: Scenario) -> Scenario:
    """Complete ballots as the votes of up to 20,000 people. Any other scenario stays as it is."""
    if scenario.ballots is None:
        return scenario
    scenario = scenario.among(np.arange(scenario.n)[:: -(-scenario.n // 20_000)])
    assert scenario.ballots is not None
    votes = Votes.from_matrix(np.where(bits.unpack(scenario.ballots, scenario.n).T, 1, -1))
    return replace(scenario, ballots=None, votes=votes, set_aside=(), aside_votes=None)


def _into_opinion_space(loadings: Floats) -> Floats:
    """Coordinates in which distance is the difference in log odds, scaled to a polarisation of about 1."""
    strength, axes = np.linalg.eigh(loadings.T @ loadings)
    return (axes * np.sqrt(np.maximum(strength / strength.sum(), 1e-9)))[:, ::-1]
