"""The words that carry a text's subject, and the phrases that they form."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

from fairslate.text.terms import fold_case, runs, stem, terms

_LONGEST_UNSPACED = 4


@cache
def _common_words() -> dict[str, frozenset[str]]:
    listed = tomllib.loads(files(__package__).joinpath("common_words.toml").read_text("utf-8"))
    return {language: frozenset(fold_case(words).split()) for language, words in listed.items()}


@cache
def _common_characters() -> re.Pattern[str]:
    return re.compile("|".join(sorted(_common_words()["zh"], key=lambda word: (-len(word), word))))


def language_of(texts: Iterable[str]) -> str | None:
    """The listed language whose common words make up a tenth or more of the texts, if there is one."""
    counts = Counter(run for text in texts for kind, run in runs(fold_case(text)) if kind != "gap")
    hits = {language: sum(counts[word] for word in words) for language, words in _common_words().items()}
    best = max(hits, key=hits.__getitem__)
    return best if 10 * hits[best] >= counts.total() > 0 else None


class Keywords:
    """Reads the texts of one language. Neither its common words nor those of the `question` are keywords."""

    def __init__(self, language: str | None, question: str = "") -> None:
        self._common, self._asked = _common_words()[language or "en"], set(terms(question))

    def of(self, text: str) -> str:
        """The text's keywords, between spaces."""
        kept = (word for _, stretch in self._stretches(text) for word in stretch)
        return " ".join(word for word in kept if not self._is_asked(word))

    def phrases(self, text: str) -> Iterator[tuple[tuple[str, ...], str]]:
        """Keywords alone, and with their neighbours: the terms of each phrase, and its wording."""
        for spaced, stretch in self._stretches(text):
            parts, gap = (stretch, " ") if spaced else (list(stretch[0]), "")
            for size in (1, 2, 3) if spaced else range(2, _LONGEST_UNSPACED + 1):
                for start in range(len(parts) - size + 1):
                    wording = gap.join(parts[start : start + size])
                    if not self._asked.issuperset(key := tuple(terms(wording))):
                        yield key, wording

    def _is_asked(self, word: str) -> bool:
        return stem(fold_case(word)) in self._asked

    def _stretches(self, text: str) -> Iterator[tuple[bool, list[str]]]:
        """Words that follow each other with no common word or punctuation between, and if they are spaced."""
        stretch: list[str] = []
        for kind, run in [*runs(text), ("gap", ".")]:
            if kind == "spaced" and len(run) > 1 and fold_case(run) not in self._common:
                stretch.append(run)
            elif run not in (" ", "-"):
                if stretch:
                    yield True, stretch
                stretch = []
                if kind == "unspaced":
                    yield from ((False, [part]) for part in _common_characters().split(run) if part)
