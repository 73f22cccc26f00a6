"""`representation`: how well each process serves its groups, against k and against each limit on a query."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.agents.search.equal_groups import seat_equally
from fairslate.analysis.plots.laboratory import representation_curves
from fairslate.analysis.repeats import means, side_by_side
from fairslate.core.axioms import largest_uncovered
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.experiments.hiding import best_answered, group_truths
from fairslate.experiments.holdout import HIDDEN_SHARE, SHUFFLED, shuffle_votes
from fairslate.experiments.settings import Count, Counts, Share
from fairslate.experiments.study import Chart, Dataset, Findings, Lab, ResultTable, Study
from fairslate.experiments.trials import Named, Names, world_with
from fairslate.oracles.proxies.forecast import cells_of
from fairslate.oracles.proxies.votes.pools import PLATITUDE_PENALTY, pool_of, pool_of_chances, require_votes
from fairslate.scenarios.synthetic.respondents import hide_votes
from fairslate.scenarios.synthetic.twin import as_votes
from fairslate.scenarios.synthetic.world import sample_statements, scenario_of

_MEASURES = {
    "agreement": "the share of a group's hidden votes that agree with its statement",
    "lift": "how far a group's hidden votes agree with its statement more than everyone's do",
    "largest_uncovered": "the largest share who approve nothing on the slate and agree on one statement",
}


@dataclass(frozen=True)
class RepresentationSettings:
    worlds: Annotated[tuple[Named, ...], "worlds to run on; with no input, boxes"] = ()
    n: Annotated[Count, "people in a world, and the most to take from an input"] = 1000
    statements: Annotated[Count, "statements written in a world, and the most to take from an input"] = 100
    processes: Annotated[Names, "the processes to compare"] = ("balanced", "jr", "ejr", "top", "random")
    k: Annotated[Counts, "seats"] = (2, 3, 5, 8)
    seats: Annotated[Count, "seats while another setting varies"] = 5
    sample_size: Annotated[tuple[Count, ...], "people on whose votes the slate is chosen"] = (15, 30, 60, 120)
    query_limit: Annotated[tuple[Count, ...], "most people in one generative query"] = (1, 4, 16, 64)
    proxy_error: Annotated[tuple[Share, ...], "shares of approvals that are turned round"] = (
        0,
        0.15,
        0.3,
        0.45,
    )
    repeats: Annotated[Count, "times that other votes are hidden"] = 10


@dataclass(frozen=True, eq=False)
class _Trial:
    """A process may use the `visible` votes, but not the `hidden`. `truth` is a pool of them all."""

    visible: Scenario
    hidden: Scenario
    believed: Pool
    truth: Pool

    @classmethod
    def of(cls, scenario: Scenario, rng: np.random.Generator) -> "_Trial":
        visible, hidden = hide_votes(scenario, HIDDEN_SHARE, rng)
        return cls(visible, replace(visible, votes=hidden), pool_of(visible), pool_of(scenario))

    def score(self, slate: Slate, pool: Pool) -> dict[str, float]:
        """Everyone is placed with a statement by `pool`, and then the hidden votes are read."""
        seats = pool.columns_of(slate.seats)
        uncovered = largest_uncovered(self.truth, seats, strict=True).size / self.truth.total
        groups = group_truths(self.hidden, pool, _with_groups(slate, pool)) if seats else []
        shares = [(each.real_agreement, each.real_lift) for each in groups] or [(np.nan, np.nan)]
        agreement, lift = np.average(shares, axis=0, weights=[each.members for each in groups] or None)
        return {"agreement": agreement, "lift": lift, "largest_uncovered": uncovered}

    def with_errors(self, share: float, rng: np.random.Generator) -> Pool:
        """The believed pool, as a proxy that turns this share of its answers round would give it."""
        pool, wrong = self.believed, rng.random((self.believed.m, self.believed.n)) < share
        assert pool.predicted is not None
        cells = np.arange(pool.m), np.arange(pool.n)
        chance, predicted = (
            partial(cells_of, np.where(wrong, 1 - table, table))
            for table in (pool.chances(*cells), pool.predicted(*cells))
        )
        return replace(pool_of_chances(self.visible, chance, predicted), twins=pool.twins) if share else pool


def _with_groups(slate: Slate, pool: Pool) -> Slate:
    """The slate with everyone in a group: the process's own, or else by their predicted approvals.

    Placing people by their visible votes would leave the hidden ones to those who liked nothing else.
    """
    seats = pool.columns_of(slate.seats)
    if slate.assignment is not None:
        return slate if len(slate.assignment) == pool.n else seat_equally(pool, seats, slate.k)[0]
    assert pool.predicted is not None
    chances = pool.predicted(np.array(seats), np.arange(pool.n))
    values = chances - PLATITUDE_PENALTY * chances.mean(axis=1, keepdims=True)
    return replace(slate, assignment=values.argmax(axis=0))


def _scenario(source: Dataset | Named, settings: RepresentationSettings, seed: int) -> Scenario:
    if isinstance(source, Dataset):
        scenario = as_votes(source.scenario)
    else:
        world = world_with(source, settings.n, seed)
        # A world's texts are only labels, and would make neighbouring statements near-duplicates.
        written = [replace(each, text="") for each in sample_statements(world, settings.statements, seed)]
        scenario = as_votes(scenario_of(world, written))
    require_votes(scenario)
    return best_answered(scenario, settings.n, settings.statements)


def _cell(settings: RepresentationSettings, source: Dataset | Named, seed: int) -> Iterator[dict[str, Any]]:
    rng, scenario = np.random.default_rng(seed), _scenario(source, settings, seed)
    trial, noise = _Trial.of(scenario, rng), _Trial.of(shuffle_votes(scenario, rng), rng)
    pool, usual = (
        trial.believed,
        [Procedure(settings.seats, each, thorough=False) for each in settings.processes],
    )

    def row(against: str, value: float, procedure: Procedure, seen: Pool, placed_by: Pool) -> dict[str, Any]:
        scores = trial.score(procedure.choose(seen, seed), placed_by)
        return {"against": against, "value": value, "process": procedure.name, **scores}

    for k in settings.k:
        yield from (row("k", k, replace(each, k=k), pool, pool) for each in usual)
        scores = noise.score(replace(usual[0], k=k).choose(noise.believed, seed), noise.believed)
        yield {"against": "k", "value": k, "process": usual[0].name + SHUFFLED, **scores}
    for size in (size for size in settings.sample_size if settings.seats <= size <= pool.n):
        sample = pool_of(trial.visible.among(pool.sample(size, rng)))
        yield from (row("sample_size", size, each, sample, pool) for each in usual)
    for limit in settings.query_limit:
        # Filling spare seats would see everyone.
        limited = [replace(each, fill=False, settings={"sample_size": limit}) for each in usual]
        yield from (
            row("query_limit", limit, each, pool, pool) for each in limited if not each.rule.needs_pool
        )
    for share in settings.proxy_error:
        faulty = trial.with_errors(share, rng)
        yield from (row("proxy_error", share, each, faulty, faulty) for each in usual)


def run(settings: RepresentationSettings, lab: Lab) -> Findings:
    sources = [*lab.datasets, *(settings.worlds or (() if lab.datasets else ("boxes",)))]
    for process in settings.processes:
        Procedure(process=process).check()
    for source in sources:
        check_seats(max(*settings.k, settings.seats), _scenario(source, settings, lab.seed).n)
    rows = lab.sweep(partial(_cell, settings), {"source": sources}, repeats=settings.repeats)
    keys = ["source", "against", "process", "value"]
    curves = pd.concat(
        [means(rows, keys, name).assign(measure=name) for name in _MEASURES], ignore_index=True
    )
    curves["low"] = curves["low"].clip(np.where(curves["measure"] == "lift", -1, 0))
    curves["high"] = curves["high"].clip(upper=1)
    k = min(settings.k, key=lambda size: abs(size - settings.seats))
    middle = curves[(curves["against"] == "k") & (curves["value"] == k)]
    note = "Means with 95% intervals. Shuffled votes show what a process earns where there are no camps."
    charts = [
        Chart(
            f"{number}-{measure}-by-{against}".replace("_", "-"),
            f"{source}: {caption}, with 95% intervals.",
            partial(representation_curves, table, measure, against),
            (6.6, 3.6),
        )
        for number, (source, table) in enumerate(curves.groupby("source", sort=False), 1)
        for against in table["against"].unique()
        for measure, caption in _MEASURES.items()
    ]
    summary = (
        "A quarter of the votes were hidden from every process. Agreement and lift are read from those votes."
    )
    tables = [
        ResultTable(
            "seats", f"With {k} seats", middle, note, side_by_side(middle, ["source", "process"], "measure")
        ),
        ResultTable("curves", "Every curve", curves, listed=False),
    ]
    return Findings(rows, [summary], tables, charts)


STUDY = Study(
    RepresentationSettings,
    run,
    quick={
        "n": 200,
        "statements": 30,
        "k": (2, 5),
        "sample_size": (),
        "query_limit": (1, 16),
        "proxy_error": (),
        "repeats": 2,
    },
    question="How well does each process serve its groups, and what do limited queries cost?",
    inputs=True,
)
