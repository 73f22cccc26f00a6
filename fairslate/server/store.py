"""One SQLite file, held by one server. A change is acknowledged only once it is on the disk."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from fairslate.core.errors import FairslateError, InputError
from fairslate.server.formats import bring_up_to_date, read_format

NAME = "consultation.sqlite"
Outcome = TypeVar("Outcome")
#: Under load, changes gather for this many seconds, since a commit costs more than the changes in it.
_GATHERING = 0.01


class NotSaved(FairslateError):
    """The disk refused a change."""


def _not_saved(path: Path, error: sqlite3.Error) -> NotSaved:
    return NotSaved(
        f"Cannot write to {path}: {error}. The disk is full or failing. Nothing that was saved is lost, "
        "and saving works again as soon as there is room."
    )


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """The store at one moment, for another thread or process. Voting goes on meanwhile.

    It is a copy in memory, because the write-ahead log grows for as long as anything reads the file.
    """
    with closing(sqlite3.connect(":memory:")) as copy:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.backup(copy)
        yield copy


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Keep every other server and restore out of a folder, which is made if need be."""
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / ".serving", timeout=0, thread_local=False))
        except Timeout:
            raise InputError(
                f"Another `fairslate serve` is running on {folder}. Stop it, or choose another folder."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot keep a consultation in {folder}: {error.strerror}.") from error
        yield


def log_of(path: Path) -> Path:
    """SQLite's write-ahead log, which holds a store's latest changes."""
    return path.with_name(f"{path.name}-wal")


def uses_log(path: Path) -> bool:
    """Whether the file's header says that it has a write-ahead log, as no backup's does."""
    with path.open("rb") as file:
        return file.read(19)[18:] == b"\x02"


def _unusable(path: Path, fault: str) -> InputError:
    return InputError(f"{path} {fault}. Go back to a backup with `fairslate restore BACKUP {path.parent}`.")


class Store:
    """Read through `db`, which sees only what is saved. Both it and `write` belong to the event loop."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self._waiting: list[tuple[Callable[[sqlite3.Connection], Any], asyncio.Future[Any]]] = []
        self._saving: asyncio.Task[None] | None = None
        with ExitStack() as held:
            held.enter_context(holding(folder))
            try:
                self.path.touch(0o600)  # It holds the organiser's token.
                # SQLite would play the log into the file without a check, and ruin it.
                if log_of(self.path).exists() and not uses_log(self.path):
                    raise _unusable(self.path, "was replaced, and the log of the old one is still beside it")
                self._writer = held.enter_context(closing(self._connect()))
                self._prepare()
                self.db = held.enter_context(closing(self._connect()))
            except OSError as error:
                raise InputError(f"Cannot keep a consultation in {folder}: {error.strerror}.") from error
            except sqlite3.OperationalError as error:
                raise _not_saved(self.path, error) from error
            except sqlite3.DatabaseError as error:
                raise _unusable(self.path, f"is damaged ({error})") from error
            self._disk = held.enter_context(ThreadPoolExecutor(1))
            self.close = held.pop_all().close

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, isolation_level=None, check_same_thread=False, timeout=0.1)

    def _prepare(self) -> None:
        db = self._writer
        number = read_format(db, self.path)
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=1", "secure_delete=1"):
            db.execute(f"PRAGMA {pragma}")
        bring_up_to_date(db, number)
        db.execute("PRAGMA foreign_keys=1")

    async def write(self, change: Callable[[sqlite3.Connection], Outcome]) -> Outcome:
        """Make a change, whole or not at all, and return once it would survive a power cut."""
        saved: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.append((change, saved))
        if self._saving is None or self._saving.done():
            self._saving = asyncio.create_task(self._save())
        return await asyncio.shield(saved)

    async def _save(self) -> None:
        """The changes that arrive during one wait for the disk share the next."""
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                outcomes = [self._attempt(change) for change, _ in batch]
                await asyncio.get_running_loop().run_in_executor(self._disk, self._writer.commit)
            except sqlite3.Error as error:
                with suppress(sqlite3.Error):
                    self._writer.rollback()
                outcomes = [_not_saved(self.path, error) for _ in batch]
            for (_, saved), outcome in zip(batch, outcomes, strict=True):
                saved.set_exception(outcome) if isinstance(outcome, Exception) else saved.set_result(outcome)
            if self._waiting:
                await asyncio.sleep(_GATHERING)

    def _attempt(self, change: Callable[[sqlite3.Connection], Any]) -> Any:
        """A change that fails for its own reasons takes no other with it."""
        self._writer.execute("SAVEPOINT change")
        try:
            outcome = change(self._writer)
        except sqlite3.OperationalError:
            raise
        except Exception as error:
            self._writer.execute("ROLLBACK TO change")
            outcome = error
        self._writer.execute("RELEASE change")
        return outcome

    def scrub(self) -> bool:
        """Empty the write-ahead log, where erased rows linger. False if it is in use just now."""
        try:
            return not self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.OperationalError:
            return False
