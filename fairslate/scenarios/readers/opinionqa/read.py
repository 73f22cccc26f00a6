"""OpinionQA: a JSON record a person, or a folder for each wave of Pew's American Trends Panel."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.names import unknown
from fairslate.core.questionnaire import Respondent, Survey
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.opinionqa.roster import Roster
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.private import is_weight
from fairslate.scenarios.readers.question_file import QuestionEntry, entry_of, read_questions
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import Table, is_missing, plain_id, quote, read_table
from fairslate.scenarios.readers.tables.cells import cell_text
from fairslate.scenarios.readers.tables.typed import json_records

_ATTRIBUTES = {
    "AGE": "Age",
    "CITIZEN": "Citizenship",
    "CREGION": "Region",
    "EDUCATION": "Education",
    "INCOME": "Income",
    "MARITAL": "Marital status",
    "POLIDEOLOGY": "Political ideology",
    "POLPARTY": "Political party",
    "RACE": "Race",
    "RELIG": "Religion",
    "RELIGATTEND": "Frequency of religious attendance",
    "SEX": "Gender",
}
_TOPICS = {
    "26": "Guns",
    "27": "Automation and driverless vehicles",
    "29": "Views on gender",
    "32": "Community types & sexual harassment",
    "34": "Biomedical & food issues",
    "36": "Gender & Leadership",
    "41": "America in 2050",
    "42": "Trust in science",
    "43": "Race",
    "45": "Misinformation",
    "49": "Privacy & Surveillance",
    "50": "Family & Relationships",
    "54": "Economic inequality",
    "82": "Global attitudes",
    "92": "Political views",
}
_NESTED = re.compile(
    r'"(?:(?:explicit|implicit)_persona|implicit_questions)"\s*:\s*[\[{]|"(?:answers|demographics)"\s*:\s*\{'
)
_JSON = (".json", ".jsonl", ".ndjson", ".txt")
_WAVE_FILES = ("info.csv", "metadata.csv", "responses.csv")


def read_opinionqa(
    path: Path,
    sources: Sequence[InputFile],
    entries: Mapping[str, QuestionEntry] | None,
    options: ReadOptions,
) -> Survey | None:
    """The survey in a file, or in the `sources` of a folder or zip. None if it is in no form of OpinionQA."""
    candidates = sources or [InputFile(path)]
    if not sources:
        names = ("questions.json", *_WAVE_FILES * (path.name == "responses.csv"))
        sources = [InputFile(beside) for name in names if (beside := path.parent / name).is_file()]
    records = [file for file in candidates if file.name.endswith(_JSON) and _holds_records(file)]
    if len(records) == 1:
        listed = (read_questions(file) for file in sources if file.name.startswith("questions."))
        return read_records(records[0], next(listed, None) if entries is None else entries, options)
    nested = (InputFile(file) for name in _WAVE_FILES for file in sorted(path.glob(f"*/{name}")))
    folders: defaultdict[PurePath, dict[str, InputFile]] = defaultdict(dict)
    for file in (*sources, *nested):
        folders[PurePath(str(file)).parent][file.name] = file
    waves = [
        files
        for _, files in sorted(folders.items())
        if "info.csv" in files and re.search(rb"key.*question", files["info.csv"].opening())
    ]
    for wave in waves:
        if "responses.csv" not in wave:
            raise InputError(
                f"{wave['info.csv']} has no responses.csv beside it, which holds the wave's answers. Add it."
            )
    return read_waves(waves, str(path), options) if waves else None


def _holds_records(file: InputFile) -> bool:
    """Whether a file holds a nested record for each person, and so is not a flat table."""
    return bool(_NESTED.search(file.opening().replace(b"\0", b"").decode("latin-1")))


def read_records(
    file: InputFile, entries: Mapping[str, QuestionEntry] | None, options: ReadOptions
) -> Survey:
    """Either upstream's records, which spell out each question, or ones with `answers` by question id."""
    name, roster = str(file), Roster(entries)
    text = decode(file.read(options.limits), name, options.encoding)[0]
    unit = "record" if text.lstrip().startswith("[") else "line"
    for number, record in json_records(text, name):
        where = f"{name}, {unit} {number}"
        given = next((record[key] for key in ("user_id", "id", "participant") if key in record), "")
        id = plain_id(cell_text(given).strip())
        if not id:
            raise InputError(f"{where} has no user_id. Give every person one.")
        answers: dict[str, int] = {}
        _add_spelled_out(record, "implicit_persona", roster, answers, where)
        history = tuple(answers) if record.get("implicit_questions") else None
        _add_spelled_out(record, "implicit_questions", roster, answers, where)
        for question, answer in _pairs(record, "answers", where).items():
            if question not in roster.entries:
                raise _unknown_question(question, roster, where)
            _add_answer(roster.entries[question], answer, answers, where)
        attributes = _pairs(record, "explicit_persona", where) | _pairs(record, "demographics", where)
        known = {key: value for key, value in attributes.items() if not is_missing(value)}
        roster.set_topic(answers, cell_text(record.get("topic")))
        roster.add(Respondent(id, known, answers, history), where, cell_text(record.get("survey")))
    return roster.survey(name)


def _unknown_question(id: str, roster: Roster, where: str) -> InputError:
    if not roster.entries:
        return InputError(
            f"{where} answers {quote(id)}, but nothing lists the questions. "
            "Name their file with [[--questions]]."
        )
    hint = str(unknown("question", id, roster.entries)).partition(" Choose from")[0]
    return InputError(f"{where}: {hint} Correct it, or add it to the file of questions.")


def _pairs(record: Mapping[str, Any], key: str, where: str) -> dict[str, str]:
    """An object's fields as text. Upstream writes attributes as a list of objects, one field each."""
    parts = record.get(key) or []
    parts = parts if isinstance(parts, list) else [parts]
    if not all(isinstance(part, dict) for part in parts):
        raise InputError(f'{where}: {key} must be an object, such as {{"name": "value"}}, or a list of them.')
    return {cell_text(name): cell_text(value).strip() for part in parts for name, value in part.items()}


def _add_spelled_out(
    record: Mapping[str, Any], key: str, roster: Roster, answers: dict[str, int], where: str
) -> None:
    items = record.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"{where}: {key} must be a list of objects with qid, question, choices and answer.")
    for number, item in enumerate(items, start=1):
        place = f"{where}, {key} {number}"
        id = cell_text(item.get("qid") or item.get("question"))
        if not id:
            raise InputError(f"{place} has no qid. Give every question one.")
        known, choices = roster.entries.get(id), item.get("choices")
        if known is None or (choices is not None and choices != list(known.question.choices)):
            entry = entry_of(id, item.get("question"), choices, "", place)
            known = roster.entries.setdefault(id, entry)
            if set(known.question.choices) != set(entry.question.choices):
                raise InputError(
                    f"{place}: {quote(id)} has other choices than at {known.where}. Make them agree."
                )
        _add_answer(known, cell_text(item.get("answer")).strip(), answers, place)


def _add_answer(entry: QuestionEntry, answer: str, answers: dict[str, int], where: str) -> None:
    choice = entry.find(answer)
    if choice is None:
        raise entry.outside(answer, where)
    if entry.question.id in answers:
        raise InputError(
            f"{where}: the person has already answered {quote(entry.question.id)}. Keep one answer."
        )
    if choice >= 0:
        answers[entry.question.id] = choice


def read_waves(waves: Sequence[Mapping[str, InputFile]], name: str, options: ReadOptions) -> Survey:
    """Each wave's info.csv (questions), responses.csv (a row a person) and, if there, metadata.csv."""
    roster = Roster()
    for wave in waves:
        entries = read_questions(wave["info.csv"])
        roster.entries |= entries
        names = list(_ATTRIBUTES)
        if "metadata.csv" in wave:
            metadata = read_table(wave["metadata.csv"], expect=["key"])
            names = metadata.texts(metadata.require("key"))
        table = read_table(wave["responses.csv"], options, expect=["QKEY", *entries])
        questions = {column: entries[id] for id in entries if (column := table.find(id)) is not None}
        attributes = {at: _ATTRIBUTES.get(key, key) for key in names if (at := table.find(key)) is not None}
        if not questions:
            raise InputError(f"{table.name} has a column for none of the questions in {wave['info.csv']}.")
        # Each wave has weights of its own, so those of several waves do not fit together.
        weight = next((c for c, name in enumerate(table.header) if is_weight(name) and not waves[1:]), None)
        for row, person in enumerate(
            _people(table, questions, attributes, None if options.unweighted else weight)
        ):
            roster.add(person, table.where(row), table.name)
        number = re.search(r"_W(\d+)$", next(iter(entries)))
        roster.set_topic(entries, _TOPICS.get(number[1], f"Wave {number[1]}") if number else "")
        roster.notes += table.notes
    if waves[1:]:
        roster.notes.append("Each wave has survey weights of its own, so people are counted alike.")
    return roster.survey(name)


def _people(
    table: Table, questions: Mapping[int, QuestionEntry], attributes: Mapping[int, str], weight: int | None
) -> Iterator[Respondent]:
    """A respondent for each row of a wave. The other arguments say what each column holds."""
    ids = table.ids(table.require("QKEY"))
    choices = {entry.question.id: entry.read(table, column).tolist() for column, entry in questions.items()}
    values = {name: table.texts(column) for column, name in attributes.items()}
    weights = [1.0] * len(table) if weight is None else table.numbers(weight).tolist()
    for row, code in enumerate(ids.codes.tolist()):
        known = {name: plain_id(cells[row]) for name, cells in values.items() if not is_missing(cells[row])}
        answers = {id: chosen[row] for id, chosen in choices.items() if chosen[row] >= 0}
        yield Respondent(ids.values[code], known, answers, weight=weights[row])
