"""What the `linear` method sees of a masked text: words by their place around the two options."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from fairslate.preferences.masking import FIRST, OTHER, SECOND

_TOKEN = re.compile(rf"{FIRST}|{SECOND}|{OTHER}|n't|(?:(?!n't|{FIRST}|{SECOND}|{OTHER})\w)+|[^\w\s]")
_MASKS = (FIRST, SECOND, OTHER)
_STOPS = (".", "!", "?", ";", "。")
_NEAR = 6
_LONGEST_MIDDLE = 30

# Words of one kind share a feature, so that a comparative unseen in training still counts.
_KINDS = {
    "GOOD": "better easier faster nicer safer cheaper superior stronger simpler cleaner quicker smarter "
    "healthier greener fairer quieter cooler lighter smoother wiser tastier richer friendlier prettier",
    "BAD": "worse slower harder inferior weaker uglier poorer costlier dearer pricier noisier dirtier "
    "riskier heavier nastier messier clumsier trickier",
    "FINE": "good great nice fast easy safe cheap reliable efficient useful powerful convenient durable "
    "comfortable flexible stable secure popular practical affordable sensible effective fun well "
    "excellent best amazing wonderful important valuable attractive",
    "POOR": "bad slow hard expensive costly difficult dangerous complicated complex painful noisy risky "
    "wasteful disruptive awful terrible horrible worst useless poor ugly waste",
    "BEAT": "beat beats outperform outperforms outperformed trumps surpasses outshines outclasses wins",
    "PICK": "prefer prefers preferred choose chose pick picked favour favor recommend rather take",
    "NOT": "not n't never no hardly nowhere cannot",
    "THAN": "than then",
    "LINK": "to over compared versus vs against",
    "AND": "and or / &",
    "BUT": "but while whereas although though however because",
}
_KIND = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_KEPT = {"more", "less", "as", "?", ".", *_MASKS}


def features(text: str) -> list[str]:
    """The features of a masked text, with repeats."""
    tokens = [t if t in _MASKS else t.lower() for t in _TOKEN.findall(text.replace("’", "'"))]
    found = [*_grams("all", tokens, 1), *_surroundings(tokens)]
    places = [index for index, token in enumerate(tokens) if token in (FIRST, SECOND)]
    meetings = [(i, j) for i, j in pairwise(places) if tokens[i] != tokens[j]]
    if not meetings:
        return [*found, "one-sided"]
    start, end = min(meetings, key=lambda span: _remoteness(tokens, *span))
    # Where Beta comes first the same words mean the opposite, so they are other features.
    side = "" if tokens[start] == FIRST else "reversed "
    middle = tokens[start + 1 : end]
    if len(middle) > _LONGEST_MIDDLE:
        middle = [*middle[: _LONGEST_MIDDLE // 2], "…", *middle[-_LONGEST_MIDDLE // 2 :]]
    before = _clause(tokens[max(0, start - 2 * _NEAR) : start][::-1])[::-1]
    after = _clause(tokens[end + 1 : end + 1 + 2 * _NEAR])
    found += _grams(f"{side}middle", ["<", *middle, ">"], 2)
    found += _grams(f"{side}before", [*before[-_NEAR:], ">"], 2)
    found += _grams(f"{side}after", ["<", *after[:_NEAR]], 2)
    found += _grams(f"{side}shape", [*_outline(before), "<", *_outline(middle), ">", *_outline(after)], 4)
    found.append(f"{side}outline {' '.join(_outline(middle))}")
    found.append(f"distance {len(middle).bit_length()}")
    return found


def _remoteness(tokens: list[str], start: int, end: int) -> tuple[bool, bool, int]:
    """Of the places where the options meet, the best is in one sentence and has a comparing word."""
    middle = tokens[start + 1 : end]
    compares = any(_KIND.get(token) in ("THAN", "LINK", "BEAT", "GOOD", "BAD") for token in middle)
    return any(token in _STOPS for token in middle), not compares, end - start


def _surroundings(tokens: list[str]) -> Iterator[str]:
    """What is said near each option, which is all there is when the two are far apart."""
    for index, token in enumerate(tokens):
        if token in (FIRST, SECOND):
            yield f"names {token}"
            for word in tokens[max(0, index - 3) : index + _NEAR]:
                yield f"near {token} {_KIND.get(word, word)}"


def _clause(tokens: list[str]) -> list[str]:
    end = next((index + 1 for index, token in enumerate(tokens) if token in _STOPS), len(tokens))
    return tokens[:end]


def _outline(tokens: list[str]) -> list[str]:
    return [_KIND.get(token, token) for token in tokens if token in _KIND or token in _KEPT]


def _grams(place: str, tokens: list[str], longest: int) -> Iterator[str]:
    for size in range(1, longest + 1):
        for start in range(len(tokens) - size + 1):
            yield f"{place} {' '.join(tokens[start : start + size])}"
