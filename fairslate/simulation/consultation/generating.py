"""The generative queries of a simulated moderator: who answers them, and with what faults.

A statement that comes from here carries its `Idea` as its content.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairslate.agents.processes.sampled import sample_bound
from fairslate.core.arrays import Group
from fairslate.core.errors import InputError
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle
from fairslate.core.statement import Statement
from fairslate.oracles.wrappers import Noisy, Sampled, Weak
from fairslate.scenarios.synthetic.camps import OpinionSpace
from fairslate.scenarios.synthetic.population import Catalogue, Idea
from fairslate.simulation.consultation.design import Design
from fairslate.simulation.consultation.truth import Truth

_STARTS, _MOST_WEIGHED = 24, 2000


def statement_of(idea: Idea) -> Statement:
    return Statement(str(idea.key), idea.text, "generated", content=idea)


@dataclass(frozen=True)
class Author:
    """Answers from true opinions, with what has not been posted yet.

    It is exact on a world and on a list of statements. In an opinion space it climbs from some members'
    positions, and on any other topic it picks the best of their drafts.
    """

    truth: Truth
    rng: np.random.Generator

    def approval(self, statement: Statement, participants: Group) -> np.ndarray:
        return self.truth.appeal(statement.content, participants) > 0

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        truth = self.truth
        if truth.population.world is not None:
            return self._from_world(participants, [*truth.ideas, *(each.content for each in excluded)])
        said = truth.said | {each.content.key for each in excluded}
        ideas = [idea for idea in self._candidates(participants, said) if idea and idea.key not in said]
        supports = [np.count_nonzero(truth.appeal(idea, participants) > 0) for idea in ideas]
        return statement_of(ideas[int(np.argmax(supports))]) if any(supports) else None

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

    def _from_world(self, participants: Group, taken: Sequence[Idea]) -> Statement | None:
        population = self.truth.population
        assert population.world is not None and isinstance(population.topic, Catalogue)
        found = population.world.generate(participants, [idea.source for idea in taken if idea.source])
        if found is None:
            return None
        if listed := next((idea for idea in population.topic.ideas if idea.source == found), None):
            return statement_of(listed)
        approvers = population.world.approval(found, np.arange(population.n)) >= APPROVES
        idea = self.truth.idea_approved_by(approvers, found.text, self.rng)
        return statement_of(replace(idea, source=found)) if approvers.any() else None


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


def generation_oracles(
    design: Design, truth: Truth, rng: np.random.Generator, writer: Any = None
) -> tuple[ApprovalOracle, GenerativeOracle]:
    """The author, or a language model's `writer`, behind the faults that the design asks for."""
    faults, author = design.generation, Author(truth, rng)
    moves = design.influence.rule != "none" or design.influence.slate_pull
    if moves and (writer is not None or truth.population.world is not None):
        raise InputError(
            "Approval of what a world or a language model writes is fixed, so opinions cannot move. "
            "Drop [influence], or moderator.generates."
        )
    if writer is not None and faults.strength < 1:
        raise InputError("generation.strength weakens an exact oracle. With [[--llm]], leave it out.")
    generator: GenerativeOracle = Weak(writer or author, author, faults.strength, rng)
    if faults.noise:
        generator = Misreading(generator, faults.noise, truth.population.n, rng)
    size = faults.sample_size or design.moderator.sample_size
    if faults.vc_dimension is not None:
        size = sample_bound(design.moderator.k, faults.vc_dimension, faults.delta, faults.constant)
    if sizes := [each for each in (size, faults.limit) if each]:
        generator = Sampled(generator, min(sizes), rng)
    return Noisy(author, faults.noise / 2, faults.noise / 2, seed=design.seed), generator
