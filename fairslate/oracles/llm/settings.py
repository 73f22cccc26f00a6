"""The user's choice of model and limits, and the client that follows from it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from fairslate.core.errors import InputError
from fairslate.oracles.llm.budget import Ledger
from fairslate.oracles.llm.cache import Cache, default_path
from fairslate.oracles.llm.client import Client
from fairslate.oracles.llm.estimate import Unplugged
from fairslate.oracles.llm.request import Backend

LOCAL_WRITER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@dataclass(frozen=True)
class ModelSettings:
    """`llm` is `provider:model`, `local`, `local:MODEL` or a LangChain chat model.

    `cache` is a file, True for the user's cache folder, or False. Prices are for a million tokens.
    """

    llm: Any = None
    base_url: str | None = None
    max_calls: int | None = None
    max_tokens: int | None = None
    concurrency: int = 8
    timeout: float = 120.0
    retries: int = 5
    cache: Path | str | bool = True
    dry_run: bool = False
    price_in: float | None = None
    price_out: float | None = None

    def __post_init__(self) -> None:
        limits = {"max_calls": 0, "max_tokens": 0, "concurrency": 1, "retries": 0, "timeout": 0.001}
        for name, least in {**limits, "price_in": 0, "price_out": 0}.items():
            value = getattr(self, name)
            if value is not None and not least <= value < math.inf:
                raise InputError(f"--{name.replace('_', '-')} must be {least} or more, not {value}.")
        if (self.price_in is None) != (self.price_out is None):
            raise InputError("Give --price-in and --price-out together.")
        if self.base_url is not None and not _is_address(self.base_url):
            raise InputError("--base-url must be an address such as http://127.0.0.1:8000/v1.")
        if self.llm is None:
            if self.base_url:
                raise InputError("--base-url needs --llm openai:MODEL, to name the model on that server.")
            return
        check_model(self.llm, "--llm")

    def open_ledger(self) -> Ledger:
        # A dry run cannot send, whatever asks it to.
        return Ledger(0 if self.dry_run else self.max_calls, self.max_tokens)

    def client_for(self, backend: Backend, ledger: Ledger | None = None) -> Client:
        path = default_path() if self.cache is True else Path(self.cache) if self.cache else None
        return Client(
            backend,
            Cache(path),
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
    """The client for `settings.llm`. Clients given one ledger share its budget and transcript."""
    spec = settings.llm
    if spec is None:
        raise InputError("This needs a language model. Give --llm provider:model, or --llm local.")
    if settings.dry_run:
        name = (spec.partition(":")[2] or LOCAL_WRITER) if is_local(spec) else spec
        return Client(Unplugged(name if isinstance(name, str) else type(name).__name__, is_local(spec)))
    if is_local(spec):
        from fairslate.oracles.llm.local import LocalChatModel

        return settings.client_for(LocalChatModel(spec.partition(":")[2] or LOCAL_WRITER), ledger)
    from fairslate.oracles.llm.remote import RemoteModel, open_model

    if not isinstance(spec, str):
        return settings.client_for(RemoteModel(spec, settings.timeout), ledger)
    model = open_model(spec, settings.base_url, settings.timeout)
    return settings.client_for(RemoteModel(model, settings.timeout, spec), ledger)


def _is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
