"""Write files whole or not at all."""

import csv
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.core.text import spreadsheet_safe


def _unwritable(path: Path, cause: str | None) -> InputError:
    return InputError(f"Cannot write to {path}: {cause}. Choose another place with --out.")


def check_writable(folder: str | Path) -> None:
    """Refuse a folder that cannot be written to, before any long work. Leaves nothing behind."""
    folder = Path(folder)
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise _unwritable(folder, f"{nearest} is a file, not a folder")
        Path(tempfile.mkdtemp(prefix=".writing-", dir=nearest)).rmdir()
    except OSError as error:
        raise _unwritable(folder, error.strerror) from error


@contextmanager
def staged_folder(folder: str | Path, *, stale: Iterable[str] = ()) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` only if the block succeeds.

    Other files in `folder` stay, except those matching the `stale` patterns: optional
    outputs of an earlier run, which would contradict the new ones.
    """
    folder = Path(folder)
    check_writable(folder)
    created = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
            yield Path(scratch)
            _move_files(Path(scratch), folder, stale)
    except OSError as error:
        raise _unwritable(folder, error.strerror or str(error)) from error
    finally:
        if created:
            with suppress(OSError):
                folder.rmdir()  # Succeeds only if nothing arrived.


def _move_files(source: Path, folder: Path, stale: Iterable[str]) -> None:
    moves = {path: folder / path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file()}
    for target in moves.values():  # Find every obstacle before the first file is replaced.
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.is_dir():
            raise _unwritable(target, "it is a folder")
        check_writable(target.parent)
    outdated = {path for pattern in stale for path in folder.glob(pattern)} - set(moves.values())
    for path, target in moves.items():
        path.replace(target)
    for path in outdated:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def staged_file(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds."""
    path = Path(path)
    scratch = path.with_name(f".writing-{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: str | Path, text: str) -> None:
    with staged_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline="\n")


def json_text(value: object, *, ensure_ascii: bool = False) -> str:
    """Indented for reading, unless it is too long to read: indenting is ten times slower."""
    compact = json.dumps(value, ensure_ascii=ensure_ascii, allow_nan=False)
    return compact if len(compact) > 2**21 else json.dumps(value, ensure_ascii=ensure_ascii, indent=2)


def write_json(path: str | Path, value: object) -> None:
    write_text(path, json_text(value) + "\n")


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table in which no cell is a formula to a spreadsheet."""
    with (
        staged_file(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(spreadsheet_safe, header))
        writer.writerows([spreadsheet_safe(c) if isinstance(c, str) else c for c in row] for row in rows)
