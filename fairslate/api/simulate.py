"""`fairslate.simulate`: run a scenario, or a sweep of them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairslate.analysis.rounds.report import save_simulation
from fairslate.analysis.rounds.result import Simulation
from fairslate.core.errors import InputError
from fairslate.models import CostEstimate, ModelSettings
from fairslate.oracles.proxies.opinions.recipe import RECIPES
from fairslate.simulation.consultation.design import Design
from fairslate.simulation.consultation.design_file import load_design
from fairslate.simulation.consultation.in_character import ModelVoice
from fairslate.simulation.consultation.model import Consultation
from fairslate.simulation.consultation.study import make_quick, run_study, runs_of

Source = Design | Mapping[str, Any] | str | Path


def simulate(
    scenario: Source,
    settings: Mapping[str, Any] | None = None,
    *,
    quick: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    store: str | Path | None = None,
    llm: Any = None,
    **model_options: Any,
) -> Any:
    """Simulate a consultation, and return a `Simulation`.

    Args:
        scenario: a TOML file, the name of an example, or the same tables as dictionaries. Wherever they
            take a name, they also take your own function, object or subclass.
        settings: changes by dotted key, such as `{"moderator.k": 4, "sweep.rounds": [2, 8]}`.
        quick: cut the people, rounds, seeds and sweep down to what takes seconds.
        workers, scheduler, store: where runs go, and a file to resume them from, as in `fairslate.sweep`.
        llm: a language model that plays the participants. Other keywords, such as `base_url`, go with it.
            With `dry_run=True` nothing is sent, and the result is a `CostEstimate`.
    """
    design = load_design(scenario, settings)
    design = make_quick(design) if quick else design
    model = llm if isinstance(llm, ModelSettings) else ModelSettings(llm, **model_options)
    if model.dry_run:
        return _estimate(design, model)
    voice = None if model.llm is None else ModelVoice(model)
    if voice and (scheduler is not None or store is not None or workers not in (None, 1)):
        raise InputError(
            "With [[--llm]], runs stay in one process and resume from its cache. "
            "Drop [[--workers]], [[--scheduler]] and [[--store]]."
        )
    if quick and workers is None and scheduler is None:
        workers = 1  # Starting processes takes longer than the runs do.
    runs = run_study(design, workers=workers, scheduler=scheduler, store=store, voice=voice)
    return Simulation(
        design,
        runs.rows,
        runs.model,
        runs.pictured,
        runs.failures,
        quick,
        voice.ledger if voice else None,
        writer=save_simulation,
    )


def _estimate(design: Design, model: ModelSettings) -> CostEstimate:
    """What `simulate` would ask of a language model."""
    if model.llm is None:
        return CostEstimate()
    voice, total = ModelVoice(model), CostEstimate()
    for run in runs_of(design)[:: design.repeats]:
        for proxy in (run.design.oracles.approval, run.design.population.proxy):
            if isinstance(proxy, str) and proxy in (*RECIPES, "yes-no", "rating", "hybrid"):
                raise InputError(
                    f"[[--dry-run]] cannot count the calls of the proxy {proxy!r}. "
                    "Cap them with [[--max-calls]]."
                )
        each = voice.estimate(Consultation(run.design, rng=run.design.seed))
        total = replace(sum([each] * design.repeats, total), samples=each.samples)
    return total
