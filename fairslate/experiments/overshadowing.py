"""`overshadowing`: the three impossibility results, at their limits and beyond."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.audit.worlds import audit_world
from fairslate.analysis.plots.laboratory import violations_by_queries, violations_by_size
from fairslate.analysis.repeats import rates
from fairslate.core.queries import APPROVES
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.experiments.settings import Count, Counts
from fairslate.experiments.study import Chart, Findings, Lab, ResultTable, Study
from fairslate.experiments.trials import Names, check_processes, run_process
from fairslate.oracles.counting import CountingOracle
from fairslate.oracles.wrappers import Sampled, SizeLimited
from fairslate.scenarios.synthetic.worlds import make_world

#: Each instance's name in print, and the axiom that it defeats.
INSTANCES = {
    "proposition-7": ("Proposition 7", "JR"),
    "theorem-3": ("Theorem 3", "EJR"),
    "theorem-5": ("Theorem 5", "JR"),
}
Multiples = Annotated[tuple[Annotated[float, Field(gt=0, le=1000)], ...], Field(min_length=1)]


@dataclass(frozen=True)
class OvershadowingSettings:
    n: Annotated[Count, "people: a multiple of k² and of 8"] = 576
    k: Annotated[Count, "seats: an even number"] = 8
    processes: Annotated[Names, "processes, each held to the size limit by sampling"] = (
        "jr",
        "ejr",
        "sampled",
    )
    sizes: Annotated[Multiples, "query sizes, as multiples of each limit"] = (
        *(0.5, 0.75, 1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 6.0),
    )
    query_n: Annotated[Counts, "people, for Theorem 5's number of queries"] = (96, 160, 240, 320)
    most_queries: Annotated[Count, "queries after which a search gives up"] = 10_000
    repeats: Annotated[Count, "runs of each setting"] = 40


def at_size(instance: str, rebuilt: bool, process: Any, t: int, n: int, k: int, seed: int) -> dict[str, Any]:
    world = make_world(instance, n=n, k=k, seed=seed, **({"reach": t} if rebuilt else {}))
    counter = CountingOracle(world, SizeLimited(world, t))
    procedure = Procedure(k, process, settings={"sample_size": t})
    audit = audit_world(
        world, run_process(world, procedure, np.random.default_rng([seed, 1]), None, counter), k
    )
    verdict = audit.jr if INSTANCES[instance][1] == "JR" else audit.ejr_plus
    return {
        "limit": world.limit,
        "queries": counter.generative_queries,
        "violated": not verdict.holds,
        "witness_size": verdict.witness.size if verdict.witness else None,
    }


def by_queries(n: int, k: int, budgets: list[int], seed: int) -> Iterator[dict[str, Any]]:
    """Theorem 4's process cut short: ask about random n/8 of the uncovered, and seat what n/k approve."""
    world = make_world("theorem-5", n=n, k=k, seed=seed)
    generation = Sampled(SizeLimited(world, world.limit), world.limit, np.random.default_rng([seed, 1]))
    slate: list[Statement] = []
    uncovered, asked, violated = np.arange(n), 0, True
    for budget in budgets:
        while violated and asked < budget:
            statement = generation.generate(uncovered, slate)
            asked += 1
            approves = world.approval(statement, uncovered) >= APPROVES
            if statement is not None and Quota(n, k).owes(np.count_nonzero(approves)):
                slate.append(statement)
                uncovered = uncovered[~approves]
                violated = not audit_world(world, slate, k).jr.holds
        sizes = {"t": world.limit, "limit": world.limit, "queries": budget, "query_limit": world.most_queries}
        yield {"instance": "theorem-5", "process": "random search", **sizes, "violated": violated}


def run(settings: OvershadowingSettings, lab: Lab) -> Findings:
    n, k = settings.n, settings.k
    check_seats(k, min(n, *settings.query_n))
    check_processes(settings.processes)
    for people in settings.query_n:
        make_world("theorem-5", n=people, k=k)
    grids = []
    for instance, (_, axiom) in INSTANCES.items():
        limit = make_world(instance, n=n, k=k).limit
        sizes = sorted({limit, limit + 1, *(min(n, max(1, round(m * limit))) for m in settings.sizes)})
        # These two do not aim at EJR, and would miss it with no limit at all.
        aiming = [p for p in settings.processes if axiom == "JR" or p not in ("jr", "balanced")]
        rebuilt = [False] if instance == "theorem-5" else [False, True]
        if aiming:
            grids.append(
                {"instance": instance, "rebuilt": rebuilt, "process": aiming, "t": sizes, "n": n, "k": k}
            )
    sized = lab.sweep(at_size, grids, repeats=settings.repeats, label="Crossing the size limits")
    budgets = np.unique(np.geomspace(1, settings.most_queries, 17).round().astype(int)).tolist()
    grid = {"n": settings.query_n, "k": k, "budgets": [budgets]}
    asked = lab.sweep(by_queries, grid, repeats=settings.repeats, label="Asking more often").drop(
        columns="budgets"
    )

    by_size = rates(sized, ["instance", "limit", "rebuilt", "process", "t"], "violated")
    by_count = rates(asked, ["n", "query_limit", "queries"], "violated")
    rows = pd.concat(
        [sized.assign(varied="t"), asked.assign(varied="queries", rebuilt=False)], ignore_index=True
    )
    limits = _limits(by_size)
    note = (
        "A rebuilt instance has niche statements of t people, whatever t is. "
        "The last column is the size from which on no run violated the axiom."
    )
    tables = [
        ResultTable("limits", "Violations on each side of the limit", limits, note),
        ResultTable("by-size", "Violation rate by size", by_size, listed=False),
        ResultTable("by-queries", "Violation rate by queries", by_count, listed=False),
    ]
    return Findings(
        rows, list(_sentences(sized, by_count, settings)), tables, list(_charts(by_size, by_count))
    )


def _limits(by_size: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (instance, limit, rebuilt, process), table in by_size.groupby(
        ["instance", "limit", "rebuilt", "process"], sort=False
    ):
        rate = table.set_index("t")["mean"]
        safe = rate.index[rate.index > rate[rate > 0].index.to_numpy().max(initial=0)].min()
        rows.append((instance, rebuilt, process, limit, rate.get(limit), rate.get(limit + 1), safe))
    columns = ["instance", "rebuilt", "process", "limit", "rate_at_limit", "rate_one_above", "safe_from"]
    return pd.DataFrame(rows, columns=columns)


def _sentences(sized: pd.DataFrame, by_count: pd.DataFrame, settings: OvershadowingSettings) -> Iterator[str]:
    for instance, rows in sized[~sized["rebuilt"]].groupby("instance", sort=False):
        name, axiom = INSTANCES[str(instance)]
        limit = int(rows["limit"].iloc[0])
        within, above = rows.loc[rows["t"] <= limit, "violated"], rows.loc[rows["t"] == limit + 1, "violated"]
        yield (
            f"{name} (n = {settings.n:,}, k = {settings.k}): with queries of up to {limit:,} people, "
            f"{within.sum():,} of {len(within):,} runs violated {axiom}. With one person more, "
            f"{above.sum():,} of {len(above):,} did."
        )
    halved = [
        f"{rows['queries'][rows['mean'] <= 0.5].min():,} for n = {n:,}"
        if (rows["mean"] <= 0.5).any()
        else f"over {settings.most_queries:,} for n = {n:,}"
        for n, rows in by_count.groupby("n")
    ]
    yield f"Queries until a random search beat Theorem 5's instance in half its runs: {'; '.join(halved)}."


def _charts(by_size: pd.DataFrame, by_count: pd.DataFrame) -> Iterator[Chart]:
    for instance, table in by_size.groupby("instance", sort=False):
        name, axiom = INSTANCES[str(instance)]
        caption = (
            f"{name}: the share of runs that violate {axiom} against the size limit t, with 95% intervals."
        )
        yield Chart(
            str(instance), caption, partial(violations_by_size, table, title=f"{name}: violations of {axiom}")
        )
    caption = (
        "Theorem 5: a search over random sets of n/8 uncovered people, with 95% intervals. Triangles mark "
        "the number of queries below which the theorem says that some instance defeats any process."
    )
    yield Chart("queries", caption, partial(violations_by_queries, by_count))


STUDY = Study(
    OvershadowingSettings,
    run,
    quick={
        "sizes": (0.5, 1.5, 3),
        "processes": ("jr", "sampled"),
        "query_n": (96, 160),
        "most_queries": 500,
        "repeats": 4,
    },
    question="When do small generative queries hide the statements that matter?",
)
