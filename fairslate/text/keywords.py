"""The words that carry a text's subject."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from fairslate.text.terms import fold_case, plain, stem, terms

_MOST_READ = 2000


@cache
def _common_words() -> dict[str, frozenset[str]]:
    listed = tomllib.loads(files(__package__).joinpath("common_words.toml").read_text("utf-8"))
    return {language: frozenset(fold_case(words).split()) for language, words in listed.items()}


@cache
def _common_characters() -> re.Pattern[str]:
    return re.compile("|".join(sorted(_common_words()["zh"], key=lambda word: (-len(word), word))))


class Keywords:
    """Leaves out the words of the `question`, and the list of common words that the `texts` use most.

    `common` is the language of that list, or None if the texts hardly use any of the lists.
    """

    def __init__(self, texts: Sequence[str], question: str = "") -> None:
        counts = Counter(word for text in texts[:_MOST_READ] for word in plain(text).split())
        hits = {language: sum(counts[word] for word in words) for language, words in _common_words().items()}
        best = max(hits, key=hits.__getitem__)
        self.common = best if 10 * hits[best] >= counts.total() > 0 else None
        self._common, self._asked = _common_words()[self.common or "en"], set(terms(question))

    def of(self, text: str) -> str:
        """The text's keywords, between spaces."""
        words = _common_characters().sub(" ", plain(text)).split()
        return " ".join(
            word
            for word in words
            if len(word) > 1 and word not in self._common and stem(word) not in self._asked
        )
