"""A survey as counts of which answers occur together.

Counts can be subtracted, so a person or a fold is taken out exactly, without refitting.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fairslate.core.errors import InputError
from fairslate.core.questionnaire import Respondent, Survey, SurveyQuestion
from fairslate.text.tfidf import unit_rows

Ints = NDArray[np.intp]
Floats = NDArray[np.floating]

# The tallies then take up to 3 GB. All of OpinionQA needs about 6,500.
MAX_CELLS = 20_000
_MAX_ATTRIBUTE_VALUES = 20
_BANDS = 5
#: Places on an axis are whole numbers up to this. float32 then sums 460,000 people exactly.
STEPS = 6
# Above this share of cells filled, dense products are quicker than sparse ones.
_DENSE = 0.05


class ChoiceLayout:
    """Numbers every item (a question or an attribute) and every cell (one of an item's choices).

    An axis is a line to place people on: a question's scale, or having one value of an attribute.
    """

    def __init__(self, questions: Sequence[SurveyQuestion], respondents: Sequence[Respondent]) -> None:
        self.questions = {question.id: item for item, question in enumerate(questions)}
        levels = _attribute_levels(respondents)
        sizes = [len(question.choices) for question in questions]
        sizes += [max(level.values()) + 1 for level in levels.values()]
        self.size: Ints = np.array(sizes, dtype=np.intp)
        self.start: Ints = np.cumsum(self.size) - self.size
        self.item: Ints = np.repeat(np.arange(len(sizes)), sizes)
        if len(self.item) > MAX_CELLS:
            raise InputError(
                f"The questions have {len(self.item):,} choices in all, and a method that learns from "
                f"other respondents takes at most {MAX_CELLS:,}. Split the survey by topic."
            )
        self._attribute_cells = {
            (name, value): int(self.start[len(questions) + offset]) + index
            for offset, (name, level) in enumerate(levels.items())
            for value, index in level.items()
        }
        self.is_attribute = np.arange(len(sizes)) >= len(questions)
        spare = len(self.item) - sum(sizes[: len(questions)])
        places = np.array([place for q in questions for place in q.scale] + [None] * spare, dtype=float)
        self.on_scale = ~np.isnan(places)
        self.place = np.nan_to_num(places)
        self.to_place, self.to_placed = self._axes(len(questions), spare)
        # Cells share a label when the same choice sits in the same list of choices.
        labels: dict[object, int] = {}
        keys = [(q.choices, index) for q in questions for index in range(len(q.choices))]
        self.label: Ints = np.array([labels.setdefault(key, len(labels)) for key in [*keys, *range(spare)]])
        words = unit_rows([question.text for question in questions]).astype(np.float32)
        self.alike: Floats = (words @ words.T).toarray()

    def _axes(self, questions: int, spare: int) -> tuple[sparse.csr_array, sparse.csr_array]:
        """From cells to axes: where a cell puts a person, and on which axes it puts them at all."""
        asked = len(self.item) - spare
        self.axis: Ints = np.concatenate([self.item[:asked], questions + np.arange(spare)])
        self._axis_item: Ints = np.concatenate([np.arange(questions), self.item[asked:]])
        self._value = np.round(STEPS * np.concatenate([self.place[:asked], np.ones(spare)]))
        self._counts = self.on_scale | self.is_attribute[self.item]
        cells, axes = np.arange(len(self.item)), np.arange(questions + spare)
        place = sparse.csr_array((self._value, (cells, self.axis)), (len(cells), len(axes)))
        items = sparse.csr_array((self._counts * 1.0, (cells, self.item)), (len(cells), len(self.size)))
        return place, items[:, self._axis_item]

    def places(self, cells: Ints) -> tuple[Floats, Floats]:
        """One person's place on every axis, and 1 on the axes where they have one."""
        place, placed = np.zeros(len(self._axis_item), np.float32), np.zeros(len(self.size), np.float32)
        place[self.axis[cells]] = self._value[cells]
        placed[self.item[cells]] = self._counts[cells]
        return place, placed[self._axis_item]

    def cells(self, items: Ints) -> Ints:
        """Every cell of these items, item by item."""
        sizes = self.size[items]
        return np.repeat(self.start[items] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())

    def answer_cells(self, answers: Mapping[str, int]) -> Ints:
        items = np.array([self.questions[id] for id in answers], dtype=np.intp)
        return self.start[items] + np.array(list(answers.values()), dtype=np.intp)

    def attribute_cells(self, attributes: Iterable[tuple[str, str]]) -> Ints:
        known = self._attribute_cells
        return np.array([known[pair] for pair in attributes if pair in known], dtype=np.intp)


def _attribute_levels(respondents: Sequence[Respondent]) -> dict[str, dict[str, int]]:
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for respondent in respondents:
        for name, value in respondent.attributes.items():
            values[name][value] += 1
    return {name: _levels(values[name]) for name in sorted(values)}


def _levels(counts: Counter[str]) -> dict[str, int]:
    if len(counts) > _MAX_ATTRIBUTE_VALUES and (bands := number_bands(counts)):
        order = {band: index for index, band in enumerate(dict.fromkeys(bands.values()))}
        return {value: order[band] for value, band in bands.items()}
    commonest = sorted(counts, key=lambda value: (-counts[value], value))
    return {value: min(index, _MAX_ATTRIBUTE_VALUES) for index, value in enumerate(commonest)}


def number_bands(counts: Mapping[str, int]) -> dict[str, str]:
    """Map numbers such as ages to five bands of about equal size; empty unless most values are numbers."""
    numbers = {}
    for value in counts:
        try:
            numbers[value] = float(value)
        except ValueError:
            continue
    if len(numbers) < 0.8 * len(counts):
        return {}
    total, seen = sum(counts[value] for value in numbers), 0
    members: defaultdict[int, list[str]] = defaultdict(list)
    for value in sorted(numbers, key=numbers.__getitem__):
        members[_BANDS * seen // total].append(value)
        seen += counts[value]
    bands = {value: f"{band[0]} to {band[-1]}" for band in members.values() for value in band}
    return bands | {value: value for value in sorted(counts) if value not in numbers}


class Tallies:
    """Sums over people, from which a group can be taken out and put back.

    `together[a, b]` people are in both cells. For pairs of axes (see `ChoiceLayout`), among those placed
    on both: `both` counts them, `sums` adds their places on the first, and `products` the products.
    Every term is a small whole number, so subtraction leaves no trace of a person.
    """

    def __init__(self, layout: ChoiceLayout, rows: sparse.csr_array) -> None:
        self._layout = layout
        cells, axes = layout.to_place.shape
        self.together = np.zeros((cells, cells), np.float32)
        self.both, self.sums, self.products = np.zeros((3, axes, axes), np.float32)
        self._add(self._terms(rows), 1)

    @contextmanager
    def without(self, rows: sparse.csr_array) -> Iterator[None]:
        """Leave some people out for a while. A copy would take longer than the work done on it."""
        terms = self._terms(rows)
        self._add(terms, -1)
        try:
            yield
        finally:
            self._add(terms, 1)

    def _terms(self, rows: sparse.csr_array) -> list[Any]:
        people, cells = rows.shape
        parts = [rows, rows @ self._layout.to_placed, rows @ self._layout.to_place]
        if rows.nnz > _DENSE * people * cells:
            parts = [part.toarray().astype(np.float32) for part in parts]
        chosen, placed, places = parts
        return [a.T @ b for a, b in ((chosen, chosen), (placed, placed), (places, placed), (places, places))]

    def _add(self, terms: list[Any], sign: int) -> None:
        for table, term in zip((self.together, self.both, self.sums, self.products), terms, strict=True):
            if sparse.issparse(term):
                entries = term.tocoo()
                table[entries.row, entries.col] += sign * entries.data
            else:
                table += sign * term
        self.single = self.together.diagonal().astype(float)
        self.by_label = np.bincount(self._layout.label, self.single)


def block(table: Floats, rows: Ints, columns: Ints) -> Floats:
    """`table[np.ix_(rows, columns)]`, by a flat lookup, which is quicker."""
    return table.reshape(-1).take(rows[:, None] * table.shape[1] + columns)


def people_by_cells(survey: Survey, layout: ChoiceLayout) -> sparse.csr_array:
    rows = [
        np.concatenate(
            [layout.answer_cells(person.answers), layout.attribute_cells(person.attributes.items())]
        )
        for person in survey.respondents
    ]
    cells = np.concatenate(rows)
    ends = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(cells), np.float32), cells, ends), (len(rows), len(layout.item)))
