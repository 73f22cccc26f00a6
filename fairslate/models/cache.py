"""Finished model calls, kept in SQLite so that no process pays for one twice."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.models.request import Completion, Request

FORMAT = 1


def default_path() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("FAIRSLATE_CACHE_DIR") or user_cache_path("fairslate")) / "model-calls.sqlite"


def call_key(identity: str, request: Request, attempt: int = 0) -> str:
    """A digest of all that decides an answer. Prompts and addresses cannot be read back from it."""
    parts = [
        identity,
        [(message.role, message.content) for message in request.messages],
        float(request.temperature),
        request.top_p,
        request.max_tokens,
        int(request.replicate),
        request.choices,
        request.schema,
        request.opening,
        attempt,
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Cache:
    """Completions by key. Threads and processes may share one file; with no path, it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None

    def get(self, key: str) -> Completion | None:
        with self._transaction() as db:
            row = db.execute("SELECT completion FROM calls WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        try:
            fields = json.loads(row[0])
            return Completion(**{**fields, "top": tuple(map(tuple, fields["top"]))})
        except (ValueError, TypeError, KeyError):
            self.forget([key])
            return None

    def put(self, calls: Iterable[tuple[str, Completion]]) -> None:
        """Store all the calls or none. The first answer to a key stays, so racing runs come to agree."""
        rows = [(key, json.dumps(asdict(completion))) for key, completion in calls]
        with self._transaction() as db:
            db.executemany("INSERT OR IGNORE INTO calls VALUES (?, ?)", rows)

    def forget(self, keys: Iterable[str]) -> None:
        with self._transaction() as db:
            db.executemany("DELETE FROM calls WHERE key = ?", [(key,) for key in keys])

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    __del__ = close

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._db = self._db or self._open()
                with self._db:
                    yield self._db
            except (sqlite3.Error, OSError) as error:
                raise InputError(
                    f"The model cache {self.path} cannot be used ({error}). "
                    "Name another file with [[--cache]], or run with [[--no-cache]]."
                ) from error

    def _open(self) -> sqlite3.Connection:
        if self.path is not None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Replies can quote participants, so other accounts may not read them.
            if not self.path.exists():
                self.path.touch(mode=0o600)
        db = sqlite3.connect(self.path or ":memory:", timeout=60, check_same_thread=False)
        try:
            self._prepare(db)
        except BaseException:
            with closing(db):
                raise
        return db

    def _prepare(self, db: sqlite3.Connection) -> None:
        version, foreign = db.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master WHERE tbl_name != 'calls')"
            " FROM pragma_user_version"
        ).fetchone()
        if version > FORMAT:
            raise InputError(
                f"The model cache {self.path} has format {version}, and this fairslate reads up to {FORMAT}. "
                "Upgrade fairslate, or name another file with [[--cache]]."
            )
        if foreign:
            raise sqlite3.DatabaseError("it is another program's database")
        # Changing the journal mode ignores the busy timeout, so processes that start together take turns.
        for tries_left in reversed(range(200)):
            try:
                db.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                if "locked" not in str(error) or not tries_left:
                    raise
                time.sleep(0.05)
        db.execute("PRAGMA synchronous = NORMAL")
        if version == 0:
            db.execute("CREATE TABLE IF NOT EXISTS calls (key TEXT PRIMARY KEY, completion TEXT NOT NULL)")
            db.execute(f"PRAGMA user_version = {FORMAT}")
