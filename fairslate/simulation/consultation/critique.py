"""One round of critique and revision in a simulation: people object, the moderator revises, groups vote."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairslate.agents.revision import Objection, Revision, query_group
from fairslate.core.arrays import Group
from fairslate.core.scenario import ENOUGH_VOTES
from fairslate.simulation.consultation.generating import Queries, statement_of
from fairslate.simulation.consultation.personae import OBJECTED
from fairslate.simulation.consultation.town import Town


def revise_slate(model: Town, people: Group, queries: Queries, rng: np.random.Generator) -> list[Revision]:
    """Each attempt on the published slate, with its outcome. Only the `people` present take part."""
    moderator, attempts = model.moderator, []
    for attempt in moderator.seats_to_revise(people, model.design.moderator.revises):
        # Half of a small query is kept for members who did not object.
        most = min(model.design.moderator.critics, max(1, (queries.size or len(people)) // 2))
        attempt = replace(
            attempt, objections=_hear_objections(model, attempt, attempt.members[:most].tolist())
        )
        if attempt.objections:
            moderator.generative_queries += 1
            if found := queries.generation(attempt).generate(query_group(attempt, queries.size, rng)):
                attempt = replace(attempt, statement=model.post_generated(found))
                _put_to_the_vote(model, attempt, people, rng)
        attempts.append(attempt)
    return moderator.settle_revisions(attempts)


def _hear_objections(model: Town, attempt: Revision, critics: Sequence[int]) -> tuple[Objection, ...]:
    if model.voice is None:
        named = ((who, model.participants[who].object(attempt.draft)) for who in critics)
        objections = [Objection(who, idea.text, statement_of(idea)) for who, idea in named if idea]
    else:
        # A model that is told to object always will, even for someone who agrees.
        critics = [who for who in critics if not model.participants[who].approves(attempt.draft)]
        texts = model.voice.objections(model, critics, attempt.draft)
        objections = [Objection(who, text) for who, text in zip(critics, texts, strict=True) if text]
    for each in objections:
        model.memories.add(each.critic, each.text, OBJECTED)
    return tuple(objections)


def _put_to_the_vote(model: Town, attempt: Revision, people: Group, rng: np.random.Generator) -> None:
    """The group votes afresh on both texts. As many others vote on the revision, to show whose it is."""
    assert attempt.statement is not None
    members, both = attempt.members, [int(attempt.draft.id), int(attempt.statement.id)]
    others = rng.permutation(np.setdiff1d(np.intersect1d(people, model.record.voters()), members))
    others = others[: max(len(members), ENOUGH_VOTES)]
    agents = [model.participants[who] for who in (*members.tolist(), *others.tolist())]
    model.collect_votes(agents, [both] * len(members) + [both[1:]] * len(others))
