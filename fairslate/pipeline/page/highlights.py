"""What most people agree on and where they divide, by real votes."""

from collections.abc import Mapping

import numpy as np

from fairslate.analysis.slates.division import pick_distinct
from fairslate.analysis.slates.result import Result
from fairslate.pipeline.page.listing import Row

_AGREED, _DIVIDED = 3, 2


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
    """The statements with the surest majorities or, if none has one, those that come closest."""
    pool = result.pool
    own = [rows[statement.id] for statement in pool.statements]
    shares, voted = np.array([row.share for row in own]), np.array([row.votes.total > 0 for row in own], bool)
    merit = np.array([*map(surely_agreed, own)])
    if result.scenario.sampled and pool.doubt is not None:
        merit = pool.shares - pool.doubt  # A handful of votes cannot rank statements.
    eligible = shares > 0.5 if (shares > 0.5).any() else voted
    found = pick_distinct(pool, merit, eligible, _AGREED, (), [row.topic for row in own])
    return sorted((own[each] for each in found), key=lambda row: -row.share)


def most_divided(result: Result, rows: Mapping[str, Row]) -> list[Row]:
    """Those that most of one camp backs and most of another does not. Failing that, the most even splits."""
    pool, division = result.pool, result.division
    own = [rows[statement.id] for statement in pool.statements]
    topics, found = [row.topic for row in own], []
    if division:
        gap = np.sqrt(division.shares @ np.square(division.rates - division.shares @ division.rates))
        real = division.counts
        split = division.speaks_for.any(axis=0) & (real.share.min(axis=0) < 0.5) & real.total.all(axis=0)
        found = pick_distinct(pool, gap - division.doubts.max(axis=0), split, _DIVIDED, (), topics)
    merit = np.array([*map(dispute, own)])
    return [own[each] for each in found or pick_distinct(pool, merit, merit > 0.15, _DIVIDED, (), topics)]
