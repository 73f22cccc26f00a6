"""Tell, from its first words, whether an English answer says yes, no or maybe to its question."""

import re

_OPENING = (
    r"\W*(?:(?:honestly|personally|genuinely|well|again|um+|i(?: would|.d) say|my (?:answer|opinion) is)\W+)*"
)
_ENDS = r"\s*(?:[,.!;:–—-]|$| (?:because|since|as|but|i|it|the|they|we|this|that|there)\b)"
_SURELY = r"(?:absolutely|definitely|certainly|of course|probably)"
_REPLIES = [
    (re.compile(_OPENING + pattern, re.IGNORECASE), reply)
    for pattern, reply in (
        (rf"(?:(?:{_SURELY}\W+)?(?:no|nope|never)|(?:{_SURELY}|maybe) not|no way|not at all){_ENDS}", -1),
        (rf"i (?:do not|don.?t) think (?:so\b|(?:it|they|we) should{_ENDS})", -1),
        (rf"(?:yes\b(?! and no| or no)|yeah\b|{_SURELY}{_ENDS})", 1),
        (rf"i (?:do )?think (?:so|(?:that )?(?:it|they|we) should){_ENDS}", 1),
        (
            r"(?:i.m |i am |i |it |it.s )?(?:really |pretty )?(?:not sure|unsure|undecided|torn|neutral"
            r"|depends|do(?:n.?t| not) (?:really )?(?:know|mind|care)|yes (?:and|or) no"
            r"|(?:have )?(?:no (?:strong )?(?:opinion|view)|mixed feelings))",
            0,
        ),
    )
]


def reply_in(answer: str) -> int | None:
    """1 for yes, -1 for no, 0 for an open mind, or None if the answer does not open with any of them.

    >>> [reply_in(text) for text in ("Definitely not.", "Yes it should.", "I'm not sure.", "No buses run.")]
    [-1, 1, 0, None]
    """
    return next((reply for pattern, reply in _REPLIES if pattern.match(answer)), None)
