"""`fairslate fetch`: download a public Polis conversation."""

import shlex
from typing import Annotated

import typer

from fairslate.cli import console
from fairslate.cli.options import AsJson, Out


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The conversation. Leave it out for a list.")
    ] = None,
    out: Out = None,
    mirror: Annotated[
        str | None,
        typer.Option(
            "--mirror", metavar="URL", help="A copy of the repository, with a folder a conversation."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Download a public Polis conversation."""
    from fairslate.scenarios.fetch import COMMIT, CONVERSATIONS, REPOSITORY, fetch

    if name is None:
        if as_json:
            console.print_json({"conversations": CONVERSATIONS})
        else:
            console.print_table(("Name", "Topic"), CONVERSATIONS.items())
            console.say(f"\nAny other folder of {REPOSITORY} can be named too.")
        return
    with console.showing_progress():
        download = fetch(name, out, mirror)
    if as_json:
        found = {"name": name, "folder": str(download.folder), "files": download.files, "commit": COMMIT}
        console.print_json({**found, "attribution": download.attribution})
        return
    console.say(f"Saved {', '.join(download.files)} in {download.folder}\n")
    console.say(f"Credit this wherever you publish from it:\n{download.attribution}\n")
    texts_only = "" if download.has_votes else " --llm local  (it has no votes, only texts)"
    console.say(f"Next: fairslate run {shlex.quote(str(download.folder))}{texts_only}")
