"""Bytes to text."""

import chardet

from fairslate.core.errors import InputError

# With more code pages to choose from, short Western files are taken for rare ones.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (*(f"cp125{page}" for page in "012356"), "gb18030", "big5", "cp932", "cp949")
_SAMPLE_BYTES = 8_000_000


def to_utf8(data: bytes, where: str, given: str | None = None) -> tuple[bytes, str]:
    """A file as UTF-8 without a byte order mark, and the name of the encoding that it came in."""
    if given is None and data.isascii() and b"\0" not in data:
        return data, "utf-8"
    known = _UNICODE + _CODE_PAGES
    name = given
    if name is None:
        found = chardet.detect(data, include_encodings=known, max_bytes=_SAMPLE_BYTES, compat_names=False)
        name = found["encoding"]
    # The sample may end before the first accent, and a text with control codes gets no name.
    name = "utf-8" if name in (None, "ascii") else name
    try:
        text = data.decode(str(name)).removeprefix("\ufeff")
    except (LookupError, ValueError):
        raise InputError(
            f"{where} is not text in {given or 'a known encoding'}, or is damaged. "
            "Save it again as UTF-8, or name its encoding, as in [[--encoding windows-1250]]."
        ) from None
    return text.encode(errors="replace"), str(name).replace("cp125", "windows-125").removesuffix("-sig")


def decode(data: bytes, where: str, given: str | None = None) -> tuple[str, str]:
    """The text of a file with its line ends made ``\\n``, and the name of its encoding."""
    data, encoding = to_utf8(data, where, given)
    return data.decode().replace("\r\n", "\n").replace("\r", "\n"), encoding
