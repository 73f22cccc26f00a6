"""The words and numbers in which people write votes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from fairslate.scenarios.readers.tables import Table, header_key, is_missing, parse_number

UNSEEN = -128
Family = Literal["number", "agreement", "yes/no"]

# From -2 (strongly disagree) to 2, in English, German, French, Spanish and Chinese.
_AGREEMENT = {
    2: """strongly agree, agree strongly, completely agree, totally agree, fully agree, definitely agree,
        strongly support, strongly approve, stimme voll zu, stimme voll und ganz zu, stimme völlig zu,
        trifft voll zu, tout à fait d'accord, totalmente de acuerdo, muy de acuerdo, 非常同意, 完全同意""",
    1: """agree, agreed, somewhat agree, agree somewhat, slightly agree, tend to agree, mostly agree,
        support, somewhat support, approve, stimme zu, stimme eher zu, zustimmung, trifft zu, trifft eher zu,
        d'accord, plutôt d'accord, de acuerdo, algo de acuerdo, 同意, 贊成, 赞成""",
    0: """pass, passed, skip, skipped, pass/unsure, neutral, neither, neither agree nor disagree,
        neither agree or disagree, neither disagree nor agree, neither support nor oppose, undecided, unsure,
        not sure, no opinion, don't know, do not know, abstain, maybe, teils/teils, weder noch, enthaltung,
        unentschieden, weiß nicht, neutre, sans avis, sans opinion, ni d'accord ni pas d'accord,
        ni d'accord ni en désaccord, ne sais pas, ni de acuerdo ni en desacuerdo, neutro, no sé,
        普通, 中立, 一般, 沒意見, 没意见, 無意見, 略過, 跳过""",
    -1: """disagree, disagreed, somewhat disagree, disagree somewhat, slightly disagree, tend to disagree,
        mostly disagree, oppose, somewhat oppose, disapprove, stimme nicht zu, stimme eher nicht zu,
        ablehnung, trifft nicht zu, trifft eher nicht zu, pas d'accord, plutôt pas d'accord, en désaccord,
        en desacuerdo, algo en desacuerdo, 不同意, 反對, 反对""",
    -2: """strongly disagree, disagree strongly, completely disagree, totally disagree, definitely disagree,
        strongly oppose, strongly disapprove, stimme überhaupt nicht zu, stimme gar nicht zu,
        trifft gar nicht zu, pas du tout d'accord, totalmente en desacuerdo, muy en desacuerdo,
        非常不同意, 完全不同意""",
}
_YES_NO = {
    1: "yes, y, true, t, ja, wahr, oui, vrai, sí, si, verdadero, 是",
    -1: "no, n, false, f, nein, falsch, non, faux, falso, 否",
}
_NO_ANSWER = {header_key(words) for words in ("not applicable", "no answer", "prefer not to say", "unseen")}
# Form tools number their choices: "5 - Strongly agree", "Agree (4)".
_NUMBERING = re.compile(r"^\(?[+-]?\d+\s*[-–.:=)]*\s*(?=[^\W\d])|(?<=[^\W\d])\s*\([+-]?\d+\)$")
_LABELLED_NUMBER = re.compile(r"([+-]?\d+)\s*[-–:=(]\s*[^\W\d].*")

_WORDS: dict[str, tuple[Family, int]] = {
    header_key(word): (family, grade)  # type: ignore[misc]
    for family, grades in (("agreement", _AGREEMENT), ("yes/no", _YES_NO))
    for grade, words in grades.items()
    for word in words.split(",")
}


def is_unseen(cell: str) -> bool:
    return is_missing(cell) or (len(cell) < 20 and header_key(cell) in _NO_ANSWER)


@lru_cache(maxsize=4096)
def meaning(cell: str) -> tuple[Family, int] | None:
    """The kind of answer in a cell and its value: a whole number, or a grade of agreement from -2 to 2.

    >>> meaning("Strongly agree"), meaning("1,0"), meaning("No"), meaning("Tuesday")
    (('agreement', 2), ('number', 1), ('yes/no', -1), None)
    """
    if len(cell) > 60:
        return None
    number = parse_number(cell)
    if number is not None:
        return ("number", int(number)) if number.is_integer() and abs(number) <= 100 else None
    text = unicodedata.normalize("NFKC", cell)
    worded = _WORDS.get(header_key(_NUMBERING.sub("", text)))
    labelled = _LABELLED_NUMBER.fullmatch(text)
    return worded or (meaning(labelled[1]) if labelled else None)


def parse_vote(cell: str) -> int | None:
    """1, 0, -1 or ``UNSEEN``; None for a cell that is not a vote."""
    if is_unseen(cell):
        return UNSEEN
    found = meaning(cell)
    if found is None or (found[0] == "number" and abs(found[1]) > 1):
        return None
    return (found[1] > 0) - (found[1] < 0)


def read_votes(table: Table, columns: int | Sequence[int], advice: str = "") -> NDArray[np.int8]:
    """One column of votes, or a block of them."""
    expected = "a vote. Write 1, 0 or -1; agree, pass or disagree; yes or no; or leave the cell empty."
    return table.convert(columns, parse_vote, np.int8, f"{expected} {advice}".strip())
