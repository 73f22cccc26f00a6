"""Words and sentences in any script, with no model."""

import re
from collections.abc import Iterable
from itertools import pairwise

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")
_BREAK = re.compile(r"(?<=[。！？．])(?![」』”）])\s*|(?:(?<=[.!?؟।])|(?<=[.!?][\"”’)]))\s+|\s*\n\s*")
_ABBREVIATION = re.compile(r"(?:\b(?:[A-Za-z]|Mr|Mrs|Ms|Dr|St|Rd|Ave|vs|bzw|Nr)|^\d+)\.$")
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_END = re.compile(r"[.!?。！？．؟।][\"”’)」』）]*$|[\u0e00-\u0eff]$")


def words(text: str) -> list[str]:
    """Words between spaces. In scripts without spaces, two characters count as a word."""
    return _WORD.findall(text)


def word_count(text: str) -> int:
    return len(words(text))


def first_words(text: str, limit: int) -> str:
    """The text, or its first words and an ellipsis."""
    found = list(_WORD.finditer(text))
    return text if len(found) <= limit else text[: found[limit].start()].rstrip() + "…"


def pieces(text: str, limit: int) -> list[str]:
    """The text, cut after every `limit` words."""
    starts = [word.start() for word in _WORD.finditer(text)][::limit]
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


def sentences(text: str) -> list[str]:
    """Sentences and lines, without list markers.

    >>> sentences("- Ask Dr. Lee. Then vote!\\n- No fees")
    ['Ask Dr. Lee.', 'Then vote!', 'No fees']
    """
    found: list[str] = []
    for line in text.splitlines():
        unfinished = False
        for part in filter(None, _BREAK.split(_BULLET.sub("", line.strip()))):
            found.append(f"{found.pop()} {part}" if unfinished else part)
            unfinished = bool(_ABBREVIATION.search(part))
    return found


def is_whole(sentence: str) -> bool:
    return bool(_END.search(sentence)) and not sentence.endswith("...")


def join_sentences(parts: Iterable[str]) -> str:
    return re.sub("(?<=[。！？]) ", "", " ".join(parts))


def leading_sentences(text: str, limit: int) -> str:
    """As many of the first sentences as fit in a number of words, which may be none."""
    kept = []
    for sentence in sentences(text):
        if (limit := limit - word_count(sentence)) < 0:
            break
        kept.append(sentence)
    return join_sentences(kept)
