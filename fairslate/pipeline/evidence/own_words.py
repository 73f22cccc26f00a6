"""Evidence from people's own words: a judge predicts who would approve of passages of the answers."""

from dataclasses import replace
from functools import partial

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.scenario import Embed, Scenario
from fairslate.core.statement import Statement
from fairslate.keypoints.readers import open_readers
from fairslate.models import CostEstimate
from fairslate.oracles.generative.judges import Judge, open_judge
from fairslate.oracles.generative.own_words.candidates import candidates_of
from fairslate.oracles.generative.own_words.judging import JudgingPlan, judge_candidates
from fairslate.oracles.generative.own_words.record import OwnWordsRecord
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.proxies.doubt import UNTESTED, draw_around
from fairslate.oracles.proxies.forecast import cells_of
from fairslate.oracles.proxies.votes.pools import pool_of_chances, with_near_duplicates
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions
from fairslate.report.language import Sentence
from fairslate.scenarios.readers.shapes.free_text import own_statements

#: By default: candidates a seat, the fewest and most candidates, the panel, and the people who are asked.
A_SEAT, FEWEST, MOST, PANEL, ASKED = 6, 30, 120, 32, 700
_PREDICTED = Sentence(
    "Nobody has voted on these statements. A model judged from each person’s words whether they would agree, "
    "and it is often wrong. Put the slate to a vote before calling it theirs."
)
_OTHER_VOTES = (
    "The input’s real votes are on other statements. They helped to predict each person’s views. "
    "Run without --judge to choose among the statements that were voted on."
)


def gather(scenario: Scenario, options: RunOptions) -> Evidence:
    """Passages of people's answers, with a judge's predictions of who would approve of each."""
    rng = np.random.default_rng([options.seed, 3])
    written = _texts_alone(scenario)
    candidates, plan, judge, embed = _prepare(scenario, written, options, rng)
    found = judge_candidates(scenario, candidates, judge.proxy, plan, embed, rng)
    pool = _pool(Scenario(scenario.participants, candidates, weights=scenario.weights), found.chances, embed)
    record = OwnWordsRecord(judge.name, plan, found, pool, options.ledger)
    warnings = (_PREDICTED, *[_OTHER_VOTES] * (scenario.real_votes is not None))
    return Evidence(written, pool, record=lambda seated, groups: record, warnings=warnings)


def estimate(scenario: Scenario, options: RunOptions) -> CostEstimate:
    rng = np.random.default_rng([options.seed, 3])
    candidates, plan, judge, _ = _prepare(scenario, _texts_alone(scenario), options, rng)
    sample = [ApprovalQuestion(scenario.persona(i % scenario.n), each) for i, each in enumerate(candidates)]
    cost = judge.proxy.estimate(sample) if hasattr(judge.proxy, "estimate") else CostEstimate()
    return cost.times(plan.questions / len(sample), plan.questions / len(sample))


def _prepare(
    scenario: Scenario, written: Scenario, options: RunOptions, rng: np.random.Generator
) -> tuple[list[Statement], JudgingPlan, Judge, Embed]:
    """The candidates from what was `written`, whom to ask about them, the judge and the embeddings."""
    procedure, sizes = options.procedure, options.generation
    texts = [answer.text for answer in scenario.answers]
    readers = open_readers(
        texts, scenario.embed or "auto", "auto" if sizes.judge == "local" else None, options.model
    )
    embed, sizes = (
        readers.embed,
        replace(sizes, judge=f"entailment:{readers.judge_name}") if readers.judge else sizes,
    )
    assert embed is not None
    usual = int(np.clip(A_SEAT * procedure.k, FEWEST, MOST))
    count = procedure.k * sizes.candidates if sizes.candidates else usual
    candidates = candidates_of(written, count, sizes.max_words, embed, rng)
    pinned = [written.statements[written.columns[each]] for each in procedure.pins if each in written.columns]
    candidates = list(dict.fromkeys([*pinned, *candidates]))
    if not candidates:
        raise InputError("No answer can be a statement: they are all “n/a” or the like.")
    panel = scenario.n if sizes.ask_everyone else min(scenario.n, sizes.panel or PANEL)
    plan = JudgingPlan(scenario.n, len(candidates), panel, max(panel, min(scenario.n, sizes.people or ASKED)))
    judge = open_judge(replace(scenario, embed=embed), options.model, sizes, options.ledger, options.seed)
    return candidates, plan, judge, embed


def _texts_alone(scenario: Scenario) -> Scenario:
    if not scenario.answers:
        raise InputError(
            "[[--judge]] without [[--llm]] chooses among written answers, and this input has none. "
            "Drop [[--judge]] to choose by its votes."
        )
    if scenario.real_votes is None:
        return scenario
    return replace(
        scenario,
        statements=own_statements(scenario.answers),
        votes=None,
        ratings=None,
        set_aside=(),
        aside_votes=None,
    )


def _pool(candidates: Scenario, chances: np.ndarray, embed: Embed) -> Pool:
    chance = partial(cells_of, chances)
    pool = with_near_duplicates(pool_of_chances(candidates, chance, chance), embed=embed)
    return replace(pool, draw=draw_around(chance, np.full(pool.m, UNTESTED)))
