"""A conversation's real people as a population. A proxy gives the answers that they did not."""

from dataclasses import replace

import numpy as np

from fairslate.core.arrays import Integers
from fairslate.core.errors import InputError
from fairslate.core.pool import Measure
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, DISAGREE, PASS, UNSEEN, Votes
from fairslate.scenarios.synthetic.population import Population, Respondents
from fairslate.scenarios.synthetic.twin import Original


def hide_votes(scenario: Scenario, share: float, rng: np.random.Generator) -> tuple[Scenario, Votes]:
    """The scenario without a random share of its votes, and those votes."""
    votes = scenario.real_votes
    assert votes is not None
    hidden = rng.random(len(votes)) < share
    return replace(scenario, votes=votes.where(~hidden), ratings=None) if share else scenario, votes.where(
        hidden
    )


def respondents_of(
    original: Original,
    chances: Measure,
    hidden: Votes,
    n: int | None,
    held_back: float,
    rng: np.random.Generator,
) -> Population:
    """Everyone in a conversation, or `n` of them at random, at the opinions that their votes suggest.

    Unseen votes are drawn from a proxy's `chances`. `held_back` is the share of statements that
    participants cannot post.
    """
    scenario, model = original.scenario, original.model
    assert scenario.real_votes is not None
    if n is not None and n > scenario.n:
        raise InputError(
            f"population.source has {scenario.n:,} respondents, fewer than population.n = {n:,}. "
            'Leave `n` out, or use `kind = "twin"` for more people like them.'
        )
    people, columns = np.sort(rng.permutation(scenario.n)[:n]), np.arange(scenario.m)
    real = _table(scenario.real_votes.restricted(people))
    agree, leaning = model.chances(columns, people), model.leanings(columns, people)
    objects = (agree / leaning.clip(1e-6) - agree) / (1 - agree).clip(1e-6)
    luck = rng.random((2, *real.shape))
    drawn = np.where(luck[0] < chances(columns, people), AGREE, np.where(luck[1] < objects, DISAGREE, PASS))
    population = original.population(
        people, model.participants.mean[people], model.statements.mean[: scenario.m]
    )
    respondents = Respondents(
        scenario.among(people),
        np.where(real == UNSEEN, drawn, real).astype(np.int8),
        real != UNSEEN,
        _table(hidden.restricted(people)),
        frozenset(rng.permutation(scenario.m)[: round(held_back * scenario.m)].tolist()),
    )
    return replace(population, respondents=respondents)


def _table(votes: Votes) -> Integers:
    table = np.full((votes.m, votes.n), UNSEEN, np.int8)
    table[votes.statement, votes.participant] = votes.value
    return table
