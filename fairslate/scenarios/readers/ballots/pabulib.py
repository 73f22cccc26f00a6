"""Pabulib's participatory-budgeting elections, ``.pb``."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.statement import Statement
from fairslate.scenarios.readers.attributes import attribute_of
from fairslate.scenarios.readers.ballots.election import Election, ballot_text, check_count, whole_number
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.private import identifies_people
from fairslate.scenarios.readers.reading import Log, RawInput
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import Table, header_key, is_missing, plain_id, quote
from fairslate.scenarios.readers.tables.assemble import assemble
from fairslate.scenarios.readers.tables.delimited import split_records
from fairslate.scenarios.readers.tables.header import Record, reach

_SECTIONS = ("META", "PROJECTS", "VOTES")
_DELIMITER = re.compile(r'^\W*key"?\s*?([;,\t])', re.MULTILINE | re.IGNORECASE)


def read_pb(file: InputFile, options: ReadOptions) -> RawInput:
    """The approval ballots, with each voter's other columns as attributes. Costs are ignored."""
    name = str(file)
    text, log = ballot_text(file, "Pabulib", options)
    sections = _sections(text, name)
    # A value may itself hold the delimiter, so META is not read as a table.
    meta = {header_key(cells[0]): ";".join(cells[1 : reach(cells)]).strip() for _, cells in sections["META"]}
    if (kind := header_key(meta.get("votetype", "approval"))) not in ("approval", "choose1"):
        raise InputError(f"{name} has {quote(kind)} votes. Only vote_type approval and choose-1 can be read.")
    projects, votes = (_table(sections[section], name, options, log) for section in _SECTIONS[1:])
    for table, field, what in ((projects, "num_projects", "projects"), (votes, "num_votes", "voters")):
        declared = meta.get(header_key(field))
        check_count(whole_number(declared, name, field) if declared else None, len(table), name, what, field)

    ids = projects.unique_ids(projects.require("project_id"), "project").values
    titles = projects.find("name")
    candidates = list(map(Statement, ids, [""] * len(ids) if titles is None else projects.texts(titles)))
    voter, vote, weight = votes.require("voter_id"), votes.require("vote"), votes.find("weight")
    voters = votes.unique_ids(voter, "voter").values
    weights = [1] * len(votes)
    if weight is not None:
        weights = [
            whole_number(w, votes.where(row), "the weight") for row, w in enumerate(votes.texts(weight))
        ]
    scenario = Election(candidates, list(_ballots(votes, vote, ids)), weights).scenario(name, options.limits)
    if set(weights) == {1} and not identifies_people(voters):
        scenario = replace(scenario, participants=tuple(voters))
    attributes = tuple(_attributes(votes, {voter, vote, weight}, weights, options))
    log.guess("attribute columns", (attribute.name for attribute in attributes))
    log.note("Projects' costs and the budget are ignored: every project takes one seat.")
    return RawInput(replace(scenario, attributes=attributes, source=log.source(meta.get("description", ""))))


def _sections(text: str, name: str) -> dict[str, list[Record]]:
    delimiter = _DELIMITER.search(text[:4096])
    sections: dict[str, list[Record]] = {}
    current: list[Record] = []
    for line, cells in split_records(io.StringIO(text), name, delimiter[1] if delimiter else ";"):
        if reach(cells) == 1 and (title := cells[0].strip().upper()) in _SECTIONS:
            current = sections.setdefault(title, [])
        elif reach(cells):
            current.append((line, cells))
    for title in _SECTIONS:
        if not sections.get(title):
            raise InputError(f"{name} has no {title} section. It may be cut short, or not be a Pabulib file.")
    return sections


def _table(records: list[Record], name: str, options: ReadOptions, log: Log) -> Table:
    settings = ReadOptions(header_row=records[0][0], limits=options.limits)
    table = assemble(iter(records), name, settings, (), format="Pabulib", encoding="text")
    log.notes += table.notes
    return table


def _ballots(votes: Table, column: int, projects: list[str]) -> Iterator[list[int]]:
    position = {project: place for place, project in enumerate(projects)}
    for row, cell in enumerate(votes.texts(column)):
        named = [plain_id(part.strip()) for part in cell.split(",") if part.strip() and not is_missing(cell)]
        if unknown := [project for project in named if project not in position]:
            raise InputError(
                f"{votes.where(row, column)}: project {quote(unknown[0])} is not under PROJECTS."
            )
        yield [position[project] for project in named]


def _attributes(
    votes: Table, used: set[int | None], weights: list[int], options: ReadOptions
) -> Iterator[Attribute]:
    ignored = set(map(header_key, ("points", *options.ignore_column)))
    for column in (Column(votes, place) for place in range(len(votes.header)) if place not in used):
        unread = column.is_private or column.is_bookkeeping or header_key(column.header) in ignored
        if column.counts and not unread:
            found = attribute_of(votes, column.position)
            yield Attribute(column.label, found.values, np.repeat(found.codes, weights))
