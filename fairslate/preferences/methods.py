"""The table of methods, and how a name, a saved model or a user's own object becomes a comparer."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.names import import_object, unknown
from fairslate.models.client import Client
from fairslate.models.estimate import CostEstimate
from fairslate.preferences.combining import BothOrders, Ensemble, FromFunction
from fairslate.preferences.comparison import Comparer, Comparison, Examples
from fairslate.preferences.prompting import Prompted, Style, choose_examples
from fairslate.preferences.screening import worth_asking
from fairslate.preferences.settings import MethodSettings
from fairslate.preferences.starter import starter_examples, starter_shots
from fairslate.preferences.trained import load_model

#: Each prompting method's prompt, and whether it shows examples.
PROMPTING: dict[str, tuple[Style, bool]] = {
    "zero-shot": ("short", False),
    "few-shot": ("short", True),
    "zero-shot-long": ("long", False),
    "few-shot-long": ("long", True),
}
TRAINED: dict[str, Callable[[Examples, MethodSettings], Comparer]] = {
    "linear": lambda examples, _: import_object(f"{__package__}.linear:train_linear")(examples),
    "encoder": lambda examples, settings: import_object(f"{__package__}.encoder:train_encoder")(
        examples, settings
    ),
}
NAMES = (*TRAINED, *PROMPTING, "ensemble")


@dataclass(frozen=True)
class MethodPlan:
    """A method before it has seen examples. Several `parts` make an ensemble.

    A part is a name in the tables above, or a comparer that is ready to use.
    """

    parts: tuple[str | Comparer, ...]
    settings: MethodSettings
    client: Callable[[], Client]

    @classmethod
    def of(cls, methods: Sequence[Any], settings: MethodSettings, client: Callable[[], Client]) -> MethodPlan:
        return cls(tuple(map(_part, methods)), settings, cache(client))

    @property
    def trains(self) -> bool:
        return any(name in TRAINED for name in self._names)

    @property
    def prompts(self) -> bool:
        return any(name in PROMPTING for name in self._names)

    @property
    def shows_examples(self) -> bool:
        return any(name in PROMPTING and PROMPTING[name][1] for name in self._names)

    @property
    def _names(self) -> list[str]:
        return [part for part in self.parts if isinstance(part, str)]

    def build(self, examples: Examples | None) -> Comparer:
        """The comparer, trained where it needs to be. Without `examples` the built-in ones serve."""
        members = tuple(self._member(index, examples) for index in range(len(self.parts)))
        return members[0] if len(members) == 1 else Ensemble(members)

    def asking(self, comparer: Comparer) -> Comparer:
        """The comparer, in both orders if the settings say so."""
        return BothOrders(comparer) if self.settings.both_orders else comparer

    def estimate(self, comparisons: Sequence[Comparison], examples: Examples | None) -> CostEstimate:
        """What judging these comparisons would ask of a language model. Trains nothing."""
        asked = worth_asking(comparisons)
        if self.settings.both_orders:
            asked += [comparison.swapped for comparison in asked]
        prompting = [i for i, part in enumerate(self.parts) if isinstance(part, str) and part in PROMPTING]
        return sum((self._prompted(index, examples).estimate(asked) for index in prompting), CostEstimate())

    def _member(self, index: int, examples: Examples | None) -> Comparer:
        part = self.parts[index]
        if not isinstance(part, str):
            return part
        if part in PROMPTING:
            return self._prompted(index, examples)
        if part == "encoder" and examples is None:
            raise InputError(
                "The encoder has nothing to learn from. "
                "Give [[--train FILE]], a saved model as [[--method DIR]], "
                "or [[--folds N]] to cross-validate on the input's own labels."
            )
        return _built_in() if examples is None else TRAINED[part](examples, self._settings(index))

    def _prompted(self, index: int, examples: Examples | None) -> Prompted:
        style, few_shot = PROMPTING[str(self.parts[index])]
        shown = choose_examples(examples.rows if examples else starter_shots()) if few_shot else ()
        return Prompted(self.client, style, shown, self._settings(index))

    def _settings(self, index: int) -> MethodSettings:
        """A member that is listed again draws its own sample, and does not repeat the first one's."""
        repeats = self.parts[:index].count(self.parts[index])
        return replace(self.settings, seed=(self.settings.seed + repeats * 1_000_003) % 2**32)


@cache
def _built_in() -> Comparer:
    return TRAINED["linear"](starter_examples(), MethodSettings())


def _part(method: Any) -> str | Comparer:
    if isinstance(method, str) and (method in TRAINED or method in PROMPTING):
        return method
    if method == "ensemble":
        raise InputError("An ensemble cannot be a member of an ensemble. List its members in [[--members]].")
    if isinstance(method, str | os.PathLike):
        if isinstance(method, str) and not os.path.exists(method) and os.sep not in method:  # noqa: PTH110
            raise unknown("method", method, NAMES)
        return load_model(Path(method))
    if isinstance(method, type):
        method = method()
    if isinstance(method, Comparer):
        return method
    if callable(method):
        return FromFunction(method)
    raise InputError(
        f"A method is a name, a saved model's folder, a function or an object with judge(), not {method!r}."
    )
