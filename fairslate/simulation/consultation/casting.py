"""Make the participants' agents: their group's rates, and the parts that bad actors play."""

from dataclasses import fields, replace

import mesa
import numpy as np

from fairslate.agents.acting import ActingParticipant, FakeAccount, Flooder, Rates, Withholder
from fairslate.core.errors import InputError
from fairslate.core.names import unknown
from fairslate.scenarios.synthetic.population import Population
from fairslate.simulation.consultation.design import BehaviourDesign, Design


def fake_accounts(design: Design, population: Population) -> int:
    fakes = design.bad_actors.fakes
    return round(fakes.share * population.n) if fakes else 0


def subclass_of(base: type, choice: object, setting: str) -> type:
    """The standard class for a name, or else the user's subclass of it."""
    if isinstance(choice, str):
        return base
    if not (isinstance(choice, type) and issubclass(choice, base)):
        raise InputError(f"{setting} must be a subclass of fairslate.{base.__name__}, not {choice!r}.")
    return choice


def cast(
    model: mesa.Model, design: Design, population: Population, rng: np.random.Generator
) -> list[ActingParticipant]:
    """An agent for each person, and then one for each fake account."""
    bad = design.bad_actors
    for name, actor in bad:
        if actor is not None and actor.camp not in population.camp_names:
            raise unknown(f"camp in bad_actors.{name}.camp:", actor.camp, population.camp_names)
    sincere = subclass_of(ActingParticipant, design.behaviour.participant, "behaviour.participant")
    flooder = _most_typical(population, bad.flood.camp) if bad.flood and bad.flood.copies else None
    withholds = np.zeros(population.n, np.bool_)
    if bad.withhold:
        withholds = population.members(bad.withhold.camp) & (rng.random(population.n) < bad.withhold.share)

    classes = np.full(population.n, sincere, object)
    for group, habits in design.behaviour.groups.items():
        if habits.participant is not None:
            kind = subclass_of(ActingParticipant, habits.participant, f"behaviour.groups.{group}.participant")
            classes[population.members(group, "behaviour.groups")] = kind

    agents: list[ActingParticipant] = []
    for index, rates in enumerate(_rates(design.behaviour, population)):
        if bad.flood and index == flooder:
            agents.append(Flooder(model, index, rates, bad.flood.copies))
        elif bad.withhold and withholds[index]:
            agents.append(Withholder(model, index, rates, bad.withhold.popular))
        else:
            agents.append(classes[index](model, index, rates))
    if bad.fakes:
        for index in range(population.n, population.n + fake_accounts(design, population)):
            agents.append(FakeAccount(model, index, bad.fakes.camp))
    return agents


def _rates(design: BehaviourDesign, population: Population) -> list[Rates]:
    """Everyone's rates. Where groups overlap, the one listed later wins."""
    usual = Rates(**{field.name: getattr(design, field.name) for field in fields(Rates)})
    kinds, kind = [usual], np.zeros(population.n, np.intp)
    for group, habits in design.groups.items():
        members = population.members(group, "behaviour.groups")
        present, renumbered = np.unique(kind[members], return_inverse=True)
        kind[members] = len(kinds) + renumbered
        kinds += [
            replace(kinds[old], **habits.model_dump(exclude_none=True, exclude={"participant"}))
            for old in present
        ]
    return [kinds[each] for each in kind.tolist()]


def _most_typical(population: Population, camp: str) -> int | None:
    members = np.flatnonzero(population.members(camp))
    if not len(members):
        return None
    opinions = population.opinions[members]
    return int(members[np.linalg.norm(opinions - opinions.mean(axis=0), axis=1).argmin()])
