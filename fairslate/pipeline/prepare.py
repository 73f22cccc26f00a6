"""Ready a scenario for a run: mask its personal details, and add pins, embeddings and preferences."""

from dataclasses import replace
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.keypoints.edits import read_withheld
from fairslate.models import CostEstimate, connect
from fairslate.models.embeddings import open_embeddings
from fairslate.pipeline.naming import with_candidates
from fairslate.pipeline.options import RunOptions
from fairslate.privacy.withholding import protect_texts


def prepare_scenario(
    scenario: Scenario, options: RunOptions, embeddings: Any, compared: Any, method: Any, withhold: Any
) -> tuple[Scenario, CostEstimate]:
    """The scenario to run on and, in a dry run, what reading its preferences would cost.

    `compared` lists options, between which `method` reads the preferences in people's texts.
    """
    scenario = protect_texts(scenario, read_withheld(withhold))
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
