"""Evidence from written statements: a language model writes, and a panel of proxies judges."""

from dataclasses import replace
from functools import partial

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.agents.revision import Revision
from fairslate.core import progress
from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.errors import InputError, ModelError
from fairslate.core.intervals import Interval
from fairslate.core.pool import Draw
from fairslate.core.scenario import Scenario
from fairslate.core.weights import whole
from fairslate.models import CostEstimate
from fairslate.oracles.generative.assembly import ModelOracles, model_oracles
from fairslate.oracles.generative.record import GenerationRecord, record_generation
from fairslate.oracles.proxies.doubt import UNTESTED, draw_around
from fairslate.pipeline.evidence.cost import forecast, gathering_procedure
from fairslate.pipeline.evidence.critique import revise_slate
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions
from fairslate.simulation.deliberation import Deliberation


def estimate(scenario: Scenario, options: RunOptions) -> CostEstimate:
    return forecast(_oracles(scenario, options), options.procedure)


def _oracles(scenario: Scenario, options: RunOptions) -> ModelOracles:
    if options.generation.revises and (options.procedure.words or options.procedure.rule.needs_writer):
        raise InputError(
            "[[--revises]] improves seats that a process gave out. Drop it, or [[--words]] or one-shot."
        )
    return model_oracles(
        scenario, options.model, options.generation, seed=options.seed, ledger=options.ledger
    )


def gather(scenario: Scenario, options: RunOptions) -> Evidence:
    return write_and_judge(_oracles(scenario, options), replace(options.procedure, words=None))


def write_and_judge(oracles: ModelOracles, procedure: Procedure) -> Evidence:
    """The existing statements, and those that a model writes as a first moderator runs the process.

    A model does not return the best statement. Only choosing again from the whole pool keeps the
    process's promise, for every statement that was fully scored.
    """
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
        raise ModelError("The model wrote no usable statement. Raise [[--max-words]], or try another model.")
    slate, revisions = deliberation.slate if one_shot else None, list[Revision]()
    if oracles.options.revises and oracles.calibration.verdict != "no say":
        slate, revisions = revise_slate(oracles, procedure)
    pool = replace(oracle.growing.pool, weights=whole(scenario.weights), draw=_doubt(oracles))
    supports = GenerationRecord(oracles, {}).predictions
    return Evidence(
        scenario,
        pool,
        oracles.vote_model,
        partial(record_generation, oracles, pool, revisions=revisions),
        {name: Interval(each.estimate, each.low, each.high) for name, each in supports.items()},
        {
            "approval_queries": queries.approval_queries,
            "generative_queries": queries.generative_queries + one_shot + len(revisions),
        },
        slate=slate,
        forecast=oracles.forecast,
    )


def _doubt(oracles: ModelOracles) -> Draw:
    """Plausible chances: the proxy's own doubt, and each scored statement's error in its share."""
    forecast, pool = oracles.forecast, oracles.oracle.growing.pool
    errors, least = np.zeros(pool.m), UNTESTED * (oracles.calibration.verdict == "unchecked")
    for each in oracles.oracle.growing.scored:
        errors[pool.columns[each.statement.id]] = max(each.error, least)
    around = draw_around(pool.chances, errors)

    def draw(columns: Integers, group: Group, rng: np.random.Generator) -> Floats:
        chances = around(columns, group, rng)
        if forecast and (voted := columns < oracles.scenario.m).any():
            chances[voted] = forecast.draw(columns[voted], group, rng)
        return chances

    return draw
