"""How alike texts are in their terms, of which the rarer in a collection count for more."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from scipy import sparse

from fairslate.text.terms import terms


class Vocabulary:
    """Compares texts by the terms that they share, the rarer in a collection the more."""

    def __init__(self, texts: Iterable[str]) -> None:
        documents = [set(terms(text)) for text in texts]
        self._size = len(documents)
        self._frequency = Counter(term for document in documents for term in document)
        self._vectors: dict[str, Mapping[str, float]] = {}

    def vector(self, text: str) -> Mapping[str, float]:
        """Of unit length. Saying a word twice adds nothing."""
        if text not in self._vectors:
            weights = {
                term: math.log((self._size + 1) / (self._frequency[term] or 0.5)) for term in terms(text)
            }
            length = math.hypot(*weights.values()) or 1.0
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


def unit_rows(texts: Sequence[str]) -> sparse.csr_array:
    """The texts' vectors in their own vocabulary, as rows. The product of two is their cosine."""
    numbers: dict[str, int] = {}
    rows = list(map(Vocabulary(texts).vector, texts))
    columns = [numbers.setdefault(term, len(numbers)) for row in rows for term in row]
    weights = [weight for row in rows for weight in row.values()]
    return sparse.csr_array(
        (weights, columns, [0, *accumulate(map(len, rows))]), (len(rows), max(1, len(numbers))), float
    )
