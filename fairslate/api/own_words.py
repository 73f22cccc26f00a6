"""`run` with a judge and no writer."""

from dataclasses import replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.slates.assessment import assessed
from fairslate.analysis.slates.budget import BudgetResult, budgeted
from fairslate.analysis.slates.result import Result
from fairslate.api import writers
from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.scenario import Embed, Scenario
from fairslate.generation.judges import open_judge
from fairslate.generation.own_words.candidates import candidates_of
from fairslate.generation.own_words.judging import Plan, judged
from fairslate.generation.own_words.record import OwnWordsRecord
from fairslate.generation.settings import GenerationSettings
from fairslate.models import CostEstimate, Ledger, ModelSettings
from fairslate.models.embeddings import Embedder
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.votes.pools import pool_of_chances, with_near_duplicates
from fairslate.scenarios.readers.shapes.free_text import own_statements

#: By default: candidates a seat, the fewest and most candidates, the panel, and the people who are asked.
A_SEAT, FEWEST, MOST, PANEL, ASKED = 8, 32, 120, 40, 700
_PREDICTED = (
    "Nobody has voted on these statements. A model judged from each person’s words whether they would agree, "
    "and it is often wrong. Put the slate to a vote before calling it theirs."
)


def run_in_own_words(
    scenario: Scenario,
    procedure: Procedure,
    model: ModelSettings,
    options: GenerationSettings,
    ledger: Ledger,
    *,
    seed: int,
    strict: bool,
    words: int | None,
) -> Result | BudgetResult | CostEstimate:
    scenario, rng = _texts_alone(scenario), np.random.default_rng([seed, 3])
    embed = scenario.embed or Embedder(cache=bool(model.cache))
    count = (
        procedure.k * options.candidates
        if options.candidates
        else int(np.clip(A_SEAT * procedure.k, FEWEST, MOST))
    )
    candidates = candidates_of(scenario, count, options.max_words, embed, rng)
    pinned = [
        scenario.statements[scenario.columns[each]] for each in procedure.pins if each in scenario.columns
    ]
    candidates = list(dict.fromkeys([*pinned, *candidates]))
    if not candidates:
        raise InputError("No answer can be a statement: they are all “n/a” or the like.")
    panel = scenario.n if options.ask_everyone else min(scenario.n, options.panel or PANEL)
    plan = Plan(scenario.n, len(candidates), panel, max(panel, min(scenario.n, options.people or ASKED)))
    judge = open_judge(replace(scenario, embed=embed), model, options, ledger, seed)
    if model.dry_run:
        sample = [
            ApprovalQuestion(scenario.persona(i % scenario.n), each) for i, each in enumerate(candidates)
        ]
        cost = judge.proxy.estimate(sample) if hasattr(judge.proxy, "estimate") else CostEstimate()
        return cost.times(plan.questions / len(sample), plan.questions / len(sample))
    found = judged(scenario, candidates, judge.proxy, plan, embed, rng)
    pool = _pool(Scenario(scenario.participants, candidates, weights=scenario.weights), found.chances, embed)
    record, spent = OwnWordsRecord(judge.name, plan, found, pool, ledger), ledger.usage
    usage = {name: getattr(spent, name) for name in ("model_calls", "input_tokens", "output_tokens")}
    result: Result | BudgetResult
    if words is None:
        slate = procedure.choose(pool, seed)
        result = assessed(
            scenario,
            pool,
            slate,
            procedure,
            seed=seed,
            usage=usage,
            writer=writers.RUN,
            strict=strict,
            generation=record,
        )
    else:
        result = replace(
            budgeted(scenario, pool, words, strict, writers.BUDGET), generation=record, usage=usage
        )
    return replace(result, warnings=(_PREDICTED, *result.warnings))


def _texts_alone(scenario: Scenario) -> Scenario:
    if not scenario.answers:
        raise InputError(
            "--judge without --llm chooses among written answers, and this input has none. "
            "Drop --judge to choose by its votes."
        )
    if scenario.real_votes is None:
        return scenario
    warning = "The input’s real votes played no part. Run without --judge to choose by them."
    source = replace(scenario.source, warnings=(*scenario.source.warnings, warning))
    statements = scenario.statements if scenario.sampled else own_statements(scenario.answers)
    aside = scenario.set_aside if scenario.sampled else ()
    return replace(
        scenario,
        statements=statements,
        votes=None,
        ratings=None,
        set_aside=aside,
        aside_votes=None,
        source=source,
    )


def _pool(candidates: Scenario, chances: np.ndarray, embed: Embed) -> Pool:
    def chance(columns: np.ndarray, group: np.ndarray) -> np.ndarray:
        return chances[np.ix_(columns, group)]

    return with_near_duplicates(pool_of_chances(candidates, chance, chance), embed=embed)
