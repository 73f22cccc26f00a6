"""The options of every command that can use a language model, defined once."""

from functools import partial
from pathlib import Path
from typing import Any

from fairslate.cli.option_groups import option, with_options
from fairslate.oracles.llm.settings import ModelSettings

_option = partial(option, panel="Language model")


_DEFAULT = ModelSettings()
_OPTIONS = (
    _option(
        "llm", str | None, None, "provider:model, local or local:MODEL. Without it nothing is sent.", "SPEC"
    ),
    _option("base_url", str | None, None, "Address of an OpenAI-compatible server.", "URL"),
    _option("max_calls", int | None, None, "Send at most this many requests, retries included.", "N"),
    _option("max_tokens", int | None, None, "Spend at most this many tokens in all, in and out.", "N"),
    _option(
        "dry_run", bool, False, "Show sample prompts and the likely calls, tokens and cost. Send nothing."
    ),
    _option("price_in", float | None, None, "Price of a million input tokens, for --dry-run.", "PRICE"),
    _option("price_out", float | None, None, "Price of a million output tokens, for --dry-run.", "PRICE"),
    _option("concurrency", int, _DEFAULT.concurrency, "Requests in flight at once.", "N"),
    _option("timeout", float, _DEFAULT.timeout, "Seconds to wait for a reply.", "SECONDS"),
    _option("retries", int, _DEFAULT.retries, "Times to resend after a timeout, a 429 or a 5xx.", "N"),
    _option(
        "cache", Path | None, None, "File of finished calls, if not the one in your cache folder.", "FILE"
    ),
    _option("no_cache", bool, False, "Neither reuse nor keep finished calls."),
)


def _settings(cache: Path | None, no_cache: bool, **given: Any) -> ModelSettings:
    return ModelSettings(**given, cache=False if no_cache else cache or True)


with_model_options = with_options("model", _OPTIONS, _settings)
"""Turns a command's keyword-only parameter `model: ModelSettings` into --llm and its companions."""
