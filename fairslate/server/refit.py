"""Make what can be made of the votes so far. This runs in another process, so that voting never waits."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from fairslate.agents.search.clusters import free_clusters
from fairslate.analysis.slates.result import Result
from fairslate.core.arrays import Group
from fairslate.core.errors import InputError
from fairslate.core.scenario import ENOUGH_VOTES, Scenario
from fairslate.report.language import Language
from fairslate.server import history
from fairslate.server.downloads import report_of
from fairslate.server.records import count_set_aside, read_postings, read_settings, read_votes
from fairslate.server.scenario import TooFewVotes, final_round_of, result_of, verdict_of
from fairslate.server.standing import Outcome, place_people, ruling_of, standing_of
from fairslate.server.store import snapshot

_SHOWN_TO_A_WRITER, _FEWEST_UNSPOKEN = 150, 5


@dataclass(frozen=True, eq=False)
class Unspoken:
    """Groups of people whom nothing on the slate speaks for, in a sample that also holds some others."""

    sample: Scenario
    groups: Sequence[Group]


@dataclass(frozen=True, eq=False)
class Fit:
    """A count of one edition of the consultation, and what follows from it.

    Attributes:
        own: for each person who was counted, the statement that stands for them, if any.
        on_trial: the statements with too few votes to compete.
        audiences: for a statement by someone whom nothing stands for, the people most like them.
        closed: whether this is the result that is kept, with its `report` and its `verdict` as pages.
    """

    edition: int
    outcome: Outcome = field(default_factory=Outcome)
    own: Mapping[int, int | None] = field(default_factory=dict)
    on_trial: Sequence[int] = ()
    audiences: Mapping[int, frozenset[int]] = field(default_factory=dict)
    unspoken: Unspoken | None = None
    closed: bool = False
    report: bytes | None = None
    verdict: bytes | None = None


def refit(path: Path, language: Language) -> Fit:
    """Count the votes of the present round, in the store at this path. `language` is the report's."""
    with snapshot(path) as db:
        settings = read_settings(db)
        outcome = Outcome(
            at=history.now(),
            erasures=settings.erasures,
            set_aside=sum(count_set_aside(db).values()),
            recounted=bool(history.read_recounts(db)),
        )
        fit = Fit(settings.edition, outcome, closed=settings.status == "closed")
        return (_count_final_round if settings.final else _count_main_round)(db, fit, language)


def _count_final_round(db: sqlite3.Connection, fit: Fit, language: Language) -> Fit:
    voted = final_round_of(db)
    verification = verdict_of(db, voted)
    ruling = ruling_of(verification, voted)
    fit = replace(fit, outcome=fit.outcome.model_copy(update={"ruling": ruling}))
    if not fit.closed:
        return fit
    try:
        report = report_of(result_of(db, language), verification)
    except InputError:  # The slate came from a run's folder, or the main round's votes have been erased.
        report = None
    return replace(fit, report=report, verdict=verification.to_html().encode())


def _count_main_round(db: sqlite3.Connection, fit: Fit, language: Language) -> Fit:
    new = [p for p in read_postings(db).values() if p.status != "rejected" and p.votes.total < ENOUGH_VOTES]
    fit = replace(fit, on_trial=[posting.id for posting in new if posting.status == "shown"])
    try:
        result = result_of(db, language)
    except TooFewVotes:
        return fit
    standing = standing_of(result, read_votes(db, [int(entry.id) for entry in result.slate]))
    own = place_people(result)
    fit = replace(fit, outcome=fit.outcome.model_copy(update={"standing": standing}), own=own)
    if fit.closed:
        return replace(fit, report=report_of(result))
    denied = set(db.execute("SELECT person, statement FROM endorsements WHERE NOT yes"))
    unheard = {who for who, statement in own.items() if statement is None or (who, statement) in denied}
    audiences = {p.id: _find_alike(result, p.author) for p in new if p.author and p.author in unheard}
    return replace(fit, audiences=audiences, unspoken=_find_unspoken(result))


def _find_alike(result: Result, person: int) -> frozenset[int]:
    """The people who vote most like this one: as many as it takes to earn a seat."""
    pool = result.pool
    assert pool.positions is not None
    positions = pool.positions(np.arange(pool.n))
    distances = np.square(positions - positions[pool.participants.index(str(person))]).sum(axis=1)
    nearest = np.argsort(distances)[: pool.quota(result.k).needed()]
    return frozenset(int(pool.participants[position]) for position in nearest.tolist())


def _find_unspoken(result: Result) -> Unspoken | None:
    pool, rng = result.pool, np.random.default_rng(result.n)
    best = pool.levels(pool.columns_of(result.seating.statements)).max(axis=0, initial=0)
    unspoken, others = (
        rng.permutation(np.flatnonzero(flags))[:_SHOWN_TO_A_WRITER] for flags in (best < 2, best >= 2)
    )
    if len(unspoken) < _FEWEST_UNSPOKEN:
        return None
    assert pool.positions is not None
    cluster = free_clusters(pool.positions(unspoken), 1 + (len(unspoken) >= 4 * _FEWEST_UNSPOKEN), rng)
    groups = [np.flatnonzero(cluster == each) for each in np.unique(cluster)]
    return Unspoken(result.scenario.among(np.concatenate([unspoken, others])), groups)
