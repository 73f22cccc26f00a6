"""Everything that a user can set for a run, checked once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.core.errors import InputError
from fairslate.core.options import keywords_of
from fairslate.core.queries import Process
from fairslate.core.scenario import Scenario
from fairslate.models import Ledger, ModelSettings
from fairslate.oracles.generative.settings import GenerationSettings, take_model_options
from fairslate.pipeline.naming import Ids, ids_in
from fairslate.report.language import Language, open_language

# With a budget of words, a model writes for one group for each this many.
_WORDS_A_GROUP = 15


@dataclass(frozen=True, eq=False)
class RunOptions:
    """`procedure` holds the process and the quota. `ledger` counts what the run's models are asked.

    With `strict`, the slate's near-duplicates may challenge it in the audit. With `local_models`, small
    models read a survey's written answers, for or against the `proposal`. The report's `language` is that of
    the statements if it is None.
    """

    procedure: Procedure
    seed: int = 0
    strict: bool = False
    model: ModelSettings = field(default_factory=ModelSettings)
    generation: GenerationSettings = field(default_factory=GenerationSettings)
    ledger: Ledger = field(default_factory=Ledger)
    local_models: bool = True
    proposal: str = ""
    language: Language | None = None


def run_options(
    scenario: Scenario,
    k: int,
    process: str | Process,
    keywords: Iterable[str],
    *,
    words: int | None = None,
    pin: Ids = (),
    fill: bool = True,
    seed: int = 0,
    strict: bool = False,
    local_models: bool = True,
    proposal: str | None = None,
    language: str | Path | None = None,
    **settings: Any,
) -> RunOptions:
    """The options that these arguments stand for. A misspelt setting is matched against `keywords` too."""
    settings = {name: value for name, value in settings.items() if value is not None}
    pins = tuple(dict.fromkeys(ids_in(scenario, [pin] if isinstance(pin, int) else pin or ())))
    if words is not None:
        if isinstance(words, bool) or not isinstance(words, Integral) or not 1 <= words <= 10**6:
            raise InputError(f"[[--words]] must be a whole number from 1 to 1,000,000, not {words!r}.")
        if (k, process) != (5, "balanced") or "sample_size" in settings:
            raise InputError(
                "[[--words]] has its own process, and no seats. "
                "Drop [[-k]], [[--process]] and [[--sample-size]]."
            )
        if pins:
            raise InputError("[[--pin]] gives a seat, and [[--words]] has none. Use [[-k]].")
        k, words = min(scenario.n, 20, max(1, words // _WORDS_A_GROUP)), int(words)
    check_seats(k, scenario.n)
    if len(pins) > k:
        raise InputError(f"[[--pin]] names {len(pins)} statements for {k} seats. Raise [[-k]].")
    model, generation = take_model_options(settings)
    procedure = Procedure(k, process, fill, settings=settings, pins=pins, words=words)
    procedure.check([*keywords, *keywords_of(ModelSettings, GenerationSettings)])
    return RunOptions(
        procedure,
        seed,
        strict,
        model,
        generation,
        model.open_ledger(),
        local_models,
        (proposal or "").strip(),
        None if language is None else open_language(language),
    )
