"""Find k statements that represent many people in proportion, and show the proof."""

from typing import TYPE_CHECKING, Any

from fairslate.core.names import imported

if TYPE_CHECKING:
    from fairslate.core.scenario import Scenario as Scenario

__version__ = "0.1.0"

# Each name is imported when first used, since Mesa and matplotlib take a second to load.
_MODULES = {
    "load": "api.load",
    "run": "api.run",
    "select": "api.select",
    "audit": "api.audit",
    "Scenario": "core.scenario",
    "Statement": "core.statement",
    "Round": "core.queries",
    "ApprovalOracle": "core.queries",
    "GenerativeOracle": "core.queries",
    "Participant": "agents.participant",
    "Moderator": "agents.moderator",
    "Deliberation": "simulation.deliberation",
    "sweep": "simulation.sweep",
    "FairslateError": "core.errors",
    "InputError": "core.errors",
    "ModelError": "core.errors",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return imported(f"{__name__}.{_MODULES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
