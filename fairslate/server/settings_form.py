"""Check the settings that an organiser types, in the form or on the command line."""

from collections.abc import Mapping
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.text import one_line, printable
from fairslate.scenarios.readers.tables import quote
from fairslate.server import limits
from fairslate.server.records import SiteSettings

_CHOICE_CHARACTERS = 100


def checked_question(text: str) -> str:
    if not 0 < len(question := one_line(text)) <= limits.QUESTION_CHARACTERS:
        raise InputError(f"The question must have from 1 to {limits.QUESTION_CHARACTERS} characters.")
    return question


def settings_from(form: Mapping[str, str], now: SiteSettings) -> dict[str, Any]:
    """A final round keeps its number of seats."""
    description = printable(form.get("description", "")).strip()
    if len(description) > limits.DESCRIPTION_CHARACTERS:
        raise InputError(f"The introduction can have {limits.DESCRIPTION_CHARACTERS:,} characters.")
    if not now.final and form.get("k", "").strip() not in map(str, range(1, limits.SEATS + 1)):
        raise InputError(f"The number of seats must be from 1 to {limits.SEATS}.")
    review, results = form.get("review"), form.get("results")
    if review not in ("before", "after") or results not in ("private", "voters", "public"):
        raise InputError("Choose when statements show, and who sees the results.")
    return {
        "question": checked_question(form.get("question", "")),
        "description": description,
        "k": now.k if now.final else int(form["k"]),
        "review": review,
        "results": results,
        "invited_only": bool(form.get("invited_only")),
        "questions": _questions(form.get("questions", "")),
    }


def questions_text(questions: Mapping[str, list[str]]) -> str:
    return "\n".join(" | ".join([question, *choices]) for question, choices in questions.items())


def _questions(text: str) -> dict[str, list[str]]:
    questions = {}
    for line in filter(None, map(one_line, text.splitlines())):
        question, *rest = (part.strip() for part in line.split("|"))
        choices = list(dict.fromkeys(filter(None, rest)))
        if not question or not 2 <= len(choices) <= limits.CHOICES:
            raise InputError(
                f"The line {quote(line)} needs a question and 2 to {limits.CHOICES} answers, parted by |."
            )
        if max(map(len, [question, *choices])) > _CHOICE_CHARACTERS:
            raise InputError(f"In {quote(line)}, keep each part to {_CHOICE_CHARACTERS} characters.")
        if question in questions:
            raise InputError(f"The question {quote(question)} is there twice.")
        questions[question] = choices
    if len(questions) > limits.QUESTIONS:
        raise InputError(f"You can ask {limits.QUESTIONS} questions about participants.")
    return questions
