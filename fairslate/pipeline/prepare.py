"""Ready a scenario for a run: mask its personal details, and add pins, embeddings and preferences."""

from dataclasses import replace
from functools import partial
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.core.text import one_line
from fairslate.keypoints.edits import read_withheld
from fairslate.models import CostEstimate, connect
from fairslate.models.embeddings import open_embeddings
from fairslate.pipeline.naming import with_candidates
from fairslate.pipeline.options import RunOptions
from fairslate.privacy.masking import mask_scenario
from fairslate.text.withheld import Withheld


def withhold_texts(scenario: Scenario, listed: Any) -> Scenario:
    """The scenario, masked, in which the written answers that hold a `listed` text may not be quoted."""
    scenario = mask_scenario(scenario)
    if listed is None:
        return scenario
    source, withheld = scenario.source, read_withheld(listed, scenario.source)
    assert source.masking is not None
    if unused := withheld.unused(each.text for each in scenario.answers):
        raise InputError(f"[[--withhold]]: no written answer holds {one_line(unused[0], 60)!r}.")
    masking = replace(source.masking, may_quote=partial(_is_outside, withheld))
    return replace(scenario, source=replace(source, masking=masking))


def _is_outside(withheld: Withheld, text: str) -> bool:
    return text not in withheld


def prepare_scenario(
    scenario: Scenario, options: RunOptions, embeddings: Any, compared: Any, method: Any
) -> tuple[Scenario, CostEstimate]:
    """The scenario to run on and, in a dry run, what reading its preferences would cost.

    `compared` lists options, between which `method` reads the preferences in people's texts.
    """
    scenario, model = with_candidates(scenario, list(options.procedure.pins)), options.model
    if embeddings is not None:
        scenario = replace(
            scenario, embed=open_embeddings(embeddings, cache=bool(model.cache), base_url=model.base_url)
        )
    if compared is None:
        if method is not None:
            raise InputError("[[--options-method]] needs [[--options]], the list of options to compare.")
        return scenario, CostEstimate()
    from fairslate.preferences.personae import preference_estimate, with_preferences

    cost = preference_estimate(scenario, compared, method) if model.dry_run else CostEstimate()
    if not any(cost.calls):
        client = None if model.llm is None else connect(model, options.ledger)
        scenario = with_preferences(scenario, compared, method, client, seed=options.seed)
    return scenario, cost
