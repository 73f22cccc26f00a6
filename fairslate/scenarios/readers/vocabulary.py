"""The words and numbers in which people write votes."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from fairslate.scenarios.readers.tables import Table, header_key, is_missing, parse_number
from fairslate.scenarios.readers.tables.cells import cell_text

#: The level of a cell that holds no answer. It lies below every scale, and never leaves the readers.
BLANK = -128
Family = Literal["number", "agreement", "yes/no"]

_LANGUAGES = tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8")).values()
_PARTS = "for against not neither strong very other important unimportant weak middling"
_GRAMMARS = [
    {part: set(each.get(part, "").casefold().split()) for part in _PARTS.split()} for each in _LANGUAGES
]
_GOOD, _BAD, _NOT = (
    {word for each in _LANGUAGES for part in parts for word in each.get(part, "").casefold().split()}
    for parts in (("good", "for", "important"), ("bad", "against", "unimportant"), ("not",))
)
_YES, _NO, _NEUTRAL, _UNSURE, _NO_ANSWER = (
    {header_key(phrase) for each in _LANGUAGES if kind in each for phrase in each[kind].split(",")}
    for kind in ("yes", "no", "neutral", "unsure", "unanswered")
)
# Form tools number their choices: "5 - Strongly agree", "Agree (4)".
_NUMBERING = re.compile(r"^\(?[+-]?\d+\s*[-–.:=)(]*\s*(?=[^\W\d])|(?<=[^\W\d])\s*\(?[+-]?\d+\)?$")
_LABELLED_NUMBER = re.compile(r"([+-]?\d+)\s*[-–:=(\n]\s*[^\W\d].{0,200}|[^\W\d].{0,60}\(([+-]?\d+)\)")
_STARS = re.compile(
    r"(\d+)(?: ?/ ?(5|7|10|100)| out of (\d+)| (?:stars?|sterne?|étoiles?|estrellas?))|([★⭐]+)☆*", re.I
)
_QUOTES = str.maketrans("‘’“”–—", "''\"\"--")


@lru_cache(maxsize=1 << 16)
def spelling(text: str) -> str:
    """What two spellings of one answer have in common: `yes` and `Yes`, `1,0` and `1`."""
    number = parse_number(text)
    if number is not None:
        return cell_text(number)
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).casefold().split())


def is_unseen(cell: str) -> bool:
    return is_missing(cell) or (len(cell) < 30 and _phrase(cell) in _NO_ANSWER)


def is_unsure(cell: str) -> bool:
    """Whether this says "don't know", which is a pass among votes and no point of a numbered scale."""
    return len(cell) < 40 and _phrase(cell) in _UNSURE


@lru_cache(maxsize=4096)
def _phrase(cell: str) -> str:
    return header_key(_NUMBERING.sub("", cell))


def stars_in(cell: str) -> tuple[int, int | None] | None:
    """The stars in "4/5", "4 stars" or "★★★★", and how many there could be, if the cell says so."""
    found = _STARS.fullmatch(cell) if len(cell) < 20 else None
    if not found:
        return None
    most = found[2] or found[3]
    return int(found[1]) if found[1] else len(found[4]), int(most) if most else None


def leaning(label: str) -> int:
    """1 for a label that approves, -1 for one that does not, and 0 if its words do not tell.

    >>> [leaning(label) for label in ("Excellent", "Not at all likely", "Not bad", "Very liberal")]
    [1, -1, 1, 0]
    """
    if (found := meaning(label)) and found[0] != "number":
        return (found[1] > 0) - (found[1] < 0)
    words = set(re.findall(r"\w+", label.casefold()))
    if words & _BAD:
        return 1 if words & (_NOT - _BAD) else -1
    return -1 if words & _NOT else int(bool(words & _GOOD))


@lru_cache(maxsize=4096)
def number_in(cell: str) -> int | None:
    """A whole number, bare or with a label, as in "4 - Good", or a number of stars."""
    if stars := stars_in(cell):
        return stars[0]
    first, _, rest = cell[:60].partition(" ")
    if first.isdecimal() and _grade(set(re.findall(r"\w+", rest.casefold()))) is not None:
        return int(first)
    labelled = _LABELLED_NUMBER.fullmatch(cell)
    number = parse_number(labelled[1] or labelled[2] if labelled else cell)
    return int(number) if number is not None and number.is_integer() else None


@lru_cache(maxsize=4096)
def meaning(cell: str) -> tuple[Family, int] | None:
    """The kind of answer in a cell and its value: a whole number, or a grade of agreement from -2 to 2.

    >>> meaning("Pas du tout d'accord"), meaning("1,0"), meaning("No"), meaning("Tuesday")
    (('agreement', -2), ('number', 1), ('yes/no', -1), None)
    """
    if len(cell) <= 60 and parse_number(cell) is None:
        text = _NUMBERING.sub("", unicodedata.normalize("NFKC", cell))
        key = header_key(text)
        if key in _YES or key in _NO:
            return "yes/no", 1 if key in _YES else -1
        grade = 0 if key in _NEUTRAL or key in _UNSURE else _grade(set(re.findall(r"\w+", text.casefold())))
        if grade is not None:
            return "agreement", grade
    number = number_in(cell)
    return ("number", number) if number is not None and abs(number) <= 100 else None


def _grade(words: set[str]) -> int | None:
    for grammar in _GRAMMARS:
        has = {part: not listed.isdisjoint(words) for part, listed in grammar.items()}
        positive, negative = has["for"] or has["important"], has["against"] or has["unimportant"]
        if (positive or negative) and words <= set().union(*grammar.values()):
            if has["neither"] or positive == negative or (has["important"] and has["middling"]):
                return 0
            if has["important"] and has["weak"]:
                return -1
            strength = 2 if has["strong"] or (has["very"] and not has["not"]) else 1
            return strength if positive != has["not"] else -strength
    return None


def parse_vote(cell: str) -> int | None:
    """1, 0, -1 or ``BLANK``; None for a cell that is not a vote."""
    if is_unseen(cell):
        return BLANK
    found = meaning(cell)
    if found is None or (found[0] == "number" and abs(found[1]) > 1):
        return None
    return (found[1] > 0) - (found[1] < 0)


def read_votes(table: Table, columns: int | Sequence[int]) -> NDArray[np.int8]:
    """One column of votes, or a block of them."""
    expected = "a vote. Write 1, 0 or -1; agree, pass or disagree; yes or no; or leave the cell empty."
    return table.convert(columns, parse_vote, np.int8, expected)
