"""Choose a slate through the Mesa model, and assess it."""

from typing import Any

from fairslate.agents.procedure import check_seats
from fairslate.analysis.assessment import assessed
from fairslate.analysis.result import Result
from fairslate.api.select import check_scenario, given
from fairslate.core import progress
from fairslate.core.queries import Process
from fairslate.core.scenario import Scenario
from fairslate.oracles.pools import model_of, pool_of
from fairslate.simulation.deliberation import Deliberation


def run(
    scenario: Scenario,
    k: int = 5,
    process: str | Process = "balanced",
    *,
    seed: int = 0,
    sample_size: int | None = None,
    fill: bool = True,
    strict: bool = False,
    **settings: Any,
) -> Result:
    """Choose k statements that represent the scenario's participants, and audit them.

    `process` is a name or your own generator function, and other keywords are its settings.
    `fill` fills the seats that it leaves spare. With `strict`, the slate's near-duplicates may
    challenge it in the audit. `Result.save` writes the report.
    """
    check_scenario(scenario)
    check_seats(k, scenario.n)
    settings = given(sample_size=sample_size, **settings)
    model = model_of(scenario)
    pool = pool_of(scenario, model.chances if model else None)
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
