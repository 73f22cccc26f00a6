"""Vectors of texts, kept in SQLite under a digest of the model and the text."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Self

import numpy as np

from fairslate.core.arrays import Floats
from fairslate.models.cache import default_path

FORMAT = 1


class VectorCache:
    """All in it can be computed again, so a file that cannot be used earns a warning, and is left alone."""

    def __init__(self, model: str, *, on_disk: bool = True) -> None:
        self._model, self._on_disk = model, on_disk
        self._path = default_path().with_name(f"embeddings-{FORMAT}.sqlite")
        self._db: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        if self._on_disk:
            with self._excused():
                self._path.parent.mkdir(parents=True, exist_ok=True)
                # A vector tells what its text is about, so other accounts may not read them.
                self._path.touch(mode=0o600)
                self._db = sqlite3.connect(self._path, timeout=60)
                self._db.execute("PRAGMA synchronous = NORMAL")
                self._db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        return self

    def __exit__(self, *_: object) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def get(self, texts: Sequence[str]) -> dict[str, Floats]:
        found: dict[str, Floats] = {}
        if self._db is not None:
            with self._excused():
                for text in texts:
                    rows = self._db.execute("SELECT vector FROM vectors WHERE key = ?", (self._key(text),))
                    found.update((text, np.frombuffer(vector, "<f2")) for (vector,) in rows)
        return found

    def put(self, vectors: Mapping[str, Floats]) -> None:
        if self._db is not None:
            rows = [(self._key(text), vector.astype("<f2").tobytes()) for text, vector in vectors.items()]
            with self._excused(), self._db:
                self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256((self._model + text).encode("utf-8", "surrogatepass")).digest()[:16]

    @contextmanager
    def _excused(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            logging.getLogger("fairslate").warning(f"Embeddings are not cached in {self._path}: {error}.")
            self.__exit__()
