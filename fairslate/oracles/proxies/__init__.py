"""Proxies predict one person's opinion of a statement from that person's persona."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from fairslate.core.errors import InputError
from fairslate.core.names import choose, import_object, unknown
from fairslate.oracles.proxies.opinions.recipe import RECIPES

if TYPE_CHECKING:
    from fairslate.core.arrays import Floats
    from fairslate.core.persona import Persona
    from fairslate.core.scenario import Scenario
    from fairslate.core.statement import Statement
    from fairslate.models import Client

#: The most statements that one call to a hosted model asks a proxy about.
PER_CALL = 12
#: What `--persona` takes.
PERSONAE = ("both", "explicit", "implicit", "none")


@dataclass(frozen=True)
class ApprovalQuestion:
    """Would this person approve of this statement? The persona never holds their own vote on it."""

    persona: Persona
    statement: Statement


class Proxy(Protocol):
    """From personae and statements to chances.

    A proxy may also have `estimate(questions)`, which a dry run calls instead, and `forecast(scenario)`,
    which answers for everyone at once. See `forecast.py`.
    """

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        """The chance of approval for each question, and NaN where there is no answer."""
        ...


def _no_model() -> Client:
    raise InputError("This proxy asks a language model. Add [[--llm]], or choose one that needs none.")


@dataclass(frozen=True)
class ProxyContext:
    """What a proxy is built from. `persona` names the parts of a persona that it may see.

    `connect()` gives the judge's chat client, and raises InputError if the user named no model.
    `reader()` gives a client for the entailment model. Without it, the usual local one is opened.
    """

    scenario: Scenario
    connect: Callable[[], Client] = _no_model
    seed: int = 0
    per_call: int = PER_CALL
    persona: str = "both"
    reader: Callable[[], Client] | None = None


ProxyFactory = Callable[[ProxyContext], Proxy]

#: The names that `--proxy` takes, each with the `module:name` of a ProxyFactory.
PROXIES = {
    "votes": "fairslate.oracles.proxies.votes.proxy:VotesProxy",
    "entailment": "fairslate.oracles.proxies.entailment:EntailmentProxy",
    "yes-no": "fairslate.oracles.generative.judge:yes_no_proxy",
    "rating": "fairslate.oracles.generative.judge:rating_proxy",
    **{
        name: f"fairslate.oracles.proxies.opinions.proxy:{name}"
        for name in ("population", "hybrid", "commonest", *RECIPES)
    },
}
#: Proxies whose names go on to give the folder of a trained model.
SAVED_PROXIES = ("finetuned:", "hybrid:")


def check_proxy(choice: object) -> None:
    """Refuse what is not a proxy's name, an object with `chances`, a function that makes one, or None."""
    if isinstance(choice, str) and choice not in PROXIES and not choice.startswith(SAVED_PROXIES):
        raise unknown("proxy", choice, PROXIES)
    if not (isinstance(choice, str | None) or callable(choice) or hasattr(choice, "chances")):
        raise InputError("A proxy is a name, an object with `chances`, or a function that makes one.")


def open_proxy(choice: Any, context: ProxyContext) -> Proxy:
    """The proxy that a user's choice stands for. It sees only the parts of a persona that it may."""
    check_proxy(choice)
    if context.persona not in PERSONAE:
        raise unknown("persona", str(context.persona), PERSONAE)
    if isinstance(choice, str) and choice.startswith(SAVED_PROXIES):
        proxy = import_object("fairslate.oracles.proxies.opinions.proxy:opinion_proxy")(choice, context)
    else:
        chosen = choose("proxy", choice or "votes", PROXIES)
        proxy = chosen if hasattr(chosen, "chances") and not isinstance(chosen, type) else chosen(context)
    return limit_persona(proxy, context.persona)


def limit_persona(proxy: Proxy, persona: str) -> Proxy:
    """The proxy, shown only these parts of each persona. One with a `forecast` limits itself."""
    return proxy if persona == "both" or hasattr(proxy, "forecast") else _Limited(proxy, persona)


@dataclass(frozen=True)
class _Limited:
    proxy: Any
    persona: str

    def _limit(self, questions: Sequence[ApprovalQuestion]) -> list[ApprovalQuestion]:
        people = {id(each.persona): each.persona for each in questions}
        limited = {key: persona.limit_to(self.persona) for key, persona in people.items()}
        return [ApprovalQuestion(limited[id(each.persona)], each.statement) for each in questions]

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        return self.proxy.chances(self._limit(questions))

    @property
    def estimate(self) -> Callable[[Sequence[ApprovalQuestion]], Any]:
        estimate = self.proxy.estimate
        return lambda questions: estimate(self._limit(questions))
