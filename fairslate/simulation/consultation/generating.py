"""The generative queries of a simulated moderator: who answers them, and with what faults.

A statement that comes from here carries its `Idea` as its content.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairslate.agents.processes.sampled import sample_bound
from fairslate.agents.revision import Revision
from fairslate.core.arrays import Group
from fairslate.core.errors import InputError
from fairslate.core.pool import evenly
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle
from fairslate.core.statement import Statement
from fairslate.oracles.proxies.votes.pools import PLATITUDE_PENALTY
from fairslate.oracles.wrappers import Noisy, Sampled, Weak
from fairslate.scenarios.synthetic.camps import OpinionSpace
from fairslate.scenarios.synthetic.population import Catalogue, Idea
from fairslate.simulation.consultation.design import Design
from fairslate.simulation.consultation.truth import Truth

_STARTS, _MOST_WEIGHED, _PARTS = 24, 2000, 6


def statement_of(idea: Idea) -> Statement:
    return Statement(str(idea.key), idea.text, "generated", content=idea)


@dataclass(frozen=True)
class Author:
    """Answers from true opinions, with what has not been posted yet.

    It is exact on a list of statements, and on a world until opinions move. In an opinion space it climbs
    from some members' positions, and on any other topic it picks the best of their drafts. When it is
    `revising`, it weighs what the critics named too, and discounts what everyone else likes as much.
    """

    truth: Truth
    rng: np.random.Generator
    revising: Revision | None = None

    def approval(self, statement: Statement, participants: Group) -> np.ndarray:
        return self.truth.appeal(statement.content, participants) > 0

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        truth = self.truth
        said = truth.said | {each.content.key for each in excluded}
        if truth.population.world is None:
            found = self._candidates(participants, said)
        else:
            # A world knows people as they began, so for people who have moved it gives several answers.
            moved = truth.opinions is not truth.population.opinions
            parts = [self.rng.permutation(participants)[:_STARTS] for _ in range(_PARTS * moved)]
            taken = [*truth.ideas, *(each.content for each in excluded)]
            found = [self._from_world(np.sort(part), taken) for part in (participants, *parts)]
        objections = self.revising.objections if self.revising else ()
        named = [each.preferred.content for each in objections if each.preferred]
        ideas = [idea for idea in (*named, *found) if idea and idea.key not in said]
        supports = np.array([np.mean(truth.appeal(idea, participants) > 0) for idea in ideas])
        if not supports.any():
            return None
        if self.revising:
            everyone = evenly(truth.population.n, _MOST_WEIGHED)
            supports -= PLATITUDE_PENALTY * np.array(
                [np.mean(truth.appeal(idea, everyone) > 0) for idea in ideas]
            )
        return statement_of(ideas[int(supports.argmax())])

    def _candidates(self, participants: Group, said: set[int]) -> Sequence[Idea | None]:
        topic = self.truth.population.topic
        if isinstance(topic, Catalogue):
            return topic.ideas
        opinions = self.truth.opinions[self.rng.permutation(participants)[:_MOST_WEIGHED]]
        if not isinstance(topic, OpinionSpace):
            return [topic.draft(opinion, said, self.rng) for opinion in opinions[:_STARTS]]
        places = opinions[:_STARTS]
        for _ in range(5):
            near = np.linalg.norm(places[:, None] - opinions, axis=2) <= topic.reach
            places = near @ opinions / near.sum(axis=1, keepdims=True)
        plain = replace(topic, platitudes=0)
        return [replace(plain.draft(place, said, self.rng), reach=topic.reach) for place in places]

    def _from_world(self, participants: Group, taken: Sequence[Idea]) -> Idea | None:
        population = self.truth.population
        assert population.world is not None and isinstance(population.topic, Catalogue)
        found = population.world.generate(participants, [idea.source for idea in taken if idea.source])
        if found is None:
            return None
        if listed := next((idea for idea in population.topic.ideas if idea.source == found), None):
            return listed
        approvers = population.world.approval(found, np.arange(population.n)) >= APPROVES
        idea = self.truth.idea_approved_by(approvers, found.text, self.rng, population.opinions)
        return replace(idea, source=found) if approvers.any() else None


@dataclass(frozen=True)
class Misreading:
    """Each person in a query is, with chance `noise`, mistaken for someone picked at random."""

    generator: GenerativeOracle
    noise: float
    n: int
    rng: np.random.Generator

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        wrong = self.rng.random(len(participants)) < self.noise
        seen = np.where(wrong, self.rng.integers(self.n, size=len(participants)), participants)
        return self.generator.generate(np.unique(seen), excluded, rank)


class Queries:
    """The author, or a language model's `writer`, behind the faults that the design asks for.

    `size` is the most people that one generative query may see.
    """

    def __init__(self, design: Design, truth: Truth, rng: np.random.Generator, writer: Any = None) -> None:
        self._faults = faults = design.generation
        if writer is not None and faults.strength < 1:
            raise InputError("generation.strength weakens an exact oracle. With [[--llm]], leave it out.")
        self._author, self._rng = Author(truth, rng), rng
        self._writer = writer or self._author
        size = faults.sample_size or design.moderator.sample_size
        if faults.vc_dimension is not None:
            size = sample_bound(design.moderator.k, faults.vc_dimension, faults.delta, faults.constant)
        self.size = min(filter(None, (size, faults.limit)), default=None)
        self.approval: ApprovalOracle = Noisy(
            self._author, faults.noise / 2, faults.noise / 2, seed=design.seed
        )

    def generation(self, revising: Revision | None = None) -> GenerativeOracle:
        """The generative query, for a new statement or to revise a draft in the light of its objections."""
        faults, writer = self._faults, replace(self._writer, revising=revising)
        generator: GenerativeOracle = Weak(writer, self._author, faults.strength, self._rng)
        if faults.noise:
            generator = Misreading(generator, faults.noise, self._author.truth.population.n, self._rng)
        return Sampled(generator, self.size, self._rng) if self.size else generator
