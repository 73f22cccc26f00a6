"""Tell a table's questions from its attributes, and work out the choices that no file lists."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from fairslate.core.questionnaire import SurveyQuestion
from fairslate.scenarios.readers.respondents.questions import QuestionEntry, spelling
from fairslate.scenarios.readers.tables import header_key, is_missing, parse_number
from fairslate.scenarios.readers.vocabulary import meaning

#: A column with more distinct answers than this is a number or free text, not multiple choice.
MOST_CHOICES = 20

PERSON = (
    "participant", "participant id", "respondent", "respondent id", "resp id", "response id", "user id",
    "user", "person", "person id", "voter id", "case id", "qkey", "id",
)  # fmt: skip
_ATTRIBUTE = re.compile(
    r"(pp|f|household|political|respondent|home|your)?"
    r"(age|gender|sex|race|ethnicity|educ|education|income|party|polparty|ideology|polideology|religion|relig"
    r"|relig(ious)?attend(ance)?|frequencyofreligiousattendance|region|cregion|state|county|country|city|district"
    r"|marital|citizen|citizenship|employment|occupation|language|nationality|birthyear|yearofbirth)"
    r"(cat|category|group|band|range|bracket|level|status|id|affiliation)?\d?"
)
_BOOKKEEPING = re.compile(r"(survey|sample|sampling)?(weight|wt|wgt)s?(w?\d+)?|(unnamed\d*)?")
_CODE = re.compile(r"q\d+[a-z\d]{0,6}")


def is_bookkeeping(name: str) -> bool:
    """A survey weight, or the row numbers that pandas saves."""
    return bool(_BOOKKEEPING.fullmatch(header_key(name)))


def is_code(name: str) -> bool:
    return bool(_CODE.fullmatch(header_key(name)))


def attribute_names(names: Sequence[str]) -> set[str]:
    """The columns named like a demographic or, among columns called Q1, Q2 and so on, the short others."""
    coded = sum(map(is_code, names)) > len(names) / 2
    return {
        name
        for name in names
        if _ATTRIBUTE.fullmatch(header_key(name)) or (coded and not is_code(name) and len(name.split()) <= 3)
    }


def inferred_entry(id: str, cells: Sequence[str], where: str) -> QuestionEntry | None:
    """A question whose choices are the answers given. None if there are too many for multiple choice.

    Numbers and words of agreement are put in order. Any other words have none.
    """
    spelled: dict[str, str] = {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        if not is_missing(cell):
            spelled.setdefault(spelling(cell), cell)
    if not 1 <= len(spelled) <= MOST_CHOICES:
        return None
    numbers = {key: number for key in spelled if (number := parse_number(key)) is not None}
    grades = {cell: found[1] for cell in spelled.values() if (found := meaning(cell))}
    if len(numbers) == len(spelled):
        # Codes that count from 1 use -1 for a refusal, which goes last as it does on a questionnaire.
        refusals = 0 not in numbers.values() and sum(number < 0 for number in numbers.values()) == 1
        choices, ordered = (
            sorted(numbers, key=lambda key: (refusals and numbers[key] < 0, numbers[key])),
            True,
        )
    elif len(grades) == len(spelled):
        choices, ordered = sorted(grades, key=lambda cell: (-grades[cell], cell)), True
    else:
        choices, ordered = sorted(spelled.values()), len(spelled) == 2
    return QuestionEntry(SurveyQuestion(id, id, tuple(choices), ordered=ordered), where)


def stray_words(entry: QuestionEntry) -> list[str]:
    """The choices that are not numbers, where most are."""
    words = [choice for choice in entry.question.choices if parse_number(choice) is None]
    return words if 2 * len(words) < len(entry.question.choices) else []
