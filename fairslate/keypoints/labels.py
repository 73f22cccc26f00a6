"""A theme's label and quotes, both in the participants' own words."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from fairslate.core.arrays import Floats, Integers
from fairslate.keypoints.space import Space
from fairslate.text.keywords import Keywords
from fairslate.text.sentences import first_words, is_whole, word_count

PHRASES, QUOTES = 3, 4
_MOST_READ = 20_000
_TOO_ALIKE = 0.75


def labels(texts: Sequence[str], theme: Integers, keywords: Keywords) -> list[str]:
    """For each theme, the phrases that are both common in it and rare outside it."""
    step, count = 1 + len(texts) // _MOST_READ, int(theme.max()) + 1
    inside: list[Counter[tuple[str, ...]]] = [Counter() for _ in range(count + 1)]
    wordings: dict[tuple[int, tuple[str, ...]], Counter[str]] = defaultdict(Counter)
    for text, number in zip(texts[::step], theme[::step].tolist(), strict=True):
        phrases = dict(keywords.phrases(text))
        inside[number].update(phrases.keys())
        for key, wording in phrases.items():
            wordings[number, key][wording] += 1
    everywhere = sum(inside, Counter())
    found: list[str] = []
    for number in range(count):
        mine = inside[number]
        merit = {
            key: times * (times / everywhere[key]) * (1 + 0.9 * math.log2(len(key)))
            for key, times in mine.items()
            if times > 1
        }
        chosen: list[tuple[str, ...]] = []
        for key in sorted(merit, key=lambda key: (-merit[key], key)):
            if len(chosen) == PHRASES or (chosen and merit[key] < merit[chosen[0]] / 8):
                break
            if set(key).isdisjoint(term for other in chosen for term in other):
                chosen.append(key)
        label = ", ".join(_usual(wordings[number, key]) for key in chosen)
        label = label or first_words(texts[int(np.argmax(theme == number))], 6)
        found.append(f"{label} ({number + 1})" if label in found else label)
    return found


def _usual(wordings: Counter[str]) -> str:
    """The commonest spelling, with capitals only if it never goes without."""
    usual = max(wordings, key=lambda wording: (wordings[wording], wording))
    return usual.lower() if any(each.islower() for each in wordings) else usual


def quotes(
    members: Integers, texts: Sequence[str], writers: Integers, fit: Floats, space: Space
) -> list[int]:
    """The passages nearest to a theme's heart, by different people and unlike each other."""
    central = members[np.argsort(-fit[members], kind="stable")[:200]].tolist()

    def merit(position: int) -> float:
        text = texts[position]
        return float(fit[position]) * min(1, 0.5 + word_count(text) / 24) * (1 if is_whole(text) else 0.9)

    chosen: list[int] = []
    for position in sorted(central, key=merit, reverse=True):
        others = np.array(chosen, np.intp)
        same = any(texts[position].casefold() == texts[other].casefold() for other in chosen)
        alike = space[position : position + 1].similarities(space[others]).max(initial=0) >= _TOO_ALIKE
        if not (same or alike or writers[position] in writers[others]):
            chosen.append(position)
        if len(chosen) == QUOTES:
            break
    return chosen
