"""A simulated person's private persona: their real answers, their outlook, and what they have heard."""

from collections import defaultdict, deque
from dataclasses import replace

import numpy as np

from fairslate.core.arrays import Flags
from fairslate.core.persona import Answer, Persona
from fairslate.core.votes import AGREE
from fairslate.scenarios.synthetic.camps import stance_at
from fairslate.scenarios.synthetic.population import Catalogue
from fairslate.simulation.consultation.influence import Ties
from fairslate.simulation.consultation.town import Town

HEARD, OBJECTED = "What have you heard from others?", "What did you object?"
_FAVOURITES, _REMEMBERED = 3, 4


class Memories:
    """The last few things that each person has heard, or has said in an objection."""

    def __init__(self) -> None:
        self._kept: defaultdict[int, deque[tuple[str, str]]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))

    def add(self, person: int, text: str, question: str) -> None:
        if text and (text, question) not in self._kept[person]:
            self._kept[person].append((text, question))

    def of(self, person: int) -> list[tuple[str, str]]:
        return list(self._kept.get(person, ()))


def persona_of(model: Town, person: int) -> Persona:
    """The public persona, with what only the person and their own proxy know."""
    population, persona = model.population, model.scenario_data.persona(person)
    if person >= population.n:
        return persona
    if population.respondents is not None:
        real = population.respondents.scenario.persona(person)
        # A vote cast here is the later one, and replaces the file's.
        voted = {opinion.statement.text for opinion in persona.opinions}
        earlier = tuple(
            replace(each, statement=replace(each.statement, id=f"file-{each.statement.id}"))
            for each in real.opinions
            if each.statement.text not in voted
        )
        authored = tuple(replace(each, id=f"file-{each.id}") for each in real.authored)
        persona = replace(real, opinions=earlier + persona.opinions, authored=authored + persona.authored)
    said = [(text, "") for text in _outlook(model, person) if text] + model.memories.of(person)
    return replace(
        persona, answers=(*persona.answers, *(Answer(persona.participant, *each) for each in said))
    )


def _outlook(model: Town, person: int) -> list[str]:
    """A made-up person's opinion in words."""
    population, opinion = model.population, model.truth.opinions[person]
    view = population.views.get(model.participants[person].camp, "")
    if population.axes:
        return [f"I want {stance_at(opinion, population.axes)}.", view]
    if isinstance(topic := population.topic, Catalogue) and population.respondents is None:
        favourites = np.argsort(-topic.keenness(opinion), kind="stable")[:_FAVOURITES]
        return [*(topic.ideas[j].text for j in favourites), view]
    return [view]


def hear_neighbours(model: Town, ties: Ties, open_ties: Flags, rng: np.random.Generator) -> None:
    """Each person hears one neighbour, who repeats their objection or a statement that they agreed with."""
    order = rng.permutation(np.flatnonzero(open_ties))
    listeners, first = np.unique(ties.listener[order], return_index=True)
    for listener, speaker in zip(listeners.tolist(), ties.speaker[order[first]].tolist(), strict=True):
        words = [text for text, question in model.memories.of(speaker) if question == OBJECTED]
        words = words or [
            model.record.statements[j].text for j in np.flatnonzero(model.record.votes[speaker] == AGREE)
        ]
        if words:
            model.memories.add(listener, words[rng.integers(len(words))], HEARD)
