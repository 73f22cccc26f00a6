"""Which command wrote each file of a folder, so that nobody else's work is ever replaced."""

import hashlib
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

NAME = ".fairslate-files.json"
FORMAT = 1

#: For each file's path within the folder, its writer and the SHA-256 of what was written.
Manifest = dict[str, list[str]]


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> Manifest:
    """One that is missing, damaged or of another format vouches for nothing."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads((folder / NAME).read_bytes())
        if stored["format"] == FORMAT:
            return {name: [str(by), str(sha)] for name, (by, sha) in stored["files"].items()}
    return {}


def manifest_text(files: Manifest) -> str:
    return json.dumps({"format": FORMAT, "files": dict(sorted(files.items()))}, indent=1) + "\n"


def move_aside(folder: Path, names: Sequence[str]) -> None:
    """Move these files of a folder into a new `kept-N` within it, and say so."""
    if not names:
        return
    kept = next(path for number in count(1) if not (path := folder / f"kept-{number}").exists())
    for name in names:
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).rename(kept / name)
    listed = sorted(names, key=lambda name: ("/" in name, name))
    more = f" and {len(names) - 12} more" if len(names) > 12 else ""
    logging.getLogger("fairslate").warning(
        "Moved %s%s to %s: nothing that was changed, or that this command did not write, is replaced.",
        ", ".join(listed[:12]), more, kept,
    )  # fmt: skip
