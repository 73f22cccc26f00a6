"""Assess a chosen slate: its audit, its groups, and how far each can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.completions import expected_support, has_gaps
from fairslate.analysis.audit.verdicts import USUAL, Audit, audit_for_people
from fairslate.analysis.slates.beyond_the_slate import tally_of
from fairslate.analysis.slates.blocs import Bloc
from fairslate.analysis.slates.camps import Camps, camps_of
from fairslate.analysis.slates.cautions import cautions
from fairslate.analysis.slates.division import find_camps
from fairslate.analysis.slates.membership import members_of
from fairslate.analysis.slates.proxy_check import ProxyCheck, score_proxy, trial_of
from fairslate.analysis.slates.represented import estimate_represented
from fairslate.analysis.slates.reruns import Rerun, cross_validate, sample_if_large
from fairslate.analysis.slates.result import Entry, Result, Unpinned
from fairslate.analysis.slates.stability import stability_of
from fairslate.core import bits
from fairslate.core.arrays import Group
from fairslate.core.axioms import Verdict
from fairslate.core.persona import Shown
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.oracles.proxies.votes.pools import CHARACTERISTIC_LEAD, pool_of
from fairslate.pipeline.choose import Choice
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions
from fairslate.pipeline.write import save_run
from fairslate.report.language import Sentence


def assess(evidence: Evidence, choice: Choice, options: RunOptions, bjr: Verdict | None = None) -> Result:
    """The result of a chosen slate: its audit, its groups, and how they fare on hidden votes.

    `bjr` is the verdict of a search for groups, where the slate came with none.
    """
    scenario, pool, slate = evidence.scenario, evidence.pool, choice.slate
    procedure, seed, strict = options.procedure, options.seed, options.strict
    groups = members_of(slate, pool)
    generation = evidence.record and evidence.record(slate.statements, groups)
    audit = audit_for_people(pool, slate, (*USUAL, *procedure.promises), seed=seed, strict=strict)
    audit = audit if bjr is None else replace(audit, bjr=bjr)
    supports = dict(evidence.supports)
    if pool.draw is not None:
        expected = expected_support(pool, pool.columns_of(slate.statements), seed)
        supports = dict(zip(slate.ids, expected, strict=True)) | supports
    repeatable = not (procedure.rule.needs_writer or procedure.rule.asks_subsets)
    quick = replace(procedure if repeatable else Procedure(slate.k), thorough=False)
    stabilities = stability_of(slate, pool, quick, seed) if repeatable else None
    tested = sample_if_large(
        scenario if pool.copies is None else scenario.among(np.flatnonzero(~pool.copies))
    )
    reruns = cross_validate(tested, quick, seed)
    # Reruns always use the vote model and both personae, so that camps are a fact about the conversation.
    usual_proxy = options.generation.proxy in (None, "votes", "entailment") and scenario.chances is None
    usual = usual_proxy and options.generation.persona == "both"
    same_method = usual and repeatable and all(tally_of(scenario, each).total for each in slate.statements)
    represented = estimate_represented(scenario, pool, slate, reruns if same_method else ())
    camps = camps_of(tested, slate, reruns, seed, same_method=same_method)
    division = find_camps(scenario, pool) if camps and camps.found else None
    if usual_proxy and not usual and pool.draw is not None:
        reruns = cross_validate(tested, quick, seed, Shown(options.generation.persona))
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
    warnings = (*evidence.warnings, *_warn_of(evidence.blocs, scenario), *cautions(scenario, slate.k, camps))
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
        proxy=_check_proxy(evidence, options, tested, reruns),
        blocs=evidence.blocs,
        without_blocs=_choose_without_blocs(evidence, procedure if repeatable else quick, seed),
        writer=partial(save_run, options=options),
    )


def assess_without_slate(scenario: Scenario, options: RunOptions) -> Result:
    """The result of a survey from which no slate can be chosen. Its report still has every question."""
    k, pool = options.procedure.k, Pool(scenario.participants, (), (bits.everyone(scenario.n)[None][:0],))
    audit = Audit(scenario.n, k, None, None, None, None, 0.0, None, 0)
    warning = Sentence("No slate was chosen, because there are no votes and no model could predict any.")
    return Result(
        (),
        audit,
        None,
        {},
        options.seed,
        scenario,
        options.procedure,
        pool,
        Slate(k, ()),
        warnings=(warning, *scenario.source.warnings),
        writer=partial(save_run, options=options),
    )


def _check_proxy(
    evidence: Evidence, options: RunOptions, tested: Scenario, reruns: Sequence[Rerun]
) -> ProxyCheck | None:
    """None if nothing was predicted, or a judge predicted everything."""
    forecast, settings, scenario = evidence.forecast, options.generation, evidence.scenario
    if forecast is None or not (has_gaps(scenario) or scenario.real_votes is None):
        return None
    shown, model = Shown(settings.persona), forecast.model
    if forecast.trial is None and model is not None:
        scores = score_proxy(tested, [trial_of(tested, each) for each in reruns])
        used = model.attributes
    else:
        scores = score_proxy(scenario, [forecast.trial] if forecast.trial else [])
        used = tuple(each.name for each in scenario.attributes if shown.explicit and forecast.asked)
    chosen = settings.proxy or ("votes" if scenario.chances is None else "given chances")
    name = chosen if isinstance(chosen, str) else getattr(chosen, "__name__", type(chosen).__name__)
    unvoted = sum(not tally_of(scenario, each).total for each in scenario.statements)
    return ProxyCheck(name, settings.persona, used, forecast.asked, unvoted, scores)


def _warn_of(blocs: Sequence[Bloc], scenario: Scenario) -> Iterator[str]:
    for bloc in blocs:
        yield Sentence(
            "{count} of the {total} ballots are too alike for chance, and may come from one person or a "
            "campaign. They count towards the seats, but only once in finding camps.",
            count=int(bloc.size),
            total=scenario.n,
        )


def _choose_without_blocs(evidence: Evidence, procedure: Procedure, seed: int) -> Slate | None:
    if not evidence.blocs:
        return None
    members = np.concatenate([bloc.members for bloc in evidence.blocs])
    others = evidence.scenario.among(np.setdiff1d(np.arange(evidence.pool.n), members)).without_too_new()
    return procedure.choose(pool_of(others), seed) if others.m and others.n >= procedure.k else None


def _choose_without_pins(pool: Pool, slate: Slate, procedure: Procedure, seed: int, strict: bool) -> Unpinned:
    def agreeing(each: Slate) -> float:
        own = np.zeros(pool.n)
        for column, group in zip(pool.columns_of(each.statements), members_of(each, pool), strict=True):
            own[group] = pool.chances([column], group)[0]
        return float(pool.mean(own))

    free = replace(procedure, pins=()).choose(pool, seed)
    return Unpinned(
        free, audit_for_people(pool, free, USUAL, seed=seed, strict=strict), agreeing(free), agreeing(slate)
    )


def _sets_apart(pool: Pool, statement: Statement, group: Group, camps: Camps | None) -> bool | None:
    """Whether agreeing is characteristic of the group as a whole. None where nothing predicts opinions."""
    if pool.predicted is None or not len(group):
        return None
    chances = pool.predicted(np.array([pool.columns[statement.id]]), np.arange(pool.n))[0]
    leads = pool.mean(chances[group], group) >= max(0.5, float(pool.mean(chances)) + CHARACTERISTIC_LEAD)
    return bool(leads) and (camps is None or camps.found)
