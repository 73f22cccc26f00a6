"""Add the preferences in people's texts to their personae."""

import os
from pathlib import Path
from typing import Any

from fairslate.core.scenario import Scenario
from fairslate.models import Client, CostEstimate, ModelSettings, connect
from fairslate.preferences.methods import MethodPlan
from fairslate.preferences.option_list import read_options
from fairslate.preferences.reading import Job
from fairslate.preferences.settings import MethodSettings
from fairslate.preferences.sources import texts_of
from fairslate.preferences.stated import stances, with_stances


def with_preferences(
    scenario: Scenario, options: Any, method: Any = None, client: Client | None = None, *, seed: int = 0
) -> Scenario:
    """The scenario, with the preferences in each participant's texts added to their implicit persona.

    `method` is as for `compare`, and `linear` by default. The prompting methods ask `client`.
    """
    reading = _persona_job(scenario, options, method, client, seed).run()
    unread = sum(judgement.preference is None for judgement in reading.judgements)
    found = stances(reading.comparisons, reading.judgements)
    return with_stances(scenario, found, f"the method {name_of(method or 'linear')}", unread)


def preference_estimate(scenario: Scenario, options: Any, method: Any = None) -> CostEstimate:
    """What `with_preferences` would ask of a language model."""
    return _persona_job(scenario, options, method, None, 0).estimate()


def _persona_job(scenario: Scenario, options: Any, method: Any, client: Client | None, seed: int) -> Job:
    # With no client, `connect` raises the error that says how to name a model.
    recipe = MethodPlan.of(
        [method or "linear"], MethodSettings(seed=seed), lambda: client or connect(ModelSettings())
    )
    return Job(texts_of(scenario, read_options(options)).rows, recipe)


def name_of(thing: Any) -> str:
    """For reports, which are shared, and so show a folder's name and not its path."""
    if isinstance(thing, str | os.PathLike):
        return Path(thing).resolve().name if os.path.isdir(thing) else str(thing)  # noqa: PTH112
    return str(getattr(thing, "__name__", type(thing).__name__))
