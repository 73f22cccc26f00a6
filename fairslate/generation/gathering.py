"""Run a process with a model's oracles, to gather the pool from which the slate is then chosen."""

from dataclasses import dataclass, replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.core import progress
from fairslate.core.errors import InputError, ModelError
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate
from fairslate.generation.oracles import ModelOracles
from fairslate.simulation.deliberation import Deliberation


@dataclass(frozen=True, eq=False)
class Gathered:
    """`slate` is set only by `one-shot`, whose slate is what the model wrote."""

    pool: Pool
    slate: Slate | None
    approval_queries: int
    generative_queries: int


def gathering_procedure(procedure: Procedure, oracles: ModelOracles) -> Procedure:
    """`balanced` gathers for the processes that need a finished pool, or a query for every subset."""
    if procedure.k > oracles.scenario.n:
        raise InputError(
            f"k = {procedure.k} is more than the sample of {oracles.scenario.n}. Raise --people."
        )
    if procedure.rule.needs_pool or procedure.rule.asks_subsets:
        return Procedure(procedure.k)
    if "vc_dimension" in procedure.rule.keywords and not procedure.settings.keys() & {
        "sample_size",
        "vc_dimension",
    }:
        # No bound holds for all that a model can write, and its prompts are samples already.
        return replace(procedure, settings={**procedure.settings, "sample_size": oracles.scenario.n})
    return procedure


def gather(oracles: ModelOracles, procedure: Procedure) -> Gathered:
    scenario, k = oracles.scenario, procedure.k
    live = gathering_procedure(procedure, oracles)
    oracles.check()
    oracle = oracles.oracle
    deliberation = Deliberation(
        scenario, k, live.process, rng=oracles.seed, approval=oracle, generation=oracle, **live.settings
    )
    with progress.step("Writing and judging statements", k) as advance:
        while deliberation.running:
            deliberation.step()
            advance(int(deliberation.running and deliberation.moderator.rounds[-1].seated))
    queries, one_shot = deliberation.moderator.queries, procedure.rule.needs_writer
    if not one_shot and procedure.fill:
        # A process that stops early may leave too few statements to fill the spare seats.
        for _ in range(k if oracle.growing.pool.m else 0):
            pool = oracle.growing.pool
            slate_so_far = procedure.choose(pool, oracles.seed) if pool.m < 5 * k else None
            if slate_so_far is None or len(slate_so_far.seats) == k:
                break
            served = pool.levels(pool.columns_of(slate_so_far.seats)) >= pool.approving
            least_served = np.flatnonzero(served.sum(axis=0) == served.sum(axis=0).min())
            queries.generate(least_served, slate_so_far.statements)
    if not oracle.growing.pool.m or (one_shot and not (deliberation.slate and deliberation.slate.seats)):
        raise ModelError("The model wrote no usable statement. Raise --max-words, or try another model.")
    slate = deliberation.slate if one_shot else None
    return Gathered(
        oracle.growing.pool, slate, queries.approval_queries, queries.generative_queries + one_shot
    )
