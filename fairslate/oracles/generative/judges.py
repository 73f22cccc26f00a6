"""From the user's settings to a proxy, and to a model that can tell a paraphrase."""

from dataclasses import dataclass, replace
from functools import cache, partial

from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.models import Client, Ledger, ModelSettings, connect
from fairslate.models.entailment import LOCAL_JUDGE, EntailmentModel
from fairslate.models.estimate import DryRunBackend
from fairslate.models.settings import is_local
from fairslate.oracles.generative.judge import chat_says_same
from fairslate.oracles.generative.repeats import SaysSame
from fairslate.oracles.generative.settings import GenerationSettings, judge_settings
from fairslate.oracles.proxies import Proxy, ProxyContext, limit_persona, open_proxy
from fairslate.oracles.proxies.word_judge import (
    EntailmentJudge,
    entailment_says_same,
)


@dataclass(frozen=True)
class Judge:
    name: str
    proxy: Proxy
    says_same: SaysSame | None


def open_judge(
    scenario: Scenario, model: ModelSettings, options: GenerationSettings, ledger: Ledger, seed: int
) -> Judge:
    """With a local writer and no judge named, an entailment model judges."""
    settings = judge_settings(options, model)
    reader = _entailment_model(settings.llm, named=options.judge is not None)

    @cache
    def chat() -> Client:
        if reader and not is_local(settings.llm):
            raise InputError(
                f"The proxy {options.proxy!r} needs a chat model, and [[--judge]] names an entailment model."
            )
        return connect(settings, ledger)

    context = ProxyContext(scenario, chat, seed, options.per_call, options.persona)
    # These two fill in votes, and leave written statements to the usual judge.
    if options.proxy in ("votes", "entailment"):
        options = replace(options, proxy=None)
    says_same: SaysSame | None = None
    if reader:
        backend = DryRunBackend(reader, True) if model.dry_run else EntailmentModel(reader)
        client = settings.client_for(backend, ledger)
        says_same = partial(entailment_says_same, client)
        if options.proxy is None:
            return Judge(reader, limit_persona(EntailmentJudge(client, scenario), options.persona), says_same)
    elif settings.llm is not None:
        # Its own client, so that unanswered repeat checks do not count as missing approvals.
        repeats = settings.client_for(chat().backend, ledger)
        repeats.optional, says_same = True, partial(chat_says_same, repeats)
    if options.proxy is None:
        return Judge(chat().name, open_proxy("rating", context), says_same)
    proxy = open_proxy(options.proxy, context)
    name = options.proxy if isinstance(options.proxy, str) else type(proxy).__name__
    return Judge(
        f"{name} with {chat().name}" if chat.cache_info().currsize and settings.llm else name,
        proxy,
        says_same,
    )


def _entailment_model(spec: object, named: bool) -> str | None:
    if not isinstance(spec, str):
        return None
    kind, _, name = spec.partition(":")
    if kind == "entailment":
        return name or LOCAL_JUDGE
    return LOCAL_JUDGE if kind == "local" and not (named and name) else None


def context_for(
    scenario: Scenario, model: ModelSettings, options: GenerationSettings, ledger: Ledger, seed: int
) -> ProxyContext:
    """What the proxy that fills in unseen votes is built from. No model is opened until it asks for one."""
    settings = judge_settings(options, model)

    def reader() -> Client:
        name = _entailment_model(options.judge, named=True) or LOCAL_JUDGE
        return settings.client_for(EntailmentModel(name), ledger)

    context = ProxyContext(
        scenario, seed=seed, per_call=options.per_call, persona=options.persona, reader=reader
    )
    return (
        context
        if settings.llm is None
        else replace(context, connect=cache(partial(connect, settings, ledger)))
    )
