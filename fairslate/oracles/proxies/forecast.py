"""Everyone's chance of agreeing with every statement of a scenario, from any proxy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fairslate.core import progress
from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.errors import InputError, ModelError
from fairslate.core.matrices import GivenChances
from fairslate.core.persona import Shown
from fairslate.core.pool import Draw, Measure, Pool
from fairslate.core.scenario import Scenario
from fairslate.core.votes import Votes
from fairslate.oracles.proxies import ApprovalQuestion, Proxy, ProxyContext, open_proxy
from fairslate.oracles.proxies.doubt import LEAST, UNTESTED, draw_around, share_error
from fairslate.oracles.proxies.votes.pools import model_of, pool_of, with_new_statements
from fairslate.oracles.proxies.votes.vote_model import VoteModel

#: A proxy that leaves more than this share of its questions unanswered stops the run.
MOST_MISSING = 0.2
#: The real votes that a proxy is asked to predict, to see how good it is.
TESTED = 1000
#: The most unseen votes that are put to a proxy one by one.
MOST_QUESTIONS = 20_000_000
_AT_ONCE = 20_000
_SURE = 1e-3  # Only a real vote has a chance of 0 or 1.


@dataclass(frozen=True, eq=False)
class Trial:
    """Real votes that a proxy did not see, with its chance for each of their entries."""

    votes: Votes
    chances: Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    """A proxy's chances for the statements of `scenario`. Real votes do not override them yet.

    Attributes:
        scenario: it may have more candidates than the one given, if the proxy reads new statements.
        draw: one plausible version of the chances.
        model: the vote model behind the chances, or beside them.
        doubt: the standard error of each statement's share, where that should count against it.
        trial: how the proxy did on real votes, if it was tested as it answered.
        asked: the unseen votes that were put to it one by one.
    """

    scenario: Scenario
    chances: Measure
    draw: Draw
    model: VoteModel | None = None
    doubt: Floats | None = None
    trial: Trial | None = None
    asked: int = 0

    def pool(self) -> Pool:
        """The statements as a pool, in which real votes outrank these chances."""
        return pool_of(self.scenario, self.model, predicted=self.chances, draw=self.draw, doubt=self.doubt)


def ask_proxy(proxy: Proxy, questions: Sequence[ApprovalQuestion]) -> Floats:
    """A proxy's answers, which may come from a user's own code."""
    chances = np.asarray(proxy.chances(questions), float) if questions else np.zeros(0)
    if chances.shape != (len(questions),) or ((chances < 0) | (chances > 1)).any():
        raise InputError(
            "A proxy must return one chance from 0 to 1 for each question, or NaN for no answer."
        )
    return chances


def fill_votes(choice: Any, context: ProxyContext, most: int | None = None) -> Forecast:
    """The forecast of a proxy, by name or as an object, for the context's scenario. None is the default."""
    scenario = context.scenario
    if choice is None and scenario.chances is not None:
        return _forecast_given(scenario, scenario.chances, context.persona)
    if not isinstance(choice, str | None):  # The user's own proxy may read text, so new statements compete.
        scenario = with_new_statements(scenario)
    return forecast_by(open_proxy(choice, context), scenario, context.persona, seed=context.seed, most=most)


def pool_by(choice: Any, context: ProxyContext) -> Pool:
    """The scenario's statements as a pool, with a proxy for any unseen votes."""
    scenario = context.scenario
    return (
        scenario.ballot_pool
        if scenario.ballots is not None and scenario.m
        else fill_votes(choice, context).pool()
    )


def forecast_by(
    proxy: Proxy, scenario: Scenario, persona: str = "both", *, seed: int = 0, most: int | None = None
) -> Forecast:
    """Ask a proxy once about each unseen vote, or about the `most` that the vote model is least sure of.

    The vote model answers for the rest, and wherever the proxy gives no answer.
    """
    if hasattr(proxy, "forecast"):
        return proxy.forecast(scenario)
    votes = scenario.real_votes or Votes.of(scenario.n, scenario.m, [], [], [])
    if scenario.n * scenario.m > MOST_QUESTIONS:
        raise InputError(
            f"This proxy answers one vote at a time, and there are {scenario.n * scenario.m:,}. "
            "Use [[--proxy votes]], or a sample of the people."
        )
    model = model_of(scenario, shown=Shown(persona))
    table = model.chances(slice(scenario.m)) if model else np.full((votes.m, votes.n), 0.5, np.float32)
    unseen, tested = questions_for(votes, table, seed, most)
    answers = _ask_pairs(proxy, scenario, unseen)
    given = ~np.isnan(answers)
    if len(answers) >= 10 and given.mean() < 1 - MOST_MISSING:
        raise ModelError(
            f"The proxy gave no answer to {(~given).sum():,} of {len(given):,} questions, so a slate would "
            "not be sound. Check it, or try another."
        )
    table[unseen.statement[given], unseen.participant[given]] = answers[given].clip(_SURE, 1 - _SURE)
    guesses = _ask_pairs(proxy, scenario, tested)
    trial = Trial(tested.where(~np.isnan(guesses)), guesses[~np.isnan(guesses)])
    errors = np.where(votes.per_statement() > 0, share_error(trial.votes, trial.chances), UNTESTED)
    chances = partial(cells_of, table)
    return Forecast(scenario, chances, draw_around(chances, errors), model, None, trial, int(given.sum()))


def _forecast_given(scenario: Scenario, given: GivenChances, persona: str) -> Forecast:
    """The caller's own chances, which nothing here can test. The vote model fills their gaps."""
    model = model_of(scenario, shown=Shown(persona))
    table = given.for_ids(scenario.participants, list(scenario.columns))
    table = np.where(np.isnan(table), model.chances(slice(scenario.m)) if model else 0.5, table)
    chances = partial(cells_of, table.astype(np.float32).clip(_SURE, 1 - _SURE))
    untested = Trial(Votes.of(scenario.n, scenario.m, [], [], []), np.zeros(0))
    return Forecast(
        scenario, chances, draw_around(chances, np.full(scenario.m, LEAST)), model, trial=untested
    )


def questions_for(votes: Votes, expected: Floats, seed: int, most: int | None) -> tuple[Votes, Votes]:
    """The unseen pairs to ask a proxy about, and the real votes to test it on."""
    doubt = expected * (1 - expected) + _SURE
    doubt[votes.statement, votes.participant] = 0
    cells = np.flatnonzero(doubt)
    if most is not None:
        cells = cells[np.argsort(-doubt.flat[cells], kind="stable")[:most]]
    statements, people = np.divmod(cells, votes.n)
    count = min(TESTED, len(cells) if most is None else most // 10)
    tested = np.random.default_rng([seed, TESTED]).permutation(len(votes)) < count
    return Votes.of(votes.n, votes.m, people, statements, np.zeros(len(cells))), votes.where(tested)


def cells_of(table: Floats, columns: Integers, group: Group) -> Floats:
    """Some of a statements × participants table. With `functools.partial`, it is a `Measure`."""
    return table[columns].take(group, axis=1)


def _ask_pairs(proxy: Proxy, scenario: Scenario, pairs: Votes) -> Floats:
    """A chance for each entry. One person's questions stay together, and never show the vote asked about."""
    answers, order = np.empty(len(pairs)), np.argsort(pairs.participant, kind="stable")
    for start in progress.track(range(0, len(order), _AT_ONCE), "Asking the proxy"):
        entries, questions = order[start : start + _AT_ONCE], []
        personae = {who: scenario.persona(who) for who in np.unique(pairs.participant[entries]).tolist()}
        voted = {who: {past.statement.id for past in each.opinions} for who, each in personae.items()}
        for who, column in zip(
            pairs.participant[entries].tolist(), pairs.statement[entries].tolist(), strict=True
        ):
            persona, statement = personae[who], scenario.statements[column]
            if statement.id in voted[who]:
                others = tuple(past for past in persona.opinions if past.statement != statement)
                persona = replace(persona, opinions=others)
            questions.append(ApprovalQuestion(persona, statement))
        answers[entries] = ask_proxy(proxy, questions)
    return answers
