"""The main round of a consultation as a scenario, straight from the store."""

import sqlite3

import numpy as np

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.slates.result import Result
from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario, Source
from fairslate.core.votes import Votes
from fairslate.pipeline.options import RunOptions
from fairslate.pipeline.steps import run_steps
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.selection import select
from fairslate.server.records import read_postings, read_settings, read_votes


def scenario_of(db: sqlite3.Connection) -> Scenario:
    """Those who voted on statements that are shown, with their answers to the organiser as attributes."""
    settings = read_settings(db)
    postings = [p for p in read_postings(db).values() if not p.final and p.status != "waiting"]
    cast = read_votes(db, [p.id for p in postings if p.status == "shown"])
    people, rows = np.unique(cast.person, return_inverse=True)
    if not len(people):
        raise InputError("Nobody has voted yet.")
    columns = np.searchsorted([p.id for p in postings], cast.statement)
    answers = {(person, question): answer for person, question, answer in db.execute("SELECT * FROM answers")}
    everything = Scenario(
        tuple(map(str, people.tolist())),
        tuple(p.statement(str(p.id)) for p in postings),
        votes=Votes.of(len(people), len(postings), rows, columns, cast.value),
        attributes=tuple(
            Attribute.of(question, (answers.get((person, question)) for person in people.tolist()))
            for question in settings.questions
        ),
        source=Source(settings.question, settings.description),
    )
    rejected = frozenset(str(p.id) for p in postings if p.status != "shown")
    return select(RawInput(everything, rejected), "The consultation", ReadOptions())


def result_of(db: sqlite3.Connection) -> Result:
    """The slate of the votes so far, as `run` would choose and assess it."""
    scenario, k = scenario_of(db), read_settings(db).k
    check_seats(k, scenario.n)
    return run_steps(scenario, RunOptions(Procedure(k)))
