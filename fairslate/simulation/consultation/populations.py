"""Turn the `[population]` table into people."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from fairslate.core import bits
from fairslate.core.errors import InputError
from fairslate.core.pool import Measure
from fairslate.core.scenario import Scenario
from fairslate.models import Client
from fairslate.oracles.proxies import ProxyContext
from fairslate.oracles.proxies.forecast import fill_votes
from fairslate.scenarios.bundled import town
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.synthetic import camps
from fairslate.scenarios.synthetic.population import Catalogue, Population, camp_name, cluster
from fairslate.scenarios.synthetic.respondents import hide_votes, respondents_of
from fairslate.scenarios.synthetic.twin import Original, as_votes
from fairslate.scenarios.synthetic.world import World, sample_statements, scenario_of
from fairslate.scenarios.synthetic.worlds import make_world
from fairslate.simulation.consultation.design import PopulationDesign
from fairslate.simulation.consultation.predictors import no_model


def build_population(
    design: PopulationDesign, rng: np.random.Generator, connect: Callable[[], Client] = no_model
) -> Population:
    """The user's own kind is a Population, or a function `(n, rng)` that returns one."""
    if isinstance(design.kind, str) and design.kind == "respondents":
        population = _respondents(design, rng, connect)
    elif isinstance(design.kind, str):
        population = _KINDS[design.kind](design, rng)
    else:
        population = design.kind(design.n, rng) if callable(design.kind) else design.kind
        if not isinstance(population, Population):
            raise InputError(f"population.kind must give a Population, not {type(population).__name__}.")
    made_up = camps.correlated_attributes(population.opinions, design.attributes, design.correlation, rng)
    return replace(population, attributes={**population.attributes, **made_up})


def _camps(design: PopulationDesign, rng: np.random.Generator) -> Population:
    listed = list(design.camps.values())
    shares = np.array([camp.share or np.nan for camp in listed])
    shares[np.isnan(shares)] = (1 - np.nansum(shares)) / max(1, np.isnan(shares).sum())
    spread_out = camps.spread_out(len(listed), len(design.axes))
    centres = np.array([camp.centre or default for camp, default in zip(listed, spread_out, strict=True)])
    spreads = np.array([camp.spread for camp in listed])
    opinions, camp = camps.draw_camps(camps.apportion(shares, design.n), centres, spreads, rng)
    population = camps.in_space(
        opinions,
        camp,
        list(design.camps),
        design.axes,
        reach=design.reach,
        fuzz=design.fuzz,
        platitudes=design.platitudes,
    )
    return replace(population, views={name: camp.view for name, camp in design.camps.items() if camp.view})


def _twin(design: PopulationDesign, rng: np.random.Generator) -> Population:
    return _original(_source(design), design.clusters).twin(design.n, rng)


def _respondents(
    design: PopulationDesign, rng: np.random.Generator, connect: Callable[[], Client]
) -> Population:
    visible, hidden = hide_votes(_source(design), design.hidden, rng)
    original = _original(visible, design.clusters)
    if design.proxy == "votes" and design.persona == "both":
        chances: Measure = original.model.chances
    else:
        chances = fill_votes(design.proxy, ProxyContext(visible, connect, persona=design.persona)).chances
    n = design.n if "n" in design.model_fields_set else None
    return respondents_of(original, chances, hidden, n, design.held_back, rng)


def _source(design: PopulationDesign) -> Scenario:
    if not isinstance(design.source, Scenario | str | Path):
        raise InputError(f"population.source must be a path or a Scenario, not {design.source!r}.")
    return _read(design.source, last_changed(design.source))


def last_changed(source: object) -> int:
    """When a file, or anything in a folder, was last written. 0 for what is neither."""
    if not isinstance(source, str | Path) or not os.path.exists(source):  # noqa: PTH110 (it never raises)
        return 0
    return max(path.stat().st_mtime_ns for path in (Path(source), *Path(source).glob("*")) if path.exists())


@lru_cache(maxsize=4)
def _read(source: Scenario | str | Path, changed: int) -> Scenario:
    if not isinstance(source, Scenario):
        source = read_scenario(town() if source == "demo" else source, ReadOptions())
    if not (source := as_votes(source)).real_votes or not source.m:
        raise InputError(
            "This population is made from votes, and population.source has none on any candidate."
        )
    return source


# A sweep draws many populations from one conversation, which is read and fitted once.
_original = lru_cache(maxsize=4)(Original.of)


def _world(design: PopulationDesign, rng: np.random.Generator) -> Population:
    seed = int(rng.integers(2**31))
    world = design.world
    if not isinstance(world, World) or isinstance(world, type):
        world = make_world(world, **{"n": design.n, "seed": seed, **design.options})
    scenario = scenario_of(world, sample_statements(world, design.statements, seed))
    assert scenario.ballots is not None
    approvals = bits.unpack(scenario.ballots, scenario.n).T
    population = Population.from_approvals(approvals, [statement.text for statement in scenario.statements])
    groups = getattr(world, "groups", None)
    if groups is None:
        camp, names = cluster(population.opinions, design.clusters)
    else:
        camp, names = groups, tuple(camp_name(index) for index in range(groups.max() + 1))
    topic = population.topic
    assert isinstance(topic, Catalogue)
    ideas = tuple(replace(idea, source=scenario.statements[idea.key]) for idea in topic.ideas)
    return replace(population, camp=camp, camp_names=names, topic=replace(topic, ideas=ideas), world=world)


_KINDS = {"camps": _camps, "twin": _twin, "world": _world}
