"""Tell which of the pages' languages some texts are in. A general detector takes a second to load."""

import re
from collections import Counter
from collections.abc import Sequence

# Common words that the other languages here do not use, or seldom.
_WORDS = {
    "en": "the and should to of for with are be that not more it we what you have",
    "de": "der das und nicht ist sollte sollten soll mehr für mit ein eine werden auf zu wir sie ich sind im",
    "es": "el los las y debería deberían debe más hay qué muy pero necesita es",
    "fr": "les et est pas plus pour une du devrait doit faut dans sont avec à nous vous au aux",
    "nl": "het een van niet moet moeten meer voor zijn op dat worden naar ik wat",
    "pt": "não os um uma mais deve deveria devem em é são com ao dos você precisa",
}
_MOST_READ, _LEAST_SHARE = 300, 0.06


def guess_language(texts: Sequence[str]) -> str:
    """The code of the language that most of the texts are in, or `en` if it is none that has a catalogue."""
    sample = " ".join(text[:200] for text in texts[:: 1 + len(texts) // _MOST_READ]).casefold()
    words = Counter(re.findall(r"[a-zà-ÿ]+", sample))
    kana, han = re.findall("[\u3040-\u30ff]", sample), "".join(re.findall("[\u4e00-\u9fff]", sample))
    if len(kana) + len(han) > words.total():
        if len(kana) > 0.1 * len(han):
            return "ja"
        simplified, traditional = (len(han.encode(each, "ignore")) for each in ("gb2312", "big5"))
        return "zh-Hant" if traditional > simplified else "zh-Hans"
    hits = {code: sum(words[word] for word in own.split()) for code, own in _WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] >= max(2, _LEAST_SHARE * words.total()) else "en"
