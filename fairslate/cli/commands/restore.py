"""`fairslate restore`: bring a consultation back from a backup."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fairslate.cli import console
from fairslate.cli.options import AsJson
from fairslate.core.text import counted


def command(
    backup: Annotated[Path, typer.Argument(metavar="BACKUP", help="A backup from the organiser's overview.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the consultation is to be kept.")],
    as_json: AsJson = False,
) -> None:
    """Bring a consultation back from a backup.

    It checks the backup first. A consultation that is already in the folder is moved into a subfolder.
    """
    from fairslate.api.restore import restore

    restored = restore(backup, folder)
    if as_json:
        console.print_json(asdict(restored) | {"replaced": restored.replaced and str(restored.replaced)})
        return
    held = f"{counted(restored.votes, 'vote')} by {counted(restored.people, 'person', 'people')}"
    console.say(f"Restored “{restored.question}”, with {held}.")
    if restored.replaced:
        console.say(f"What was there before is in {restored.replaced}.")
    console.say(f"Take it up again with: fairslate serve {folder}")
