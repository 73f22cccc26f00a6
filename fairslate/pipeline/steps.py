"""One run, from a scenario to its result."""

from fairslate.analysis.slates.result import Result
from fairslate.core.scenario import Scenario
from fairslate.pipeline.assess import assess
from fairslate.pipeline.choose import choose_slate
from fairslate.pipeline.evidence.kinds import gather_evidence
from fairslate.pipeline.options import RunOptions


def run_steps(scenario: Scenario, options: RunOptions) -> Result:
    """Gather the evidence, let the moderator choose, and assess the slate. `Result.save` writes it."""
    evidence = gather_evidence(scenario, options)
    return assess(evidence, choose_slate(evidence, options), options)
