"""`noise`: how true representation decays as the oracles err."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.audit.worlds import audit_world
from fairslate.analysis.plots.laboratory import noise_decay
from fairslate.analysis.repeats import means, rates, side_by_side
from fairslate.core.arrays import Group
from fairslate.core.errors import InputError
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle
from fairslate.core.quota import Quota
from fairslate.experiments.settings import Count, Shares
from fairslate.experiments.study import Chart, Findings, Lab, ResultTable, Study
from fairslate.experiments.trials import (
    Named,
    Names,
    approvals_of,
    check_processes,
    predicted_note,
    run_process,
    world_with,
)
from fairslate.oracles.wrappers import Noisy, Weak
from fairslate.scenarios.synthetic.tables import from_pool
from fairslate.scenarios.synthetic.world import World

Error = Literal["random", "overlooked", "presumed", "weak"]
#: Each kind of error's title, and what its level measures.
ERRORS = {
    "random": ("Random approval errors", "share of answers replaced by a coin toss"),
    "overlooked": ("One group's approvals are overlooked", "share of the group's approvals missed"),
    "presumed": ("One group is presumed to approve", "share of the group's disapprovals read as approvals"),
    "weak": ("A weak generator", "share of the best support that it may give up"),
}


@dataclass(frozen=True)
class NoiseSettings:
    world: Annotated[Named, "the world, if there is no input"] = "boxes:clusters=6:spread=0.05"
    n: Annotated[Count, "people in the world"] = 2000
    k: Annotated[Count, "seats"] = 6
    processes: Annotated[Names, "processes to compare"] = ("jr", "ejr", "balanced")
    errors: Annotated[tuple[Error, ...], Field(min_length=1), "kinds of error"] = (
        *("random", "overlooked", "presumed", "weak"),
    )
    levels: Annotated[Shares, "how wrong the oracle is, from 0 to 1"] = (0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 1)
    repeats: Annotated[Count, "runs of each setting"] = 50


def target_group(world: World, k: int) -> Group:
    """The world's smallest group of n/k or more; failing that, the last seat's group under `balanced`."""
    labels = getattr(world, "groups", None)
    if labels is not None:
        sizes = np.bincount(labels)
        entitled = np.flatnonzero(Quota(world.n, k).owes(sizes) & (sizes < world.n))
        if len(entitled):
            return np.flatnonzero(labels == entitled[sizes[entitled].argmin()])
    *_, last = Procedure(k).rounds(world.n, world, world, 0)
    assert last.members is not None
    return last.members


def _oracles(
    world: World, error: Error, level: float, group: Group, seed: int
) -> tuple[ApprovalOracle, GenerativeOracle]:
    if error == "weak":
        return world, Weak(world, world, 1 - level, np.random.default_rng([seed, 2]))
    if error == "random":
        return Noisy(world, level / 2, level / 2, seed=seed), world
    missed, invented = (level, 0.0) if error == "overlooked" else (0.0, level)
    return Noisy(world, missed, invented, group, seed), world


def trials(build: Any, settings: NoiseSettings, error: Error, seed: int) -> Iterator[dict[str, Any]]:
    world, k = build(seed=seed), settings.k
    group, everyone = target_group(world, k), np.arange(world.n)
    for process in settings.processes:
        for level in sorted(settings.levels):
            oracles = _oracles(world, error, level, group, seed)
            slate = run_process(world, Procedure(k, process), np.random.default_rng([seed, 1]), *oracles)
            audit = audit_world(world, slate, k)
            served = sum((world.approval(each, everyone) >= APPROVES for each in slate), np.zeros(world.n))
            yield {
                "process": process,
                "level": level,
                "statements": len(slate),
                "coverage": audit.coverage,
                "group_share": len(group) / world.n,
                "group_coverage": (served[group] > 0).mean(),
                "approved": served.mean(),
                "group_approved": served[group].mean(),
                "jr_violated": not audit.jr.holds,
                "ejr_plus_violated": not audit.ejr_plus.holds,
            }


def run(settings: NoiseSettings, lab: Lab) -> Findings:
    check_processes(settings.processes)
    if len(lab.datasets) > 1:
        raise InputError("This study takes one input at a time.")
    build: Any = partial(world_with, settings.world, settings.n, k=settings.k)
    if lab.datasets:
        build = partial(from_pool, approvals_of(lab.datasets[0]))
    check_seats(settings.k, build(seed=0).n)
    cell = partial(trials, build, settings)
    rows = lab.sweep(cell, {"error": settings.errors}, repeats=settings.repeats, label="Adding errors")

    by = ["error", "process", "level"]
    sides = {"everyone": "coverage", "the group": "group_coverage"}
    coverage = pd.concat([means(rows, by, column).assign(who=who) for who, column in sides.items()])
    coverage[["low", "high"]] = coverage[["low", "high"]].clip(0, 1)
    violations = rates(rows, by, "jr_violated")
    levels = sorted(settings.levels)
    few = levels[:: -(-len(levels) // 4)]
    shown = side_by_side(violations[violations["level"].isin(few)], ["error", "process"], "level")
    tables = [
        ResultTable(
            "jr",
            "Runs whose slate truly violates JR",
            violations,
            "By level of error, with 95% intervals.",
            shown,
        ),
        ResultTable("coverage", "True coverage", coverage, listed=False),
    ]
    charts = [
        Chart(
            str(error),
            f"{ERRORS[error][0]}: the share who truly approve something on the slate, with 95% intervals.",
            partial(noise_decay, table, title=ERRORS[error][0], xlabel=ERRORS[error][1]),
        )
        for error, table in coverage.groupby("error", sort=False)
    ]
    summary = [*_sentences(rows, levels), *predicted_note(list(lab.datasets))]
    return Findings(rows, summary, tables, charts)


def _sentences(rows: pd.DataFrame, levels: list[float]) -> Iterator[str]:
    yield (
        "Slates are chosen with a faulty oracle and scored on true approvals. The group that two of the "
        f"errors are biased against is {rows['group_share'].mean():.0%} of the people, on average."
    )
    middle = min(levels[1:] or levels, key=lambda level: abs(level - 0.5))
    for error, table in rows.groupby("error", sort=False):
        mean = table.groupby(["process", "level"], sort=False)[["coverage", "group_coverage"]].mean()
        changes = []
        for process in table["process"].unique():
            before, after = mean.loc[process, levels[0]], mean.loc[process, middle]
            changes.append(
                f"{process} from {before.coverage:.0%} to {after.coverage:.0%} "
                f"(the group: {before.group_coverage:.0%} to {after.group_coverage:.0%})"
            )
        title = f"{ERRORS[error][0]}, from level {levels[0]:g} to {middle:g}"
        yield f"{title}. Coverage: {'; '.join(changes)}."


STUDY = Study(
    NoiseSettings,
    run,
    quick={"n": 400, "levels": (0, 0.5, 1), "repeats": 4},
    question="How much representation do faulty oracles cost, and whom?",
    inputs=True,
)
