"""What a run with a model is likely to send, worked out without sending anything."""

from dataclasses import replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.models import CostEstimate
from fairslate.models.estimate import Range
from fairslate.oracles.generative.assembly import OWN_STATEMENTS, ModelOracles
from fairslate.oracles.generative.critics import CRITICS
from fairslate.oracles.generative.halving import questions_for
from fairslate.oracles.generative.judge import same_point_request
from fairslate.oracles.generative.oracle import NEIGHBOURS
from fairslate.oracles.generative.writer import ChatWriter
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.proxies.excerpts import texts_of
from fairslate.oracles.proxies.forecast import TESTED

_SAMPLED_PROMPTS = 20
#: The high figure allows for half of the queries being asked again after repeats.
_ASKED_AGAIN = 1.5


def forecast(oracles: ModelOracles, procedure: Procedure) -> CostEstimate:
    k, rule = procedure.k, gathering_procedure(procedure, oracles).rule
    unseen = _votes_to_fill(oracles)
    if rule.needs_writer:
        panels = unseen + oracles.panel_size, unseen + k * oracles.panel_size
        return writing(oracles, (1, 1), k) + judging(oracles, panels)
    outside = (oracles.population.n - oracles.scenario.n) * oracles.options.place_everyone
    revises = min(k, oracles.options.revises)
    more = unseen + outside, unseen + outside * k + revises * (oracles.panel_size + NEIGHBOURS)
    estimate = for_queries(oracles, rule.queries(k), k, more)
    return estimate + replace(writing(oracles, (0, revises * (CRITICS + 1))), samples=())


def _votes_to_fill(oracles: ModelOracles) -> int:
    """The questions about existing statements that a named proxy gets, with those that test it."""
    votes = oracles.scenario.real_votes
    if votes is None or oracles.options.proxy in (None, "votes", "entailment"):
        return 0
    unseen, most = votes.n * votes.m - len(votes), oracles.options.most_asked(oracles.model)
    unseen = unseen if most is None else min(unseen, most)
    return unseen + min(TESTED, unseen // 10)


def for_queries(oracles: ModelOracles, queries: Range, excluded: int, more: Range = (0, 0)) -> CostEstimate:
    """For a number of generative queries, with up to `excluded` statements taken and `more` approvals."""
    fields = [oracles.sizes.candidates] + [OWN_STATEMENTS] * (not oracles.has_votes)
    n, rounds = oracles.scenario.n, queries[1] * _ASKED_AGAIN
    if oracles.options.ask_everyone:
        most, admitted = sum(fields) * n, sum(fields)
    else:
        most, admitted = len(fields) * oracles.panel_size + questions_for(sum(fields), n), len(fields)
    # A judge with no say is asked nothing after its test. Questions in lists cost less than half as much.
    least = 0 if oracles.has_votes else queries[0] * oracles.panel_size // 2
    estimate = writing(oracles, (queries[0], round(rounds * oracles.sizes.candidates) + excluded))
    estimate += judging(oracles, (least + more[0], round(rounds * most) + more[1]))
    if oracles.judge.says_same is None:
        return estimate
    texts = texts_of(oracles.scenario)
    checks = round(rounds * (sum(fields) * min(excluded / 2, 6) + admitted * NEIGHBOURS))
    return estimate + replace(
        CostEstimate.of([same_point_request(texts[0], texts[-1])], (0, checks)), samples=()
    )


def writing(oracles: ModelOracles, calls: Range, k: int | None = None) -> CostEstimate:
    assert isinstance(oracles.writer, ChatWriter)
    everyone = np.random.default_rng(oracles.seed).permutation(oracles.scenario.n)
    estimate = CostEstimate.of([oracles.writer.request(everyone, k)], calls)
    # A prompt for a small part of a group is far shorter than one for everyone.
    return replace(estimate, input_tokens=(estimate.input_tokens[0] // 4, estimate.input_tokens[1]))


def judging(oracles: ModelOracles, questions: Range) -> CostEstimate:
    """For questions to the proxies, and the judge's test. Nothing for a proxy that cannot tell."""
    estimate = getattr(oracles.judge.proxy, "estimate", None)
    if estimate is None:
        return CostEstimate()
    scenario, rng = oracles.scenario, np.random.default_rng(oracles.seed)
    texts = texts_of(scenario)
    sample = [
        ApprovalQuestion(scenario.persona(int(who)), Statement("sample", texts[rng.integers(len(texts))]))
        for who in rng.integers(scenario.n, size=_SAMPLED_PROMPTS)
    ]
    low, high = ((count + len(oracles.held_out.questions)) / len(sample) for count in questions)
    return estimate(sample).times(low, high)


def gathering_procedure(procedure: Procedure, oracles: ModelOracles) -> Procedure:
    """`balanced` gathers for the processes that need a finished pool, or a query for every subset."""
    if procedure.k > oracles.scenario.n:
        raise InputError(
            f"k = {procedure.k} is more than the sample of {oracles.scenario.n}. Raise [[--people]]."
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
