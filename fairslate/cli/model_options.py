"""The options of every command that can use a language model, defined once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from fairslate.oracles.llm.settings import ModelSettings

PANEL = "Language model"


def option(name: str, kind: Any, default: Any, text: str, metavar: str | None = None) -> inspect.Parameter:
    flag = typer.Option(f"--{name.replace('_', '-')}", help=text, metavar=metavar, rich_help_panel=PANEL)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
    )


_DEFAULT = ModelSettings()
_OPTIONS = (
    option(
        "llm", str | None, None, "provider:model, local or local:MODEL. Without it nothing is sent.", "SPEC"
    ),
    option("base_url", str | None, None, "Address of an OpenAI-compatible server.", "URL"),
    option("max_calls", int | None, None, "Send at most this many requests, retries included.", "N"),
    option("max_tokens", int | None, None, "Spend at most this many tokens in all, in and out.", "N"),
    option(
        "dry_run", bool, False, "Show sample prompts and the likely calls, tokens and cost. Send nothing."
    ),
    option("price_in", float | None, None, "Price of a million input tokens, for --dry-run.", "PRICE"),
    option("price_out", float | None, None, "Price of a million output tokens, for --dry-run.", "PRICE"),
    option("concurrency", int, _DEFAULT.concurrency, "Requests in flight at once.", "N"),
    option("timeout", float, _DEFAULT.timeout, "Seconds to wait for a reply.", "SECONDS"),
    option("retries", int, _DEFAULT.retries, "Times to resend after a timeout, a 429 or a 5xx.", "N"),
    option(
        "cache", Path | None, None, "File of finished calls, if not the one in your cache folder.", "FILE"
    ),
    option("no_cache", bool, False, "Neither reuse nor keep finished calls."),
)


def with_options(
    name: str, options: tuple[inspect.Parameter, ...], gather: Callable[..., Any]
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator that shows a command's parameter `name` as several options, joined by `gather`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            given = {option.name: arguments.pop(option.name, option.default) for option in options}
            return command(**arguments, **{name: gather(**given)})

        signature = inspect.signature(command, eval_str=True)
        parameters = [*(p for p in signature.parameters.values() if p.name != name), *options]
        wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def _settings(cache: Path | None, no_cache: bool, **given: Any) -> ModelSettings:
    return ModelSettings(**given, cache=False if no_cache else cache or True)


with_model_options = with_options("model", _OPTIONS, _settings)
"""Turns a command's keyword-only parameter `model: ModelSettings` into --llm and its companions."""
