"""The rules by name. To add one, write a module with a `RULE`, and name it in `RULES`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.names import choose

_HERE = "fairslate.agents.processes"
RULES = {
    "balanced": f"{_HERE}.balanced:RULE",
    "jr": f"{_HERE}.jr:RULE",
    "ejr": f"{_HERE}.ejr:RULE",
    "sampled": f"{_HERE}.sampled:RULE",
    "exhaustive": f"{_HERE}.exhaustive:RULE",
    "pav": f"{_HERE}.standard:PAV",
    "phragmen": f"{_HERE}.standard:PHRAGMEN",
    "equal-shares": f"{_HERE}.standard:EQUAL_SHARES",
    "top": f"{_HERE}.baselines:TOP",
    "random": f"{_HERE}.baselines:RANDOM",
    "one-shot": f"{_HERE}.one_shot:RULE",
}


@dataclass(frozen=True)
class Rule:
    """A process, and all that the rest of the package needs to know about it.

    Attributes:
        description: how it chooses, in a sentence for the report.
        promises: the axioms that it guarantees when its oracles are exact and see everyone.
        queries: the fewest and the most generative queries that it asks for k seats.
        groups_like_minded: its equal groups are then rearranged to hold people who think alike.
        asks_subsets: it asks a query of every small subset, so it sizes its own queries, and is too slow
            to repeat or to put to a language model.
        needs_writer: it asks a language model for the slate, which cannot be chosen again from a pool.
    """

    function: Callable[..., Any]
    description: str = "The slate was chosen by a process of the analyst’s own."
    promises: tuple[str, ...] = ()
    queries: Callable[[int], tuple[int, int]] = lambda k: (1, 2 * k)
    groups_like_minded: bool = False
    asks_subsets: bool = False
    needs_writer: bool = False

    @cached_property
    def keywords(self) -> list[str]:
        """The function's parameters after n, k and the two oracles."""
        return list(signature(self.function).parameters)[4:]

    @property
    def needs_pool(self) -> bool:
        """Whether it reads a list of statements, in place of asking queries."""
        return "pool" in self.keywords


def rule_of(process: Any) -> Rule:
    """The rule of a name, or of the user's own generator function."""
    rule = choose("process", process, RULES)
    if not isinstance(rule, Rule) and not callable(rule):
        raise InputError(f"A process is a name or a generator function, not {process!r}.")
    return rule if isinstance(rule, Rule) else Rule(rule)
