"""Write files whole or not at all."""

import csv
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from fairslate.core import manifest
from fairslate.core.errors import InputError
from fairslate.core.text import spreadsheet_safe


def _unwritable(path: Path, cause: str | None) -> InputError:
    return InputError(f"Cannot write to {path}: {cause}. Choose another place with [[--out]].")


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
def staged_folder(
    folder: str | Path, writer: str, *, stale: Iterable[str] = (), outdated: Iterable[str] = ()
) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` only if the block succeeds.

    Only what the same `writer` left there, unchanged, is replaced. Any other file in the way is moved aside.
    `stale` patterns are the writer's optional outputs, which must not outlive the run that they describe.
    `outdated` ones are other writers' files about the old contents, and are always moved aside.
    """
    folder = Path(folder)
    check_writable(folder)
    created = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
            yield Path(scratch)
            _move_files(Path(scratch), folder, writer, stale, outdated)
    except OSError as error:
        raise _unwritable(folder, error.strerror or str(error)) from error
    finally:
        if created:
            with suppress(OSError):
                folder.rmdir()  # Succeeds only if nothing arrived.


def _files(folder: Path, patterns: Iterable[str]) -> set[str]:
    paths = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix() for path in paths} - {manifest.NAME}


def _move_files(
    source: Path, folder: Path, writer: str, stale: Iterable[str], outdated: Iterable[str]
) -> None:
    new = {name: manifest.digest(source / name) for name in sorted(_files(source, ["**/*"]))}
    for name in new:  # Find every obstacle before the first file is replaced.
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (folder / name).is_dir():
            raise _unwritable(folder / name, "it is a folder")
        check_writable((folder / name).parent)
    known, leftovers = manifest.read_manifest(folder), _files(folder, stale) - new.keys()
    # A result that no manifest accounts for may have left the optional files. Otherwise they are not ours.
    if "result.json" in known or not (folder / "result.json").exists():
        leftovers = {name for name in leftovers if known.get(name, [""])[0] == writer}
    present = {
        name: manifest.digest(folder / name) for name in {*new, *leftovers} if (folder / name).exists()
    }
    doubtful = {
        name for name, now in present.items() if now != new.get(name) and known.get(name) != [writer, now]
    }
    manifest.move_aside(folder, sorted(doubtful | _files(folder, outdated) - new.keys()))
    for name in leftovers - doubtful:
        (folder / name).unlink(missing_ok=True)
    for name in new:
        (source / name).replace(folder / name)
    known = {name: record for name, record in known.items() if (folder / name).exists()}
    write_text(
        folder / manifest.NAME, manifest.manifest_text(known | {n: [writer, sha] for n, sha in new.items()})
    )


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


def write_without_loss(path: Path, text: str) -> None:
    """Write a file that the user named. A different one of that name is moved aside."""
    with staged_file(path) as scratch:
        write_text(scratch, text)
        if path.is_file() and manifest.digest(path) != manifest.digest(scratch):
            manifest.move_aside(path.parent, [path.name])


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
