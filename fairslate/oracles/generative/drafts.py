"""Turn a writer's reply into a statement that is fit to show, or into nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from fairslate.core.text import printable
from fairslate.models.answers import read_json
from fairslate.models.request import Reply
from fairslate.text.sentences import is_whole, join_sentences, leading_sentences, sentences, word_count

_LABEL = r"[*_#\s]*(?:final )?{}[*_\s]*[:：][*_\s]*"
_STATEMENT = re.compile("(?:^|\n)" + _LABEL.format("statement"), re.IGNORECASE)
_SOURCES = re.compile(r"\(?" + _LABEL.format(r"\bsources?"), re.IGNORECASE)
_MARKUP = re.compile(r"</?\w+>|\s*\[\d+(?:, ?\d+)*\]|\*\*|`")
_ABOUT_THE_PROMPT = re.compile(r"\bPerson \d|\bthese people\b", re.IGNORECASE)
_NUMBERED = re.compile(r"^\s*(?:\d+[.)]|[-*•])\s+(.+)", re.MULTILINE)
_ENGLISH = frozenset(
    ["the", "and", "of", "that", "should", "be", "are", "with", "for", "it", "to", "is", "not"]
)
_JSON = {"type": "object", "properties": {"statement": {"type": "string"}}, "required": ["statement"]}
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Draft:
    """A written statement, and the participants' texts that it came from."""

    text: str
    sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class Language:
    """What can be told of a language with no model: its scripts, and if it is English."""

    scripts: frozenset[str]
    english: bool

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Language":
        """Codes such as `Q2_1` are in no language, so English may be written about them."""
        text = " ".join(filter(_is_prose, texts))[:100_000]
        counts = _scripts(text)
        common = frozenset(name for name, count in counts.items() if count >= 0.2 * counts.total())
        return cls(common or frozenset({"LATIN"}), not text or _english_share(text) >= 0.05)

    def admits(self, text: str) -> bool:
        """Models that stray from a language stray into English."""
        main = _scripts(text).most_common(1)
        return bool(main) and main[0][0] in self.scripts and (self.english or _english_share(text) < 0.15)


def read_statement(reply: Reply, max_words: int, language: Language) -> tuple[str, list[int]]:
    """The statement, which is empty if the reply holds none, and the numbers of the texts that it cites."""
    if data := read_json(reply.text, _JSON):
        body, cited = data["statement"], str(data.get("sources", ""))
    else:
        body, *rest = _SOURCES.split(_STATEMENT.split(reply.text)[-1])
        cited = " ".join(rest)
    paragraphs = [
        part for part in re.split(r"\n\s*\n|(?<=:)\n", body) if part.strip() and part.strip()[-1] != ":"
    ]
    unfinished = reply.cut_off and not cited and len(paragraphs) == 1
    text = tidy_draft(paragraphs[0], max_words, language, unfinished) if paragraphs else ""
    return text, [int(number) for number in re.findall(r"\d{1,4}", cited)]


def read_list(reply: Reply, max_words: int, language: Language) -> list[str]:
    lines = _NUMBERED.findall(reply.text) or reply.text.splitlines()
    texts = (tidy_draft(line, max_words, language, reply.cut_off) for line in lines if not line.endswith(":"))
    return list(dict.fromkeys(filter(None, texts)))


def tidy_draft(text: str, max_words: int, language: Language, unfinished: bool = False) -> str:
    """Whole sentences within the limit. Nothing is ever cut in the middle of one."""
    text = _MARKUP.sub("", printable(text)).strip()
    if text[:1] in '"“「' and (text[-1:] in '"”」' or unfinished):
        text = text[1:].rstrip('"”」')
    parts = list(dict.fromkeys(sentences(" ".join(text.split()))))
    if parts and not is_whole(parts[-1]):
        last = parts.pop()
        if not unfinished and not last.endswith(("…", "...")):
            parts.append(last.rstrip(",;: ") + ("。" if "CJK" in _scripts(last[-1]) else "."))
    text = leading_sentences(join_sentences(parts), max_words)
    fit = word_count(text) >= _FEWEST_WORDS and language.admits(text) and not _ABOUT_THE_PROMPT.search(text)
    return text if fit else ""


def _is_prose(text: str) -> bool:
    return not text.isascii() or len(re.findall(r"\b[A-Za-z]{2,}\b", text)) >= _FEWEST_WORDS


def _scripts(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for letter, count in Counter(filter(str.isalpha, text)).items():
        name = unicodedata.name(letter, "?").split()[0]
        # One Chinese character says about as much as three letters.
        counts["CJK" if name.endswith("KANA") or name == "HIRAGANA" else name] += count * (
            3 if name == "CJK" else 1
        )
    return counts


def _english_share(text: str) -> float:
    words = re.findall(r"\w+", text.casefold())
    return sum(word in _ENGLISH for word in words) / max(1, len(words))
