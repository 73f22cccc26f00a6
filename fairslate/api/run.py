"""Choose a slate through the Mesa model, and assess it."""

from typing import Any, Literal, overload

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.assessment import assessed
from fairslate.analysis.result import Result
from fairslate.api.select import check_scenario, given
from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.queries import Process
from fairslate.core.scenario import Scenario
from fairslate.oracles.llm import Estimate, connect
from fairslate.oracles.pools import model_of, pool_of
from fairslate.simulation.deliberation import Deliberation
from fairslate.simulation.generation.settings import take_model_options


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
) -> Estimate: ...
def run(
    scenario: Scenario,
    k: int = 5,
    process: str | Process = "balanced",
    *,
    seed: int = 0,
    sample_size: int | None = None,
    fill: bool = True,
    strict: bool = False,
    llm: Any = None,
    dry_run: bool = False,
    options: Any = None,
    options_method: Any = None,
    **settings: Any,
) -> Result | Estimate:
    """Choose k statements that represent the scenario's participants, and audit them.

    `process` is a name or your own generator function, and other keywords are its settings.
    `fill` fills the seats that it leaves spare. With `strict`, the slate's near-duplicates may
    challenge it in the audit. `Result.save` writes the report.

    `llm` is `provider:model`, `local`, `local:MODEL` or a LangChain chat model, which then writes new
    statements. The command's other model options are keywords too, such as `base_url`, `max_calls`,
    `judge` and `proxy`. With `dry_run`, nothing is sent, and an estimate is returned. `options` lists
    options, between which the preferences in people's texts are read into their personae.
    """
    check_scenario(scenario)
    check_seats(k, scenario.n)
    settings = given(sample_size=sample_size, llm=llm, dry_run=dry_run, **settings)
    language_model, generation = take_model_options(settings)
    procedure, ledger = Procedure(k, process, fill, settings=settings), language_model.open_ledger()
    procedure.function()
    reading_cost = Estimate()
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
        from fairslate.api.generative import run_with_model
        from fairslate.simulation.generation.forecast import forecast
        from fairslate.simulation.generation.oracles import model_oracles

        oracles = model_oracles(scenario, language_model, generation, seed=seed, ledger=ledger)
        return (
            forecast(oracles, procedure) + reading_cost
            if dry_run
            else run_with_model(oracles, procedure, strict)
        )
    model = model_of(scenario)
    pool = pool_of(scenario, model)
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
        moderator.slate,
        moderator.procedure,
        seed=seed,
        usage=usage,
        strict=strict,
        model=model,
    )
