"""Read which of two options each text prefers, and what a group prefers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.options import (
    build_options,
    keywords_for,
    keywords_of,
    refuse_unknown,
)
from fairslate.core.scenario import Scenario
from fairslate.models import ModelSettings, connect
from fairslate.preferences.methods import MethodPlan
from fairslate.preferences.option_list import read_options
from fairslate.preferences.outputs import save_comparison
from fairslate.preferences.personae import name_of
from fairslate.preferences.reading import Job
from fairslate.preferences.result import ComparisonResult
from fairslate.preferences.settings import MethodSettings
from fairslate.preferences.sources import read_material, read_training
from fairslate.preferences.table import Columns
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
    method_settings, model = build_options(MethodSettings, settings), build_options(ModelSettings, settings)
    ledger = model.open_ledger()
    client = cache(lambda: connect(model, ledger))
    parts = _parts(method, members, model)
    recipe = MethodPlan.of(parts, method_settings, client)
    teaching = None if teacher is None else MethodPlan.of([teacher], method_settings, client)
    prompts = recipe.prompts or bool(teaching and teaching.prompts)
    _check_model(prompts, model)

    columns = Columns(text_column, a_column, b_column, label_column)
    listed = None if options is None else read_options(options)
    table = keywords_for(ReadOptions, settings)
    survey = {"text_column": text_column, "participant_column": participant_column, **table}
    load = partial(_load_texts, skip_question=skip_question, **survey)
    material = read_material(source, listed, columns, ReadOptions(**table), load)
    examples, training_notes = (None, ()) if train is None else read_training(train, listed, columns)
    teacher_name = (
        f"{name_of(teacher)} with {name_of(model.llm)}" if teaching and teaching.prompts else name_of(teacher)
    )
    folder = None if save_model is None else Path(save_model)
    job = Job(material.rows, recipe, examples, teaching, teacher_name, folds, sample, folder)
    if model.dry_run:
        return job.estimate()

    reading = job.run()
    return ComparisonResult(
        material.name,
        f"ensemble of {', '.join(map(name_of, parts))}" if method == "ensemble" else name_of(method),
        method_settings.seed,
        reading,
        ledger,
        name_of(model.llm) if prompts else None,
        material.group(reading),
        (*material.notes, *training_notes),
        writer=save_comparison,
    )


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
            raise InputError("[[--members]] lists the methods of an ensemble. Add [[--method]] ensemble.")
        return [method]
    if not parts and model.llm is not None:
        return ["linear", "few-shot", "few-shot-long"]
    if len(parts) < 2:
        raise InputError("An ensemble needs [[--llm]], or two or more [[--members]], such as linear,encoder.")
    return parts


def _check_model(prompts: bool, model: ModelSettings) -> None:
    if prompts and model.llm is None and not model.dry_run:
        raise InputError(
            "This method asks a language model. Give [[--llm provider:model]], or use [[--method linear]]."
        )
    if model.llm is not None and not prompts:
        raise InputError(
            "This method asks no language model, so [[--llm]] would do nothing. "
            "Use [[--method]] few-shot, or "
            "[[--teacher]] few-shot to learn from the model's labels."
        )
