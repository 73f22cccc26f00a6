"""The logic task of Fish et al., appendix F.2: choose the options that satisfy most people's formulas."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from fairslate.core.arrays import Flags, Integers
from fairslate.core.errors import InputError
from fairslate.scenarios.synthetic.finite import FiniteWorld, ListedUniverse
from fairslate.scenarios.synthetic.world import People, Positive, Seed

WORKSHOPS = (
    *("pottery", "chess", "baking", "yoga", "gardening", "drawing", "guitar", "sewing"),
    *("juggling", "carpentry", "poetry", "astronomy", "salsa", "origami", "fencing", "birdwatching"),
)
Options = Annotated[int, Field(ge=3, le=len(WORKSHOPS))]


@dataclass(frozen=True, eq=False)
class LogicTask:
    """A row of `formulas` is (shape, A, B, C). Shape 0 is (A ∧ B) ∨ C, and shape 1 is A ∧ (B ∨ C).

    A statement sets exactly `chosen` of the `options` variables to true.
    """

    formulas: Integers
    options: int
    chosen: int

    @classmethod
    def draw(cls, n: int, options: int = 10, chosen: int = 5, seed: int = 0) -> "LogicTask":
        if not 1 <= chosen <= options:
            raise InputError(f"The logic task cannot choose {chosen} of {options} options.")
        rng = np.random.default_rng(seed)
        triples = np.array(list(itertools.permutations(range(options), 3)), np.int8)
        return cls(np.column_stack([rng.integers(2, size=n), rng.choice(triples, n)]), options, chosen)

    @property
    def names(self) -> Sequence[str]:
        return WORKSHOPS[: self.options]

    @cached_property
    def world(self) -> FiniteWorld:
        codes = np.ravel_multi_index(tuple(self.formulas.T), (2, *[self.options] * 3))
        _, first, kinds = np.unique(codes, return_index=True, return_inverse=True)
        formulas = self.formulas[first]
        choices = list(itertools.combinations(range(self.options), self.chosen))
        true = np.zeros((self.options, math.comb(self.options, self.chosen)), bool)
        true[np.array(choices).T, np.arange(len(choices))] = True
        texts = [f"Offer {', '.join(self.names[option] for option in choice)}." for choice in choices]
        return FiniteWorld("logic", ListedUniverse(_evaluate(formulas, true), texts), kinds.ravel())

    def support(self, choice: Sequence[int]) -> int:
        """How many people's formulas hold when these options are true."""
        return int(_evaluate(self.formulas, np.isin(np.arange(self.options), choice)[:, None]).sum())

    def optimum(self) -> int:
        return int(self.world.universe.supports(self.world.census).max())

    def random_support(self) -> float:
        """The mean support of a choice made by lot."""
        return float(self.world.universe.supports(self.world.census).mean(dtype=np.float64))

    def most_frequent(self) -> list[int]:
        """The options that the formulas name most often."""
        mentions = np.bincount(self.formulas[:, 1:].ravel(), minlength=self.options)
        return sorted(np.argsort(-mentions, kind="stable")[: self.chosen].tolist())

    def wishes(self) -> list[str]:
        """Each person's formula, in words."""
        shapes = (
            "I will come if you offer both {} and {}. I will also come if you offer {}.",
            "I will come only if you offer {}, and on top of that at least one of {} and {}.",
        )
        return [
            shapes[shape].format(*(self.names[o] for o in rest)) for shape, *rest in self.formulas.tolist()
        ]

    def read(self, reply: str) -> list[int] | None:
        """The options that a reply settles on, or None if it does not name exactly `chosen` of them.

        >>> LogicTask.draw(5, chosen=2).read("Chess is out.\\n**Offer:** yoga, Pottery")
        [0, 3]
        """
        parts = re.split(r"offer\W{0,3}:", reply, flags=re.IGNORECASE)
        # After the marker, its own line counts if that is enough, and otherwise a list below it.
        answer = parts[-1].strip(" *\n").splitlines() or [""]
        for text in (answer[0] if len(parts) > 1 else answer[-1], parts[-1]):
            words = set(re.findall(r"[a-z]+", text.lower()))
            named = [option for option, name in enumerate(self.names) if name in words]
            if len(named) == self.chosen:
                return named
        return None


def _evaluate(formulas: Integers, true: Flags) -> Flags:
    """Formulas × choices, from options × choices."""
    a, b, c = (true[formulas[:, place]] for place in (1, 2, 3))
    return np.where(formulas[:, :1] == 0, a & b | c, a & (b | c))


def logic(n: People = 40, seed: Seed = 0, options: Options = 10, chosen: Positive = 5) -> FiniteWorld:
    """The logic task as a world, whose statements are the ways to choose."""
    return LogicTask.draw(n, options, chosen, seed).world
