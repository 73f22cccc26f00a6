"""Evidence from real votes, with a proxy for those that were not cast."""

from fairslate.core.scenario import Scenario
from fairslate.models import CostEstimate
from fairslate.oracles.proxies.votes.pools import model_of, pool_of
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions


def gather(scenario: Scenario, options: RunOptions) -> Evidence:
    """The scenario's own statements, with each unseen vote predicted."""
    model = model_of(scenario)
    return Evidence(scenario, pool_of(scenario, model), model)


def estimate(scenario: Scenario, options: RunOptions) -> CostEstimate:
    return CostEstimate()
