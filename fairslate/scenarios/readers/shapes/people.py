"""Whose row each row is, and the attributes that a table gives people."""

from dataclasses import replace

import numpy as np

from fairslate.core.arrays import Floats
from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario
from fairslate.scenarios.readers.attributes import attribute_of, spread
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.questions import wording_of
from fairslate.scenarios.readers.tables import Labels, parse_number, plain_id, quote


def read_people(layout: Layout) -> Labels:
    """The participants in order of appearance. Without an id column, each row is a person, from "1"."""
    table, column = layout.table, layout.participant
    if column is None:
        return Labels([str(row + 1) for row in range(len(table))], np.arange(len(table), dtype=np.int32))
    if layout.vote:
        table.ids(column.position)  # A vote must say whose it is.
    people = table.labels(column.position, str.casefold if layout.anonymise else plain_id)
    if "" in people.values:
        # An official, a guest or a deleted account has no id, and each such row is a person of its own.
        names = [people.values[code] or f"row-{row + 1}" for row, code in enumerate(people.codes.tolist())]
        places = {name: place for place, name in enumerate(dict.fromkeys(names))}
        people = Labels(list(places), np.array([places[name] for name in names], np.int32))
    if layout.statements and len(people.values) < len(table):
        row = int(np.argmax(people.codes != np.arange(len(table))))
        raise InputError(
            f"{table.where(row, column.position)}: this participant already has a row "
            f"({table.lines[people.codes[row]]}). Delete one of the two or, if every row is a different "
            f"person, use [[--ignore-column {quote(column.header or str(column.position + 1))}]]."
        )
    return people


def read_attributes(layout: Layout, people: Labels) -> tuple[Attribute, ...]:
    """The attribute columns. One that differs between a person's rows moves to the layout's ignored ones."""
    attributes = []
    for column in list(layout.attributes):
        each = attribute_of(layout.table, column.position, layout.missing.get(column, ()))
        known = each.codes >= 0
        codes = spread(each.codes[known], people.codes[known], len(people.values))
        if (codes[people.codes[known]] == each.codes[known]).all():
            attributes.append(Attribute(wording_of(column, layout), each.values, codes))
        else:
            layout.attributes.remove(column)
            layout.ignored.append(column)
    return tuple(attributes)


def read_weights(layout: Layout, people: Labels) -> Floats | None:
    """Each person's survey weight, with NaN where the cell holds no number."""
    if layout.weight is None:
        return None
    cells = layout.table.labels(layout.weight.position, lambda cell: cell.replace(",", "."))
    weights = np.full(len(people.values), np.nan)
    weights[people.codes] = np.array(list(map(parse_number, cells.values)), float)[cells.codes]
    return weights


def anonymise(scenario: Scenario) -> Scenario:
    """The scenario with its participants numbered from "1", wherever their ids appear."""
    number = {name: str(position + 1) for position, name in enumerate(scenario.participants)}
    ratings = scenario.ratings
    if ratings is not None:
        explanations = {(number[who], on): text for (who, on), text in ratings.explanations.items()}
        ratings = replace(ratings, explanations=explanations)
    return replace(
        scenario,
        participants=tuple(number.values()),
        statements=tuple(replace(s, author=s.author and number[s.author]) for s in scenario.statements),
        answers=tuple(replace(answer, participant=number[answer.participant]) for answer in scenario.answers),
        ratings=ratings,
    )
