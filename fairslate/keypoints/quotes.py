"""Choose the sentences and passages that are shown for a theme, in the participants' own words."""

import numpy as np

from fairslate.core.arrays import Floats, Integers
from fairslate.keypoints.passages import Passages
from fairslate.keypoints.space import Space
from fairslate.text.claims import has_verb, without_lead_in
from fairslate.text.sentences import first_words, is_whole, sentences, word_count
from fairslate.text.standing_alone import stands_alone

#: A key point has at most this many words.
LONGEST_POINT = 24
_PLAIN_POINT, _MOST_READ, _TOO_ALIKE, _FRAGMENT = 10, 200, 0.75, 0.35


def best_sentence(passage: str) -> tuple[float, str]:
    """How well the passage's best sentence would read as a key point, from 0 to 1, and that sentence."""

    def worth(sentence: str) -> float:
        length = word_count(sentence)
        brevity = min(1, _PLAIN_POINT / length) if length <= LONGEST_POINT else 0.01
        return stands_alone(sentence, enough_words=5) * brevity * (1 if has_verb(sentence) else _FRAGMENT)

    cut = [without_lead_in(part) for part in sentences(passage)[:12]] or [passage]
    merit, sentence = max((worth(each := part[:1].upper() + part[1:]), each) for part in cut)
    return merit, first_words(sentence, LONGEST_POINT)


def typical_sentence(members: Integers, passages: Passages, fit: Floats) -> str:
    """The sentence that best names these passages: near their heart, short, and able to stand alone."""
    central = members[np.argsort(-fit[members], kind="stable")[:_MOST_READ]].tolist()
    found = {place: best_sentence(passages.texts[place]) for place in central}
    return found[max(central, key=lambda p: fit[p] * found[p][0] ** 0.2 * passages.copies[p] ** 0.25)][1]


def choose_quotes(
    members: Integers, passages: Passages, fit: Floats, space: Space, count: int = 4
) -> tuple[str, ...]:
    """The passages nearest to a theme's heart, by different people and unlike each other."""
    central, writers = (
        members[np.argsort(-fit[members], kind="stable")[:_MOST_READ]].tolist(),
        passages.writers,
    )

    def merit(position: int) -> float:
        text = passages.texts[position]
        return float(fit[position]) * min(1, 0.5 + word_count(text) / 24) * (1 if is_whole(text) else 0.9)

    chosen: list[int] = []
    for position in sorted(central, key=merit, reverse=True):
        others = np.array(chosen, np.intp)
        alike = space[position : position + 1].similarities(space[others]).max(initial=0) >= _TOO_ALIKE
        if not (alike or writers[position] in writers[others]):
            chosen.append(position)
        if len(chosen) == count:
            break
    return tuple(passages.texts[position] for position in chosen)
