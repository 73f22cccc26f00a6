"""Any LangChain chat model as a backend."""

from __future__ import annotations

import json
import math
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from fairslate.core.errors import ModelError
from fairslate.models import failures, keys, providers
from fairslate.models.answers import unwrap
from fairslate.models.request import Completion, Request, TryAgain, estimate_tokens, prompt_tokens
from fairslate.models.throttle import RateLimited, Throttle

_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "incomplete_details")
_MOST_TOKENS = 16_384
_FIELDS = {
    "temperature": ("temperature",),
    "top_p": ("top_p",),
    "max_completion_tokens": ("max_tokens", "max_output_tokens", "num_predict", "max_new_tokens"),
}


class RemoteModel:
    """Sends one request at a time, and remembers the parameters that it refuses and the cap that it needs."""

    in_process = False

    def __init__(self, model: Any, timeout: float, name: str | None = None, key: str | None = None) -> None:
        self.timeout = timeout
        self.dropped: set[str] = set()
        self.least_tokens = 0
        self.throttle = Throttle()
        self._openai = providers.is_openai(model)
        self._address = str(model.root_client.base_url) if self._openai else getattr(model, "base_url", None)
        self._secrets = [key or "", *keys.keys_in_environment()] + [
            value.get_secret_value() for value in vars(model).values() if hasattr(value, "get_secret_value")
        ]
        self._model = providers.tame_model(model, timeout)
        self._where = (
            keys.redact(f" at {str(self._address).partition('?')[0]}", self._secrets) if self._address else ""
        )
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
        if (context := getattr(self._model, "num_ctx", None)) and prompt_tokens(request) > 0.9 * context:
            return [Completion(finish="too long")]
        completion: Completion | Exception
        try:
            completion = self._read(request, self._invoke(request, parameters))
        except TryAgain:
            raise
        except Exception as error:
            completion = self._instead(failures.meaning_of(error, parameters), request)
        else:
            if _was_cut(request, completion.input_tokens):
                completion = replace(completion, text="", finish="too long", top=())
        if isinstance(completion, Exception):
            raise completion  # Outside the handler, since the original error may quote the key.
        if completion.finish == "length" and not unwrap(completion.text):
            # It spent the whole cap on thinking, and would do so again.
            self.least_tokens = min(_MOST_TOKENS, max(self.least_tokens, 3 * request.max_tokens, 1024))
        return [completion]

    def _parameters(self, request: Request) -> dict[str, Any]:
        wanted: dict[str, Any] = {
            "temperature": request.temperature,
            "top_p": request.top_p,
            "max_completion_tokens": request.max_tokens,
            "max_tokens": request.max_tokens,
        }
        if request.choices and "logprobs" not in self.dropped:
            wanted |= {"logprobs": True, "top_logprobs": 5}  # Azure allows no more.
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
        details, extra = getattr(message, "response_metadata", {}), getattr(message, "additional_kwargs", {})
        reason = next(filter(None, map(details.get, _REASONS)), None)
        blocked = extra.get("refusal") or (details.get("prompt_feedback") or {}).get("block_reason")
        # Ollama streams, and a stream that breaks off gives no reason.
        ending = (
            "refused"
            if blocked
            else failures.ending_of(str(reason or "error" * hasattr(self._model, "num_ctx")))
        )
        if ending == "error":
            raise TryAgain(f"the reply{self._where} broke off.", billed=True)
        text = str(getattr(message, "text", message))
        if ending == "stop" and not text.strip():
            text = str(extra.get("reasoning_content") or "")
        logprobs = details.get("logprobs")
        tokens = (logprobs.get("content") if isinstance(logprobs, dict) else None) or []
        first: dict[str, Any] = next((t for t in tokens if any(c.isalnum() for c in t["token"])), {})
        top = [entry for entry in first.get("top_logprobs") or [] if entry.get("logprob") is not None]
        usage = getattr(message, "usage_metadata", None) or {}
        sent = usage.get("input_tokens") or prompt_tokens(request)
        return Completion(
            keys.redact(text, self._secrets).encode(errors="replace").decode(),
            ending,
            tuple((entry["token"], math.exp(min(0.0, entry["logprob"]))) for entry in top),
            sent,
            # Some servers count reasoning tokens in the total alone.
            max(usage.get("output_tokens") or estimate_tokens(text), (usage.get("total_tokens") or 0) - sent),
        )

    def _instead(self, failure: failures.Failure, request: Request) -> Completion | Exception:
        """The completion that a failure amounts to, or the error to raise."""
        said, where = keys.redact(failure.said, self._secrets)[:300], self._where
        match failure.kind:
            case "too long" | "refused":
                return Completion(finish=failure.kind)
            case "length":
                return Completion("", "length", (), prompt_tokens(request), request.max_tokens)
            case "parameter":
                self.dropped |= (
                    {"logprobs", "top_logprobs"} if "logprobs" in failure.parameter else {failure.parameter}
                )
                return TryAgain(said, mended=True)
            case "timeout":
                return TryAgain(
                    f"no reply{where} within {self.timeout:g} s. Raise [[--timeout]].", billed=True
                )
            case "wait" if failure.status is None:
                return TryAgain(f"no connection{where}. Check that the server is up, and [[--base-url]].")
            case "wait":
                return (RateLimited if failure.status == 429 else TryAgain)(said, failure.wait)
        if failure.advice:
            return ModelError(f"{self.name}{where}: {failure.advice} The server said: {said}")
        if self._address and failure.status is None:
            return TryAgain(f"the reply{where} is not a chat completion ({said}). Check [[--base-url]].")
        return ModelError(f"{self.name}{where} could not answer: {said}")


def _was_cut(request: Request, counted: int) -> bool:
    """Whether a server read fewer tokens than the prompt has words, or too few and just a context's size."""
    if counted < 256:
        return False
    at_a_limit = abs(counted - 2 ** round(math.log2(counted))) <= 8 and counted > 2000
    return counted < 0.9 * len(request.prompt.split()) or (
        at_a_limit and prompt_tokens(request) > 1.15 * counted
    )
