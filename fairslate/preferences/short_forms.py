"""Guess what people call something with a long proper name, where no aliases are given."""

from __future__ import annotations

import re
from functools import lru_cache

_JOINING = re.compile(r"of|the|at|in|and|for|on|de|la")
_GENERIC = re.compile(
    r"University|College|Institute|School|Academy|Technology|Tech|Engineering|State|National|United|City"
    r"|County|Company|Corporation|Inc|Ltd|Group|Party|Council|Centre|Center|Street|Road|Park|Plan|Option"
    r"|Proposal|Project|New|Old|Saint|Mount|San|Los|(?:North|South|East|West)(?:ern)?"
)
_LONGEST = 6


@lru_cache(maxsize=4096)
def short_forms(name: str) -> re.Pattern[str] | None:
    """A pattern for a name's telling words, its initials and its contractions; None for other names.

    >>> short_forms("California Institute of Technology").findall("CIT, Caltech or California, not Tech")
    ['CIT', 'Caltech', 'California']
    """
    words = [word for word in re.findall(r"[^\W\d_]{2,}", name) if not _JOINING.fullmatch(word.lower())]
    if not 2 <= len(words) <= _LONGEST or not all(word[0].isupper() for word in words):
        return None
    telling = "|".join(word for word in words if len(word) > 3 and not _GENERIC.fullmatch(word))
    initials = words[0][0] + "".join(f"{word[0]}?" for word in words[1:])
    # "UMich" or "Caltech": the start of the first word, then three letters or more of a later one.
    later = "|".join(word[:end] for word in words[1:] for end in range(len(word), 2, -1))
    opening = "|".join(words[0][:end] for end in range(min(len(words[0]), 4), 0, -1))
    forms = [rf"(?=\w\w){initials}"]
    if later:
        forms.append(rf"(?=\w{{5}})(?:{opening})(?i:{later})")
    if telling:
        forms.insert(0, rf"(?:{telling})(?: (?:{'|'.join(words)}))*")
    return re.compile(rf"\b(?:{'|'.join(forms)})\b")
