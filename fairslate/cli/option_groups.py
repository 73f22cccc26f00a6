"""Groups of options that several commands share, each gathered into one object."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer


def option(
    name: str, kind: Any, default: Any, text: str, metavar: str | None = None, panel: str | None = None
) -> inspect.Parameter:
    flag = typer.Option(f"--{name.replace('_', '-')}", help=text, metavar=metavar, rich_help_panel=panel)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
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
