"""One repeat of `coverage`: on a world, on a data set, or on a data set with a language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.verdicts import audit_slate
from fairslate.analysis.audit.worlds import audit_world
from fairslate.core.axioms import check_jr
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate
from fairslate.experiments.study import Dataset
from fairslate.experiments.trials import Named, run_process, world_with
from fairslate.oracles.proxies.votes.pools import pool_of
from fairslate.scenarios.synthetic.world import sample_statements, scenario_of

if TYPE_CHECKING:
    from fairslate.oracles.generative.assembly import ModelOracles

BASELINES = ("top", "random")
_MOST_PEOPLE = 20_000


@dataclass(frozen=True)
class CoverageOutcome:
    """`statements` says what the process could choose from: `generative` or `existing`.

    `largest_uncovered` is a share of everyone. It and `jr_violated` are over every known statement,
    and `jr_violated_existing` over the participants' own, as in the paper.
    """

    process: str
    statements: str
    k: int
    coverage: float
    largest_uncovered: float
    jr_violated: bool
    jr_violated_existing: bool


def _from_existing(pool: Pool, k: int, processes: Sequence[Named], seed: int) -> Iterator[tuple[str, Slate]]:
    for process in (*processes, *BASELINES):
        procedure = Procedure(k, process, fill=False, improve=False)
        yield procedure.name, procedure.choose(pool, np.random.default_rng([seed, k]))


def on_world(
    world: Named, n: int, writers: int, sizes: Sequence[int], processes: Sequence[Named], seed: int
) -> Iterator[CoverageOutcome]:
    made = world_with(world, n, seed)
    own = sample_statements(made, writers, seed)
    existing = pool_of(scenario_of(made, own))
    for k in sizes:
        procedures = [Procedure(k, process) for process in processes]
        slates = [
            (p.name, "generative", run_process(made, p, np.random.default_rng([seed, k]))) for p in procedures
        ]
        slates += [
            (name, "existing", list(s.statements)) for name, s in _from_existing(existing, k, processes, seed)
        ]
        for name, kind, slate in slates:
            audit = audit_world(made, slate, k)
            known = pool_of(scenario_of(made, dict.fromkeys([*own, *slate])))
            among_own = not check_jr(known, known.columns_of(slate), k).holds
            yield CoverageOutcome(
                name, kind, k, audit.coverage, audit.largest_uncovered / made.n, not audit.jr.holds, among_own
            )


def on_data(
    dataset: Dataset, subsample: float, sizes: Sequence[int], processes: Sequence[Named], seed: int
) -> Iterator[CoverageOutcome]:
    pool = pool_of(dataset.scenario)
    people = max(*sizes, min(_MOST_PEOPLE, round(subsample * pool.n)))
    pool = pool.among(pool.sample(people, np.random.default_rng(seed)))
    for k in sizes:
        for name, slate in _from_existing(pool, k, processes, seed):
            yield _outcome(pool, name, "existing", slate)


def with_model(
    oracles: "ModelOracles", writers: int, sizes: Sequence[int], processes: Sequence[Named]
) -> Iterator[CoverageOutcome]:
    """Every slate of one size is audited against all the statements that were scored for any of them."""
    scenario, seed = oracles.scenario, oracles.seed
    everyone = np.arange(scenario.n)
    own = [] if oracles.has_votes else np.random.default_rng(seed).permutation(scenario.m)[:writers].tolist()
    for k in sizes:
        oracle = oracles.fresh_oracle(seed)
        for column in own:
            oracle.approval(scenario.statements[column], everyone)
        existing = oracle.growing.pool
        slates = [(name, "existing", slate) for name, slate in _from_existing(existing, k, processes, seed)]
        for process in (*processes, "one-shot"):
            procedure = Procedure(k, process)
            rounds = procedure.rounds(scenario.n, oracle, oracle, seed)
            slates.append((procedure.name, "generative", procedure.slate(scenario.n, rounds)))
        for name, kind, slate in sorted(slates, key=lambda entry: entry[1] == "existing"):
            yield _outcome(oracle.growing.pool, name, kind, slate)


def _outcome(pool: Pool, process: str, statements: str, slate: Slate) -> CoverageOutcome:
    audit = audit_slate(pool, slate, ["jr"])
    violated = among_own = not audit.jr
    generated = [column for column, each in enumerate(pool.statements) if each.origin == "generated"]
    if generated:
        seats = pool.columns_of(slate.seats)
        rows = pool.approvals.copy()
        rows[[column for column in generated if column not in seats]] = 0
        own = Pool(pool.participants, pool.statements, (rows,), twins=pool.twins, weights=pool.weights)
        among_own = not check_jr(own, seats, slate.k).holds
    return CoverageOutcome(
        process, statements, slate.k, audit.coverage, audit.margin / slate.k, violated, among_own
    )
