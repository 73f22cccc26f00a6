"""How well a text would read on a slate, away from its question and from the rest of its answer."""

import re
from collections import Counter
from collections.abc import Iterable

from fairslate.text.sentences import is_whole, word_count
from fairslate.text.terms import plain

_RARE = 0.7
_HEDGE = r"(?:(?:i|we) (?:\S+ ){0,2}(?:think|feel|believe|guess|mean)(?: that| like)?,? )?"
_REPLY = (
    r"^(?:yes|yeah|no[,.!]|nope|sure|ok|but|and|or|so|also|because|however|then|plus|therefore|thus|otherwise"
    r"|again|for (?:example|instance)|like|which|not|especially|instead|even|same|maybe|probably|other"
    r"|due to (?:that|this)|perhaps|depending|myself|mostly|only|just"
    r"|another|secondly|finally|lastly|additionally|in addition|on the other|as (?:long|far))(?:\b|\s)"
)
_PRONOUN = r"(?:it|its|this|that|these|those|they|them|their|he|she|such)\b"
_REFERENCE = (
    r"\b(?:(?:see|said|stated|mentioned) (?:above|before|earlier)|previous|as i said|the (?:former|latter)"
    r"|(?:this|the|these) (?:question|survey|scenario|case|example|statement|argument|topic)s?)\b"
)
_OPENING_PRONOUN = rf"^{_HEDGE}(?:(?:if|when|unless|while|as) )?{_PRONOUN}"
_FRAGMENT = (
    r"^(?:whether|to \w+|making|by|with|from|how|what|the (?:should|are|need|have|did|do|could))\b"
    r"|^(?:if|when|unless|while)\b(?!.*(?:,| then | should ))"
    r"|^(?:\S+ ){1,3}(?:think|believe|say|guess) (?:so|yes|no)(?:\W*$|,)"
    r"|\b(?:with|of|about|do|like|for) (?:that|this)(?:\W*$| if | because )|^in (?:that|this) |\*\*"
    r"|^t?here are (?:several|some|a few|a number of) (?:\w+ )?\w+s (?:that|to|on)\b"
)
# Each is a sign, in English, that a text leans on something outside it, with the part of its worth left.
_SIGNS = [
    (re.compile(pattern, re.IGNORECASE), worth)
    for pattern, worth in (
        (_REPLY, 0.1),
        (_OPENING_PRONOUN, 0.15),
        (_REFERENCE, 0.05),
        (_FRAGMENT, 0.15),
        (r"\bi (?:\w+ )?(?:think about|discuss|talk)\b|\bi\b.+\bi\b.+\bi\b", 0.3),
        (r"^(?:\S+ ){1,7}(?:it|this|they|them)\b", 0.6),
        (r"\b(?:i (?:was|had|have|went|grew|got|rarely|never|am|don.?t know)|i.(?:m|ve)|my|me)\b", 0.35),
        (r"[?？]\W*$|\.\.\.$|:$|https?://|\[\w+ removed\]", 0.2),
    )
]
_POSITION = re.compile(
    r"\b(?:should|must|needs?|ought|right|wrong|important|rules?|allowed?)\b", re.IGNORECASE
)


def needs_its_question(text: str) -> bool:
    """Whether a text is so brief, or opens in such a way, that only its question says what it is about.

    >>> needs_its_question("They did it well."), needs_its_question("The council mended our road quickly.")
    (True, False)
    """
    return word_count(text) < 5 or bool(re.search(_OPENING_PRONOUN, text, re.IGNORECASE))


def stands_alone(text: str, enough_words: int = 12) -> float:
    """From 0 to 1. In other languages than English, only length and punctuation tell.

    >>> texts = "Buses should run until midnight every weekday.", "Yes, it should.", "They are awful."
    >>> [stands_alone(text) > 0.3 for text in texts]
    [True, False, False]
    >>> stands_alone("I would say yes, on the whole.", enough_words=5) > 0.3
    False
    """
    worth = min(1, word_count(text) / enough_words) ** 2 * (1 if is_whole(text) else 0.8)
    for sign, left in _SIGNS:
        worth *= left if sign.search(text) else 1
    return worth * (1 if _POSITION.search(text) else 0.6) * (0.7 if text[:1].islower() else 1)


def count_uses(texts: Iterable[str]) -> Counter[str]:
    """For each word, the number of texts that hold it."""
    return Counter(word for text in texts for word in set(plain(text).split()))


def plainness(sentence: str, uses: Counter[str]) -> float:
    """1, or less for each word that only one text uses, which is a typing slip or a private detail."""
    return _RARE ** sum(uses[word] < 2 for word in plain(sentence).split())
