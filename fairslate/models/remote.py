"""Any LangChain chat model as a backend."""

from __future__ import annotations

import json
import math
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from fairslate.core.errors import InputError, ModelError
from fairslate.models import failures
from fairslate.models.request import Completion, Request, TryAgain, estimate_tokens, prompt_tokens

_FIELDS = {
    "temperature": ("temperature",),
    "top_p": ("top_p",),
    "max_completion_tokens": ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens"),
}


def open_model(spec: str, base_url: str | None, timeout: float) -> Any:
    """The chat model for `provider:model`. With an address, the provider may be left out."""
    from langchain.chat_models import init_chat_model

    options: dict[str, Any] = {"timeout": timeout, "max_retries": 0}
    if base_url:
        options["base_url"] = base_url
        if ":" not in spec:
            spec = f"openai:{spec}"
    if spec.startswith("openai:") and (base_url or _address_in_environment()):
        options["api_key"] = os.environ.get("OPENAI_API_KEY") or "none"
        options["use_responses_api"] = False
    try:
        return init_chat_model(spec, **options)
    except ImportError as error:
        raise InputError(f"--llm {spec} needs a package that is not installed. {error}") from None
    except Exception as error:
        cause = failures.redact(str(error), failures.keys_in_environment())
        if "api_key" in cause.lower() or "credentials" in cause.lower():
            variable = f"{spec.partition(':')[0].upper()}_API_KEY" if ":" in spec else "the provider's key"
            raise ModelError(f"--llm {spec} needs a key. Set {variable}, or give --base-url.") from None
        raise InputError(
            f"--llm {spec} names no model that LangChain knows. Write provider:model, such as "
            f"openai:gpt-4o-mini (also for any server at --base-url), or local. {cause.splitlines()[0][:200]}"
        ) from None


class RemoteModel:
    """Sends one request at a time, and remembers the parameters that the endpoint refuses."""

    in_process = False

    def __init__(self, model: Any, timeout: float, name: str | None = None) -> None:
        self.timeout = timeout
        self.dropped: set[str] = set()
        self._openai = hasattr(model, "root_client") and hasattr(model, "extra_body")
        self._address = str(model.root_client.base_url) if self._openai else getattr(model, "base_url", None)
        self._secrets = failures.keys_in_environment() + [
            value.get_secret_value() for value in vars(model).values() if hasattr(value, "get_secret_value")
        ]
        self._model = self._without_hidden_calls(model)
        label = getattr(model, "model_name", None) or getattr(model, "model", None)
        self.name = name or (label if isinstance(label, str) else type(model).__name__)
        settings = {} if name else getattr(model, "_identifying_params", {})
        self.identity = json.dumps(
            [type(model).__qualname__, self.name, self._address, settings],
            sort_keys=True,
            default=lambda value: type(value).__name__,
        )
        if not self._openai:
            self.dropped |= {"logprobs", "top_logprobs", "response_format", "max_tokens"}
        elif "//api.openai.com" in str(self._address):
            self.dropped.add("max_tokens")

    def batches(self, requests: Sequence[Request]) -> Iterator[list[int]]:
        return ([position] for position in range(len(requests)))

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        (request,) = requests
        parameters = self._parameters(request)
        try:
            return [self._read(request, self._invoke(request, parameters))]
        except Exception as error:
            if failures.is_too_long(error):
                return [Completion(finish="too long")]
            if "content_filter" in str(error) or "Refusal" in type(error).__name__:
                return [Completion(finish="refused")]
            # The original error may quote the key, so it is not chained.
            raise self._explain(error, parameters) from None

    def _without_hidden_calls(self, model: Any) -> Any:
        """LangChain's cache would merge replicates, and the SDK's own retries would escape the budget."""
        from langchain_core.globals import get_llm_cache

        changes: dict[str, Any] = {}
        if getattr(model, "cache", False) is not False and (model.cache or get_llm_cache()):
            changes["cache"] = False
        if self._openai:
            root = model.root_client.with_options(max_retries=0, timeout=self.timeout)
            changes |= {"root_client": root, "client": root.chat.completions}
        return model.model_copy(update=changes) if changes else model

    def _parameters(self, request: Request) -> dict[str, Any]:
        wanted: dict[str, Any] = {
            "temperature": request.temperature,
            "top_p": request.top_p,
            "max_completion_tokens": request.max_tokens,
            "max_tokens": request.max_tokens,
        }
        if request.choices and "logprobs" not in self.dropped:
            wanted |= {"logprobs": True, "top_logprobs": 10}
        if request.schema:
            schema = {"name": "answer", "schema": dict(request.schema)}
            wanted["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {
            name: value for name, value in wanted.items() if value is not None and name not in self.dropped
        }

    def _invoke(self, request: Request, parameters: dict[str, Any]) -> Any:
        model, options = self._model, dict(parameters)
        if self._openai:
            # LangChain renames max_tokens, which Ollama and others then ignore, and parses a schema's
            # reply itself. Both go in the raw body instead.
            raw = {name: options.pop(name) for name in ("max_tokens", "response_format") if name in options}
            if model._use_responses_api({}):
                raw, options = {}, {name: value for name, value in options.items() if "logprobs" not in name}
            options["extra_body"] = {**(model.extra_body or {}), **raw}
        else:
            known = getattr(type(model), "model_fields", {})
            fields = {f: options[name] for name in options for f in _FIELDS.get(name, ()) if f in known}
            model, options = model.model_copy(update=fields) if fields else model, {}
        messages = [(message.role, message.content) for message in request.messages]
        answer: Future[Any] = Future()

        def call() -> None:
            try:
                answer.set_result(model.invoke(messages, **options))
            except Exception as error:
                answer.set_exception(error)

        # Not every chat model has a timeout, and a socket's does not catch a reply that trickles in.
        threading.Thread(target=call, daemon=True).start()
        return answer.result(self.timeout)

    def _read(self, request: Request, message: Any) -> Completion:
        text = failures.redact(str(getattr(message, "text", message)), self._secrets)
        details = getattr(message, "response_metadata", {})
        reason = str(
            details.get("finish_reason")
            or details.get("stop_reason")
            or details.get("done_reason")
            or details.get("incomplete_details")
        ).lower()
        refused = getattr(message, "additional_kwargs", {}).get("refusal") or any(
            word in reason for word in ("filter", "refusal", "safety")
        )
        tokens = (details.get("logprobs") or {}).get("content") or []
        first: dict[str, Any] = next((t for t in tokens if any(c.isalnum() for c in t["token"])), {})
        top = first.get("top_logprobs") or []
        usage = getattr(message, "usage_metadata", None) or {}
        sent = usage.get("input_tokens") or prompt_tokens(request)
        return Completion(
            text.encode(errors="replace").decode(),
            "refused" if refused else "length" if "length" in reason or "max_" in reason else "stop",
            tuple((entry["token"], math.exp(min(0.0, entry["logprob"]))) for entry in top),
            sent,
            # Some servers count reasoning tokens in the total alone.
            max(usage.get("output_tokens") or estimate_tokens(text), (usage.get("total_tokens") or 0) - sent),
        )

    def _explain(self, error: Exception, parameters: dict[str, Any]) -> Exception:
        cause = failures.redact(" ".join(str(error).split()), self._secrets)[:300]
        where = (
            failures.redact(f" at {str(self._address).partition('?')[0]}", self._secrets)
            if self._address
            else ""
        )
        if advice := failures.fatal_advice(error):
            return ModelError(f"{self.name}{where}: {advice} The server said: {cause}")
        if name := failures.refused_parameter(error, parameters):
            self.dropped |= {"logprobs", "top_logprobs"} if "logprobs" in name else {name}
            return TryAgain(cause, mended=True)
        if failures.is_timeout(error):
            return TryAgain(f"no reply{where} within {self.timeout:g} s. Raise --timeout.", billed=True)
        if failures.is_passing(error):
            if failures.status_of(error) is None:
                cause = f"no connection{where}. Check that the server is up, and --base-url."
            return TryAgain(cause, failures.retry_after(error))
        if self._openai and failures.status_of(error) is None:
            return TryAgain(f"the reply{where} is not a chat completion ({cause}). Check --base-url.")
        return ModelError(f"{self.name}{where} could not answer: {cause}")


def _address_in_environment() -> bool:
    return bool(os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE"))
