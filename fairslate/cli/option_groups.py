"""Derive a command's flags from the library's option groups."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterator
from dataclasses import fields
from typing import Annotated, Any, get_type_hints

import typer

from fairslate.core.options import flag_of
from fairslate.models.settings import ModelSettings
from fairslate.scenarios.readers.options import ReadOptions

Command = Callable[..., Any]
_TYPED_AS = {Any: str | None, tuple[str, ...]: list[str] | None}


def _parameters(group: Any, title: str, only: Collection[str]) -> Iterator[inspect.Parameter]:
    def parameter(name: str, kind: Any, default: Any, flag: str, **shown: Any) -> inspect.Parameter:
        annotation = Annotated[kind, typer.Option(flag, rich_help_panel=title, **shown)]
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    hints = get_type_hints(group)
    for field in fields(group):
        if (option := field.metadata.get("option")) and (not only or field.name in only):
            kind = option.typed_as or _TYPED_AS.get(hints[field.name], hints[field.name])
            default = field.default if kind in (int, float, bool, str) else None
            flag = option.flag or flag_of(field.name)
            yield parameter(field.name, kind, default, flag, help=option.help, metavar=option.metavar)
            if option.off:
                yield parameter(f"no_{field.name}", bool, False, flag_of(f"no_{field.name}"), help=option.off)


def with_options(
    name: str, group: Any, title: str, *, only: Collection[str] = (), build: bool = False
) -> Callable[[Command], Command]:
    """Show a command's parameter `name` as a group's flags, under a title in the help.

    The command gets the keywords that the user gave, to pass on to the library. Several groups may share
    one parameter. With `build`, it gets the group itself.
    """
    options = list(_parameters(group, title, only))

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            values = {each: arguments.pop(each.name, each.default) for each in options}
            keywords = {each.name: value for each, value in values.items() if value not in (each.default, [])}
            for switch in [key for key in keywords if key.startswith("no_")]:
                keywords[switch.removeprefix("no_")] = not keywords.pop(switch)
            arguments[name] = group(**keywords) if build else arguments.get(name, {}) | keywords
            return command(**arguments)

        signature = inspect.signature(command, eval_str=True)
        parameters = [*(p for p in signature.parameters.values() if p.name != name), *options]
        wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


READING, MODEL = "Reading the input", "Language model"
with_input_options = with_options("reading", ReadOptions, READING)
with_model_options = with_options("model", ModelSettings, MODEL, build=True)
