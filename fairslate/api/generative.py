"""`run` with a language model."""

from dataclasses import replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.completions import expected_support, plausible_verdicts
from fairslate.analysis.slates.assessment import assessed
from fairslate.analysis.slates.budget import BudgetResult, budgeted
from fairslate.analysis.slates.membership import members_of
from fairslate.analysis.slates.result import Result
from fairslate.api import writers
from fairslate.core.intervals import Interval
from fairslate.core.scenario import Scenario
from fairslate.core.votes import Votes
from fairslate.core.weights import whole
from fairslate.generation.gathering import Gathered, gather
from fairslate.generation.oracles import ModelOracles
from fairslate.generation.record import GenerationRecord, recorded
from fairslate.oracles.votes.factorisation import Gaussians
from fairslate.oracles.votes.vote_model import VoteModel


def run_with_model(oracles: ModelOracles, procedure: Procedure, strict: bool = False) -> Result:
    """Gather a pool, and run the process once more on it.

    A model does not return the best statement, so only that second run keeps the process's promise,
    for every statement that was fully scored.
    """
    gathered = gather(oracles, procedure)
    pool, seed = replace(gathered.pool, weights=whole(oracles.scenario.weights)), oracles.seed
    slate = gathered.slate or procedure.choose(pool, seed)
    record = recorded(oracles, pool, slate.statements, members_of(slate, pool))
    result = assessed(
        oracles.scenario,
        pool,
        slate,
        procedure,
        seed=seed,
        usage=_usage(oracles, gathered),
        writer=writers.RUN,
        strict=strict,
        generation=record,
    )
    return _with_uncertainty(result, record, strict)


def _with_uncertainty(result: Result, record: GenerationRecord, strict: bool) -> Result:
    """Carry what was only inferred into each statement's interval, and into the audit's completions."""
    oracles, pool, supports = record.oracles, result.pool, {}
    scenario, model = oracles.scenario, oracles.vote_model
    if model is not None and scenario.real_votes is not None:
        voted = [each.id for each in result.slate if each.id in scenario.columns]
        if voted and len(scenario.real_votes) < scenario.n * scenario.m:
            columns = [scenario.columns[each] for each in voted]
            supports = dict(
                zip(voted, expected_support(scenario, model, pool, columns, result.seed), strict=True)
            )
        if oracles.extrapolates and scenario.votes is not None:
            placed = [
                model.statements[: scenario.m],
                *(s.placed for s in oracles.oracle.growing.scored if s.placed),
            ]
            statements = Gaussians(
                np.concatenate([p.mean for p in placed]), np.concatenate([p.covariance for p in placed])
            )
            unvoted = Votes.of(scenario.n, pool.m - scenario.m, [], [], [])
            wider = Scenario(scenario.participants, pool.statements, votes=scenario.votes.beside(unvoted))
            plausible = plausible_verdicts(
                wider,
                VoteModel(model.participants, statements, None),
                pool,
                result.seating,
                result.seed,
                strict,
            )
            result = replace(result, audit=replace(result.audit, plausible=plausible))
    supports |= {name: Interval(p.estimate, p.low, p.high) for name, p in record.predictions.items()}
    entries = tuple(replace(entry, expected_support=supports.get(entry.id)) for entry in result.slate)
    return replace(result, slate=entries, vote_model=model)


def budget_with_model(oracles: ModelOracles, procedure: Procedure, words: int, strict: bool) -> BudgetResult:
    """Gather a pool as for `procedure`, and spend the budget on it."""
    gathered = gather(oracles, procedure)
    pool = replace(gathered.pool, weights=whole(oracles.scenario.weights))
    result = budgeted(oracles.scenario, pool, words, strict, writers.BUDGET)
    statements, groups = [e.statement for e in result.slate], [e.group for e in result.slate]
    record = recorded(oracles, gathered.pool, statements, groups)
    return replace(result, generation=record, usage=_usage(oracles, gathered))


def _usage(oracles: ModelOracles, gathered: Gathered) -> dict[str, int]:
    spent = oracles.ledger.usage
    return {
        "approval_queries": gathered.approval_queries,
        "generative_queries": gathered.generative_queries,
        "model_calls": spent.model_calls,
        "input_tokens": spent.input_tokens,
        "output_tokens": spent.output_tokens,
    }
