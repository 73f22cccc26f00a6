"""The Mesa model of a consultation over many rounds, in which only the simulation knows the truth."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import mesa
import networkx as nx
import numpy as np
import pandas as pd

from fairslate.agents.acting import ActingParticipant
from fairslate.agents.acting_moderator import ActingModerator
from fairslate.agents.belief import VoteReader
from fairslate.agents.procedure import Procedure, check_seats
from fairslate.agents.record import PublicRecord
from fairslate.agents.revision import Outcome, Revision
from fairslate.agents.routing import ROUTINGS
from fairslate.core import progress
from fairslate.core.arrays import Group
from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute, Persona
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, DISAGREE, PASS, Votes
from fairslate.scenarios.synthetic.camps import OpinionSpace
from fairslate.scenarios.synthetic.population import Idea
from fairslate.simulation.consultation import casting, influence, measures
from fairslate.simulation.consultation.critique import revise_slate
from fairslate.simulation.consultation.design import Design
from fairslate.simulation.consultation.design_file import load_design
from fairslate.simulation.consultation.generating import Queries
from fairslate.simulation.consultation.in_character import GroupWriter, ModelVoice
from fairslate.simulation.consultation.networks import build_network
from fairslate.simulation.consultation.panel import PanelVerdict, hear_panel
from fairslate.simulation.consultation.personae import HEARD, Memories, hear_neighbours, persona_of
from fairslate.simulation.consultation.populations import build_population
from fairslate.simulation.consultation.predictors import build_predictor, no_model
from fairslate.simulation.consultation.replay import Replay
from fairslate.simulation.consultation.truth import Truth

# One stream of luck for each part, so that changing one setting leaves the other parts' draws alone.
_STREAMS = (
    "moderator",
    "people",
    "population",
    "opening",
    "network",
    "oracle",
    "casting",
    "panel",
    "replay",
    "generation",
    "revision",
    "hearing",
)


class Consultation(mesa.Model):
    """One run of a design. Each step is a round, which `datacollector` records.

    In a round, people step, attend and write, the moderator generates and routes statements, people vote,
    the moderator publishes a slate and revises it, the measures are taken, and then opinions move.
    `revisions` has each round's attempts to improve a seat.
    `rng` takes the place of the design's seed, and other keywords are its settings, by dotted key.
    With neither a seed nor `rng`, each run differs, as in any Mesa model.
    """

    def __init__(
        self,
        design: Design | Mapping[str, Any] | str | Path,
        voice: ModelVoice | None = None,
        *,
        rng: Any = None,
        **settings: Any,
    ) -> None:
        design = design if isinstance(design, Design) and not settings else load_design(design, settings)
        if rng is None and "seed" in design.model_fields_set:
            rng = design.seed
        seed = int(rng if isinstance(rng, Integral) else np.random.default_rng(rng).integers(2**31))
        self.design = design = design.model_copy(update={"seed": seed})
        self._streams = dict(
            zip(_STREAMS, np.random.default_rng(design.seed).spawn(len(_STREAMS)), strict=True)
        )
        super().__init__(rng=self._streams["moderator"])
        self.people_rng, self.voice = self._streams["people"], voice
        self._connect = (lambda: voice.client) if voice else no_model
        self.population = build_population(design.population, self._streams["population"], self._connect)
        check_seats(design.moderator.k, self.population.n)
        self.truth = Truth(self.population, design.seed)
        self.record = PublicRecord(self.population.n + casting.fake_accounts(design, self.population))
        self.moderator = self._moderator()
        self.participants = casting.cast(self, design, self.population, self._streams["casting"])
        self.replay = Replay(self.truth, self._streams["replay"])
        built_in = ["round", *measures.measure_names(self.population.camp_names), "slate"]
        for name in design.measures.keys() & {*built_in, "seed", "final", "number", "run", "repeat"}:
            raise InputError(f"`measures.{name}` has the name of a built-in column. Call it something else.")
        self.datacollector = self.recorder = mesa.DataCollector(
            {
                name: lambda model, name=name: model._measures.get(name)
                for name in [*built_in, *design.measures]
            }
        )
        self._history: list[dict[str, Any]] = []
        luck = self._streams["generation"]
        self._queries = Queries(design, self.truth, luck, voice and GroupWriter(voice, self, luck))
        self.revisions: list[list[Revision]] = []
        self.memories = Memories()
        self.round = 0
        self.agree_rates: dict[str, float] = {}
        self.last_word: PanelVerdict | None = None
        self._measures: dict[str, Any] = {}
        self._sincere = self._cast = self._passes = 0
        if design.influence.rule != "none" or design.network.edges is not None:
            self._ties = influence.Ties.of(self.network)

    def _moderator(self) -> ActingModerator:
        design, oracles = self.design.moderator, self.design.oracles
        settings = design.settings | ({"sample_size": design.sample_size} if design.sample_size else {})
        procedure = Procedure(design.k, design.process, design.fill, settings=settings, thorough=False)
        procedure.check()
        predict = build_predictor(
            oracles, self.truth, len(self.record.votes), self._streams["oracle"], self._known, self._connect
        )
        reading = VoteReader(predict, design.deduplicate, oracles.approval != "garbage", self._wording)
        routing = ROUTINGS[design.routing] if isinstance(design.routing, str) else design.routing
        kind = casting.subclass_of(ActingModerator, design.agent, "moderator.agent")
        return kind(self, procedure, self.record, reading, routing)

    def _wording(self, statement: Statement) -> str:
        """Sentences about a few axes share their words, so among them only rewordings are duplicates."""
        made_up = self.voice is None and isinstance(self.population.topic, OpinionSpace)
        return f"idea{self.truth.ideas[int(statement.id)].key}" if made_up else statement.text

    def persona_of(self, account: int) -> Persona:
        return persona_of(self, account)

    @cached_property
    def network(self) -> nx.Graph:
        return build_network(self.design.network, self.population.camp, self._streams["network"])

    @cached_property
    def scenario_data(self) -> Scenario:
        """The public record so far. Personae come from it, and so does `fairslate.run` if given it."""
        accounts = np.arange(len(self.record.votes))
        return self._known(self.record.votes_of(accounts), accounts)

    def _known(self, votes: Votes, voters: Group) -> Scenario:
        """What a proxy may know of some accounts. Those that are nobody's have no attributes."""
        real = voters < self.population.n
        attributes = (
            Attribute.of(name, np.where(real, values[np.where(real, voters, 0)], "").tolist())
            for name, values in self.population.attributes.items()
        )
        ids = list(map(str, voters.tolist()))
        return Scenario(ids, tuple(self.record.statements), votes=votes, attributes=tuple(attributes))

    @property
    def seats(self) -> list[int]:
        """The number of the statement in each seat of the slate last published."""
        return self.moderator.belief.seats if self.moderator.belief else []

    def history(self) -> pd.DataFrame:
        """The measures, a row a round."""
        return pd.DataFrame(self._history)

    def add_participant(
        self, like: int, kind: type[ActingParticipant] = ActingParticipant
    ) -> ActingParticipant:
        """A new account, with the opinions and rates of person `like`. True measures do not count it."""
        if not 0 <= like < self.population.n:
            raise InputError(f"`like` is a person's number, from 0 to {self.population.n - 1}, not {like}.")
        agent = kind(self, len(self.record.votes), self.participants[like].rates)
        agent.person = like
        self.record.open_accounts(agent.index + 1)
        self.participants.append(agent)
        self.__dict__.pop("scenario_data", None)
        return agent

    def _active(self) -> list[ActingParticipant]:
        return [agent for agent in self.agents if isinstance(agent, ActingParticipant)]

    def run_model(self) -> None:
        for _ in progress.track(range(self.round, self.design.rounds), "Simulating rounds"):
            with progress.listening(None):
                self.step()

    def step(self) -> None:
        if self.round == 0:
            self._open()
        self.round += 1
        agrees, votes = self.record.tally()
        self.agree_rates = {str(j): float(agrees[j] / votes[j]) for j in np.flatnonzero(votes)}
        for agent in self._active():
            agent.step()
        active = self._active()
        self.record.open_accounts(max((agent.index + 1 for agent in active), default=0))
        present = [agent for agent in active if agent.attends()]
        self._take_in([(agent.index, idea) for agent in present for idea in agent.write()])
        people = np.array([agent.index for agent in present], np.intp)
        real, queries = people[people < self.population.n], self._queries
        for statement in self.moderator.generate(
            real, self.design.moderator.generates, queries.approval, queries.generation()
        ):
            self.post_generated(statement)
        self.collect_votes(present, self.moderator.route(people, self.design.moderator.attention))
        before = self.seats
        self.moderator.publish()
        self.revisions.append(
            revise_slate(self, real, queries, self._streams["revision"])
            if self.design.moderator.revises
            else []
        )
        self._measure(before, people)
        self.running = self.round < self.design.rounds
        if self.running:
            self._move_opinions()
        elif self.design.verification.panel and self.seats:
            self.last_word = hear_panel(self, self._streams["panel"])
            self._measures |= self.last_word.columns() if self.last_word else {}
        self._history.append(self._measures)
        for collector in dict.fromkeys([self.recorder, self.datacollector]):
            collector.collect(self)

    def post_generated(self, statement: Statement) -> Statement:
        """Publish the answer to a generative query, and return it as it is numbered in the record."""
        self.truth.add(statement.content)
        self.__dict__.pop("scenario_data", None)
        return self.record.post(statement.text, generated=True)

    def view_of(self, person: int, statement: Statement) -> bool | None:
        if self.voice is not None:
            return self.voice.view_of(self, person, statement)
        return self.truth.approves(person, int(statement.id))

    def post(self, submissions: Sequence[tuple[int, Idea]], *, signed: bool = True) -> list[Statement]:
        """Publish ideas, in their authors' own words where a language model plays them."""
        posted = []
        for author, idea in submissions if self.voice is None else self.voice.worded(self, submissions):
            self.truth.add(idea)
            posted.append(self.record.post(idea.text, author if signed else None))
        self.__dict__.pop("scenario_data", None)
        return posted

    def collect_votes(self, agents: Sequence[ActingParticipant], shown: Sequence[Sequence[int]]) -> None:
        statements = self.record.statements
        if self.voice is not None:
            asked = [
                (a.index, statements[j]) for a, numbers in zip(agents, shown, strict=True) for j in numbers
            ]
            self.voice.consider(self, asked)
        cast: list[int] = []
        for agent, numbers in zip(agents, shown, strict=True):
            for number in numbers:
                vote = agent.vote(statements[number])
                if vote is None:
                    continue
                # False equals 0, and would silently become a pass.
                if vote not in (AGREE, PASS, DISAGREE) or isinstance(vote, bool | np.bool_):
                    raise InputError(f"{type(agent).__name__}.vote must give 1, 0, -1 or None, not {vote!r}.")
                cast += agent.index, number, vote
        accounts, columns, values = np.array(cast, np.intp).reshape(-1, 3).T
        self.record.votes[accounts, columns] = values
        real = accounts < self.population.n
        approved = self.truth.approvals[columns[real], accounts[real]]
        self._sincere += int(np.count_nonzero(approved == (values[real] == AGREE)))
        self._cast += len(values)
        self._passes += int(np.count_nonzero(values == PASS))
        self.__dict__.pop("scenario_data", None)

    def _open(self) -> None:
        """The opening statements are in the words of people picked at random, and carry no name."""
        rng, said = self._streams["opening"], set(self.truth.said)
        drafts: list[tuple[int, Idea]] = []
        for person in rng.integers(self.population.n, size=3 * self.design.moderator.opening).tolist():
            if len(drafts) == self.design.moderator.opening:
                break
            if idea := self.truth.draft(person, rng, said=said):
                drafts.append((person, idea))
                said.add(idea.key)
        self.post(drafts, signed=False)

    def _take_in(self, submissions: Sequence[tuple[int, Idea]]) -> None:
        """Two people may submit the very same statement, which is posted once."""
        distinct = list({(idea.key, idea.text): (author, idea) for author, idea in submissions}.values())
        order = self.moderator.admit([idea.text for _, idea in distinct])
        self.post([distinct[place] for place in order[: self.design.moderator.intake]])

    def _measure(self, before: Sequence[int], people: np.ndarray) -> None:
        k, belief, population = self.design.moderator.k, self.moderator.belief, self.population
        standing = measures.true_standing(self.truth, self.record.statements, self.seats, k, belief)
        true, generated = standing.columns(), [each.origin == "generated" for each in self.record.statements]
        voters = self.record.voters()
        voices = np.bincount(
            population.camp[voters[voters < population.n]], minlength=len(population.camp_names)
        )
        sizes = np.bincount(population.camp, minlength=len(voices))
        believed = measures.believed_standing(belief, population, k).columns() if belief else {}
        self._measures = {
            "round": self.round,
            **true,
            **{f"believed_{name}": believed.get(name) for name in true},
            **{
                f"share.{name}": float(sizes[c] / population.n)
                for c, name in enumerate(population.camp_names)
            },
            **{
                f"voice.{name}": float(voices[c] / max(1, len(voters)))
                for c, name in enumerate(population.camp_names)
            },
            "polarisation": influence.polarisation(self.truth.opinions),
            "turnover": measures.turnover(before, self.seats),
            "present": len(people),
            "voters": len(voters),
            "statements": len(self.record.statements),
            "votes": self._cast,
            "votes_per_voter": self._cast / max(1, len(voters)),
            "sincere": self._sincere / self._cast if self._cast else None,
            "approval_queries": self.moderator.approval_queries,
            "generative_queries": self.moderator.generative_queries,
            "generated": sum(generated),
            "generated_seats": sum(generated[seat] for seat in self.seats),
            "revised": sum(each.outcome is Outcome.SEATED for done in self.revisions for each in done),
            "passes": self._passes / self._cast if self._cast else None,
            **measures.hidden_standing(self.truth, belief),
            "filled": belief.slate.filled if belief else 0,
            "least_covered": min(value for value in standing.covered.values() if value is not None),
            **measures.universe_standing(self.truth, self.seats, k),
            "slate": " ".join(f"#{seat}" for seat in self.seats),
        }
        for name, measure in self.design.measures.items():
            self._measures[name] = value = measure(self)
            if not (value is None or isinstance(value, Real | np.bool_)):
                raise InputError(f"measures.{name} must give a number or None, not {value!r:.60}.")
        self.replay.add(self.truth, np.isin(np.arange(population.n), people), self.seats)

    def _hear(self) -> None:
        """A model's proxy knows no latent opinion, so influence reaches it as words in its persona."""
        design, rng, belief = self.design.influence, self._streams["hearing"], self.moderator.belief
        if design.rule != "none" and design.susceptibility:
            open_ties = self._ties.weight > 0
            if design.rule == "bounded-confidence":
                open_ties &= influence.within_confidence(self.truth.opinions, self._ties, design)
            hear_neighbours(self, self._ties, open_ties, rng)
        if design.slate_pull and belief is not None and belief.seats:
            for voter, seat in zip(belief.voters.tolist(), belief.seat_of.tolist(), strict=True):
                self.memories.add(voter, belief.slate.seats[seat].text, HEARD)

    def _move_opinions(self) -> None:
        design, opinions = self.design.influence, self.truth.opinions
        if self.voice is not None:
            self._hear()
        if design.rule != "none":
            rule = influence.RULES[design.rule] if isinstance(design.rule, str) else design.rule
            # A copy, since a user's rule may work in place, and the starting opinions must stay.
            opinions = rule(opinions.copy(), self.population.opinions, self._ties, design)
            if np.shape(opinions) != self.truth.opinions.shape or not np.isfinite(opinions).all():
                raise InputError("influence.rule must give finite opinions, in the shape that it was given.")
        places = np.array([self.truth.ideas[seat].place for seat in self.seats])
        self.truth.move(influence.pulled_to_slate(opinions, places, design.slate_pull))
