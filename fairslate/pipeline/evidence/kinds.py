"""Tell which kind of evidence a run rests on, and gather it."""

from types import ModuleType

from fairslate.core.scenario import Scenario
from fairslate.models import CostEstimate
from fairslate.pipeline.evidence import votes
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions


def gather_evidence(scenario: Scenario, options: RunOptions) -> Evidence:
    """The statements that compete for the slate, with everyone's approval of each."""
    return _kind(options).gather(scenario, options)


def estimate_cost(scenario: Scenario, options: RunOptions) -> CostEstimate:
    """What `gather_evidence` would ask of language models, worked out without sending anything."""
    return _kind(options).estimate(scenario, options)


def _kind(options: RunOptions) -> ModuleType:
    """A module with `gather` and `estimate`. Those that load models are imported only when needed."""
    if options.model.llm is not None:
        from fairslate.pipeline.evidence import written

        return written
    if options.generation.judge is not None:
        from fairslate.pipeline.evidence import own_words

        return own_words
    return votes
