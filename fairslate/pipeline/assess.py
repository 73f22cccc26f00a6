"""Assess a chosen slate: its audit, its groups, and how far each can be trusted."""

from dataclasses import replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.completions import expected_support, plausible_verdicts
from fairslate.analysis.audit.verdicts import USUAL, audit_slate
from fairslate.analysis.slates.beyond_the_slate import tally_of
from fairslate.analysis.slates.camps import Camps, camps_of
from fairslate.analysis.slates.cautions import cautions
from fairslate.analysis.slates.division import find_camps
from fairslate.analysis.slates.membership import members_of
from fairslate.analysis.slates.represented import estimate_represented
from fairslate.analysis.slates.reruns import cross_validate, sample_if_large
from fairslate.analysis.slates.result import Entry, Result, Unpinned
from fairslate.analysis.slates.stability import stability_of
from fairslate.core.arrays import Group
from fairslate.core.axioms import Verdict
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.oracles.proxies.votes.pools import CHARACTERISTIC_LEAD
from fairslate.pipeline.choose import Choice
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions
from fairslate.pipeline.write import save_run


def assess(evidence: Evidence, choice: Choice, options: RunOptions, bjr: Verdict | None = None) -> Result:
    """The result of a chosen slate: its audit, its groups, and how they fare on hidden votes.

    `bjr` is the verdict of a search for groups, where the slate came with none.
    """
    scenario, pool, slate = evidence.scenario, evidence.pool, choice.slate
    procedure, seed, strict = options.procedure, options.seed, options.strict
    groups = members_of(slate, pool)
    generation = evidence.record and evidence.record(slate.statements, groups)
    audit = audit_slate(pool, slate, (*USUAL, *procedure.promises), strict=strict)
    audit = audit if bjr is None else replace(audit, bjr=bjr)
    supports = dict(evidence.supports)
    if pool.draw is not None:
        audit = replace(audit, plausible=plausible_verdicts(scenario, pool, slate, seed, strict))
        expected = expected_support(pool, pool.columns_of(slate.statements), seed)
        supports = dict(zip(slate.ids, expected, strict=True)) | supports
    repeatable = not (procedure.rule.needs_writer or procedure.rule.asks_subsets)
    stabilities = stability_of(slate, pool, replace(procedure, thorough=False), seed) if repeatable else None
    tested = sample_if_large(scenario)
    reruns = cross_validate(
        tested, replace(procedure if repeatable else Procedure(slate.k), thorough=False), seed
    )
    same_method = repeatable and all(each in scenario.columns for each in slate.ids)
    represented = estimate_represented(scenario, pool, slate, reruns if same_method else ())
    camps = camps_of(tested, slate, reruns, seed, same_method=same_method)
    division = find_camps(scenario, pool) if camps and camps.found else None
    audit = replace(audit, voices=division.voices(slate) if division else ())
    entries = tuple(
        Entry(
            statement,
            seats=(slate.held if slate.words else slate.seats).count(statement),
            filled=statement not in slate.held,
            votes=tally_of(scenario, statement),
            member_votes=tally_of(scenario, statement, group),
            expected_support=supports.get(statement.id),
            stability=stabilities[place] if stabilities else None,
            distinctive=_sets_apart(pool, statement, group, camps),
            pinned=statement.id in procedure.pins,
            group=group,
            _participants=pool.participants,
        )
        for place, (statement, group) in enumerate(zip(slate.statements, groups, strict=True))
    )
    warnings = (*evidence.warnings, *cautions(scenario, slate.k, camps))
    spent = options.ledger.usage
    usage = {name: getattr(spent, name) for name in ("model_calls", "input_tokens", "output_tokens")}
    usage |= evidence.queries or choice.queries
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
        evidence.vote_model,
        generation,
        camps,
        warnings,
        division,
        _choose_without_pins(pool, slate, procedure, seed, strict) if procedure.pins else None,
        writer=save_run,
    )


def _choose_without_pins(pool: Pool, slate: Slate, procedure: Procedure, seed: int, strict: bool) -> Unpinned:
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
