"""Choose the sentences and passages that are shown for a theme, in the participants' own words."""

import re
from collections import Counter

import numpy as np

from fairslate.core.arrays import Floats, Integers
from fairslate.keypoints.passages import Passages
from fairslate.keypoints.space import Space
from fairslate.text.claims import has_verb, without_lead_in
from fairslate.text.keywords import Keywords
from fairslate.text.sentences import first_words, is_whole, sentences, word_count
from fairslate.text.standing_alone import plainness, stands_alone
from fairslate.text.terms import terms

#: A key point has at most this many words.
LONGEST_POINT = 24
_PLAIN_POINT, _MOST_READ, _TOO_ALIKE, _THIN = 10, 200, 0.75, 0.4
_STANCE = re.compile(r"\b(?:support|oppose|agree|disagree|favou?r)\b")


def naming_worth(sentence: str, keywords: Keywords) -> float:
    """1, or less for a sentence that only repeats the question with a side, and so names no subject."""
    return 1 if len([*terms(_STANCE.sub("", keywords.of(sentence)))]) > 1 else _THIN


def best_sentence(passage: str) -> tuple[float, str]:
    """How well the passage's best sentence would read as a key point, from 0 to 1, and that sentence."""

    def worth(sentence: str) -> float:
        length = word_count(sentence)
        brevity = min(1, _PLAIN_POINT / length) if length <= LONGEST_POINT else 0.01
        return stands_alone(sentence, enough_words=5) * brevity * (1 if has_verb(sentence) else _THIN)

    cut = [without_lead_in(part) for part in sentences(passage)[:12]] or [passage]
    merit, sentence = max((worth(each := part[:1].upper() + part[1:]), each) for part in cut)
    return merit, first_words(sentence, LONGEST_POINT)


def typical_sentence(members: Integers, passages: Passages, fit: Floats, keywords: Keywords) -> str:
    """The sentence that best names these passages: near their heart, short, and able to stand alone."""
    central = members[np.argsort(-fit[members], kind="stable")[:_MOST_READ]].tolist()

    said = Counter(term for place in central for term in set(terms(keywords.of(passages.texts[place]))))

    def merit_of(place: int) -> tuple[float, str]:
        worth, sentence = best_sentence(passages.texts[place])
        # A typical passage may hold a sentence that is about something else.
        own = set(terms(keywords.of(sentence)))
        shared = (sum(said[term] - 1 for term in own) / len(central) / (2 + len(own)) + 0.02) ** 0.5
        reads = (worth * passages.copies[place]) ** 0.2 * plainness(sentence, passages.uses) ** 0.5
        return fit[place] * shared * reads * naming_worth(sentence, keywords), sentence

    return max(map(merit_of, central))[1]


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
