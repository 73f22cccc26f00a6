"""Open each provider's LangChain chat model, with the user's timeout and key, and no retries of its own."""

import copy
import os
from dataclasses import dataclass
from typing import Any

from fairslate.core.errors import InputError, ModelError
from fairslate.models import keys

#: Ollama cuts a prompt to its context in silence, and that is 4,096 tokens unless it is set.
OLLAMA_CONTEXT = 16_384
_AZURE_VERSION = "2024-10-21"


@dataclass(frozen=True)
class Provider:
    """`extra` installs its package, `key` is its usual variable, and `home` that key's domain."""

    extra: str
    key: str
    home: str


_BEDROCK = Provider("bedrock", "AWS_BEARER_TOKEN_BEDROCK", "amazonaws.com")
PROVIDERS = {
    "openai": Provider("", "OPENAI_API_KEY", "openai.com"),
    "azure_openai": Provider("", "AZURE_OPENAI_API_KEY", "azure.com"),
    "anthropic": Provider("anthropic", "ANTHROPIC_API_KEY", "anthropic.com"),
    "google_genai": Provider("gemini", "GOOGLE_API_KEY", "googleapis.com"),
    "ollama": Provider("ollama", "OLLAMA_API_KEY", "ollama.com"),
    "openrouter": Provider("openrouter", "OPENROUTER_API_KEY", "openrouter.ai"),
    "bedrock": _BEDROCK,
    "bedrock_converse": _BEDROCK,
}
_ALSO_CALLED = {"azure": "azure_openai", "gemini": "google_genai"}


def open_model(spec: str, base_url: str | None, timeout: float, key: str | None = None) -> Any:
    """The chat model for `provider:model`. With an address, the provider may be left out.

    `key` takes the place of the one in the provider's usual variable.
    """
    from langchain.chat_models import init_chat_model

    provider, colon, name = spec.partition(":")
    provider, name = (
        (_ALSO_CALLED.get(provider, provider), name) if colon else ("openai" if base_url else "", spec)
    )
    known = PROVIDERS.get(provider)
    try:
        return init_chat_model(
            name, model_provider=provider or None, **_options(provider, base_url, timeout, key)
        )
    except ImportError as error:
        if known and known.extra:
            raise InputError(
                f'[[--llm]] {spec} needs its provider\'s package: pip install "fairslate[{known.extra}]" '
                f'(in fairslate\'s folder, pip install ".[{known.extra}]").'
            ) from None
        raise InputError(f"[[--llm]] {spec} needs a package that is not installed. {error}") from None
    except Exception as error:
        cause = " ".join(keys.redact(str(error), [*keys.keys_in_environment(), key or ""]).split())
        if not known and "unsupported" in cause.lower()[:20]:
            # The colon is the model's own, as in llama3.1:8b, or in a fine-tuned model's name.
            return (
                open_model(f"openai:{spec}", base_url, timeout, key)
                if base_url
                else _infer_provider(spec, timeout, key)
            )
        if (
            any(word in cause.lower() for word in ("api_key", "api key", "credentials"))
            and "region" not in cause
        ):
            variable = (
                known.key if known else f"{provider.upper()}_API_KEY" if provider else "the provider's key"
            )
            raise ModelError(
                f"[[--llm]] {spec} needs a key. Set {variable}, or give [[--base-url]]."
            ) from None
        if known:
            raise InputError(
                f"[[--llm]] {spec} could not be set up. {cause.partition('[type=')[0][:300]}"
            ) from None
        raise _unknown(spec, cause) from None


def _infer_provider(spec: str, timeout: float, key: str | None) -> Any:
    from langchain.chat_models import init_chat_model

    try:
        return init_chat_model(spec, **_options("", None, timeout, key))
    except Exception as error:
        raise _unknown(spec, keys.redact(str(error), [*keys.keys_in_environment(), key or ""])) from None


def _unknown(spec: str, cause: str) -> InputError:
    return InputError(
        f"[[--llm]] {spec} names no model that LangChain knows. Write provider:model, such as "
        f"openai:gpt-4o-mini (also for any server at [[--base-url]]), or local. {cause.splitlines()[0][:200]}"
    )


def _options(provider: str, base_url: str | None, timeout: float, key: str | None) -> dict[str, Any]:
    options: dict[str, Any] = {"timeout": timeout, "max_retries": 0}
    options |= {name: value for name, value in (("base_url", base_url), ("api_key", key)) if value}
    address = base_url
    if provider == "openai":
        address = base_url or os.environ.get("OPENAI_API_BASE") or os.environ.get("OPENAI_BASE_URL")
        if address:
            options |= {
                "api_key": key or os.environ.get("OPENAI_API_KEY") or keys.NO_KEY,
                "use_responses_api": False,
            }
    elif provider == "azure_openai":
        options["api_version"] = os.environ.get("OPENAI_API_VERSION") or _AZURE_VERSION
        if base_url and "/openai" not in base_url:
            options["azure_endpoint"] = options.pop("base_url")
        if not (key or os.environ.get("AZURE_OPENAI_API_KEY")):  # LangChain then takes OpenAI's.
            keys.warn_of_stranger(
                "OPENAI_API_KEY", "openai.com", base_url or os.environ.get("AZURE_OPENAI_ENDPOINT", "")
            )
    elif provider == "ollama":
        headers = {"authorization": f"Bearer {options.pop('api_key')}"} if key else {}
        options |= {"client_kwargs": {"timeout": timeout, "headers": headers}}
    elif provider == "openrouter":
        options["timeout"] = round(1000 * timeout)
    elif provider.startswith("bedrock") and provider in PROVIDERS:
        from botocore import UNSIGNED
        from botocore.config import Config

        del options["timeout"], options["max_retries"]
        options["config"] = Config(
            connect_timeout=timeout, read_timeout=timeout, retries={"total_max_attempts": 1}
        )
        if key == keys.NO_KEY:
            del options["api_key"]
            options["config"] = options["config"].merge(Config(signature_version=UNSIGNED))
    if address and key is None and (known := PROVIDERS.get(provider)):
        keys.warn_of_stranger(known.key, known.home, address)
    return options


def is_openai(model: Any) -> bool:
    """Whether it speaks through OpenAI's library, as Azure's and many others do."""
    return hasattr(model, "root_client") and hasattr(model, "extra_body")


def tame_model(model: Any, timeout: float) -> Any:
    """A copy without LangChain's cache, which would merge replicates, or retries that escape the budget."""
    from langchain_core.globals import get_llm_cache

    changes: dict[str, Any] = {}
    kinds = {kind.__name__ for kind in type(model).__mro__}
    if getattr(model, "cache", False) is not False and (model.cache or get_llm_cache()):
        changes["cache"] = False
    if is_openai(model):
        root = model.root_client.with_options(max_retries=0, timeout=timeout)
        changes |= {"root_client": root, "client": root.chat.completions}
    elif "ChatAnthropic" in kinds:
        changes |= {"max_retries": 0, "_client": model._client.with_options(max_retries=0, timeout=timeout)}
    elif "ChatGoogleGenerativeAI" in kinds:
        changes |= {"max_retries": 1, "timeout": timeout}  # It counts attempts.
    elif "ChatOllama" in kinds:
        changes["num_ctx"] = model.num_ctx or OLLAMA_CONTEXT
    elif "ChatOpenRouter" in kinds:
        # Unless it is told otherwise, its library retries for an hour.
        client = copy.copy(model.client)
        client.__dict__.pop("chat", None)
        client.sdk_configuration = copy.copy(client.sdk_configuration)
        client.sdk_configuration.retry_config, client.sdk_configuration.timeout_ms = (
            None,
            round(1000 * timeout),
        )
        changes["client"] = client
    model = model.model_copy(update=changes) if changes else model
    if is_openai(model):
        _keep_reasoning(model)
    return model


def _keep_reasoning(model: Any) -> None:
    """LangChain drops a reply's `reasoning`, where some servers put the answer."""
    create = model._create_chat_result

    def keeping(response: Any, *rest: Any) -> Any:
        result = create(response, *rest)
        raw = response if isinstance(response, dict) else response.model_dump(warnings=False)
        for generation, choice in zip(result.generations, raw["choices"], strict=True):
            if reasoning := choice["message"].get("reasoning") or choice["message"].get("reasoning_content"):
                generation.message.additional_kwargs["reasoning_content"] = reasoning
        return result

    object.__setattr__(model, "_create_chat_result", keeping)
