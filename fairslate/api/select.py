"""Choose a slate, and nothing more."""

from inspect import signature
from typing import TYPE_CHECKING, Any

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.core.errors import InputError
from fairslate.core.queries import Process
from fairslate.core.scenario import Scenario
from fairslate.pipeline.evidence.kinds import gather_evidence
from fairslate.pipeline.options import RunOptions

if TYPE_CHECKING:
    from fairslate.scenarios.synthetic.world import World


def is_world(scenario: object) -> bool:
    """Whether it answers both queries itself, as a `World` does."""
    return all(hasattr(scenario, name) for name in ("n", "approval", "generate"))


def check_scenario(scenario: object) -> None:
    if is_world(scenario):
        raise InputError(
            "This needs a list of statements, and a world may have endless ones. Pass world.scenario()."
        )
    if not isinstance(scenario, Scenario):
        raise InputError(
            f"Expected a Scenario, not {type(scenario).__name__}. "
            "Make one with fairslate.load(path) or fairslate.Scenario.from_approvals(matrix)."
        )


def drop_unset(**settings: Any) -> dict[str, Any]:
    """The settings that are not None."""
    return {name: value for name, value in settings.items() if value is not None}


def select(
    scenario: "Scenario | World",
    k: int = 5,
    process: str | Process = "balanced",
    *,
    seed: int = 0,
    sample_size: int | None = None,
    fill: bool = True,
    **settings: Any,
) -> list[str]:
    """The distinct ids of the slate that `run` would choose, with no agents, audit or report.

    There may be fewer than k: `balanced` can give one statement several seats, and without `fill`
    a process may stop short. Other keywords are settings of the process.

    On a world, the process draws on its whole universe, and spare seats stay empty.

    >>> ballots = [[1, 0, 0], [1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 1]]
    >>> select(Scenario.from_approvals(ballots), k=2, process="jr")
    ['0', '2']
    """
    if not is_world(scenario):
        check_scenario(scenario)
    check_seats(k, scenario.n)
    procedure = Procedure(k, process, fill, settings=drop_unset(sample_size=sample_size, **settings))
    procedure.check(signature(select).parameters)
    if isinstance(scenario, Scenario):
        return procedure.choose(gather_evidence(scenario, RunOptions(procedure, seed)).pool, seed).ids
    if procedure.rule.needs_pool:
        raise InputError(f"The process {procedure.name!r} needs a list of statements. Pass world.scenario().")
    return procedure.slate(scenario.n, procedure.rounds(scenario.n, scenario, scenario, seed)).ids
