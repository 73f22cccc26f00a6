"""Files on disk or inside a zip, read within the limits and never unpacked to disk."""

import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.limits import DEFAULT_LIMITS, Limits

MEGABYTE = 1_000_000
# Sparse vote matrices shrink several hundred times, so the ratio is held only against large contents.
_HARMLESS_SIZE = 50 * MEGABYTE
# A smaller file is read once, and its lines are counted by the reader that splits them.
_HELD_UNCOUNTED = 250 * MEGABYTE
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
    OverflowError,
)


@dataclass(frozen=True)
class InputFile:
    """One file: a path, or a member of the zip at that path."""

    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        """The file's name without its folder, in lower case."""
        return (PurePosixPath(self.member.replace("\\", "/")) if self.member else self.path).name.lower()

    @property
    def size(self) -> int:
        """The number of bytes, once unpacked."""
        with self._open() as (_, size):
            return size

    def opening(self) -> bytes:
        """The first few thousand bytes. A pipe gives none, since looking would use them up."""
        if self.member is None and os.path.exists(self.path) and not self.path.is_file():  # noqa: PTH110
            return b""
        with self._open() as (stream, _):
            return stream.read(4096)

    def read(self, limits: Limits = DEFAULT_LIMITS, size_limit: str = "file_mb") -> bytes:
        """The file's bytes. The limits are checked before the file is held in memory."""
        where = str(self)
        with self._open() as (stream, size):
            limits.check(size_limit, size / MEGABYTE, where, "MB")
            if size > max(limits.lines, _HELD_UNCOUNTED):  # A line takes at least a byte.
                lines = 0
                while block := stream.read(1 << 22):
                    lines += block.count(b"\n")
                    limits.check("lines", lines, where, "lines or more")
                stream.seek(0)
            # A pipe has no size to check beforehand.
            data = stream.read(size or getattr(limits, size_limit) * MEGABYTE + 1)
        limits.check(size_limit, len(data) / MEGABYTE, where, "MB")
        if not data:
            raise InputError(f"{where} is empty. Export or save it again.")
        return data

    @contextmanager
    def _open(self) -> Iterator[tuple[IO[bytes], int]]:
        if self.member is not None:
            with _archive(self.path, str(self)) as archive, archive.open(self.member) as member:
                yield member, archive.getinfo(self.member).file_size
            return
        try:
            with self.path.open("rb") as stream:
                yield stream, os.fstat(stream.fileno()).st_size
        except FileNotFoundError:
            raise InputError(f"{self} does not exist. Check the path.") from None
        except IsADirectoryError:
            raise InputError(f"{self} is a folder. Name one file in it.") from None
        except OSError as error:
            raise InputError(f"{self} cannot be read: {error.strerror or error}.") from None


def list_sources(path: Path, limits: Limits = DEFAULT_LIMITS) -> list[InputFile]:
    """The visible files of a zip, or of a folder (of its subfolders, if it has none itself), by name."""
    if path.is_dir():
        try:
            entries = sorted(entry for entry in path.iterdir() if _visible(entry.name))
            files = [entry for entry in entries if entry.is_file()] or [
                inner for entry in entries if entry.is_dir() for inner in sorted(entry.iterdir())
            ]
            return [InputFile(file) for file in files if _visible(file.name) and file.is_file()]
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    check_archive(path, str(path), limits)
    with _archive(path, str(path)) as archive:
        names = sorted({info.filename for info in archive.infolist() if not info.filename.endswith("/")})
    return [InputFile(path, name) for name in names if all(map(_visible, PurePosixPath(name).parts))]


def check_archive(archive_file: Path | io.BytesIO, where: str, limits: Limits) -> None:
    """Refuse an archive by the sizes that it declares, which ``zipfile`` never reads past."""
    with _archive(archive_file, where) as archive:
        members = archive.infolist()
    limits.check("zip_members", len(members), where, "files in the archive")
    unpacked = sum(member.file_size for member in members)
    limits.check("file_mb", unpacked / MEGABYTE, where, "MB once unpacked")
    if unpacked > _HARMLESS_SIZE:
        packed = max(1, sum(member.compress_size for member in members))
        limits.check("zip_ratio", unpacked / packed, where, "times its packed size")


@contextmanager
def _archive(file: Path | io.BytesIO, where: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except InputError:
        raise
    except ZIP_ERRORS as error:
        raise InputError(
            f"{where} cannot be unpacked ({error}). It may be cut short or locked: download or save it again."
        ) from None


def _visible(name: str) -> bool:
    """Whether a name is the user's own, not a system's resource fork or a spreadsheet's lock file."""
    return name == ".." or not name.startswith((".", "~$", "__MACOSX"))
