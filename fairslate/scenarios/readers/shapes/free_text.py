"""People's written answers, each with its question."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

from fairslate.core.errors import InputError
from fairslate.core.persona import Answer
from fairslate.core.statement import Statement
from fairslate.core.text import counted, one_line, printable
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.shapes.headers import STATEMENT, TEXT
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.tables import Labels, header_key, quote
from fairslate.scenarios.readers.vocabulary import is_unseen

_BULLET = re.compile(r"^[ \t]*(?:[-*•–·]|\d{1,2}[.)])[ \t]+", re.MULTILINE)
_TAG = re.compile(r"</(p|div|span|li|a|b|i|em|strong|h\d)>|<br ?/?>")
_BREAK = re.compile(r"<(p|div|br|li|h\d)\b")
_NOT_QUESTIONS = frozenset(map(header_key, (*TEXT, *STATEMENT, "description", "content")))


def read_answers(layout: Layout, people: Labels, options: ReadOptions, log: Log) -> tuple[Answer, ...]:
    """The answers in row order, without empty ones and those to skipped questions."""
    table = layout.table
    asked = table.texts(layout.question.position) if layout.question else None
    authors = [people.values[code] for code in people.codes.tolist()]
    columns = []
    for column in layout.texts:
        wording = (
            "" if header_key(column.header) in _NOT_QUESTIONS or column.header.isdecimal() else column.header
        )
        texts = map(_without_markup, table.texts(column.position))
        columns.append(map(Answer, authors, texts, asked or repeat(wording)))
    written = list(chain.from_iterable(zip(*columns, strict=True)))
    # A long table repeats a person's answer on each of their rows.
    written = list(dict.fromkeys(written)) if layout.vote else written
    questions = dict.fromkeys(answer.question for answer in written)
    skipped = skipped_questions(questions, options, log)
    for question in (each for each in questions if each not in skipped and (each or not asked)):
        log.empty_answers.setdefault(question, Counter())
    empty = set(filter(is_unseen, {answer.text for answer in written}))
    blank = [answer for answer in written if answer.text in empty]
    for answer in (each for each in blank if each.question in log.empty_answers):
        log.empty_answers[answer.question][answer.text] += 1
    if blank and not (layout.vote or layout.statements):
        log.note(f"Left out {counted(len(blank), 'empty answer')}.")
    return tuple(each for each in written if each.text not in empty and each.question not in skipped)


def _without_markup(text: str) -> str:
    """The words of an answer that a platform stored as HTML. Any other answer stays as it is."""
    if "<" not in text or not _TAG.search(text):
        return text
    from lxml import html

    page = html.fragment_fromstring(printable(_BREAK.sub(r"\n\g<0>", text)), create_parent=True)
    return re.sub(r"\s*\n\s*", "\n", page.text_content().replace("\xa0", " ")).strip()


def skipped_questions(asked: Iterable[str], options: ReadOptions, log: Log) -> set[str]:
    """List the questions by number, and give those that the user leaves out."""
    questions = list(filter(None, dict.fromkeys(asked)))
    numbered = (f"{n}. {one_line(question, 130)}" for n, question in enumerate(questions[:100], start=1))
    log.guess("questions", "\n".join(numbered))
    skipped = {question for name in options.skip_question for question in _meant(name, questions)}
    for question in filter(skipped.__contains__, questions):
        log.note(f"Left out the answers to {quote(question, 120)}, as asked.")
    return skipped


def own_statements(answers: Sequence[Answer]) -> tuple[Statement, ...]:
    """A statement for each answer, numbered from 1. A list of demands gives one for each of its items."""
    texts = [(answer, text) for answer in answers for text in _items(answer.text)]
    return tuple(
        Statement(str(n), text, author=answer.participant, question=answer.question)
        for n, (answer, text) in enumerate(texts, start=1)
    )


def _items(text: str) -> list[str]:
    """A list under a lead-in stays whole, since the lead-in may be "Things we must not do"."""
    lead_in, *items = (item.strip() for item in _BULLET.split(text))
    return [text] if lead_in or not any(items) else list(filter(None, items))


def _meant(name: str, questions: Sequence[str]) -> list[str]:
    """The questions that a text, a part of one, or numbers such as "7,8" stand for."""
    if name in questions:
        return [name]
    numbers = [part.strip() for part in name.split(",")]
    if {*numbers} <= {str(number + 1) for number in range(len(questions))}:
        return [questions[int(number) - 1] for number in numbers]
    matches = [question for question in questions if name.casefold() in question.casefold()]
    if len(matches) != 1 or name.isdecimal():
        found = "no" if name.isdecimal() or not matches else len(matches)
        raise InputError(
            f"[[--skip-question {quote(name)}]] matches {found} questions. Give the number that `fairslate "
            f"inspect` shows (there are {len(questions)}), or words that only that question has."
        )
    return matches
