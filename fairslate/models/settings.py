"""The user's choice of model and limits, and the client that follows from it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from fairslate.core.errors import InputError
from fairslate.core.options import (
    check_options,
    option,
)
from fairslate.models.budget import Ledger
from fairslate.models.cache import Cache, default_path
from fairslate.models.client import Client
from fairslate.models.estimate import DryRunBackend
from fairslate.models.request import Backend

LOCAL_WRITER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@dataclass(frozen=True)
class ModelSettings:
    """`llm` is `provider:model`, `local`, `local:MODEL` or a LangChain chat model.

    `cache` is a file, True for the user's cache folder, or False. Prices are for a million tokens.
    """

    llm: Any = option(None, "provider:model, local or local:MODEL. Without it nothing is sent.", "SPEC")
    base_url: str | None = option(None, "Address of an OpenAI-compatible server.", "URL")
    max_calls: int | None = option(None, "Send at most this many requests, retries included.", "N", least=0.0)
    max_tokens: int | None = option(
        None, "Spend at most this many tokens in all, in and out.", "N", least=0.0
    )
    concurrency: int = option(8, "Requests in flight at once.", "N", least=1)
    timeout: float = option(120.0, "Seconds to wait for a reply.", "SECONDS", least=0.001)
    retries: int = option(5, "Times to resend after a timeout or a 5xx. A 429 is waited out.", "N", least=0)
    cache: Path | str | bool = option(
        True,
        "File of finished calls, if not the one in your cache folder.",
        "FILE",
        typed_as=Path | None,
        off="Neither reuse nor keep finished calls.",
    )
    dry_run: bool = option(False, "Show sample prompts and the likely calls, tokens and cost. Send nothing.")
    price_in: float | None = option(
        None, "Price of a million input tokens, for --dry-run.", "PRICE", least=0.0
    )
    price_out: float | None = option(
        None, "Price of a million output tokens, for --dry-run.", "PRICE", least=0.0
    )
    api_key_env: str | None = option(
        None, "The variable that holds the key, if not the provider's usual one; or none.", "NAME"
    )

    def __post_init__(self) -> None:
        check_options(self)
        if (self.price_in is None) != (self.price_out is None):
            raise InputError("Give [[--price-in]] and [[--price-out]] together.")
        if self.base_url is not None and not _is_address(self.base_url):
            raise InputError("[[--base-url]] must be an address such as http://127.0.0.1:8000/v1.")
        if self.llm is None:
            if self.base_url:
                raise InputError(
                    "[[--base-url]] needs [[--llm openai:MODEL]], to name the model on that server."
                )
            return
        check_model(self.llm, "[[--llm]]")

    def open_ledger(self) -> Ledger:
        # A dry run cannot send, whatever asks it to.
        return Ledger(0 if self.dry_run else self.max_calls, self.max_tokens)

    def open_cache(self) -> Cache:
        return Cache(default_path() if self.cache is True else Path(self.cache) if self.cache else None)

    def client_for(self, backend: Backend, ledger: Ledger | None = None) -> Client:
        return Client(
            backend,
            self.open_cache(),
            ledger or self.open_ledger(),
            concurrency=self.concurrency,
            retries=self.retries,
        )


def check_model(model: Any, option: str) -> None:
    if isinstance(model, str):
        if not model.strip() or model.endswith(":") or model.startswith(":"):
            raise InputError(
                f"{option} {model!r} names no model. Write provider:model, local or local:MODEL."
            )
    elif not callable(getattr(model, "invoke", None)):
        raise InputError(f"{option} takes a name or a LangChain chat model, not {type(model).__name__}.")


def is_local(model: Any) -> bool:
    return isinstance(model, str) and model.partition(":")[0] == "local"


def connect(settings: ModelSettings, ledger: Ledger | None = None) -> Client:
    """The client for `settings.llm`. Clients given one ledger share its budget, transcript and endpoints."""
    spec = settings.llm
    if spec is None:
        raise InputError("This needs a language model. Give [[--llm provider:model]], or [[--llm local]].")
    if settings.dry_run:
        name = (spec.partition(":")[2] or LOCAL_WRITER) if is_local(spec) else spec
        return Client(DryRunBackend(name if isinstance(name, str) else type(name).__name__, is_local(spec)))
    if is_local(spec):
        from fairslate.models.local import LocalChatModel

        return settings.client_for(LocalChatModel(spec.partition(":")[2] or LOCAL_WRITER), ledger)
    from fairslate.models.keys import named_key
    from fairslate.models.providers import open_model
    from fairslate.models.remote import RemoteModel

    ledger, named = ledger or settings.open_ledger(), isinstance(spec, str)
    endpoint = (spec if named else id(spec), settings.base_url, settings.api_key_env)
    if endpoint not in ledger.endpoints:
        key = named_key(settings.api_key_env) if settings.api_key_env else None
        model = open_model(spec, settings.base_url, settings.timeout, key) if named else spec
        ledger.endpoints[endpoint] = spec, RemoteModel(model, settings.timeout, spec if named else None, key)
    return settings.client_for(ledger.endpoints[endpoint][1], ledger)


def _is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
