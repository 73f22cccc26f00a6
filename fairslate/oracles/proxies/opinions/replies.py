"""Read a choice, a list of attributes or a ranking out of a model's reply."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_uppercase

from fairslate.models.answers import read_choice
from fairslate.models.prompts import defuse

_ANSWER_LINE = re.compile(
    r"\b(?:(?:final|refined|revised) )?answer[\s*_]*[:：][\s*_]*([^\n]*)", re.IGNORECASE
)
_UNDETERMINED = re.compile(
    r"\b(?:can(?:no|['’])t|can not|unable to|(?:im|not )possible to|difficult to) (?:be )?(?:\w+ly )?"
    r"(?:determine|answer|predict|infer|say|tell)|\b(?:not enough|insufficient) (?:information|evidence)"
    r"|\bundetermined\b",
    re.IGNORECASE,
)
_TWO_LETTERS = re.compile(r"\W*(?:Answer\W*)?[A-Z][\s.)*]*(?:or|and|,|/)[\s(*]*[A-Z](?:\W*$|[.)])")
_LIST = re.compile(r"\[([^\[\]]*)(?:\]|$)")
_NUMBER = re.compile(r"(?<![\w-])\d{1,6}(?!\w)")
_NONE = re.compile(r"\W*(none\b.*)?", re.IGNORECASE)


def letters(count: int) -> list[str]:
    """A to Z, then AA, AB and so on."""
    return [("" if i < 26 else ascii_uppercase[i // 26 - 1]) + ascii_uppercase[i % 26] for i in range(count)]


def read_answer(text: str, choices: Sequence[str]) -> int | None:
    """The position of the choice that the reply settles on, named by its letter or in words.

    A line that starts "Answer:" outranks any choice that the reasoning mentions.

    >>> [read_answer(text, ["Yes", "No"]) for text in ("Not option A.\\nAnswer: B", "yes", "Hard to say")]
    [1, 0, None]
    """
    for line in reversed(_ANSWER_LINE.findall(text)):
        if (choice := _choice_named_in(line, choices)) is not None or _UNDETERMINED.search(line):
            return choice
    return None if _UNDETERMINED.search(text) else _choice_named_in(text, choices)


def _choice_named_in(text: str, choices: Sequence[str]) -> int | None:
    labels, words = letters(len(choices)), [defuse(choice) for choice in choices]
    if _TWO_LETTERS.match(text):
        return None
    for names in (labels, [f"{a} {b}" for a, b in zip(labels, words, strict=True)], words):
        if (found := read_choice(text, names)) is not None:
            return names.index(found)
    return None


def is_undetermined(text: str) -> bool:
    """Whether the model said that the persona does not settle the question."""
    return bool(_UNDETERMINED.search(text))


def _last_list(text: str) -> str | None:
    """The list that ends the reply, or failing that its answer line."""
    lines = list(_ANSWER_LINE.finditer(text))
    if lines:
        lists = _LIST.findall(text[lines[-1].start() :])
        return lists[0] if lists else lines[-1][1] or None
    lists = _LIST.findall(text)
    return lists[-1] if lists else text if re.fullmatch(r"[\d\s,;>.]+", text) else None


def read_attributes(text: str, names: Sequence[str]) -> tuple[str, ...] | None:
    """The attributes listed, by name or number, in their original order. None if there is no such list.

    >>> read_attributes("Age says little.\\nAnswer: ['party', 'Shoe size']", ["Age", "Party"])
    ('Party',)
    """
    listed = _last_list(text)
    if listed is None:
        return None
    rest, found = listed.casefold(), set()
    # Longest first, or "Religion" would be found inside "Importance of religion".
    for name in sorted(names, key=len, reverse=True):
        rest, count = re.subn(rf"(?<!\w){re.escape(defuse(name).casefold())}(?!\w)", " ", rest)
        if count:
            found.add(name)
    found = found or {names[position] for position in read_ranking(text, len(names))}
    if not found and not _NONE.fullmatch(listed):
        return None
    return tuple(name for name in names if name in found)


def read_ranking(text: str, count: int) -> list[int]:
    """Positions from 0 in the order listed, less repeated and invented ones.

    >>> read_ranking("Answer: [3, 3, 9, 1]", 3)
    [2, 0]
    """
    numbers = list(dict.fromkeys(int(number) for number in _NUMBER.findall(_last_list(text) or "")))
    # The prompt counts from 1, but a model that lists exactly 0 to n-1 has counted like a programmer.
    first = 0 if sorted(numbers) == list(range(count)) else 1
    return [number - first for number in numbers if first <= number < count + first]
