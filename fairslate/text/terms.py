"""The terms of a text, in any script and with no model."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby

_STEM = 5
_ASCII_WORD = re.compile("[a-z0-9]+")
# Scripts that put no spaces between words: Thai and Lao, Myanmar, Khmer, kana and Chinese characters.
_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))


@cache
def _kind(character: str) -> str:
    if character.isascii():
        return "spaced" if character.isalnum() else "gap"
    if unicodedata.category(character)[0] not in "LMN":
        return "gap"
    return "unspaced" if any(low <= ord(character) <= high for low, high in _UNSPACED) else "spaced"


def runs(text: str) -> Iterator[tuple[str, str]]:
    """The text's stretches without apostrophes, each with its kind: "spaced", "unspaced" or "gap"."""
    for kind, characters in groupby(text.replace("’", "").replace("'", ""), _kind):
        yield kind, "".join(characters)


def fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def plain(text: str) -> str:
    """The text's letters and digits, in one case, with a single space wherever anything else stood."""
    if text.isascii():
        return " ".join(_ASCII_WORD.findall(text.lower().replace("'", "")))
    return " ".join(run for kind, run in runs(fold_case(text)) if kind != "gap")


def stem(word: str) -> str:
    """The first letters of a folded word."""
    return (word.removesuffix("s") if len(word) > 3 else word)[:_STEM]


def terms(text: str) -> Iterator[str]:
    """The stem of each word. Unspaced scripts give pairs of characters."""
    for kind, run in runs(fold_case(text)):
        if kind == "spaced":
            yield stem(run)
        elif kind == "unspaced":
            yield from (run[start : start + 2] for start in range(max(1, len(run) - 1)))
