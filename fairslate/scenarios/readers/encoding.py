"""Bytes to text."""

from charset_normalizer import from_bytes

from fairslate.core.errors import InputError

# With more code pages to choose from, short Western files are taken for Russian or Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_NAMES = {"cp1252": "windows-1252"}


def to_utf8(data: bytes, where: str, given: str | None = None) -> tuple[bytes, str]:
    """A file as UTF-8, which parsers read as it is, and the name of the encoding that it came in."""
    match = from_bytes(
        data,
        cp_isolation=[given] if given else _ENCODINGS,
        threshold=9 if given else 0.3,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(
            f"{where} is not text in {given or 'UTF-8, UTF-16 or Windows-1252'}, or is damaged. "
            "Save it again as UTF-8, or name its encoding, as in [[--encoding windows-1250]]."
        )
    name = _NAMES.get(match.encoding, match.encoding.replace("_", "-"))
    return data if name == "utf-8" and not match.bom else str(match).encode(), name


def decode(data: bytes, where: str, given: str | None = None) -> tuple[str, str]:
    """The text of a file with its line ends made ``\\n``, and the name of its encoding."""
    data, encoding = to_utf8(data, where, given)
    return data.decode().replace("\r\n", "\n").replace("\r", "\n"), encoding
