"""One SQLite file, held by one server. A change is acknowledged only once it is on the disk."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from fairslate.core.errors import FairslateError, InputError
from fairslate.server.records import SiteSettings

FORMAT = 1
NAME = "consultation.sqlite"
Outcome = TypeVar("Outcome")


class NotSaved(FairslateError):
    """The disk refused a change."""


def _not_saved(path: Path, error: sqlite3.Error) -> NotSaved:
    return NotSaved(
        f"Cannot write to {path}: {error}. The disk is full or failing. Nothing that was saved is lost, "
        "and saving works again as soon as there is room."
    )


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """The store at one moment, for another thread or process. Voting goes on meanwhile."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, isolation_level=None)) as db:
        db.execute("BEGIN")
        yield db


class Store:
    """Read through `db`, which sees only what is saved. Both it and `write` belong to the event loop."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self._waiting: list[tuple[Callable[[sqlite3.Connection], Any], asyncio.Future[Any]]] = []
        self._saving: asyncio.Task[None] | None = None
        with ExitStack() as held:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(folder / ".serving", timeout=0, thread_local=False))
                self.path.touch(0o600)  # It holds the organiser's token.
                self._writer = held.enter_context(closing(self._connect()))
                self._prepare()
                self.db = held.enter_context(closing(self._connect()))
            except Timeout:
                raise InputError(
                    f"Another `fairslate serve` is running on {folder}. Stop it, or choose another folder."
                ) from None
            except OSError as error:
                raise InputError(f"Cannot keep a consultation in {folder}: {error.strerror}.") from error
            except sqlite3.OperationalError as error:
                raise _not_saved(self.path, error) from error
            except sqlite3.DatabaseError as error:
                raise InputError(f"{self.path} is damaged ({error}). Put a backup in its place.") from error
            self._disk = held.enter_context(ThreadPoolExecutor(1))
            self.close = held.pop_all().close

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, isolation_level=None, check_same_thread=False, timeout=0.1)

    def _prepare(self) -> None:
        db = self._writer
        if (number := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise InputError(
                f"{self.path} has format {number}, and this fairslate reads {FORMAT}. Upgrade fairslate."
            )
        if not number and db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise InputError(f"{self.path} is another program's database. Choose another folder.")
        for pragma in "journal_mode=WAL synchronous=FULL fullfsync=1 foreign_keys=1 secure_delete=1".split():  # noqa: SIM905
            db.execute(f"PRAGMA {pragma}")
        self.is_new = not number
        if self.is_new:
            schema = (files(__package__) / "schema.sql").read_text(encoding="utf-8")
            db.executescript(f"BEGIN; {schema}; PRAGMA user_version = {FORMAT}")
            db.execute("INSERT INTO settings VALUES (?)", [SiteSettings().model_dump_json()])
            db.commit()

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
