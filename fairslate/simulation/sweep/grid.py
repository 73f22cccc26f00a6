"""A grid of settings, laid out as cells with seeds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, is_dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

from fairslate.core.errors import InputError

Grid = Mapping[str, Any] | Iterable[Mapping[str, Any]]
Scalar = str | int | float | bool | None

MOST_CELLS = 2_000_000
_RESERVED = ("seed", "repeat")


@dataclass(frozen=True)
class Cell:
    """One call of the swept function."""

    settings: Mapping[str, Any]
    repeat: int
    seed: int

    def columns(self) -> dict[str, Scalar]:
        """The columns that start each of this cell's rows."""
        shown = {name: label_of(value) for name, value in self.settings.items()}
        return {**shown, "repeat": self.repeat, "seed": self.seed}


def cells_of(grid: Grid, repeats: int, seed: int) -> list[Cell]:
    """Every combination of settings, `repeats` times.

    A repeat has the same seed in every cell, so that settings are compared on the same luck and
    adding a value to the grid changes no other cell.

    >>> [(dict(c.settings), c.repeat) for c in cells_of({"k": [2, 3], "process": "jr"}, 1, 0)]
    [({'k': 2, 'process': 'jr'}, 0), ({'k': 3, 'process': 'jr'}, 0)]
    """
    if repeats < 1:
        raise InputError(f"repeats is {repeats}; a sweep needs at least 1.")
    if seed < 0:
        raise InputError(f"The seed is {seed}; use 0 or more.")
    blocks = [_axes(block) for block in ([grid] if isinstance(grid, Mapping) else grid)]
    count = repeats * sum(math.prod(map(len, axes.values())) for axes in blocks)
    if not 0 < count <= MOST_CELLS:
        raise InputError(f"The grid has {count:,} cells; a sweep takes 1 to {MOST_CELLS:,}.")
    seeds = [int(np.random.SeedSequence([seed, r]).generate_state(1)[0]) for r in range(repeats)]
    return [
        Cell(dict(zip(axes, values, strict=True)), repeat, seeds[repeat])
        for axes in blocks
        for values in itertools.product(*axes.values())
        for repeat in range(repeats)
    ]


def _axes(block: Mapping[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(block, Mapping):
        raise InputError(f'A grid maps names to values, as in {{"k": [2, 3]}}; got {block!r}.')
    axes = {}
    for name, values in block.items():
        if name in _RESERVED:
            raise InputError(f"The grid sets {name!r}, which the sweep supplies: pass repeats= and seed=.")
        if isinstance(values, set | frozenset):
            values = sorted(values, key=lambda value: str(label_of(value)))
        many = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
        axes[name] = list(values) if many else [values]
        if not axes[name]:
            raise InputError(f"The grid lists no values for {name!r}.")
    return axes


def label_of(value: Any) -> Scalar:
    """How a setting or a result appears in a table: itself if it is a scalar, else a readable name."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, partial):
        given = [str(label_of(item)) for item in value.args]
        given += [f"{name}={label_of(item)}" for name, item in value.keywords.items()]
        return f"{label_of(value.func)}({', '.join(given)})"
    if isinstance(value, Mapping):
        return ", ".join(f"{name}={label_of(item)}" for name, item in value.items())
    if isinstance(value, set | frozenset):
        return ", ".join(sorted(str(label_of(item)) for item in value))
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(str(label_of(item)) for item in value)
    for attribute in ("__name__", "name"):
        if isinstance(name := getattr(value, attribute, None), str) and name:
            return name
    # A default repr holds an address, which differs from one process to the next.
    text = repr(value) if is_dataclass(value) else str(value)
    return type(value).__name__ if " at 0x" in text else text
