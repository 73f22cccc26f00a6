"""Tell which kind of evidence a run rests on, and gather it."""

from dataclasses import replace
from types import ModuleType

from fairslate.analysis.slates.blocs import find_blocs, with_blocs
from fairslate.core.scenario import Scenario
from fairslate.core.weights import whole
from fairslate.models import CostEstimate
from fairslate.pipeline.evidence import votes
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions


def gather_evidence(scenario: Scenario, options: RunOptions, *, write: bool = True) -> Evidence:
    """The statements on offer, with everyone's approval of each. Without `write`, a model only predicts."""
    if scenario.weights is not None and whole(scenario.weights) is None:  # They are all equal.
        scenario = replace(scenario, weights=None)
    evidence = (_kind(scenario, options) if write else votes).gather(scenario, options)
    blocs = find_blocs(evidence.scenario, evidence.vote_model)
    return replace(evidence, pool=with_blocs(evidence.pool, blocs), blocs=blocs)


def estimate_cost(scenario: Scenario, options: RunOptions) -> CostEstimate:
    """What `gather_evidence` would ask of language models, worked out without sending anything."""
    return _kind(scenario, options).estimate(scenario, options)


def _kind(scenario: Scenario, options: RunOptions) -> ModuleType:
    """A module with `gather` and `estimate`. Those that load models are imported only when needed."""
    if options.model.llm is not None:
        from fairslate.pipeline.evidence import written

        return written
    if scenario.sampled and scenario.votes and options.generation.proxy in (None, "votes"):
        from fairslate.pipeline.evidence import thin_votes

        return thin_votes
    if options.generation.judge is not None and options.generation.proxy != "entailment":
        from fairslate.pipeline.evidence import own_words

        return own_words
    return votes
