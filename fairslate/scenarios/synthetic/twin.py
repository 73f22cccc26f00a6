"""A twin of a real conversation: any number of people drawn from its fitted vote model."""

from dataclasses import dataclass, replace

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Floats, Integers
from fairslate.core.errors import InputError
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
        if scenario.ballots is not None:
            scenario = scenario.among(np.arange(scenario.n)[:: -(-scenario.n // 20_000)])
            assert scenario.ballots is not None
            votes = Votes.from_matrix(np.where(bits.unpack(scenario.ballots, scenario.n).T, 1, -1))
            scenario = replace(scenario, ballots=None, votes=votes, set_aside=(), aside_votes=None)
        model = model_of(scenario) if scenario.m else None
        if model is None:
            raise InputError("A twin is drawn from votes, and population.source has none on any candidate.")
        return cls(scenario, model, *cluster(model.positions(), clusters))

    def twin(self, n: int, rng: np.random.Generator) -> Population:
        """Each twin is a plausible version of a real participant, and each statement of a real one.

        Drawing from the posteriors, and not taking their means, keeps the spread of real opinions.
        """
        scenario = self.scenario
        real = np.resize(rng.permutation(scenario.n), n)
        factors = self.model.participants[real].draw(rng)[:, :-1].astype(float)
        statements = self.model.statements[: scenario.m].draw(rng).astype(float)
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


def _into_opinion_space(loadings: Floats) -> Floats:
    """Coordinates in which distance is the difference in log odds, scaled to a polarisation of about 1."""
    strength, axes = np.linalg.eigh(loadings.T @ loadings)
    return (axes * np.sqrt(np.maximum(strength / strength.sum(), 1e-9)))[:, ::-1]
