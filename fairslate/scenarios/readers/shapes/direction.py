"""Which end of a numbered scale approves. It is read from the file or asked, and never assumed."""

from collections.abc import Mapping

from fairslate.core.column_map import HOW_TO_EDIT, OpenQuestion
from fairslate.scenarios.readers.shapes import headers
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.scales import Scale
from fairslate.scenarios.readers.tables import parse_number, quote
from fairslate.scenarios.readers.vocabulary import is_unseen, is_unsure, leaning, number_in, stars_in


def labelled_direction(column: Column, scale: Scale) -> int:
    """1 if the labels in a column's cells or header say that high numbers approve, -1 if low ones, or 0."""
    labels = [
        (number, cell)
        for cell in {*column.tally, *column.value_labels}
        if (number := number_in(cell)) is not None and parse_number(cell) is None
    ]
    labels += [(int(number), label.strip()) for number, label in headers.STATED_LABEL.findall(column.header)]
    middle = (scale.lowest + scale.highest) / 2
    slope = sum(
        leaning(label) * (number - middle)
        for number, label in labels
        if scale.lowest <= number <= scale.highest and not (is_unseen(label) or is_unsure(label))
    )
    return (slope > 0) - (slope < 0)


def rises_by_custom(column: Column, scale: Scale) -> bool:
    """Whether high numbers approve on any such scale: stars, a slider from 0, or a scale with a sign."""
    slider = scale.lowest == 0 and (scale.highest >= 10 or scale.highest == 1)
    # Under any header, 1 and 2 are as likely yes and no as no and yes.
    stars = scale.highest > 2 and (headers.STARS.search(column.header) or any(map(stars_in, column.counts)))
    return scale.lowest < 0 or slider or bool(stars)


def ask_direction(bare: Mapping[Column, Scale]) -> OpenQuestion:
    """The stop for ratings that are bare numbers, with an example from the file."""
    column = min(bare, key=lambda column: column.position)
    low, high = bare[column].lowest, bare[column].highest
    given = column.numbers(bare[column].missing)
    spread = ", ".join(
        f"{given[number]:,} gave {number}" for number in (min(given, default=low), max(given, default=high))
    )
    others = f" So {'does 1 more column' if len(bare) == 2 else f'do {len(bare) - 1:,} more columns'}."
    found = (
        f"{quote(column.label, 80)} holds numbers from {low} to {high} ({spread}), and nothing in the file "
        f"says which end approves.{others * (len(bare) > 1)}"
    )
    return OpenQuestion(
        f"{column.table.name}: {found} Use [[--no-flip-votes]] if {high} approves, or [[--flip-votes]] if "
        f"{low} does. If the columns differ, give each its scale: {HOW_TO_EDIT}.",
        f"{found} Which number means agreement, or the best rating?",
        {str(high): {"flip_votes": False}, str(low): {"flip_votes": True}},
    )
