"""Give each column of opinions its scale: from the options, the map, its header, or the answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fairslate.core.column_map import UPPER_HALF, MappedColumn
from fairslate.core.text import counted
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.shapes.columns import Column, missing_codes
from fairslate.scenarios.readers.shapes.direction import labelled_direction, rises_by_custom
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.scales import (
    AGREEMENT,
    VOTES,
    Scale,
    approving_from,
    mapped_scale,
    split_labels,
    stated_scale,
)
from fairslate.scenarios.readers.tables import quote

#: So many answers at one value, with none above it, are the end of a scale and not a thinning tail.
_CLIFF, _CLIFF_ONE_BELOW = 5, 15


def scales_of(layout: Layout, options: ReadOptions) -> dict[Column, Scale]:
    """The scale of each column of votes or ratings. A guess that cannot be trusted is left in the layout."""
    kinds = {column: kind for column, kind in layout.kinds.items() if kind in ("votes", "rating")}
    # A long table has one column of numbers, where a stray one is as likely a slip as a code.
    missing = {} if layout.vote else missing_codes([*kinds, *layout.attributes])
    missing |= {
        c: split_labels(entry.missing) for c, entry in layout.given.items() if entry.missing or entry.scale
    }
    layout.missing = missing
    scales: dict[Column, Scale] = {}
    for column, kind in kinds.items():
        if options.scale and kind == "rating":
            scales[column] = stated_scale(options.scale)
        elif column in layout.given and (scale := mapped_scale(layout.given[column])):
            scales[column] = scale
        elif column.labelled_scale:
            scales[column] = Scale(1, len(column.labelled_scale), words=column.labelled_scale)
        elif column.kind == "agreement" and kind == "rating":
            scales[column] = AGREEMENT
        elif column.kind == "yes/no" or (kind == "votes" and column.kind != "grade") or not layout.graded:
            scales[column] = VOTES
        elif column.stated_ends and not layout.vote:
            scales[column] = Scale(*column.stated_ends)
    numbers = {c: c.numbers(missing.get(c, ())) for c in kinds if c not in scales}
    # A scale that one header states is likely that of its neighbours too.
    stated = (c for c, scale in scales.items() if numbers and scale.span[:2] == c.stated_ends)
    numbers |= {c: c.numbers(missing.get(c, ())) + Counter(c.stated_ends) for c in stated}
    scales = _from_answers(numbers, layout) | scales
    scales = {c: replace(s, missing=missing.get(c, ())) for c, s in scales.items() if c in layout.kinds}
    scales = _direct(_allow_slips(scales, layout), layout, options)
    for column, scale in scales.items():
        entry = layout.given.get(column)
        if options.approving is not None and kinds[column] == "rating" and scale.named != "votes":
            level = replace(scale, reverse=False).level(str(options.approving))
            scale = approving_from(scale, f"[[--approving {options.approving}]]", level)
        elif entry and _approves(entry):
            given = f"[[--columns]]: {quote(entry.approves)}, which approves {quote(column.label)},"
            scale = approving_from(scale, given, scale.level(entry.approves))
        scales[column] = scale
    return scales


def _approves(entry: MappedColumn | None) -> bool:
    return entry is not None and entry.approves.casefold() not in ("", UPPER_HALF)


def _allow_slips(scales: dict[Column, Scale], layout: Layout) -> dict[Column, Scale]:
    """An answer off a column's scale is no vote. A column with many of those is a plain question instead.

    Columns that the user named are left as they are, so that reading one stops at such an answer.
    """
    for column, scale in list(scales.items()):
        strays = {cell: count for cell, count in column.tally.items() if scale.level(cell) is None}
        if not strays or layout.vote or column in layout.chosen:
            continue
        share, first = sum(strays.values()) / column.tally.total(), next(iter(strays))
        # The rows of a grid and words of agreement leave no doubt of the scale, whatever else is offered.
        sure = (column.stem and len(column.tally) - len(strays) > 1) or column.kind == "agreement"
        if share <= (0.5 if sure else 0.1) and (sure or max(strays.values()) == 1 or share <= 0.01):
            line = column.table.lines[column.table.texts(column.position).index(first)]
            scales[column] = replace(scale, missing=(*scale.missing, *strays))
            layout.doubts[column] = (
                f"{counted(sum(strays.values()), 'answer is', 'answers are')} not on the scale and gave no "
                f"vote, such as {quote(first, 30)} on line {line}"
            )
        else:
            del scales[column]
            layout.keep_as_question(column, f"{quote(first, 30)} is no point of a known scale")
    return scales


def _direct(scales: dict[Column, Scale], layout: Layout, options: ReadOptions) -> dict[Column, Scale]:
    """Turn each scale so that high levels approve, and list in the layout those that cannot be told.

    `flip_votes` answers for bare numbers. Only in a table without any does it overrule custom, as for votes
    in which -1 agrees. It never overrules words, labels or the map.
    """
    customary = []
    for column, scale in scales.items():
        entry = layout.given.get(column)
        stated = entry and entry.scale and not options.scale
        if scale.words or column.kind in ("agreement", "yes/no") or (stated and not scale.named):
            continue
        if direction := -1 if column in layout.places else labelled_direction(column, scale):
            scales[column] = replace(scale, reverse=direction < 0)
        elif (
            rises_by_custom(column, scale)
            or not column.counts
            or options.approving is not None
            or _approves(entry)
        ):
            customary.append(column)
        else:
            layout.bare.add(column)
    if options.flip_votes is not None:
        for column in layout.bare or customary:
            scales[column] = replace(scales[column], reverse=options.flip_votes)
        layout.bare = set()
    return scales


def _from_answers(numbers: dict[Column, Counter[int]], layout: Layout) -> dict[Column, Scale]:
    """Columns share the widest scale in use, unless their answers pile up against a narrower one's end."""
    ends = {column: _scale_from(sorted(given)) for column, given in numbers.items() if given}
    if not ends:
        return dict.fromkeys(numbers, AGREEMENT)
    scales: dict[Column, Scale] = {}
    rest = list(ends)
    while rest:
        top = max(ends[column][1] for column in rest)
        widest = [column for column in rest if ends[column][1] == top]
        grids = {column.stem for column in widest} - {""}
        own = {
            high
            for high in {ends[column][1] for column in rest} - {top}
            if _is_an_end(high, top, [numbers[c] for c in rest if ends[c][1] == high and c.stem not in grids])
        }
        narrower = [c for c in rest if ends[c][1] <= max(own, default=-100) and c.stem not in grids]
        shared = [column for column in rest if column not in narrower]
        # Scales that run below 0 have another midpoint than those that do not.
        bipolar = [c for c in shared if ends[c][0] < 0 or (c.kind == "sign" and -1 in numbers[c])]
        if bipolar and top > 1 + max(-ends[column][0] for column in bipolar):
            shared = [column for column in shared if column not in bipolar or column in widest]
        given = sorted({number for column in shared for number in numbers[column] if number <= top})
        low, high = _scale_from(given)
        scale = Scale(0, 100) if high > 50 and low >= 0 and not layout.vote else Scale(low, high)
        scales |= dict.fromkeys(shared, scale)
        if scale.span[:2] in ((0, 5), (0, 7)):  # Without the 0, these have another midpoint.
            zero = {column.stem or column for column in shared if 0 in numbers[column]}
            ones = [column for column in shared if (column.stem or column) not in zero]
            if sum(numbers[column][1] for column in ones) >= 2 * _CLIFF:
                scales |= dict.fromkeys(ones, Scale(1, high))
        rest = [column for column in rest if column not in shared]
        for column in () if layout.vote else shared:
            _doubt(column, ends[column][1], scale, len(shared) == 1 and bool(narrower), layout)
    return dict.fromkeys(numbers, next(iter(scales.values()))) | scales


def _is_an_end(high: int, top: int, columns: Sequence[Counter[int]]) -> bool:
    given: Counter[int] = sum(columns, Counter())
    if top > 20:
        return high <= 10 and len(given) > 1
    whole = all(given[value] for value in range(1, high))
    return high >= 4 and whole and given[high] >= (_CLIFF if top - high > 1 else _CLIFF_ONE_BELOW)


def _doubt(column: Column, top: int, scale: Scale, alone: bool, layout: Layout) -> None:
    """Keep as a plain question a column whose numbers, which reach `top`, do not fit those beside it."""
    if column in layout.chosen or column.battery or column.stated_ends:
        return
    short = top + 2 <= scale.highest <= 10
    if alone and scale.highest not in (5, 7, 10, 100):
        layout.keep_as_question(column, f"it runs from {scale.text}, unlike the ratings, and may be a count")
    elif short and column.tally.total() >= 30 and not layout.asked_for_ratings:
        layout.keep_as_question(column, f"its numbers stop well short of the others' {scale.highest}")
    elif short and column.tally.total() >= 10:
        layout.doubts[column] = f"read on the scale of {scale.text}, though nobody came near its top"


def _scale_from(given: list[int]) -> tuple[int, int]:
    """The scale that the distinct ratings suggest. Stray numbers such as 55 fall outside it."""
    small = [rating for rating in given if abs(rating) <= 10]
    large = set(given) - set(small)
    if len(small) > 1 and len(large) <= 3 and min(map(abs, large), default=99) > 50:
        given = small
    if len(given) > 3 and given[-1] - given[-2] > 3 and given[-2] - given[0] < len(given):
        given = given[:-1]
    if given[0] < 0 and given[0] + given[-1] <= 1:
        reach = max(-given[0], given[-1])
        return -reach, reach
    # A lone -1 under a scale of 1 to 5 is a code for "no answer", not the other half of the scale.
    if given[0] < -1 and len([rating for rating in given if rating < 0]) > 1:
        return -given[-1], given[-1]
    given = [rating for rating in given if rating >= 0]
    return min(1, given[0], given[-1] - 1), max(1, given[-1])
