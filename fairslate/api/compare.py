"""Read which of two options each text prefers, and what a group prefers."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from fairslate.analysis.comparison.reading import Job
from fairslate.analysis.comparison.result import ComparisonResult
from fairslate.analysis.comparison.sources import read_material, read_training, texts_of
from fairslate.api import writers
from fairslate.core.errors import InputError
from fairslate.core.options import (
    gathered,
    given,
    keywords_of,
    refuse_unknown,
)
from fairslate.core.scenario import Scenario
from fairslate.models import Client, CostEstimate, ModelSettings, connect
from fairslate.preferences.methods import MethodPlan
from fairslate.preferences.settings import MethodSettings
from fairslate.preferences.stated import stances, with_stances
from fairslate.scenarios.readers.comparisons import Columns
from fairslate.scenarios.readers.comparisons_options import read_options
from fairslate.scenarios.readers.options import SAVED_AS, ReadOptions


def compare(
    source: Any,
    method: Any = "linear",
    *,
    train: Any = None,
    options: Any = None,
    members: Sequence[Any] | str = (),
    teacher: Any = None,
    folds: int | None = None,
    sample: int | None = None,
    save_model: str | Path | None = None,
    text_column: str | None = None,
    a_column: str | None = None,
    b_column: str | None = None,
    label_column: str | None = None,
    participant_column: str | None = None,
    skip_question: Sequence[str] = (),
    **settings: Any,
) -> Any:
    """Say whether each text prefers A, prefers B, likes them equally or states no preference.

    Args:
        source: a table or DataFrame of texts with two options each. With `options`, anything that
            `fairslate.load` reads, or a `Scenario`.
        method: a name, a saved model's folder, a function `(text, a, b)`, or an object with `judge`.
        train: a table of labelled texts to learn from.
        options: a file, list or mapping of options and their aliases. The result then has a `group`.
        members: the methods of an `ensemble`.
        teacher: a method whose answers on `train` are learnt in place of its labels.
        folds: cross-validate on the source's own labels.
        sample: ask about this many rows, drawn at random.
        save_model: a folder for the trained model.
        settings: the command line's other options, such as `seed`, `domain`, `both_orders`, `llm`,
            `base_url`, `max_calls` and `encoding`.

    Returns:
        A `ComparisonResult`, or with `dry_run` an estimate of the calls and tokens.

    >>> import pandas as pd
    >>> texts = pd.DataFrame({"text": ["Tea is much nicer than coffee."], "a": ["coffee"], "b": ["tea"]})
    >>> compare(texts).preferences
    [<Preference.B: 'b'>]
    """
    refuse_unknown(settings, [*keywords_of(MethodSettings, ModelSettings), *SAVED_AS])
    method_settings, model = gathered(MethodSettings, settings), gathered(ModelSettings, settings)
    ledger = model.open_ledger()
    client = cache(lambda: connect(model, ledger))
    parts = _parts(method, members, model)
    recipe = MethodPlan.of(parts, method_settings, client)
    teaching = None if teacher is None else MethodPlan.of([teacher], method_settings, client)
    prompts = recipe.prompts or bool(teaching and teaching.prompts)
    _check_model(prompts, model)

    columns = Columns(text_column, a_column, b_column, label_column)
    listed = None if options is None else read_options(options)
    table = given(ReadOptions, settings)
    survey = {"text_column": text_column, "participant_column": participant_column, **table}
    load = partial(_load_texts, skip_question=skip_question, **survey)
    material = read_material(source, listed, columns, ReadOptions(**table), load)
    examples, training_notes = (None, ()) if train is None else read_training(train, listed, columns)
    teacher_name = (
        f"{_name(teacher)} with {_name(model.llm)}" if teaching and teaching.prompts else _name(teacher)
    )
    folder = None if save_model is None else Path(save_model)
    job = Job(material.rows, recipe, examples, teaching, teacher_name, folds, sample, folder)
    if model.dry_run:
        return job.estimate()

    reading = job.run()
    return ComparisonResult(
        material.name,
        f"ensemble of {', '.join(map(_name, parts))}" if method == "ensemble" else _name(method),
        method_settings.seed,
        reading,
        ledger,
        _name(model.llm) if prompts else None,
        material.group(reading),
        (*material.notes, *training_notes),
        writer=writers.COMPARISON,
    )


def with_preferences(
    scenario: Scenario, options: Any, method: Any = None, client: Client | None = None, *, seed: int = 0
) -> Scenario:
    """The scenario, with the preferences in each participant's texts added to their implicit persona.

    `method` is as for `compare`, and `linear` by default. The prompting methods ask `client`.
    """
    reading = _persona_job(scenario, options, method, client, seed).run()
    unread = sum(judgement.preference is None for judgement in reading.judgements)
    found = stances(reading.comparisons, reading.judgements)
    return with_stances(scenario, found, f"the method {_name(method or 'linear')}", unread)


def preference_estimate(scenario: Scenario, options: Any, method: Any = None) -> CostEstimate:
    """What `with_preferences` would ask of a language model."""
    return _persona_job(scenario, options, method, None, 0).estimate()


def _persona_job(scenario: Scenario, options: Any, method: Any, client: Client | None, seed: int) -> Job:
    # With no client, `connect` raises the error that says how to name a model.
    recipe = MethodPlan.of(
        [method or "linear"], MethodSettings(seed=seed), lambda: client or connect(ModelSettings())
    )
    return Job(texts_of(scenario, read_options(options)).rows, recipe)


def _load_texts(source: Any, **options: Any) -> Scenario:
    from fairslate.api.load import load

    # Someone who wrote a comment has a say here, however few votes they cast.
    return load(source, min_votes=0, **options)


def _parts(method: Any, members: Sequence[Any] | str, model: ModelSettings) -> list[Any]:
    parts = (
        [name.strip() for name in members.split(",") if name.strip()]
        if isinstance(members, str)
        else [*members]
    )
    if method != "ensemble":
        if parts:
            raise InputError("--members lists the methods of an ensemble. Add --method ensemble.")
        return [method]
    if not parts and model.llm is not None:
        return ["linear", "few-shot", "few-shot-long"]
    if len(parts) < 2:
        raise InputError("An ensemble needs --llm, or two or more --members, such as linear,encoder.")
    return parts


def _check_model(prompts: bool, model: ModelSettings) -> None:
    if prompts and model.llm is None and not model.dry_run:
        raise InputError(
            "This method asks a language model. Give --llm provider:model, or use --method linear."
        )
    if model.llm is not None and not prompts:
        raise InputError(
            "This method asks no language model, so --llm would do nothing. Use --method few-shot, or "
            "--teacher few-shot to learn from the model's labels."
        )


def _name(thing: Any) -> str:
    """For reports, which are shared, and so show a folder's name and not its path."""
    if isinstance(thing, str | os.PathLike):
        return Path(thing).resolve().name if os.path.isdir(thing) else str(thing)  # noqa: PTH112
    return str(getattr(thing, "__name__", type(thing).__name__))
