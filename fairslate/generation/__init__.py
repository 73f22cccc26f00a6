"""A deliberation in which a language model writes statements and proxies judge them."""

from typing import Any

from fairslate.core.names import imported

_EXPORTS = {
    "GenerationSettings": f"{__name__}.settings:GenerationSettings",
    "ModelOracles": f"{__name__}.oracles:ModelOracles",
    "model_oracles": f"{__name__}.oracles:model_oracles",
}


def __getattr__(name: str) -> Any:
    # The command line reads the settings without loading numpy.
    if name not in _EXPORTS:
        raise AttributeError(name)
    return imported(_EXPORTS[name])
