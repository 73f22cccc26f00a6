"""Assess a chosen slate: its audit, its groups, and how far each can be trusted."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.completions import expected_support, has_gaps, plausible_verdicts
from fairslate.analysis.audit.verdicts import USUAL, audit_slate
from fairslate.analysis.slates.beyond_the_slate import tally_of
from fairslate.analysis.slates.camps import Camps, camps_of
from fairslate.analysis.slates.cautions import cautions
from fairslate.analysis.slates.division import divided
from fairslate.analysis.slates.membership import members_of
from fairslate.analysis.slates.represented import estimate_represented
from fairslate.analysis.slates.reruns import cross_validated, manageable
from fairslate.analysis.slates.result import Entry, Generation, Result, Unpinned
from fairslate.analysis.slates.stability import stability_of
from fairslate.core.arrays import Group
from fairslate.core.axioms import Verdict
from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.oracles.votes.pools import CHARACTERISTIC_LEAD
from fairslate.oracles.votes.vote_model import VoteModel


def assessed(
    scenario: Scenario,
    pool: Pool,
    slate: Slate,
    procedure: Procedure,
    *,
    seed: int,
    usage: Mapping[str, int],
    writer: Callable[..., Any],
    strict: bool = False,
    model: VoteModel | None = None,
    generation: Generation | None = None,
    bjr: Verdict | None = None,
) -> Result:
    """`model` is the vote model behind the pool, if the pool holds just the scenario's candidates.

    `bjr` is the verdict of a search for groups, where the slate came with none.
    """
    if unscored := [each for each in procedure.pins if each not in slate.ids]:
        raise InputError(f"--pin: statement {unscored[0]!r} has neither votes nor predictions to seat it by.")
    groups = members_of(slate, pool)
    audit = audit_slate(pool, slate, (*USUAL, *procedure.promises), strict=strict)
    audit = audit if bjr is None else replace(audit, bjr=bjr)
    supports = None
    if model is not None and has_gaps(scenario):
        audit = replace(audit, plausible=plausible_verdicts(scenario, model, pool, slate, seed, strict))
        supports = expected_support(scenario, model, pool, pool.columns_of(slate.statements), seed)
    repeatable = not (procedure.rule.needs_writer or procedure.rule.asks_subsets)
    stabilities = stability_of(slate, pool, replace(procedure, thorough=False), seed) if repeatable else None
    tested = manageable(scenario)
    reruns = cross_validated(
        tested, replace(procedure if repeatable else Procedure(slate.k), thorough=False), seed
    )
    same_method = repeatable and all(each in scenario.columns for each in slate.ids)
    represented = estimate_represented(scenario, pool, slate, reruns if same_method else ())
    camps = camps_of(tested, slate, reruns, seed, same_method=same_method)
    division = divided(scenario, pool) if camps and camps.found else None
    audit = replace(audit, voices=division.voices(slate) if division else ())
    entries = tuple(
        Entry(
            statement,
            seats=slate.seats.count(statement),
            filled=place >= len(slate.seats) - slate.filled,
            votes=tally_of(scenario, statement),
            member_votes=tally_of(scenario, statement, group),
            expected_support=supports[place] if supports else None,
            stability=stabilities[place] if stabilities else None,
            distinctive=_sets_apart(pool, statement, group, camps),
            pinned=statement.id in procedure.pins,
            group=group,
            _participants=pool.participants,
        )
        for place, (statement, group) in enumerate(zip(slate.statements, groups, strict=True))
    )
    warnings = cautions(scenario, slate.k, camps)
    return Result(
        entries,
        audit,
        represented,
        usage,
        seed,
        scenario,
        procedure,
        pool,
        slate,
        model,
        generation,
        camps,
        warnings,
        division,
        _unpinned(pool, slate, procedure, seed, strict) if procedure.pins else None,
        writer=writer,
    )


def _unpinned(pool: Pool, slate: Slate, procedure: Procedure, seed: int, strict: bool) -> Unpinned:
    def agreeing(each: Slate) -> float:
        own = np.zeros(pool.n)
        for column, group in zip(pool.columns_of(each.statements), members_of(each, pool), strict=True):
            own[group] = pool.chances([column], group)[0]
        return float(pool.mean(own))

    free = replace(procedure, pins=()).choose(pool, seed)
    return Unpinned(free, audit_slate(pool, free, strict=strict), agreeing(free), agreeing(slate))


def _sets_apart(pool: Pool, statement: Statement, group: Group, camps: Camps | None) -> bool | None:
    """Whether agreeing is characteristic of the group as a whole. None where nothing predicts opinions."""
    if pool.predicted is None or not len(group):
        return None
    chances = pool.predicted(np.array([pool.columns[statement.id]]), np.arange(pool.n))[0]
    leads = pool.mean(chances[group], group) >= max(0.5, float(pool.mean(chances)) + CHARACTERISTIC_LEAD)
    return bool(leads) and (camps is None or camps.found)
