"""What the studies on worlds share: naming worlds and processes, and one run of a process."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fairslate.agents.procedure import Procedure
from fairslate.agents.rules import rule_of
from fairslate.core.errors import InputError
from fairslate.core.ids import NumberedIds
from fairslate.core.pool import Pool
from fairslate.core.queries import ApprovalOracle, GenerativeOracle
from fairslate.core.statement import Statement
from fairslate.experiments.study import Dataset, Lab
from fairslate.scenarios.bundled import town
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.synthetic.world import World
from fairslate.scenarios.synthetic.worlds import WorldMaker, make_world, options_of

#: A name, or from Python one's own function.
Named = str | Callable[..., Any]
Names = Annotated[tuple[Named, ...], Field(min_length=1)]


def world_with(maker: WorldMaker, n: int, seed: int, **offered: Any) -> Any:
    """A world of n people, given those of the offered options that it takes."""
    taken = options_of(maker)
    return make_world(maker, n=n, seed=seed, **{name: offered[name] for name in offered if name in taken})


def datasets_or_town(lab: Lab) -> list[Dataset]:
    """The user's inputs or, if there are none, the bundled town."""
    return list(lab.datasets) or [Dataset("fictional town", read_scenario(town(), ReadOptions()))]


def check_processes(processes: tuple[Named, ...]) -> None:
    for process in processes:
        name, rule = Procedure(process=process).name, rule_of(process)
        if rule.needs_pool or rule.needs_writer:
            raise InputError(f"{name!r} asks no queries. Try jr, ejr or balanced.")
        if rule.asks_subsets:
            raise InputError(f"{name!r} sets its own query size, and suits only a few people. Try jr or ejr.")


def run_process(
    world: World,
    procedure: Procedure,
    rng: np.random.Generator,
    approval: ApprovalOracle | None = None,
    generation: GenerativeOracle | None = None,
) -> list[Statement]:
    """The process's own slate, with no filling or local search. Oracles not given are the world's."""
    rounds = procedure.rounds(world.n, approval or world, generation or world, rng)
    return list(dict.fromkeys(each.statement for each in rounds if each.seated and each.statement))


def approvals_of(dataset: Dataset) -> Pool:
    """A data set's bare approvals, which are light enough to send to workers."""
    from fairslate.oracles.proxies.votes.pools import pool_of

    pool = pool_of(dataset.scenario)
    return Pool(NumberedIds(pool.n), [Statement(each.id) for each in pool.statements], (pool.approvals,))


def predicted_note(datasets: list[Dataset]) -> list[str]:
    """A sentence for the summary, if some of the approvals are not real votes."""
    if all(dataset.scenario.ballots is not None for dataset in datasets):
        return []
    return ["Approvals here are real votes where there are any, and the vote model's predictions elsewhere."]
