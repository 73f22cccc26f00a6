"""Critique and revision in a run: proxies object to the weakest seats, and the writer revises them."""

from dataclasses import replace

import numpy as np

from fairslate.agents.procedure import Procedure
from fairslate.agents.revision import (
    Objection,
    Revision,
    decide_revisions,
    keeps_promises,
    query_group,
    weakest_seats,
)
from fairslate.core.pool import Pool
from fairslate.core.queries import APPROVES
from fairslate.core.slate import Slate
from fairslate.core.weights import whole
from fairslate.oracles.generative.assembly import ModelOracles
from fairslate.oracles.generative.critics import CRITICS, write_objections
from fairslate.oracles.generative.writer import ChatWriter


def revise_slate(oracles: ModelOracles, procedure: Procedure) -> tuple[Slate | None, list[Revision]]:
    """The slate after revision, and each attempt.

    The slate is None if a losing revision shows it to break the process's promise: it must be chosen afresh.
    """
    rng = np.random.default_rng([oracles.seed, 3])
    slate = procedure.choose(_pool(oracles), oracles.seed)
    seats = [
        each for each in weakest_seats(slate, _pool(oracles), rng) if each.draft.id not in procedure.pins
    ]
    attempts = [_revise(each, oracles, rng) for each in seats[: oracles.options.revises]]
    slate, decided = decide_revisions(attempts, slate, _pool(oracles), procedure.promises)
    return slate if keeps_promises(slate, _pool(oracles), procedure.promises) else None, decided


def _pool(oracles: ModelOracles) -> Pool:
    return replace(oracles.oracle.growing.pool, weights=whole(oracles.scenario.weights))


def _revise(attempt: Revision, oracles: ModelOracles, rng: np.random.Generator) -> Revision:
    oracle, writer, least_served = oracles.oracle, oracles.writer, attempt.members[:CRITICS]
    # A model that is told to object always will, even for someone who agrees.
    critics = least_served[oracle.approval(attempt.draft, least_served) < APPROVES].tolist()
    assert isinstance(writer, ChatWriter)
    personae = [oracles.scenario.persona(who).limit_to(oracles.options.persona) for who in critics]
    texts = write_objections(writer.client, personae, attempt.draft, oracle.relevance, writer.language)
    objections = tuple(Objection(who, text) for who, text in zip(critics, texts, strict=True) if text)
    attempt = replace(attempt, objections=objections)
    if not objections:
        return attempt
    drafts = writer.revise(
        query_group(attempt, None, rng), attempt.draft.text, [each.text for each in objections]
    )
    for statement in oracle.statements_of(drafts):
        if statement != attempt.draft:
            oracle.admit(statement)
            return replace(attempt, statement=statement)
    return attempt
