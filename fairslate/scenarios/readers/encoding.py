"""Work out how a text file is encoded, and stop where that is not clear."""

from __future__ import annotations

import codecs
import re

from fairslate.core.errors import InputError

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BLOCK = 1 << 22
# What other code pages look like when they are read as Windows-1252: long runs of accented
# letters (Cyrillic, Greek, Chinese), or signs and capitals inside words (Mac Roman, Central European).
_NOT_WESTERN = re.compile(r"[\xa1-\xff]{4}|[a-z][À-ÖØ-ÞŠŽŸŒ¹³¿¾±¶¼ˆ‡†ƒ‰§][a-z]")


def detect_encoding(data: bytes, where: str, given: str | None = None) -> str:
    """The name of a codec that decodes all of ``data``."""
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    encoding = marked or (_known(given) if given else _unmarked_utf16(data)) or "utf-8"
    if not encoding.startswith(("utf-16", "utf-32")) and b"\0" in data:
        raise InputError(f"{where} is not a text file, or is damaged. Save it again as CSV (UTF-8) or xlsx.")
    line = _first_bad_line(data, encoding)
    if line is None:
        return encoding
    if given or encoding != "utf-8" or _mostly_utf8(data):
        raise InputError(
            f"{where}, line {line}: this is not valid {encoding.removesuffix('-sig')}. The file may be cut "
            "short or mix two encodings. Save it again as UTF-8, or name its encoding with --encoding."
        )
    if _first_bad_line(data, "cp1252") is None and not _NOT_WESTERN.search(data[:_BLOCK].decode("cp1252")):
        return "windows-1252"
    raise InputError(
        f"{where}, line {line}: the text is not UTF-8 and does not look like Windows-1252. Name its "
        f"encoding, as in --encoding {_suggest(data)}, or save it again as UTF-8."
    )


def decode(data: bytes, where: str, given: str | None = None) -> tuple[str, str]:
    """The text of a file with its line ends made ``\\n``, and the name of its encoding."""
    encoding = detect_encoding(data, where, given)
    return data.decode(encoding).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _known(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"--encoding {name} is not known. Try utf-8, windows-1252, big5 or gbk.") from None
    return codecs.lookup(name).name


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) < max(2, min(len(data), 4096) / 40) or min(even, odd) * 4 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _first_bad_line(data: bytes, encoding: str) -> int | None:
    if encoding == "utf-8" and data.isascii():
        return None
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    for start in range(0, len(data), _BLOCK):
        block = data[start : start + _BLOCK]
        try:
            line += decoder.decode(block, final=start + _BLOCK >= len(data)).count("\n")
        except UnicodeError as error:
            return line + block[: getattr(error, "start", 0)].count(b"\n")
    return None


def _mostly_utf8(data: bytes) -> bool:
    """Whether the file holds real UTF-8 sequences, which Windows-1252 would silently garble."""
    text = data[:_BLOCK].decode("utf-8", errors="replace")
    broken = text.count("\ufffd")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return beyond_ascii - broken >= max(1, broken / 2)


def _suggest(data: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data[:200_000]).best()
    return best.encoding if best else "windows-1252"
