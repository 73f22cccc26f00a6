"""Assemble the writer, the judge and the panel for a scenario."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import cycle, islice

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.models import Ledger, ModelSettings, connect
from fairslate.models.client import CHECKS
from fairslate.oracles.generative.calibration import Calibration, HeldOut, calibrate, hold_out
from fairslate.oracles.generative.extrapolation import Extrapolator
from fairslate.oracles.generative.growing_pool import GrowingPool
from fairslate.oracles.generative.judge import ChatJudge
from fairslate.oracles.generative.judges import Judge, context_for, open_judge
from fairslate.oracles.generative.oracle import ModelOracle, Writer
from fairslate.oracles.generative.panel import Panel
from fairslate.oracles.generative.parts import vote_positions, word_positions
from fairslate.oracles.generative.repeats import Repeats
from fairslate.oracles.generative.settings import GenerationSettings, Sizes
from fairslate.oracles.generative.writer import ChatWriter
from fairslate.oracles.proxies import ApprovalQuestion, Proxy, open_proxy
from fairslate.oracles.proxies.entailment import EntailmentProxy
from fairslate.oracles.proxies.excerpts import Relevance, passages, texts_of
from fairslate.oracles.proxies.forecast import Forecast, ask_proxy, forecast_by
from fairslate.oracles.proxies.votes.vote_model import VoteModel

#: Participants' own statements tried in each query, where none has votes.
OWN_STATEMENTS = 4
#: Votes on fewer statements place people too roughly to be worth more than asking them all.
ENOUGH_STATEMENTS = 10


@dataclass(frozen=True, eq=False)
class ModelOracles:
    """`scenario` is `population`, or the sample of it on which a slate is chosen.

    Making one sends nothing. The judge is scored when `oracle` is first used.
    """

    population: Scenario
    scenario: Scenario
    options: GenerationSettings
    sizes: Sizes
    writer: Writer
    judge: Judge
    held_out: HeldOut
    ledger: Ledger
    seed: int
    model: ModelSettings

    @property
    def has_votes(self) -> bool:
        return self.scenario.real_votes is not None

    @property
    def extrapolates(self) -> bool:
        return self.has_votes and (
            self.scenario.m >= ENOUGH_STATEMENTS or self.scenario.n > self.sizes.people
        )

    @property
    def panel_size(self) -> int:
        sampled = self.extrapolates and not self.options.ask_everyone
        return min(self.sizes.panel, self.scenario.n) if sampled else self.scenario.n

    @cached_property
    def calibration(self) -> Calibration:
        return calibrate(ask_proxy(self.judge.proxy, self.held_out.questions), self.held_out.approves)

    @cached_property
    def filler(self) -> Proxy:
        """The proxy for the unseen votes on existing statements."""
        context = context_for(self.scenario, self.model, self.options, self.ledger, self.seed)
        return open_proxy(self.options.proxy, context)

    @cached_property
    def forecast(self) -> Forecast | None:
        if not self.has_votes:
            return None
        if isinstance(self.filler, EntailmentProxy):  # Only a panel can give a new statement a seat here.
            return Forecast(
                self.scenario, self.filler.model.chances, self.filler.model.draw, self.filler.model
            )
        persona = self.options.persona
        return forecast_by(
            self.filler, self.scenario, persona, seed=self.seed, most=self.options.most_asked(self.model)
        )

    @property
    def vote_model(self) -> VoteModel | None:
        return self.forecast.model if self.forecast else None

    @cached_property
    def voted_on(self) -> Pool | None:
        return self.forecast.pool() if self.forecast else None

    @cached_property
    def oracle(self) -> ModelOracle:
        return self.fresh_oracle(self.seed)

    approval = generation = property(lambda self: self.oracle)

    def fresh_oracle(self, seed: int) -> ModelOracle:
        """An oracle that has written nothing yet. It shares the judge's calibration and the budget."""
        scenario, model, rng = self.scenario, self.vote_model, np.random.default_rng([seed, 2])
        growing, relevance = GrowingPool(scenario, self.voted_on), Relevance(scenario)
        extrapolator = Extrapolator.of(model, scenario.m) if model and self.extrapolates else None
        reader = self.filler if model and isinstance(self.filler, EntailmentProxy) else None
        if extrapolator and reader:
            extrapolator = replace(
                extrapolator, by_text=cache(lambda each: reader.place([each]).vectors.mean[0])
            )
        return ModelOracle(
            scenario,
            self.writer,
            Panel(scenario, self.judge.proxy, self.calibration, extrapolator, self.panel_size, rng),
            growing,
            relevance,
            Repeats(relevance.vocabulary, self.judge.says_same, scenario.embed),
            vote_positions(model) if model and extrapolator else word_positions(scenario),
            rng,
            candidates=self.sizes.candidates,
            tries=2 if self.sizes.prompt == "plain" else 3,
            own=0 if self.has_votes else OWN_STATEMENTS,
            max_words=self.options.max_words,
            thin=not self.options.ask_everyone,
            reader=reader,
        )

    def check(self) -> None:
        """Try a hosted writer and judge on single people, so that neither fails after the other is paid."""
        personae = ((i, self.scenario.persona(i)) for i in range(self.scenario.n))
        people = list(islice(((i, each) for i, each in personae if any(passages(each))), CHECKS))
        if isinstance(writer := self.writer, ChatWriter) and not writer.client.backend.in_process and people:
            writer.client.check([writer.request(np.array([i])) for i, _ in people])
        if (
            isinstance(judge := self.judge.proxy, ChatJudge)
            and not judge.client.backend.in_process
            and people
        ):
            statements = cycle(Statement("check", text) for text in texts_of(self.scenario)[-CHECKS:])
            judge.client.check(
                [judge.request(ApprovalQuestion(each, next(statements))) for _, each in people]
            )

    def one_shot(self, k: int) -> list[Statement]:
        return self.oracle.write_slate(np.arange(self.scenario.n), k)


def model_oracles(
    scenario: Scenario,
    model: ModelSettings,
    options: GenerationSettings | None = None,
    *,
    seed: int = 0,
    ledger: Ledger | None = None,
    writer: Writer | None = None,
) -> ModelOracles:
    """`writer` stands in for the language model's writing, as in a simulation."""
    options, ledger = options or GenerationSettings(), ledger or model.open_ledger()
    if scenario.ballots is not None or not texts_of(scenario):
        raise InputError(
            "A language model needs opinions in words, and this input has only ballots. Drop [[--llm]]."
        )
    if scenario.real_votes is not None and not len(scenario.real_votes):
        raise InputError("No candidate statement with usable votes is left. `fairslate inspect` shows why.")
    sizes, rng = Sizes.of(options, model), np.random.default_rng([seed, 1])
    sample = scenario
    if scenario.real_votes is None and scenario.n > sizes.people and not options.ask_everyone:
        sample = scenario.among(np.sort(rng.choice(scenario.n, sizes.people, replace=False)))
    writer = writer or ChatWriter(
        connect(model, ledger),
        sample,
        prompt=sizes.prompt,
        max_words=options.max_words,
        context=sizes.context,
        seed=seed,
    )
    learns = options.proxy not in (None, "votes", "entailment", "rating", "yes-no") and not hasattr(
        options.proxy, "chances"
    )
    held_out = hold_out(sample, options.held_out, rng, whole_statements=learns)
    judge = open_judge(held_out.rest, model, options, ledger, seed)
    return ModelOracles(scenario, sample, options, sizes, writer, judge, held_out, ledger, seed, model)
