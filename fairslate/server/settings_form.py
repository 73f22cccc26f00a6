"""The Settings page as fields of text, and how what is typed in them becomes the settings.

A form says what its page showed. Only the fields that were changed from that are saved, so an old tab
cannot undo a newer one.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from pydantic import TypeAdapter, ValidationError

from fairslate.core.errors import InputError
from fairslate.core.text import counted, one_line, printable
from fairslate.scenarios.readers.tables import quote
from fairslate.server import changes, history, limits
from fairslate.server.records import Question, SiteSettings, count_choices, read_settings

Fields = Mapping[str, str]
_CHOICE_CHARACTERS = 100
_NAMES = {
    "question": "the main question",
    "description": "the introduction",
    "k": "the seats",
    "results": "who sees the results",
}
_FIELDS = TypeAdapter(dict[str, str])


def checked_question(text: str) -> str:
    if not 0 < len(question := one_line(text)) <= limits.QUESTION_CHARACTERS:
        raise InputError(f"The question must have from 1 to {limits.QUESTION_CHARACTERS} characters.")
    return question


def fields_of(settings: SiteSettings) -> dict[str, str]:
    """What each field of the page holds at first, by its name. A final round keeps its number of seats."""
    fields = {
        "question": settings.question,
        "description": settings.description,
        "review": settings.review,
        "results": settings.results,
        "invited_only": "1" if settings.invited_only else "",
        "questions": "",
    }
    if not settings.final:
        fields["k"] = str(settings.k)
    for place, question in enumerate(settings.questions, 1):
        name = f"q{question.id}"
        fields |= {name: question.text, f"{name}-place": str(place), f"{name}-new": "", f"{name}-remove": ""}
        fields |= {f"{name}-{id}": choice for id, choice in question.choices.items()}
    return fields


def read_changes(form: Fields, present: Fields) -> dict[str, tuple[str, str]]:
    """What the page showed and what was typed, for each field in which the two differ."""
    try:
        shown = _FIELDS.validate_json(form.get("shown", ""))
    except ValidationError:  # A script's form changes the fields that it sends.
        shown = {name: value for name, value in present.items() if name in form}
    typed = {name: printable(form.get(name, "")).strip() for name in shown}
    return {name: (value, typed[name]) for name, value in shown.items() if typed[name] != value}


def save_settings(db: sqlite3.Connection, form: Fields) -> None:
    """Save the fields that were changed, unless another tab has changed one of the same."""
    before = read_settings(db)
    fields = fields_of(before)
    for name, (shown, typed) in read_changes(form, fields).items():
        if name not in fields and typed and not name.endswith("-remove"):
            raise changes.Refused(
                f"Nothing was saved: the field in which you typed {quote(typed)} is gone.", 409
            )
        if fields.get(name, shown) not in (shown, typed):
            raise changes.Refused(
                f"Nothing was saved: another tab has changed {_NAMES.get(name, 'a question')} from "
                f"{quote(shown)} to {quote(fields[name])}. What you typed is below. Save again to use it.",
                409,
            )
        fields[name] = typed
    ids = count(before.last_id + 1)
    questions = _read_questions(db, fields, before.questions, ids)
    changes.configure(db, **_read_basics(fields, before.k), questions=questions, last_id=next(ids) - 1)
    after = read_settings(db)
    if after.question != before.question:
        votes = db.execute("SELECT total(agrees + disagrees + passes) FROM statements").fetchone()[0]
        history.record(db, "title", before.question, after.question, int(votes))
    reported = {"question", "description", "k", "questions"}
    if after.model_dump(include=reported) != before.model_dump(include=reported):
        changes.recount(db, "the organiser changed the settings")


def _read_basics(fields: Fields, k: int) -> dict[str, object]:
    if len(fields["description"]) > limits.DESCRIPTION_CHARACTERS:
        raise InputError(f"The introduction can have {limits.DESCRIPTION_CHARACTERS:,} characters.")
    if "k" in fields and fields["k"] not in map(str, range(1, limits.SEATS + 1)):
        raise InputError(f"The number of seats must be from 1 to {limits.SEATS}.")
    if fields["review"] not in ("before", "after") or fields["results"] not in (
        "private",
        "voters",
        "public",
    ):
        raise InputError("Choose when statements show, and who sees the results.")
    return {
        "question": checked_question(fields["question"]),
        "description": fields["description"],
        "k": int(fields.get("k", k)),
        "review": fields["review"],
        "results": fields["results"],
        "invited_only": bool(fields["invited_only"]),
    }


def _read_questions(
    db: sqlite3.Connection, fields: Fields, before: Sequence[Question], ids: Iterator[int]
) -> tuple[Question, ...]:
    """The questions that stay, in their new order and wording, and then the new ones."""
    chosen, placed = count_choices(db), []
    for was_at, old in enumerate(before, 1):
        answers = sum(chosen[id] for id in old.choices)
        if fields[f"q{old.id}-remove"]:
            db.execute("DELETE FROM answers WHERE question = ?", [old.id])
            history.record(db, "removal", old.text, count=answers)
            continue
        text, place = one_line(fields[f"q{old.id}"]), fields[f"q{old.id}-place"]
        _record_rewording(db, "question", old.text, text, [each.text for each in before], answers)
        mended = Question(id=old.id, text=text, choices=_read_choices(db, fields, old, chosen, ids))
        # A question that moves up comes before the one that had its place, and one that moves down, after.
        now_at = int(place) if place.isdecimal() and len(place) < 9 else was_at
        placed.append(((now_at, now_at - was_at), mended))
    questions = [question for _, question in sorted(placed, key=lambda pair: pair[0])]
    for line in filter(None, map(one_line, fields["questions"].splitlines())):
        text, *rest = (part.strip() for part in line.split("|"))
        choices = list(dict.fromkeys(filter(None, rest)))
        if not any((text, choices) == (each.text, list(each.choices.values())) for each in questions):
            questions.append(Question(id=next(ids), text=text, choices={next(ids): each for each in choices}))
    _check_questions(questions)
    return tuple(questions)


def _read_choices(
    db: sqlite3.Connection, fields: Fields, question: Question, chosen: Counter[int], ids: Iterator[int]
) -> dict[int, str]:
    """A choice whose field was emptied is removed, if nobody has made it."""
    choices = {}
    for id, old in question.choices.items():
        if new := one_line(fields[f"q{question.id}-{id}"]):
            _record_rewording(db, "choice", old, new, list(question.choices.values()), chosen[id])
            choices[id] = new
        elif chosen[id]:
            raise InputError(
                f"{counted(chosen[id], 'person', 'people')} chose {quote(old)}, so it cannot be left empty."
            )
    if (added := one_line(fields[f"q{question.id}-new"])) and added not in choices.values():
        choices[next(ids)] = added
    return choices


def _record_rewording(
    db: sqlite3.Connection, kind: str, old: str, new: str, others: Sequence[str], answers: int
) -> None:
    if new == old:
        return
    if new in others:
        raise InputError(
            f"{quote(old)} cannot become {quote(new)}: the answers to one would be counted for the other. "
            "To move a question, change its place."
        )
    history.record(db, kind, old, new, answers)


def _check_questions(questions: Sequence[Question]) -> None:
    if len(questions) > limits.QUESTIONS:
        raise InputError(f"You can ask {limits.QUESTIONS} questions about participants.")
    for question in questions:
        name, choices = quote(question.text), list(question.choices.values())
        if not question.text or not 2 <= len(set(choices)) == len(choices) <= limits.CHOICES:
            raise InputError(
                f"The question {name} needs its wording and 2 to {limits.CHOICES} different answers. "
                "In a new question, part them with |."
            )
        if max(map(len, [question.text, *choices])) > _CHOICE_CHARACTERS:
            raise InputError(f"In {name}, keep each part to {_CHOICE_CHARACTERS} characters.")
        if sum(each.text == question.text for each in questions) > 1:
            raise InputError(f"The question {name} is there twice.")
