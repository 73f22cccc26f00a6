"""Hide the two names, so that a trained model learns the wording and not the options' reputations.

The option that the *text* names first becomes Alpha, whichever of A and B it is. A model therefore sees the
same input when A and B are swapped, and its answer mirrors exactly.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from fairslate.preferences.comparison import Comparison, Preference
from fairslate.preferences.mentions import find_mentions

FIRST, SECOND, OTHER = "Alpha", "Beta", "Gamma"
_MASKS = re.compile(f"{FIRST}|{SECOND}|{OTHER}")
# The cap splits scripts that are written without spaces, and keeps a mask whole.
_WORD = re.compile(rf"\s*(?:{FIRST}|{SECOND}|(?!{FIRST}|{SECOND})\S){{1,30}}")


@dataclass(frozen=True)
class Masked:
    """`flipped` says that Alpha stands for B. `unnamed` holds the options that the text never names."""

    text: str
    flipped: bool
    unnamed: tuple[str, ...]

    def orient(self, preference: Preference) -> Preference:
        """Turn a preference between A and B into one between Alpha and Beta, or back."""
        return preference.mirrored if self.flipped else preference


def mask(comparison: Comparison) -> Masked:
    text = comparison.text
    pair = (comparison.a, comparison.b)
    mentions = find_mentions(text, (*pair, *comparison.others), guess=True)
    first = next((mention.option for mention in mentions if mention.option < 2), 0)
    masks = {first: FIRST, 1 - first: SECOND}
    pieces, position = [], 0
    for mention in mentions:
        pieces += [_escape_masks(text[position : mention.start]), masks.get(mention.option, OTHER)]
        position = mention.end
    pieces.append(_escape_masks(text[position:]))
    named = {mention.option for mention in mentions}
    unnamed = tuple(option.name for index, option in enumerate(pair) if index not in named)
    return Masked(" ".join("".join(pieces).split()), first == 1, unnamed)


def _escape_masks(text: str) -> str:
    """A writer's own "Beta" must not pass for an option."""
    return _MASKS.sub(lambda match: match.group().lower(), text)


def excerpt(text: str, words: int) -> str:
    """At most `words` words of a masked text: those nearest the masks, above all where the two meet.

    >>> excerpt("one two three Alpha beats Beta four five six", 5)
    '… three Alpha beats Beta four …'
    """
    pieces = _WORD.findall(text)
    if len(pieces) <= words:
        return text
    first, second = (_distances(pieces, name) for name in (FIRST, SECOND))
    cost = np.minimum(first, second) + np.minimum(np.maximum(first, second), words) / 2
    kept = np.sort(np.argsort(cost, kind="stable")[:words])
    gaps = np.diff(kept, prepend=-1) > 1
    joined = "".join(" …" * int(gap) + pieces[index] for index, gap in zip(kept, gaps, strict=True))
    return (joined + " …" * int(kept[-1] < len(pieces) - 1)).strip()


def _distances(pieces: list[str], name: str) -> np.ndarray:
    """How many words lie between each word and the nearest that holds `name`."""
    places = np.array(
        [-len(pieces), *(i for i, piece in enumerate(pieces) if name in piece), 2 * len(pieces)]
    )
    index = np.arange(len(pieces))
    after = np.searchsorted(places, index)
    return np.minimum(places[after] - index, index - places[after - 1])
