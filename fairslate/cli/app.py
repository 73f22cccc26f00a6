"""Gather the commands, and turn a user's mistakes into a message and an exit status."""

import gc
import logging
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from fairslate.cli import commands, console
from fairslate.cli.sections import SectionedCommand
from fairslate.core.errors import FairslateError

INTERRUPTED = 130
_FIRST_IN_HELP = ("demo", "run", "themes", "serve", "inspect", "audit", "verify", "fetch")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.warn(record.getMessage())


def _show_version(wanted: bool) -> None:
    if wanted:
        from fairslate.core.version import __version__

        print(f"fairslate {__version__}")
        raise typer.Exit


def _fairslate(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find k statements that represent many people in proportion, and show the proof.

    Start with: fairslate demo
    """


def _application(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )
    app.callback()(_fairslate)
    found = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    names = [name for name in dict.fromkeys([*_FIRST_IN_HELP, *found]) if name in found]
    for name in [arguments[0]] if arguments and arguments[0] in names else names:
        app.command(name, cls=SectionedCommand)(import_module(f"{commands.__name__}.{name}").command)
    return app


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if (
        argv is None
    ):  # Collecting as often as Python does takes a tenth of a short command, most of it in imports.
        gc.set_threshold(200_000)
    arguments = list(sys.argv[1:] if argv is None else argv)
    logging.getLogger("fairslate").handlers = [_Notices()]
    try:
        _application(arguments)(arguments, prog_name="fairslate")
    except SystemExit as done:
        status = int(done.code or 0)
        if status == INTERRUPTED:
            console.warn("Stopped.")
        return status
    except FairslateError as error:
        return _fail(error.with_flags, error.exit_status, arguments)
    except MemoryError:
        return _fail(
            "There is not enough memory for this. Try a smaller input or smaller settings.", 2, arguments
        )
    except KeyboardInterrupt:
        console.warn("Stopped.")
        return INTERRUPTED
    return 0


def _fail(message: str, status: int, arguments: Sequence[str]) -> int:
    console.warn(f"Error: {message}")
    if "--json" in arguments:
        console.print_json({"error": message, "status": status})
    return status
