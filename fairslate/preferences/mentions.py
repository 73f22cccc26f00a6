"""Find where a text names an option.

A name matches as a whole word, in any case, in the plural, and with spaces or hyphens between its words.
Where two names overlap the longer wins, so "C" is never found in "C++", nor "Park" in "Park Lane".
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fairslate.preferences.comparison import Option
from fairslate.preferences.short_forms import short_forms

# Thai, Japanese, Chinese and Korean put no space after a name, so their letters mark no word boundary.
_LETTER = r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_GAP = r"[\s\-‐‑–]+"
# Names that are also everyday words count only with their capital.
_EVERYDAY = re.compile(r"a|i|am|an|as|at|be|by|do|go|he|if|in|is|it|me|my|no|on|or|so|to|up|us|we|who")
_SENTENCE_START = re.compile(r"(?:^|[.!?\n])[\s\"“(]*$")
# What follows a name that opens a sentence ("Go is…"), and does not follow the everyday word ("Go with…").
_AFTER_SUBJECT = re.compile(
    r"\s*(?:[^\w\s]|$)|\s+(?:is|was|has|had|does|did|can|will|would|and|or|over|vs|versus|beats?|wins|won"
    r"|costs|seems|looks|feels|runs|works|compiles|outperforms|isn|wasn|doesn)\b"
)


@dataclass(frozen=True)
class Mention:
    """`option` is a position in the list of options that was searched for."""

    start: int
    end: int
    option: int


def find_mentions(text: str, options: Sequence[Option], guess: bool = False) -> list[Mention]:
    """Every mention of an option, in the text's order and without overlaps.

    With `guess`, a proper name that has no aliases is also found by its likely short forms.

    >>> [m.option for m in find_mentions("C++ is safer than C.", [Option("C"), Option("C++")])]
    [1, 0]
    """
    found = [
        (start, end, exact, index)
        for index, option in enumerate(options)
        for name in option.names
        for start, end, exact in _matches(text, name)
    ]
    if guess:
        found += _guesses(text, options)
    kept: list[Mention] = []
    # Ties go by name and not by position in `options`, so that the order of the options changes nothing.
    found.sort(key=lambda item: (item[0], -item[1], not item[2], options[item[3]].name))
    for start, end, _, index in found:
        if not kept or start >= kept[-1].end:
            kept.append(Mention(start, end, index))
    return kept


def name_key(name: str) -> str:
    """Equal for two spellings that `find_mentions` cannot tell apart."""
    return " ".join(_words(unicodedata.normalize("NFC", name).casefold().replace("’", "'")))


def _words(name: str) -> list[str]:
    """Only a gap between two words splits them: the minus in "A-" is part of the name."""
    return re.split(rf"(?<=[^\s\-]){_GAP}(?=[^\s\-])", name.strip())


def _matches(text: str, name: str) -> list[tuple[int, int, bool]]:
    """Start, end, and whether it is the name itself and not its plural."""
    name = name.strip()
    found = list(_whole_words(text, name)) if name else []
    if not found:
        return found
    as_written = [(start, end, exact) for start, end, exact in found if text.startswith(name, start)]
    if _EVERYDAY.fullmatch(name.lower()) and not name.islower():
        return [(start, end, exact) for start, end, exact in as_written if _is_name(text, start, end)]
    return as_written if as_written and len(name) <= 2 else found


def _is_name(text: str, start: int, end: int) -> bool:
    """A capital proves nothing at the start of a sentence."""
    opens = _SENTENCE_START.search(text[max(0, start - 8) : start])
    return not (opens and text[start:end].istitle()) or bool(_AFTER_SUBJECT.match(text, end))


def _whole_words(text: str, name: str) -> Iterator[tuple[int, int, bool]]:
    body, before, after = _patterns(name)
    position = 0
    while match := body.search(text, position):
        position = match.start() + 1
        if before.match(text, match.start()) and (ending := after.match(text, match.end())):
            yield match.start(), ending.end(), ending.end() == match.end()


@lru_cache(maxsize=65536)
def _patterns(name: str) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """The name, and what may come before and after it.

    The last two are slow to compile. Kept apart from the name, they have few forms, which `re` caches.
    """
    spellings = dict.fromkeys(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
    body = "|".join(_GAP.join(map(re.escape, _words(spelling))) for spelling in spellings)
    before = rf"(?<!{_LETTER})" if re.match(rf"\.?{_LETTER}", name) else ""
    after = r"(?![+#])"
    if re.match(_LETTER, name[-1]):
        plural = "(?i:e?s)?" if len(name) > 2 else "s?" if len(name) == 2 and name.isupper() else ""
        after = rf"{plural}(?!{_LETTER}|\+\+|#(?!\w))"
    if len(name) == 1:
        # Not the C of "Objective-C", the D of "I'd" or "R&D", or the S of "U.S."
        before += r"(?<!\w[-'’&.])"
        after += r"(?![&.]\w)"
    return re.compile(re.sub("['’]", "['’]", body), re.IGNORECASE), re.compile(before), re.compile(after)


def _guesses(text: str, options: Sequence[Option]) -> list[tuple[int, int, bool, int]]:
    """Short forms that fit one option only."""
    owners: dict[tuple[int, int], list[int]] = {}
    for index, option in enumerate(options):
        pattern = short_forms(option.name)
        for match in pattern.finditer(text) if pattern else ():
            owners.setdefault(match.span(), []).append(index)
    return [
        (start, end, False, indices[0])
        for (start, end), indices in owners.items()
        if len(indices) == 1 and not options[indices[0]].aliases
    ]
