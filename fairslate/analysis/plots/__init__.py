"""Figures. Every function takes `ax=`, draws on it or on a new figure, and returns the axes."""

from typing import Any

from fairslate.core.names import imported

_MODULES = {
    "opinion_map": "slates",
    "group_heatmap": "slates",
    "coverage_by_k": "slates",
    "uncovered_by_k": "slates",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return imported(f"{__name__}.{_MODULES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
