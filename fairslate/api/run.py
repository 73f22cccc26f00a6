"""Choose a slate through the Mesa model, and assess it."""

from dataclasses import replace
from inspect import signature
from numbers import Integral
from typing import Any, Literal, overload

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.slates.assessment import assessed
from fairslate.analysis.slates.budget import BudgetResult, budgeted
from fairslate.analysis.slates.result import Result
from fairslate.api import writers
from fairslate.api.naming import Ids, ids_in, with_candidates
from fairslate.api.select import check_scenario, given
from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.options import keywords_of
from fairslate.core.queries import Process
from fairslate.core.scenario import Scenario
from fairslate.generation.settings import GenerationSettings, take_model_options
from fairslate.models import CostEstimate, ModelSettings, connect
from fairslate.models.embeddings import open_embeddings
from fairslate.oracles.votes.pools import model_of, pool_of
from fairslate.simulation.deliberation import Deliberation

# With a budget of words, a model writes for one group for each this many.
_WORDS_A_GROUP = 15


@overload
def run(
    scenario: Scenario, *, words: int, dry_run: Literal[False] = ..., **settings: Any
) -> BudgetResult: ...  # type: ignore[overload-overlap]
@overload
def run(
    scenario: Scenario,
    k: int = ...,
    process: str | Process = ...,
    *,
    dry_run: Literal[False] = ...,
    **settings: Any,
) -> Result: ...
@overload
def run(
    scenario: Scenario, k: int = ..., process: str | Process = ..., *, dry_run: Literal[True], **settings: Any
) -> CostEstimate: ...
def run(
    scenario: Scenario,
    k: int = 5,
    process: str | Process = "balanced",
    *,
    words: int | None = None,
    seed: int = 0,
    sample_size: int | None = None,
    fill: bool = True,
    strict: bool = False,
    pin: Ids = (),
    embeddings: Any = None,
    llm: Any = None,
    dry_run: bool = False,
    options: Any = None,
    options_method: Any = None,
    **settings: Any,
) -> Result | BudgetResult | CostEstimate:
    """Choose k statements that represent the scenario's participants, and audit them.

    `process` is a name or your own generator function, and other keywords are its settings.
    `fill` fills the seats that it leaves spare. With `strict`, the slate's near-duplicates may
    challenge it in the audit. `pin` names statements that take a seat whatever the votes say.
    `Result.save` writes the report. `words` is a budget of words, in place
    of k seats: a statement then stands for people in proportion to its length. `embeddings` is `small`,
    `multilingual`, or a model's name or folder: the meaning of the texts then counts beside the votes.

    `llm` is `provider:model`, `local`, `local:MODEL` or a LangChain chat model, which then writes new
    statements. The command's other model options are keywords too, such as `base_url`, `max_calls`,
    `judge` and `proxy`. With a `judge` such as `local` and no `llm`, the slate is in participants' own words.
    With `dry_run`, nothing is sent, and an estimate is returned. `options` lists
    options, between which the preferences in people's texts are read into their personae.
    """
    check_scenario(scenario)
    if words is not None:
        if isinstance(words, bool) or not isinstance(words, Integral) or not 1 <= words <= 10**6:
            raise InputError(f"--words must be a whole number from 1 to 1,000,000, not {words!r}.")
        if (k, process, sample_size) != (5, "balanced", None):
            raise InputError(
                "--words has its own process, and no seats. Drop -k, --process and --sample-size."
            )
        k = min(scenario.n, 20, max(1, words // _WORDS_A_GROUP))
    check_seats(k, scenario.n)
    settings = given(sample_size=sample_size, llm=llm, dry_run=dry_run, **settings)
    language_model, generation = take_model_options(settings)
    pins = tuple(dict.fromkeys(ids_in(scenario, [pin] if isinstance(pin, int) else pin or ())))
    if pins and words is not None:
        raise InputError("--pin gives a seat, and --words has none. Use -k.")
    if len(pins) > k:
        raise InputError(f"--pin names {len(pins)} statements for {k} seats. Raise -k.")
    scenario = with_candidates(scenario, list(pins))
    procedure, ledger = (
        Procedure(k, process, fill, settings=settings, pins=pins),
        language_model.open_ledger(),
    )
    procedure.check([*signature(run).parameters, *keywords_of(ModelSettings, GenerationSettings)])
    if embeddings is not None:
        scenario = replace(scenario, embed=open_embeddings(embeddings, cache=bool(language_model.cache)))
    reading_cost = CostEstimate()
    if options is not None:
        from fairslate.api.compare import preference_estimate, with_preferences

        if dry_run:
            reading_cost = preference_estimate(scenario, options, options_method)
        if not any(reading_cost.calls):
            client = None if llm is None else connect(language_model, ledger)
            scenario = with_preferences(scenario, options, options_method, client, seed=seed)
    elif options_method is not None:
        raise InputError("--options-method needs --options, the list of options to compare.")
    if llm is not None:
        from fairslate.api.generative import budget_with_model, run_with_model
        from fairslate.generation.forecast import forecast
        from fairslate.generation.oracles import model_oracles

        oracles = model_oracles(scenario, language_model, generation, seed=seed, ledger=ledger)
        if dry_run:
            return forecast(oracles, procedure) + reading_cost
        if words is not None:
            return budget_with_model(oracles, procedure, int(words), strict)
        return run_with_model(oracles, procedure, strict)
    if generation.judge is not None:
        from fairslate.api.own_words import run_in_own_words

        budget = None if words is None else int(words)
        found = run_in_own_words(
            scenario, procedure, language_model, generation, ledger, seed=seed, strict=strict, words=budget
        )
        return found + reading_cost if isinstance(found, CostEstimate) else found
    model = model_of(scenario)
    pool = pool_of(scenario, model)
    if words is not None:
        return budgeted(scenario, pool, int(words), strict, writers.BUDGET)
    with progress.step("Choosing the slate"):
        deliberation = Deliberation(scenario, k, process, rng=seed, fill=fill, pool=pool, **settings)
        deliberation.run_model()
    moderator = deliberation.moderator
    assert moderator.slate is not None
    usage = {
        "approval_queries": moderator.queries.approval_queries,
        "generative_queries": moderator.queries.generative_queries,
    }
    return assessed(
        scenario,
        pool,
        procedure.choose(pool, seed) if pins else moderator.slate,
        procedure,
        seed=seed,
        usage=usage,
        writer=writers.RUN,
        strict=strict,
        model=model,
    )
