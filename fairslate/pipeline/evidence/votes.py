"""Evidence from real votes, with a proxy for those that were not cast."""

from fairslate.core.scenario import Scenario
from fairslate.models import CostEstimate
from fairslate.oracles.generative.judges import context_for
from fairslate.oracles.proxies import open_proxy
from fairslate.oracles.proxies.forecast import fill_votes
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions


def gather(scenario: Scenario, options: RunOptions) -> Evidence:
    """The scenario's own statements, with each unseen vote predicted by the chosen proxy."""
    settings = options.generation
    if scenario.ballots is not None and scenario.m:
        return Evidence(scenario, scenario.ballot_pool)
    context = context_for(scenario, options.model, settings, options.ledger, options.seed)
    forecast = fill_votes(settings.proxy, context, settings.most_asked(options.model))
    return Evidence(forecast.scenario, forecast.pool(), forecast.model, forecast=forecast)


def estimate(scenario: Scenario, options: RunOptions) -> CostEstimate:
    context = context_for(scenario, options.model, options.generation, options.ledger, options.seed)
    proxy = open_proxy(options.generation.proxy, context)
    return proxy.estimate_new() if hasattr(proxy, "estimate_new") else CostEstimate()
