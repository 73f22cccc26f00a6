"""Make what can be made of the votes so far. This runs in another process, so that voting never waits."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import mesa
import numpy as np

from fairslate.agents.acting_moderator import ActingModerator
from fairslate.agents.belief import Belief, VoteReader
from fairslate.agents.procedure import Procedure
from fairslate.agents.record import PublicRecord
from fairslate.agents.routing import at_random
from fairslate.agents.search.clusters import free_clusters
from fairslate.analysis.verification.ballot import BallotEntry
from fairslate.analysis.verification.returns import Returns
from fairslate.analysis.verification.verdict import Verification, verify_returns
from fairslate.core.arrays import Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.scenario import ENOUGH_VOTES, Scenario, Source
from fairslate.core.votes import UNSEEN
from fairslate.pipeline.assess import assess
from fairslate.pipeline.choose import Choice
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions
from fairslate.scenarios.census import is_census
from fairslate.scenarios.readers.selection import DEFAULT_MIN_VOTES
from fairslate.server.export import ballot_name
from fairslate.server.records import (
    Posting,
    SiteSettings,
    StoredVotes,
    read_postings,
    read_settings,
    read_votes,
)
from fairslate.server.scenario import result_of
from fairslate.server.standing import Standing, standing_of
from fairslate.server.store import snapshot
from fairslate.simulation.consultation.predictors import FittedVotes

#: The votes that someone is likely to cast between two refits, and the most that are lined up for them.
_ATTENTION, _LINED_UP = 4, 60
#: People whom the moderator does not know yet share this many queues.
_STRANGERS = 256
_PEOPLE_AT_ONCE, _SHOWN_TO_A_WRITER, _FEWEST_UNSPOKEN = 2000, 150, 5


@dataclass(frozen=True, eq=False)
class Unspoken:
    """Groups of people whom nothing on the slate speaks for, in a sample that also holds some others."""

    sample: Scenario
    groups: Sequence[Group]


@dataclass(frozen=True, eq=False)
class Fit:
    """`queues` has statement ids, the most useful first, for each person in `rows` and then strangers."""

    standing: Standing | None = None
    verdict: Verification | None = None
    queues: Integers = field(default_factory=lambda: np.empty((_STRANGERS, 0), np.int32))
    rows: Mapping[int, int] = field(default_factory=dict)
    unspoken: Unspoken | None = None
    on_trial: Sequence[int] = ()

    def queue(self, person: int, luck: int) -> list[int]:
        return self.queues[self.rows.get(person, len(self.rows) + luck % _STRANGERS)].tolist()


def refit(path: Path) -> Fit:
    with snapshot(path) as db:
        settings = read_settings(db)
        shown = [p for p in read_postings(db).values() if p.final == settings.final and p.status == "shown"]
        cast = read_votes(db, [posting.id for posting in shown])
        if settings.final:
            return Fit(verdict=_verdict(settings, shown, cast))
        if settings.status != "open":
            return Fit(_settle_slate(db, cast))
    on_trial = [posting.id for posting in shown if posting.votes.total < ENOUGH_VOTES]
    return replace(_moderate(settings.k, shown, cast), on_trial=on_trial) if shown else Fit()


def _settle_slate(db: sqlite3.Connection, cast: StoredVotes) -> Standing | None:
    """Once voting stops, the pages show the very slate of the report, which comes from a longer search."""
    try:
        result = result_of(db)
    except InputError:  # Too few votes for a slate.
        return None
    return standing_of(result, {entry.id: int(entry.id) for entry in result.slate}, cast, settled=True)


def _matrix(people: Integers, postings: Sequence[Posting], cast: StoredVotes) -> Integers:
    ids = np.array([posting.id for posting in postings])
    cast = cast.where(np.isin(cast.person, people) & np.isin(cast.statement, ids))
    matrix = np.full((len(people), len(ids)), UNSEEN, np.int8)
    order = np.argsort(ids)
    columns = order[np.searchsorted(ids, cast.statement, sorter=order)]
    matrix[np.searchsorted(people, cast.person), columns] = cast.value
    return matrix


def _moderate(k: int, shown: Sequence[Posting], cast: StoredVotes) -> Fit:
    """As in `run`, those who barely voted are not placed, and census statements win no seats."""
    voters, counts = np.unique(cast.person, return_counts=True)
    people = voters[counts >= min(DEFAULT_MIN_VOTES, len(shown))]
    postings = [posting for posting in shown if not is_census(posting.text)]
    if not postings:
        return Fit()
    record = PublicRecord(len(people) + _STRANGERS)
    for posting in postings:
        record.post(posting.text, generated=posting.origin == "generated")
    record.votes[: len(people)] = _matrix(people, postings, cast)
    moderator = ActingModerator(
        mesa.Model(rng=len(cast.value)),
        Procedure(k, thorough=False),
        record,
        VoteReader(FittedVotes()),
        at_random,
    )
    moderator.publish()
    ids = np.array([posting.id for posting in postings], np.int32)
    fit = Fit(
        queues=ids[_queues(moderator)], rows=dict(zip(people.tolist(), range(len(people)), strict=True))
    )
    if (belief := moderator.belief) is None or not belief.seats:
        return fit
    scenario = Scenario(
        [str(person) for person in people[belief.voters].tolist()],
        [posting.statement(str(number)) for number, posting in enumerate(postings)],
        votes=record.votes_of(belief.voters),
        source=Source(participants_left_out=len(voters) - len(belief.voters)),
    ).without_too_new()
    pool = replace(belief.pool, participants=scenario.participants)
    result = assess(Evidence(scenario, pool), Choice(belief.slate), RunOptions(moderator.procedure))
    numbers = {str(number): posting.id for number, posting in enumerate(postings)}
    standing = standing_of(result, numbers, cast, settled=False)
    return replace(fit, standing=standing, unspoken=_unspoken(scenario, belief))


def _queues(moderator: ActingModerator) -> Integers:
    """The routing's priorities as an order, for each account."""
    record, accounts = moderator.record, np.arange(len(moderator.record.votes))
    priority = moderator.routing(record, moderator.belief, accounts, _ATTENTION, moderator.model.rng)
    priority[record.votes != UNSEEN] = -np.inf
    blocks = np.array_split(priority, -(-len(accounts) // _PEOPLE_AT_ONCE))
    return np.concatenate([np.argsort(-block)[:, :_LINED_UP].astype(np.int16) for block in blocks])


def _unspoken(scenario: Scenario, belief: Belief) -> Unspoken | None:
    pool, rng = belief.pool, np.random.default_rng(scenario.n)
    best = pool.levels(pool.columns_of(belief.slate.statements)).max(axis=0)
    unspoken, others = (
        rng.permutation(np.flatnonzero(flags))[:_SHOWN_TO_A_WRITER] for flags in (best < 2, best >= 2)
    )
    if len(unspoken) < _FEWEST_UNSPOKEN:
        return None
    assert pool.positions is not None
    cluster = free_clusters(pool.positions(unspoken), 1 + (len(unspoken) >= 4 * _FEWEST_UNSPOKEN), rng)
    groups = [np.flatnonzero(cluster == each) for each in np.unique(cluster)]
    return Unspoken(scenario.among(np.concatenate([unspoken, others])), groups)


def _verdict(settings: SiteSettings, shown: Sequence[Posting], cast: StoredVotes) -> Verification:
    ballot = settings.seated_ballot()
    known = {entry.id: entry for entry in ballot.statements}
    postings = sorted(shown, key=lambda posting: posting.ballot_id not in settings.seats)
    entries = [
        known.get(p.ballot_id or "") or BallotEntry(id=ballot_name(p), text=p.text, role="other")
        for p in postings
    ]
    people = np.unique(cast.person)
    write_ins = frozenset(entry.id for entry in entries if entry.role == "other")
    returns = Returns(
        list(map(str, people.tolist())), entries, write_ins, _matrix(people, postings, cast), ()
    )
    return verify_returns(ballot, returns)
