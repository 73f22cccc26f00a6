"""The four answers that a language model may give, and how they are recognised."""

from __future__ import annotations

import re

from fairslate.preferences.comparison import Preference

PHRASES = {
    Preference.NONE: "No preference",
    Preference.A: "Prefers A",
    Preference.B: "Prefers B",
    Preference.EQUAL: "Likes both equally",
}


def _favouring(winner: str, loser: str) -> str:
    one, other = f"(?:option )?{winner}", f"(?: (?:over|to) (?:option )?{loser})?"
    return rf"(?:(?:the author )?prefers {one}|{one} is preferred){other}"


_FORMS = {
    Preference.NONE: "no preference",
    Preference.A: _favouring("a", "b"),
    Preference.B: _favouring("b", "a"),
    Preference.EQUAL: "(?:the author )?likes both equally|equal preference",
}
_BARE = {"a": Preference.A, "b": Preference.B, "equal": Preference.EQUAL, "none": Preference.NONE}
_DECORATION = re.compile(r"[*_`\"'“”‘’()\[\]#>]")
_ANNOUNCEMENT = re.compile(r"^(?:(?:the |my )?(?:final )?(?:answer|verdict)(?: is)?:? )")


def read_preference(reply: str) -> Preference | None:
    """The answer, if it opens or closes the reply as a sentence of its own and no other answer appears.

    Anything looser is malformed, since "it is not true that A is preferred" holds the same words.

    >>> [read_preference(reply) for reply in ("**Prefers B.**", "Maybe A", "Prefers A\\nPrefers B")]
    [<Preference.B: 'b'>, None, None]
    """
    plain = _DECORATION.sub(" ", reply).casefold()
    parts = [" ".join(part.split()).strip("-: ") for part in re.split(r"[\n.!]", plain)]
    sentences = [_ANNOUNCEMENT.sub("", part) for part in parts if part]
    if len(sentences) == 1 and sentences[0] in _BARE:
        return _BARE[sentences[0]]
    given = [key for key, form in _FORMS.items() if any(re.fullmatch(form, part) for part in sentences)]
    if len(given) == 1 and any(re.fullmatch(_FORMS[given[0]], sentences[end]) for end in (0, -1)):
        return given[0]
    return None
