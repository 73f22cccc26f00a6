"""Proxies predict one person's opinion of a statement from that person's persona."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from fairslate.oracles.proxies.opinions.recipe import RECIPES

if TYPE_CHECKING:
    from fairslate.core.arrays import Floats
    from fairslate.core.persona import Persona
    from fairslate.core.scenario import Scenario
    from fairslate.core.statement import Statement
    from fairslate.models import Client

#: The most statements that one call to a hosted model asks a proxy about.
PER_CALL = 12


@dataclass(frozen=True)
class ApprovalQuestion:
    """Would this person approve of this statement? The persona never holds their own vote on it."""

    persona: Persona
    statement: Statement


class Proxy(Protocol):
    """A proxy may also have `estimate(questions) -> Estimate`, which a dry run calls instead."""

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        """The chance of approval for each question, and NaN where there is no answer."""
        ...


@dataclass(frozen=True)
class ProxyContext:
    """What a proxy is built from. `scenario` lacks the real votes on which the proxy will be scored.

    `connect()` gives the judge's chat client, and raises InputError if the user named no model.
    """

    scenario: Scenario
    connect: Callable[[], Client]
    seed: int = 0
    per_call: int = PER_CALL


ProxyFactory = Callable[[ProxyContext], Proxy]

#: The names that `run --proxy` takes, each with the `module:name` of a ProxyFactory.
PROXIES = {
    "yes-no": "fairslate.oracles.generative.judge:yes_no_proxy",
    "rating": "fairslate.oracles.generative.judge:rating_proxy",
    **{
        name: f"fairslate.oracles.proxies.opinions.proxy:{name}"
        for name in ("population", "hybrid", "commonest", *RECIPES)
    },
}
