"""Exclusion in code. A model that is told to say something different mostly says the same again."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from fairslate.core.arrays import Flags, Floats
from fairslate.text.tfidf import Vocabulary

SaysSame = Callable[[Sequence[tuple[str, str]]], Flags]

_MOST_COMPARED = 6
#: Texts whose embeddings have a smaller cosine are about different things.
_SAME_TOPIC = 0.4


def spelling(text: str) -> str:
    """The text less its case, spacing and punctuation."""
    return "".join(
        c for c in unicodedata.normalize("NFKC", text).casefold() if unicodedata.category(c)[0] in "LMN"
    )


@dataclass(frozen=True, eq=False)
class Repeats:
    """Finds copies by their spelling, and paraphrases by asking `says_same`, where there is a model to ask.

    Shared words alone never make a repeat, as opposite statements share nearly all of theirs.
    """

    vocabulary: Vocabulary
    says_same: SaysSame | None = None
    embed: Callable[[Sequence[str]], Floats] | None = None

    def among(
        self, texts: Sequence[str], taken: Iterable[str], most: int = _MOST_COMPARED
    ) -> list[list[str]]:
        """For each text, those of `taken` that it repeats. The model sees the nearest few."""
        spelled = {other: spelling(other) for other in taken}
        found = [[other for other in spelled if spelled[other] == own] for own in map(spelling, texts)]
        if self.says_same is None:
            return found
        pairs = [
            (position, other)
            for position, text in enumerate(texts)
            if not found[position]
            for other in self._nearest(text, list(spelled))[:most]
        ]
        verdicts = self.says_same([(other, texts[position]) for position, other in pairs]) if pairs else ()
        for (position, other), same in zip(pairs, verdicts, strict=True):
            if same:
                found[position].append(other)
        return found

    def _nearest(self, text: str, others: list[str]) -> list[str]:
        if self.embed is None:
            return sorted(others, key=lambda other: -self.vocabulary.similarity(text, other))
        own, *theirs = self.embed([text, *others])
        cosines = {other: float(own @ vector) for other, vector in zip(others, theirs, strict=True)}
        return sorted((each for each in others if cosines[each] >= _SAME_TOPIC), key=lambda e: -cosines[e])
