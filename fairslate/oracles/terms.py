"""How alike two texts are in their words, in any script and with no model."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from scipy import sparse

_STEM = 5
# Scripts that put no spaces between words: Thai and Lao, Myanmar, Khmer, kana and Chinese characters.
_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))


@cache
def _kind(character: str) -> str:
    if character.isascii():
        return "spaced" if character.isalnum() else "gap"
    if unicodedata.category(character)[0] not in "LMN":
        return "gap"
    return "unspaced" if any(low <= ord(character) <= high for low, high in _UNSPACED) else "spaced"


def terms(text: str) -> Iterator[str]:
    """The first letters of each word, as its stem. Unspaced scripts give pairs of characters."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "").replace("'", "")
    for kind, characters in groupby(plain, _kind):
        run = "".join(characters)
        if kind == "spaced":
            yield (run.removesuffix("s") if len(run) > 3 else run)[:_STEM]
        elif kind == "unspaced":
            yield from (run[start : start + 2] for start in range(max(1, len(run) - 1)))


def term_vectors(texts: Sequence[str]) -> sparse.csr_array:
    """A unit vector a text, in which rare terms weigh more. The product of two is their cosine."""
    numbers: dict[str, int] = {}
    rows = [sorted({numbers.setdefault(term, len(numbers)) for term in terms(text)}) for text in texts]
    columns = np.array([number for row in rows for number in row], np.int64)
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    weights = np.log((1 + len(texts)) / np.bincount(columns, minlength=1).clip(1))[columns]
    weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
    return sparse.csr_array((weights, (owners, columns)), shape=(len(rows), max(1, len(numbers))))
