"""Each round of a consultation as a scenario, straight from the store, and what the pipeline makes of it."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.agents.search.equal_groups import seat_equally
from fairslate.analysis.slates.result import Result
from fairslate.analysis.verification.returns import Returns, read_returns
from fairslate.analysis.verification.verdict import Verification, verify_returns
from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario, Source
from fairslate.core.statement import Statement
from fairslate.core.text import counted
from fairslate.core.votes import Votes
from fairslate.pipeline.assess import assess
from fairslate.pipeline.choose import Choice
from fairslate.pipeline.evidence.kinds import gather_evidence
from fairslate.pipeline.naming import with_candidates
from fairslate.pipeline.options import RunOptions
from fairslate.pipeline.steps import run_steps
from fairslate.privacy.masking import mask_scenario
from fairslate.report.language import Language, Sentence
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.selection import select
from fairslate.server import history
from fairslate.server.closing import read_closing
from fairslate.server.records import Posting, read_answers, read_postings, read_settings, read_votes


class TooFewVotes(InputError):
    """There is no slate yet."""


def _too_few(k: int) -> TooFewVotes:
    return TooFewVotes(
        f"There are too few votes for a slate. At least {counted(k, 'person', 'people')} must each vote on "
        "seven statements, or on all of them if there are fewer."
    )


def main_postings(db: sqlite3.Connection) -> list[Posting]:
    """The main round's statements, without those that still wait for approval."""
    return [p for p in read_postings(db).values() if not p.final and p.status != "waiting"]


def name_final_postings(db: sqlite3.Connection) -> dict[int, str]:
    """The name by which `verify` knows each statement of the final round, by its id in the store."""
    return {
        id: f"#{p.ballot_id}" if p.ballot_id and " " not in p.ballot_id else p.text
        for id, p in read_postings(db).items()
        if p.final and p.status == "shown"
    }


def _gather_votes(
    db: sqlite3.Connection, statements: Mapping[int, Statement], shown: Sequence[int]
) -> Scenario | None:
    """These statements, by ascending id, with whoever voted on those `shown`. None if nobody did."""
    cast = read_votes(db, list(shown))
    people, rows = np.unique(cast.person, return_inverse=True)
    if not len(people):
        return None
    columns = np.searchsorted(list(statements), cast.statement)
    votes = Votes.of(len(people), len(statements), rows, columns, cast.value)
    return Scenario(tuple(map(str, people.tolist())), tuple(statements.values()), votes=votes)


def scenario_of(db: sqlite3.Connection) -> Scenario:
    """The main round as `run` reads its export, with the answers to the organiser as attributes."""
    settings, postings, answers = read_settings(db), main_postings(db), read_answers(db)
    shown = [p.id for p in postings if p.status == "shown"]
    if (voted := _gather_votes(db, {p.id: p.statement() for p in postings}, shown)) is None:
        raise _too_few(settings.k)
    attributes = tuple(
        Attribute.of(q.text, (q.choices.get(answers.get((int(who), q.id), 0)) for who in voted.participants))
        for q in settings.questions
    )
    notes, warnings = history.read_notes(db), history.read_warnings(db)
    source = Source(settings.question, settings.description, notes=notes, warnings=warnings)
    rejected = frozenset(str(p.id) for p in postings if p.status != "shown")
    everything = RawInput(replace(voted, attributes=attributes, source=source), rejected)
    try:
        scenario = select(everything, "The consultation", ReadOptions())
    except InputError as error:
        raise _too_few(settings.k) from error
    if scenario.n < settings.k or not scenario.statements:
        raise _too_few(settings.k)
    return mask_scenario(scenario)


def result_of(db: sqlite3.Connection, language: Language | None = None) -> Result:
    """The main round's slate, as `run` would choose it. One that is closed or on a ballot stays as it was."""
    settings, closed = read_settings(db), read_closing(db)
    scenario, options = scenario_of(db), RunOptions(Procedure(settings.k), language=language)
    result, held = run_steps(scenario, options), settings.seats
    if closed and closed.standing:
        held = {str(seat.statement): seat.seats for seat in closed.standing.seats}
    if not held or held == {entry.id: entry.seats for entry in result.slate}:
        return result
    evidence = gather_evidence(with_candidates(scenario, list(held)), options)
    seats = [evidence.pool.columns[id] for id in Counter(held).elements()]
    slate, bjr = seat_equally(evidence.pool, seats, settings.k)
    warning = Sentence(
        "Some votes were erased or set aside after this slate was chosen. The slate is kept as it was, and "
        "its figures come from the votes that remain."
    )
    return assess(replace(evidence, warnings=(warning, *evidence.warnings)), Choice(slate), options, bjr)


def final_round_of(db: sqlite3.Connection) -> Scenario | None:
    """None if nobody has voted in it."""
    names = name_final_postings(db)
    return _gather_votes(db, {id: Statement(name, name) for id, name in names.items()}, list(names))


def verdict_of(db: sqlite3.Connection, voted: Scenario | None) -> Verification:
    """The verdict on what `final_round_of` gave, by the steps that `verify` takes on its export."""
    ballot = read_settings(db).seated_ballot()
    if voted is None:
        slate = [entry for entry in ballot.statements if entry.role == "slate"]
        returns = Returns([], slate, frozenset(), np.empty((0, len(slate)), np.int8), ())
    else:
        returns = read_returns(select(RawInput(voted), "The final round", ReadOptions(min_votes=0)), ballot)
    return verify_returns(ballot, replace(returns, notes=(*history.read_warnings(db), *returns.notes)))
