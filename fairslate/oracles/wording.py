"""Words and sentences in any script, with no model."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from fairslate.oracles.terms import terms

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")
_BREAK = re.compile(r"(?<=[。！？．])(?![」』”）])\s*|(?:(?<=[.!?؟।])|(?<=[.!?][\"”’)]))\s+|\s*\n\s*")
_ABBREVIATION = re.compile(r"(?:\b(?:[A-Za-z]|Mr|Mrs|Ms|Dr|St|Rd|Ave|vs|bzw|Nr)|^\d+)\.$")
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_END = re.compile(r"[.!?。！？．؟।][\"”’)」』）]*$|[\u0e00-\u0eff]$")


def word_count(text: str) -> int:
    """Words between spaces. In scripts without spaces, two characters count as a word."""
    return len(_WORD.findall(text))


def first_words(text: str, limit: int) -> str:
    """The text, or its first words and an ellipsis."""
    words = list(_WORD.finditer(text))
    return text if len(words) <= limit else text[: words[limit].start()].rstrip() + "…"


def sentences(text: str) -> list[str]:
    """Sentences and lines, without list markers.

    >>> sentences("- Ask Dr. Lee. Then vote!\\n- No fees")
    ['Ask Dr. Lee.', 'Then vote!', 'No fees']
    """
    found: list[str] = []
    for line in text.splitlines():
        unfinished = False
        for part in filter(None, _BREAK.split(_BULLET.sub("", line.strip()))):
            found.append(f"{found.pop()} {part}" if unfinished else part)
            unfinished = bool(_ABBREVIATION.search(part))
    return found


def is_whole(sentence: str) -> bool:
    return bool(_END.search(sentence)) and not sentence.endswith("...")


def joined(parts: Iterable[str]) -> str:
    return re.sub("(?<=[。！？]) ", "", " ".join(parts))


def leading_sentences(text: str, limit: int) -> str:
    """As many of the first sentences as fit in a number of words, which may be none."""
    kept = []
    for sentence in sentences(text):
        if (limit := limit - word_count(sentence)) < 0:
            break
        kept.append(sentence)
    return joined(kept)


class Vocabulary:
    """Compares texts by the terms that they share, the rarer in a collection the more."""

    def __init__(self, texts: Iterable[str]) -> None:
        documents = [set(terms(text)) for text in texts]
        self._size = len(documents)
        self._frequency = Counter(term for document in documents for term in document)
        self._vectors: dict[str, Mapping[str, float]] = {}

    def vector(self, text: str) -> Mapping[str, float]:
        if text not in self._vectors:
            weights = {
                term: (1 + math.log(count)) * math.log((self._size + 2) / (self._frequency[term] + 1))
                for term, count in Counter(terms(text)).items()
            }
            length = math.hypot(*weights.values())
            self._vectors[text] = {term: weight / length for term, weight in weights.items()}
        return self._vectors[text]

    def centre(self, texts: Sequence[str]) -> Mapping[str, float]:
        """The mean of the texts' vectors."""
        total: Counter[str] = Counter()
        for text in texts:
            total.update(self.vector(text))
        return {term: weight / len(texts) for term, weight in total.items()}

    def typicality(self, texts: Sequence[str]) -> list[float]:
        """The sum of each text's similarities to the others."""
        centre = self.centre(texts)
        return [max(0.0, len(texts) * product(self.vector(text), centre) - 1) for text in texts]

    def similarity(self, first: str, second: str) -> float:
        """The cosine, from 0 to 1."""
        return product(self.vector(first), self.vector(second))


def product(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    return sum(weight * second.get(term, 0.0) for term, weight in first.items())
