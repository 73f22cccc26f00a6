"""One run, from a scenario to its result."""

import logging
from dataclasses import replace

from fairslate.analysis.slates.result import Result
from fairslate.core.errors import ModelError
from fairslate.core.scenario import Scenario
from fairslate.pipeline.assess import assess, assess_without_slate
from fairslate.pipeline.choose import choose_slate
from fairslate.pipeline.evidence.kinds import gather_evidence
from fairslate.pipeline.options import RunOptions


def run_steps(scenario: Scenario, options: RunOptions) -> Result:
    """Gather the evidence, let the moderator choose, and assess the slate. `Result.save` writes it.

    A survey with no votes gets a slate from the local judge. If that cannot be had, it gets no slate.
    """
    voted = scenario.real_votes is not None or scenario.ballots is not None
    named = (options.model.llm, options.generation.judge, options.generation.proxy)
    if voted or not scenario.questions or any(each is not None for each in named):
        return _choose_and_assess(scenario, options)
    if scenario.answers and options.local_models:
        try:
            judged = replace(options, generation=replace(options.generation, judge="local"))
            return _choose_and_assess(scenario, judged)
        except ModelError as error:
            logging.getLogger("fairslate").warning(f"{str(error).split('. ')[0]}. No slate can be chosen.")
    return assess_without_slate(scenario, options)


def _choose_and_assess(scenario: Scenario, options: RunOptions) -> Result:
    evidence = gather_evidence(scenario, options)
    return assess(evidence, choose_slate(evidence, options), options)
