"""Graded ratings: their scale, and the lowest rating that approves."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import Log
from fairslate.scenarios.readers.tables import Table, quoted
from fairslate.scenarios.readers.vocabulary import UNSEEN, is_unseen, meaning

_SCALE = re.compile(r"\s*([+-]?\d{1,3})\s*(?:-|–|\.\.|:|,|to)\s*([+-]?\d{1,3})\s*")
_WORDED_MIDDLE = 3


@dataclass(frozen=True)
class Scale:
    lowest: int
    highest: int
    approving: int


def read_ratings(
    table: Table, columns: int | Sequence[int], options: ReadOptions, log: Log
) -> tuple[NDArray[np.int8], Scale]:
    """One column of ratings or a block of them, with ``UNSEEN`` for empty. Agreement in words is 1 to 5."""
    ratings = table.convert(
        columns, _rating, np.int8, "a rating. Write a whole number from -100 to 100, or leave the cell empty"
    )
    given = np.unique(ratings[ratings != UNSEEN]).tolist()
    if not given:
        raise InputError(f"{table.name} has no usable ratings: every one is empty.")
    worded = any((meaning(cell) or ("",))[0] == "agreement" for cell in table.distinct(columns))
    lowest, highest = _stated(options.scale) if options.scale else (1, 5) if worded else _observed(given)
    outside = (ratings != UNSEEN) & ((ratings < lowest) | (ratings > highest))
    if outside.any():
        row, offset = divmod(int(outside.argmax()), np.size(columns))
        column = int(np.ravel(columns)[offset])
        raise InputError(
            f"{table.where(row, column)}: {quoted(table.cell(row, column))} is outside the scale of "
            f"{lowest} to {highest}. Empty the cell if it stands for no answer, or state the scale with "
            "--scale LOW-HIGH."
        )
    if (lowest, highest) == (1, 2) and options.approving is None and options.flip_votes is None:
        raise InputError(
            f"{table.name} has only the ratings 1 and 2, and either could mean yes. Use --approving 2 if 2 "
            "does, or --flip-votes if 1 does."
        )
    scale = Scale(lowest, highest, _approving(options.approving, lowest, highest))
    if options.flip_votes:
        ratings = np.where(ratings == UNSEEN, UNSEEN, lowest + highest - ratings.astype(np.int16)).astype(
            np.int8
        )
    log.guess("scale", f"{lowest} to {highest}" + (", reversed" if options.flip_votes else ""))
    log.guess("lowest approving rating", str(scale.approving))
    log.note(
        f"Ratings run from {lowest} to {highest}{' once reversed' if options.flip_votes else ''}, and "
        f"{scale.approving} or more counts as approval (--scale and --approving change this)."
    )
    return ratings, scale


def _rating(cell: str) -> int | None:
    if is_unseen(cell):
        return UNSEEN
    family, value = meaning(cell) or (None, 0)
    return value if family == "number" else value + _WORDED_MIDDLE if family == "agreement" else None


def _stated(scale: str | tuple[int, int]) -> tuple[int, int]:
    match = _SCALE.fullmatch(scale if isinstance(scale, str) else ":".join(map(str, np.ravel(scale))))
    if not match or not -100 <= int(match[1]) < int(match[2]) <= 100:
        raise InputError(
            f"--scale {scale} is not a scale. Give the lowest and highest rating, from -100 to 100, as in "
            "--scale 1-5. If low ratings approve, add --flip-votes."
        )
    return int(match[1]), int(match[2])


def _observed(given: list[int]) -> tuple[int, int]:
    """The scale that the distinct ratings suggest. Codes such as 99 for "no answer" fall outside it."""
    small = [rating for rating in given if abs(rating) <= 10]
    if (
        len(small) > 1
        and len(given) - len(small) <= 3
        and min(map(abs, set(given) - set(small)), default=99) > 50
    ):
        given = small
    if len(given) > 3 and given[-1] - given[-2] > 3 and given[-2] - given[0] < len(given):
        given = given[:-1]
    if given[0] < 0 and given[0] + given[-1] <= 1:
        reach = max(-given[0], given[-1])
        return -reach, reach
    # A lone -1 under a scale of 1 to 5 is a code for "no answer", not the other half of the scale.
    given = [rating for rating in given if rating >= 0]
    return min(1, given[0], given[-1] - 1), max(1, given[-1])


def _approving(given: str | int | None, lowest: int, highest: int) -> int:
    if given is None:
        return (lowest + highest) // 2 + 1
    rating = _rating(str(given))
    if rating is None or not lowest < rating <= highest:
        raise InputError(
            f"--approving {given} must be a rating from {lowest + 1} to {highest}, since the scale is "
            f"{lowest} to {highest}. If the scale is wrong, use --scale."
        )
    return rating
