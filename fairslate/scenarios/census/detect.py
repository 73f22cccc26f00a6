"""Apply each language's rules, which are data: see ``rules/en.toml`` for what they hold."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

# People describe themselves in a line. A longer text is telling a story to make a point.
_MOST_CHARACTERS = 150
_SENTENCE_BREAK = re.compile(r"(?<=\w{3})[.!?]+\s+\w|[。!?;]\s*\w")
# "[Demographics] I am…", "About you: I am…", "3. I am…", and the opening marks of a quote or question.
_LABEL = re.compile(r"^(\[[^\]]{0,30}\]|\([^)]{0,30}\)|\d{1,2}[.)]\s|[\w ]{1,20}:\s)?[\s\-*•\"“«„¿「]*")
_WIDE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class _Language:
    fact: re.Pattern[str]
    stance: re.Pattern[str]


def is_census(text: str) -> bool:
    """Whether a statement reports a fact about the voter, rather than an opinion.

    >>> is_census("I live in a rural area"), is_census("I am worried about online voting")
    (True, False)
    """
    if len(text) > 2 * _MOST_CHARACTERS:
        return False
    words = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("´", "'")
    words = " ".join(words.split())
    # A bilingual statement gives the same thing twice, so its first version decides.
    words = re.split(r"(?<=[.。]) ?[/|] ?| \| ", words)[0]
    # A Chinese or Japanese character says about as much as three letters.
    if len(words) + 2 * len(_WIDE.findall(words)) > _MOST_CHARACTERS or words.endswith("!!"):
        return False
    opening = _LABEL.sub("", words).rstrip(' ."”»」。!')
    if _SENTENCE_BREAK.search(opening):
        return False
    return any(rules.fact.match(opening) and not rules.stance.search(words) for rules in _languages())


@cache
def _languages() -> tuple[_Language, ...]:
    folder = files("fairslate.scenarios.census") / "rules"
    found = sorted((file for file in folder.iterdir() if file.name.endswith(".toml")), key=str)
    return tuple(_language(tomllib.loads(file.read_text(encoding="utf-8"))) for file in found)


def _language(rules: dict) -> _Language:
    """``<name>`` in a pattern stands for any entry of the comma-separated word list of that name."""
    lists = {
        name: "(?:" + "|".join(entry.strip() for entry in entries.split(",") if entry.strip()) + ")"
        for name, entries in rules.get("words", {}).items()
    }
    edge = r"\b" if rules.get("spaced", True) else ""

    def compiled(patterns: list[str], start: str) -> re.Pattern[str]:
        spelled_out = (re.sub(r"<([a-z_]+)>", lambda name: lists[name[1]], pattern) for pattern in patterns)
        return re.compile(f"{start}(?:{'|'.join(spelled_out)})(?:{edge}|$)")

    return _Language(compiled(rules["facts"], ""), compiled(rules["stances"], edge))
