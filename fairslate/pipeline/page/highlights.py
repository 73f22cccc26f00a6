"""What most people agree on and where they divide, by real votes."""

from collections.abc import Mapping

import numpy as np

from fairslate.analysis.slates.division import pick_distinct
from fairslate.analysis.slates.result import Result
from fairslate.pipeline.page.listing import Row

#: "Most people agree" takes this share of a statement's real votes.
MOST = 0.6
_LISTED = 3


def surely_agreed(row: Row) -> float:
    """The share that agrees, with few votes counted against it."""
    return _lower(row.share, row.votes.total)


def dispute(row: Row) -> float:
    """The share of the smaller side, with few votes counted against it."""
    against = row.votes.disagree / max(1, row.votes.disagree + row.votes.passed) * (1 - row.share)
    return _lower(min(row.share, against), row.votes.total)


def _lower(share: float, votes: int) -> float:
    share = (share * votes + 1) / (votes + 2)
    return share - 2 * (share * (1 - share) / (votes + 2)) ** 0.5


def most_agreed(result: Result, rows: Mapping[str, Row]) -> list[Row]:
    """Those with the most agrees, and then the surest shares that have a majority of every camp."""
    pool, division = result.pool, result.division
    own = [rows[statement.id] for statement in pool.statements]
    popular = np.array([row.share >= MOST for row in own])
    everywhere = popular & (division.rates.min(axis=0) >= 0.5 if division else True)
    topics = [row.topic for row in own]
    if (
        result.scenario.sampled and pool.doubt is not None
    ):  # A handful of votes cannot rank statements, so the predictions do.
        return [
            own[each]
            for each in pick_distinct(pool, pool.shares - pool.doubt, everywhere, _LISTED + 1, (), topics)
        ]
    first = pick_distinct(pool, np.array([row.share * row.votes.total for row in own]), popular, _LISTED)
    surest = pick_distinct(pool, np.array([*map(surely_agreed, own)]), everywhere, _LISTED - 1, first, topics)
    return [own[each] for each in first + surest]


def most_divided(result: Result, rows: Mapping[str, Row]) -> list[Row]:
    """Those that part the camps most surely or, with no camps, that split people most evenly."""
    pool, division = result.pool, result.division
    own = [rows[statement.id] for statement in pool.statements]
    if division:
        gap = np.sqrt(division.shares @ np.square(division.rates - division.shares @ division.rates))
        merit, split = (
            gap - division.doubts.max(axis=0),
            division.speaks_for.any(axis=0) & (division.rates.min(axis=0) < 0.5),
        )
        shown = [column for camp in range(len(division.shares)) for column in division.platform(camp, 1)]
    else:
        merit = np.array([*map(dispute, own)])
        split, shown = merit > 0.15, []
    return [
        own[each]
        for each in pick_distinct(
            pool, merit, split, _LISTED - bool(division), shown, [row.topic for row in own]
        )
    ]
