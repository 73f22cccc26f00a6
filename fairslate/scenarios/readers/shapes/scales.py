"""A column's scale: what each answer is worth, what approves, and how the column map spells it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fairslate.core.column_map import HOW_TO_EDIT, UPPER_HALF, MappedColumn
from fairslate.core.errors import InputError
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.tables import quote
from fairslate.scenarios.readers.vocabulary import (
    BLANK,
    is_unseen,
    is_unsure,
    meaning,
    number_in,
    parse_vote,
    spelling,
)

_RANGE = re.compile(r"\s*([+-]?\d{1,3})\s*(?:-|–|\.\.|:|,|to)\s*([+-]?\d{1,3})\s*")
_REVERSED = ", reversed"


@dataclass(frozen=True)
class Scale:
    """Levels from `lowest` to `highest`, counted after any reversal.

    Cells are numbers, unless the scale is `named` ("votes" or "agreement") or lists its own `words`.
    """

    lowest: int
    highest: int
    named: str = ""
    words: tuple[str, ...] = ()
    reverse: bool = False
    missing: tuple[str, ...] = ()
    threshold: int | None = None

    @property
    def approving(self) -> int:
        return (self.lowest + self.highest) // 2 + 1 if self.threshold is None else self.threshold

    @property
    def span(self) -> tuple[int, int, int]:
        return self.lowest, self.highest, self.approving

    @cached_property
    def _levels(self) -> dict[str, int]:
        own = {spelling(word): level for level, word in enumerate(self.words, self.lowest)}
        return own | dict.fromkeys(map(spelling, self.missing), BLANK)

    def level(self, cell: str) -> int | None:
        """None for a cell that is not on the scale."""
        level = self._levels.get(spelling(cell))
        if level is None and self.named == "votes":
            level = parse_vote(cell)
        elif level is None and (is_unseen(cell) or (not self.named and is_unsure(cell))):
            level = BLANK
        elif level is None and not self.words:
            family, grade = meaning(cell) or ("", 0)
            worded = grade + 3 if family == "agreement" and (self.named or self.span[:2] == (1, 5)) else None
            level = worded if self.named and worded else number_in(cell)
            level = worded if level is None else level
        if level is None or level == BLANK:
            return level
        if not self.lowest <= level <= self.highest:
            return None
        return self.lowest + self.highest - level if self.reverse else level

    def read(self, column: Column) -> NDArray[np.int8]:
        """Each row's level, with BLANK for no answer."""
        settle = f"put its scale or missing codes right: {HOW_TO_EDIT}"
        for cell in column.tally if not (self.named or self.words) else ():
            if number_in(cell) is not None and self.level(cell) is None:
                row = column.table.texts(column.position).index(cell)
                raise InputError(
                    f"{column.table.where(row, column.position)}: {quote(cell)} is outside the scale of "
                    f"{self.lowest} to {self.highest}. Correct it, use [[--scale LOW]]-HIGH, or {settle}."
                )
        expected = f"a rating on the scale {quote(self.text, 200)}. Correct it, or {settle}"
        if self.named:
            expected = (
                "a vote. Write 1, 0 or -1; agree, pass or disagree; yes or no; or leave the cell empty. For "
                "graded ratings, use [[--shape ratings]]. For other words, list them as the scale: "
                f"{HOW_TO_EDIT}"
            )
        return column.table.convert(column.position, self.level, np.int8, expected)

    @property
    def text(self) -> str:
        """From the worst answer to the best."""
        if self.named:
            return self.named + _REVERSED * self.reverse
        ends = self.words or (str(self.lowest), str(self.highest))
        return (" | " if self.words else " to ").join(ends[::-1] if self.reverse else ends)

    def described(self, entry: MappedColumn) -> MappedColumn:
        raw = self.lowest + self.highest - self.approving if self.reverse else self.approving
        least = self.words[raw - self.lowest] if self.words else str(raw)
        approval = f"{least} or {'better' if self.words else 'less' if self.reverse else 'more'}"
        if self.named and self.threshold is None:
            approval = "disagree, no or -1" if self.reverse else "agree, yes or 1"
            approval = approval if self.named == "votes" else approval.partition(",")[0]
        approves = UPPER_HALF if self.threshold is None else least
        missing = " | ".join(self.missing)
        return replace(entry, scale=self.text, approves=approves, missing=missing, approval=approval)

    def on(self, common: Scale, levels: NDArray[np.int8]) -> NDArray[np.int8]:
        """Levels on another scale, which has a midpoint. Each side is stretched by itself."""
        middle, half = common.approving - 1, (common.highest - common.lowest) // 2
        neutral = min(-(-(self.lowest + self.highest) // 2), self.approving)
        own = np.arange(self.lowest, self.highest + 1)
        above = np.ceil(half * (own - self.approving + 1) / (self.highest - self.approving + 1))
        below = np.ceil(half * (neutral - own) / (neutral - self.lowest))
        table = np.full(256, BLANK, np.int8)
        table[own] = middle + np.maximum(above, 0) - np.maximum(below, 0)
        return table[levels]


VOTES, AGREEMENT = Scale(-1, 1, "votes"), Scale(1, 5, "agreement")


def split_labels(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split("|"))))


def mapped_scale(entry: MappedColumn) -> Scale | None:
    """The scale that a line of the map states, if it states one."""
    name, words = entry.scale.casefold().removesuffix(_REVERSED), split_labels(entry.scale)
    if not name or (name == "votes" and entry.kind == "rating"):
        return None
    if name in ("votes", "agreement"):
        return replace(VOTES if name == "votes" else AGREEMENT, reverse=entry.scale.endswith(_REVERSED))
    if 2 <= len(words) == len(set(map(spelling, words))) <= 100:
        return Scale(1, len(words), words=words)
    ends = [int(end) for end in found.groups()] if (found := _RANGE.fullmatch(name)) else [0, 0]
    if not -100 <= min(ends) < max(ends) <= 100:
        raise InputError(
            f"[[--columns]]: {quote(entry.scale)} is no scale for {quote(entry.header)}. Write it from "
            "worst to best, as in '1 to 5', '5 to 1' or 'Poor | Fair | Good'."
        )
    return Scale(min(ends), max(ends), reverse=ends[0] > ends[1])


def stated_scale(scale: str | tuple[int, int]) -> Scale:
    match = _RANGE.fullmatch(scale if isinstance(scale, str) else ":".join(map(str, np.ravel(scale))))
    if not match or not -100 <= int(match[1]) < int(match[2]) <= 100:
        raise InputError(
            f"[[--scale]] {scale} is not a scale. Give the lowest and highest rating, from -100 to 100, as "
            "in [[--scale 1-5]]. If low ratings approve, add [[--flip-votes]]."
        )
    return Scale(int(match[1]), int(match[2]))


def approving_from(scale: Scale, given: str, level: int | None) -> Scale:
    if level is None or level <= scale.lowest:
        raise InputError(
            f"{given} must be a rating from {scale.lowest + 1} to {scale.highest}, since the scale is "
            f"{scale.text}. If the scale is wrong, use [[--scale]]."
        )
    return replace(scale, threshold=level)
