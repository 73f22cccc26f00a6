"""A Remesh export: what people wrote, their votes on each other's answers, and their poll answers.

Remesh's own inferences (the aggregate file, `%agree`, sentiment and categories) are never read.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.persona import Answer, Attribute
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.text import counted
from fairslate.core.votes import Votes
from fairslate.scenarios.readers.attributes import attribute_of, spread
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import Log, RawInput
from fairslate.scenarios.readers.repeats import latest_rows
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.free_text import skipped_questions
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import Labels, Table, header_key, read_table
from fairslate.scenarios.readers.vocabulary import BLANK, read_votes

_PART = re.compile(r"(verbatim[ _-]map|binary|participants)( ?\(\d+\))?\.\w+$")
_NAMES = ("participant id", "sample provider id", "question id", "thought id", "thought text", "sentiment")
_VERBATIM = ("thought id", "thought text", "question text")
_TITLE = re.compile(r'^"?Title"?[,;\t]"?(.*?)"?[,;\t]*\r?$', re.MULTILINE)
_INFERRED = re.compile(r"sentiment|categories|tags|.*%\s*agree\)?", re.IGNORECASE)


def remesh_files(sources: Sequence[InputFile]) -> dict[str, InputFile]:
    """The files by the first word of their part. Empty if these are no Remesh export."""
    found = [(re.split("[ _-]", m[1])[0], source) for source in sources if (m := _PART.search(source.name))]
    if "verbatim" not in dict(found):
        return {}
    if len(dict(found)) < len(found):
        raise InputError(f"{found[0][1]} lies beside another Remesh dialogue. Give each a folder of its own.")
    return dict(found)


def read_remesh(files: Mapping[str, InputFile], options: ReadOptions) -> RawInput:
    """Each answer is a statement, with its author and question, and is also among the `answers`."""
    log = Log({"format": "Remesh export"})
    tables = {part: read_table(file, options, expect=_NAMES) for part, file in files.items()}
    ids = {part: table.ids(table.require("participant id")) for part, table in tables.items()}
    people = tuple(dict.fromkeys(who for part in sorted(ids, reverse=True) for who in ids[part].values))
    written, polls = tables["verbatim"], tables.get("participants")
    thoughts, texts, asked = (written.texts(written.require(n)) for n in _VERBATIM)
    unvoted = list(_answers_without_votes(polls, ids["participants"], set(asked))) if polls else []
    skipped = skipped_questions([*asked, *(answer.question for answer in unvoted)], options, log)
    authors = (people[who] for who in ids["verbatim"].among(people))
    given = zip(thoughts, map(Answer, authors, texts, asked), strict=True)
    said = {thought: answer for thought, answer in given if answer.question not in skipped}
    options.limits.check_shape(len(people), len(said), written.name)
    statements = (Statement(id, a.text, author=a.participant, question=a.question) for id, a in said.items())
    answers = (*said.values(), *(answer for answer in unvoted if answer.question not in skipped))
    scenario = Scenario(people, tuple(statements), answers=answers, sampled=True)
    if "binary" in tables:
        votes = _votes(tables["binary"], ids["binary"].among(people), len(people), list(said), options, log)
        scenario = replace(scenario, votes=votes)
    else:
        log.note("There is no *_binary.csv, and so there are no votes, only texts.")
    attributes = (
        _attributes(polls, ids["participants"].among(people), len(people), set(asked)) if polls else ()
    )
    log.note("Remesh's own estimates of agreement and sentiment, and its pair choices, were not read.")
    title = _TITLE.search(files["verbatim"].opening().decode(errors="replace"))
    source = log.source(title[1] if title else "")
    return RawInput(replace(scenario, attributes=tuple(attributes), source=source), min_votes=0)


def _votes(
    table: Table, voters: np.ndarray, n: int, thoughts: list[str], options: ReadOptions, log: Log
) -> Votes:
    columns = table.ids(table.require("thought id")).among(thoughts).astype(np.int64)
    values = read_votes(table, table.require("vote"))
    rows = np.flatnonzero((columns >= 0) & (values != BLANK))
    if lost := len(table) - len(rows):
        log.note(f"Left out {counted(lost, 'vote')}: empty, or on an answer that is skipped or has no text.")
    rows = latest_rows(table, rows, columns[rows] * n + voters[rows], values[rows], (), log)
    sign = -1 if options.flip_votes else 1
    return Votes.of(n, len(thoughts), voters[rows], columns[rows], sign * values[rows])


def _answers_without_votes(table: Table, people: Labels, questions: set[str]) -> Iterator[Answer]:
    """Answers to the questions that were not put to a vote, which only the participants' file holds."""
    known = set(map(header_key, questions))
    for place, header in enumerate(table.header):
        if header_key(header) not in known and _is_written(table, place):
            for who, text in zip(people.codes, table.texts(place), strict=True):
                if text not in ("", "--"):
                    yield Answer(people.values[who], text, header)


def _is_written(table: Table, place: int) -> bool:
    if _INFERRED.fullmatch(table.header[place]):
        return False
    return table.header[place + 1 : place + 2] == ("Sentiment",) or Column(table, place).is_prose


def _attributes(table: Table, people: np.ndarray, n: int, questions: set[str]) -> Iterator[Attribute]:
    """The polls: every column but the written answers, the inferences on them, and ids."""
    for column in (Column(table, place) for place in range(len(table.header))):
        unread = (
            column.header in ("", *questions) or header_key(column.header) == "muted" or column.is_private
        )
        if not (unread or _INFERRED.fullmatch(column.header) or _is_written(table, column.position)):
            found = attribute_of(table, column.position, ["--"])
            yield replace(found, codes=spread(found.codes, people, n))
