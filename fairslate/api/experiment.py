"""Run a named study, or one's own."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.files import check_writable
from fairslate.core.names import choose
from fairslate.core.scenario import Scenario
from fairslate.experiments import STUDIES
from fairslate.experiments.result import ExperimentResult
from fairslate.experiments.settings import settings_from
from fairslate.experiments.study import Dataset, Lab, Study
from fairslate.models.settings import ModelSettings

STORE = "cells.jsonl"
Input = str | os.PathLike[str] | Scenario
Reader = Callable[[Path], Scenario] | None


def experiment(
    name: str | Study,
    inputs: Input | Iterable[Input] = (),
    *,
    settings: Mapping[str, Any] | None = None,
    quick: bool = False,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    llm: Any = None,
    read: Reader = None,
    **model_options: Any,
) -> Any:
    """Run a study on its own worlds, or on `inputs` (paths or scenarios) if it takes any.

    It returns an `ExperimentResult` or, with `dry_run=True`, a `CostEstimate`.

    `settings` overrides the study's defaults. With `out`, cells are kept there as they finish, a
    second call resumes from them, and the result is saved. `workers` and `scheduler` are as in `sweep`.
    `llm` is a model's name or a LangChain chat model, and other keywords, such as `base_url`, go with it.
    `read` reads paths in place of `load`.
    """
    study, chosen = study_and_settings(name, settings or {}, quick)
    model = llm if isinstance(llm, ModelSettings) else ModelSettings(llm, **model_options)
    if out is not None and not model.dry_run:
        check_writable(Path(out))
    datasets = _datasets(study, inputs, model, read)
    lab = Lab(datasets, seed, quick, model, workers, scheduler, None if out is None else Path(out) / STORE)
    title = name if isinstance(name, str) else "study"
    if model.dry_run:
        if study.estimate is None:
            advice = "Cap its cost with [[--max-calls]]." if study.model else "It asks no model."
            raise InputError(f"{title} has no [[--dry-run]]. {advice}")
        return study.estimate(chosen, lab)
    result = ExperimentResult(title, study.question, chosen, study.run(chosen, lab), lab)
    if out is not None:
        result.save(Path(out))
    return result


def study_and_settings(name: str | Study, overrides: Mapping[str, Any], quick: bool) -> tuple[Study, Any]:
    study = choose("experiment", name, STUDIES)
    if not isinstance(study, Study):
        raise InputError(f"An experiment is a name or a Study, not {type(study).__name__}.")
    return study, settings_from(study.settings, {**(study.quick if quick else {}), **overrides})


def _datasets(
    study: Study, inputs: Input | Iterable[Input], model: ModelSettings, read: Reader
) -> list[Dataset]:
    sources = [inputs] if isinstance(inputs, str | os.PathLike | Scenario) else list(inputs)
    if model.llm is not None and not study.model:
        raise InputError("This study asks no language model. Leave out [[--llm]].")
    if sources and not study.inputs:
        raise InputError("This study builds its own instances and takes no input. Leave it out.")
    datasets, seen = [], Counter[str]()
    for source in sources:
        if isinstance(source, Scenario):
            name, scenario = source.source.title or "data", source
        else:
            from fairslate.api.load import load

            name, scenario = Path(source).resolve().name, (read or load)(Path(source))
        seen[name] += 1
        datasets.append(Dataset(name if seen[name] == 1 else f"{name} ({seen[name]})", scenario))
    return datasets
