"""Copy a whole consultation into one file, and bring it back from one."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.server import phrases
from fairslate.server.formats import bring_up_to_date, read_format
from fairslate.server.records import read_settings
from fairslate.server.store import NAME, holding, log_of, snapshot, uses_log


@dataclass(frozen=True)
class Restored:
    """What a backup held. `replaced` is the folder that now has the files which were in its way, if any."""

    question: str
    people: int
    votes: int
    replaced: Path | None


def back_up(path: Path) -> bytes:
    """The store at this path with the phrases beside it, as one SQLite file."""
    with snapshot(path) as db, tempfile.TemporaryDirectory() as scratch:
        with closing(sqlite3.connect(Path(scratch) / NAME, isolation_level=None)) as copy:
            db.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
            if (words := path.with_name(phrases.NAME)).is_file():
                copy.execute("INSERT INTO phrases VALUES (?)", [words.read_bytes()])
        return (Path(scratch) / NAME).read_bytes()


def unpack_phrases(db: sqlite3.Connection, folder: Path) -> None:
    """Move the phrases that a backup carries into their file, unless the folder has one."""
    if (carried := db.execute("SELECT file FROM phrases").fetchone()) is None:
        return
    if not (folder / phrases.NAME).exists():
        (folder / phrases.NAME).write_bytes(carried[0])
    db.execute("DELETE FROM phrases")


def restore_backup(backup: Path, folder: Path) -> Restored:
    """Check a backup, and only then make it the folder's consultation. Nothing is deleted."""
    if not backup.is_file():
        raise InputError(f"{backup} is not a file. Give the {NAME} that you downloaded from the overview.")
    try:
        with holding(folder), tempfile.TemporaryDirectory(prefix=".restoring-", dir=folder) as scratch:
            question, people, votes = _unpack(backup, Path(scratch))
            arriving = list(Path(scratch).iterdir())
            replaced = _move_away(folder, [f"{NAME}-wal", f"{NAME}-shm", *(file.name for file in arriving)])
            for file in arriving:
                file.replace(folder / file.name)
    except OSError as error:
        raise InputError(f"Cannot restore {backup} into {folder}: {error.strerror}.") from error
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{backup} is damaged or is not a backup ({error}). Nothing was changed. Try an earlier backup."
        ) from error
    return Restored(question, people, votes, replaced)


def _unpack(backup: Path, scratch: Path) -> tuple[str, int, int]:
    """Make a consultation in an empty folder, and return its question and its numbers of people and votes."""
    shutil.copyfile(backup, copy := scratch / NAME)
    copy.chmod(0o600)
    # The store of a server that was killed has its latest votes in the log.
    if uses_log(backup) and log_of(backup).exists():
        shutil.copyfile(log_of(backup), log_of(copy))
    with closing(sqlite3.connect(copy, isolation_level=None)) as db:
        if not (number := read_format(db, backup)):
            raise sqlite3.DatabaseError("it is empty")
        if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("its indexes do not match its tables")
        bring_up_to_date(db, number)
        unpack_phrases(db, scratch)
        people, votes = db.execute("SELECT count(DISTINCT person), count(*) FROM votes").fetchone()
        return read_settings(db).question, people, votes


def _move_away(folder: Path, names: list[str]) -> Path | None:
    if not (present := [name for name in names if (folder / name).exists()]):
        return None
    kept = Path(tempfile.mkdtemp(prefix=f"before-restore-{datetime.now():%Y-%m-%d}-", dir=folder))
    for name in present:
        (folder / name).replace(kept / name)
    return kept
