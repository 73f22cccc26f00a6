"""`fairslate serve`: run the consultation itself."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairslate.cli import console
from fairslate.cli.option_groups import MODEL, with_options
from fairslate.cli.options import AsJson
from fairslate.models.settings import ModelSettings
from fairslate.server.options import ServeOptions

if TYPE_CHECKING:
    from fairslate.server.app import Links

_OF_THE_MODEL = ("llm", "base_url", "api_key_env", "max_calls", "max_tokens", "timeout", "retries", "cache")


@with_options("options", ModelSettings, MODEL, only=_OF_THE_MODEL)
@with_options("options", ServeOptions, "The consultation")
def command(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="Where the consultation is kept, or the folder of a finished run."
        ),
    ],
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Run a consultation that people join from their phones.

    It prints their link and yours, and serves until Ctrl-C. The same command takes it up again. The folder of
    a finished run puts its slate to a final vote. With --llm, a model drafts statements for you to approve.
    """
    from fairslate.api.serve import serve
    from fairslate.server.address import is_local

    def ready(links: "Links") -> None:
        if as_json:
            print(json.dumps(asdict(links)), flush=True)
        else:
            console.say(f"For participants:   {links.url}\nFor you alone:      {links.organiser_url}")
            if is_local(links.url):
                console.say("These links work on this machine alone. For phones, add --host 0.0.0.0.")
            console.say(f"Everything is saved in {folder} as it happens. Ctrl-C stops the server.")

    serve(folder, ready=ready, **options)
