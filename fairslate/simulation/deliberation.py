"""The Mesa model of one moderator choosing a slate for a population."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import mesa
import numpy as np

from fairslate.agents.electorate import Electorate
from fairslate.agents.moderator import Moderator
from fairslate.agents.participant import Participant
from fairslate.agents.procedure import Procedure
from fairslate.core import bits
from fairslate.core.axioms import largest_uncovered, uncovered
from fairslate.core.errors import InputError
from fairslate.core.ids import NumberedIds
from fairslate.core.names import unknown
from fairslate.core.pool import Pool
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Process
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.oracles.exact import ExactOracle, pool_from
from fairslate.oracles.proxies import ProxyContext
from fairslate.oracles.proxies.forecast import pool_by
from fairslate.oracles.proxies.votes.pools import with_near_duplicates
from fairslate.scenarios.synthetic.world import World

# Past this many participants, plain agents are made only if `participants` is asked for.
_MOST_EAGER_AGENTS = 200_000
_RECORDED = ("statement", "seated", "level", "considered", "support")


class Deliberation(mesa.Model):
    """In each step the participants step, and the moderator runs one round, which `datacollector` records.

    The queries are answered by a world, or from a scenario's votes, unless `approval` or `generation` is
    your own oracle. With `approval` alone, generation goes by its answers too. `proxy` and `persona` say
    what predicts the unseen votes, as in `run`.

    `classes` gives a class to the participants of some camps, which are a world's `groups`, or `camps`, a
    label a person. Other keywords are settings of the process.
    """

    participant_class: type[Participant] = Participant
    moderator_class: type[Moderator] = Moderator

    def __init__(
        self,
        scenario: Scenario | World,
        k: int = 5,
        process: str | Process | Procedure = "balanced",
        *,
        rng: int | np.random.Generator | None = None,
        fill: bool = True,
        approval: ApprovalOracle | None = None,
        generation: GenerativeOracle | None = None,
        proxy: Any = None,
        persona: str = "both",
        pool: Pool | None = None,
        classes: Mapping[Any, type[Participant]] | None = None,
        camps: Sequence[Any] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(rng=rng)
        self.world = scenario if isinstance(scenario, World) else None
        if isinstance(scenario, World):
            approval, generation = approval or scenario, generation or scenario
            scenario = Scenario(NumberedIds(scenario.n), ())
        elif not isinstance(scenario, Scenario):
            raise InputError(f"Deliberation takes a Scenario or a world, not {type(scenario).__name__}.")
        # Mesa keeps the name `scenario` for a class of its own.
        self.scenario_data, self._generation = scenario, generation
        if approval is None or generation is None:
            if pool is None and approval is not None:
                pool = with_near_duplicates(pool_from(approval, scenario))
            elif pool is None:
                pool = pool_by(proxy, ProxyContext(scenario, persona=persona))
            approval, generation = ExactOracle(pool), generation or ExactOracle(pool)
        elif proxy is not None:
            raise InputError("A proxy predicts a scenario's unseen votes, and here oracles answer instead.")
        self.pool, self._source, self._approval = pool, pool, approval
        self._classes = self._cast(
            classes or {}, getattr(self.world, "groups", None) if camps is None else camps
        )
        self._electorate: Electorate | None = None
        self._changed = False
        if not isinstance(process, Procedure):
            process = Procedure(k, process, fill, settings=settings)
        self.moderator = self.moderator_class(self, process)
        self.moderator.begin(scenario.n, approval, generation, pool)
        if scenario.n <= _MOST_EAGER_AGENTS or classes or self.participant_class is not Participant:
            _ = self.participants
        self.datacollector = self.recorder = mesa.DataCollector(
            model_reporters={
                **{name: lambda model, name=name: model._latest(name) for name in _RECORDED},
                "coverage": lambda model: model._coverage(model._seated()),
                "largest_uncovered": lambda model: model._largest_uncovered(model._seated()),
                "approval_queries": lambda model: model.moderator.queries.approval_queries,
                "generative_queries": lambda model: model.moderator.queries.generative_queries,
                "slate": lambda model: None,
                "slate_coverage": lambda model: None,
            }
        )

    def _cast(self, classes: Mapping[Any, type[Participant]], camps: Any) -> dict[int, type[Participant]]:
        if not classes:
            return {}
        if camps is None or len(camps) != self.scenario_data.n:
            raise InputError("`classes` needs a world with groups, or `camps`, a label for each participant.")
        for camp in classes.keys() - set(camps):
            raise unknown("camp", str(camp), map(str, dict.fromkeys(camps)))
        return {index: classes[camp] for index, camp in enumerate(camps) if camp in classes}

    @cached_property
    def participants(self) -> list[Participant]:
        """Those that the model began with, by index. `agents` holds those who are there now."""
        changed, kinds = self._changed, self._classes
        made = [kinds.get(i, self.participant_class)(self, i) for i in range(self.scenario_data.n)]
        self._changed = changed
        return made

    @property
    def slate(self) -> Slate | None:
        """The slate, once the model has stopped running."""
        return self.moderator.slate

    def register_agent(self, agent: mesa.Agent) -> None:
        super().register_agent(agent)
        self._changed |= isinstance(agent, Participant)

    def deregister_agent(self, agent: mesa.Agent) -> None:
        super().deregister_agent(agent)
        self._changed |= isinstance(agent, Participant)

    def view_of(self, person: int, statement: Statement) -> bool:
        """What the data, or the world, says of someone's approval."""
        return bool(self._approval.approval(statement, np.array([person]))[0] >= APPROVES)

    def step(self) -> None:
        if self.slate is None:
            self._hear_participants()
        self.moderator.step()
        self.running = self.slate is None
        if self.running or self.steps == 1:
            for collector in dict.fromkeys([self.recorder, self.datacollector]):
                collector.collect(self)
        else:
            self.steps -= 1  # Settling the slate is no round, and batch_run expects a row a step.
        if self.slate is not None:
            self.recorder.model_vars["slate"][-1] = " ".join(self.slate.ids)
            self.recorder.model_vars["slate_coverage"][-1] = self._coverage(self.slate.statements)

    def _hear_participants(self) -> None:
        kinds = [kind for kind in self.agent_types if issubclass(kind, Participant)]
        for kind in kinds:
            if kind.step is not Participant.step:
                self.agents_by_type[kind].do("step")
        if not self._changed and all(kind.approves is Participant.approves for kind in kinds):
            return
        _ = self.participants
        present = dict.fromkeys(agent for agent in self.agents if isinstance(agent, Participant))
        electorate = self._electorate
        # A newcomer changes who is owed what, so the process starts again.
        if electorate is None or not present.keys() <= set(electorate.agents):
            began = [] if electorate or not self.moderator.rounds else self.participants
            roll = began if present.keys() <= set(began) and began else list(present)
            electorate = Electorate(
                roll, self.scenario_data.n, self._approval, self._generation, self._source
            )
            electorate.poll(present)
            if roll is began:
                self.moderator.turn_to(electorate, electorate, electorate.pool)
            else:
                self.moderator.begin(len(roll), electorate, electorate, electorate.pool)
        else:
            electorate.poll(present)
            self.moderator.turn_to(electorate, electorate, electorate.pool)
        self._electorate, self.pool = electorate, electorate.pool

    def _latest(self, name: str) -> object:
        if not self.moderator.rounds:  # Mesa tries each reporter out before the first round.
            return None
        value = getattr(self.moderator.rounds[-1], name)
        return value.id if name == "statement" and value is not None else value

    def _seated(self) -> list[Statement]:
        return [each.statement for each in self.moderator.rounds if each.seated and each.statement]

    def _columns(self, pool: Pool, slate: Sequence[Statement]) -> list[int]:
        return [pool.columns[each.id] for each in slate if each.id in pool.columns]

    def _in_world(self, slate: Sequence[Statement]) -> tuple[Any, np.ndarray]:
        """Who answers for the world's people, and whether each approves nothing on the slate."""
        oracle = self._electorate or self.world
        assert oracle is not None
        everyone = np.arange(len(self._electorate.agents) if self._electorate else self.scenario_data.n)
        left = np.ones(len(everyone), np.bool_)
        for statement in slate:
            left &= oracle.approval(statement, everyone) < APPROVES
        return oracle, left

    def _coverage(self, slate: Sequence[Statement]) -> float | None:
        if self.pool is not None:
            return (
                1
                - self.pool.weight_of(uncovered(self.pool, self._columns(self.pool, slate))) / self.pool.total
            )
        return None if self.world is None else 1 - float(self._in_world(slate)[1].mean())

    def _largest_uncovered(self, slate: Sequence[Statement]) -> int | None:
        if self.pool is not None:
            return bits.size_of(largest_uncovered(self.pool, self._columns(self.pool, slate)).members)
        if self.world is None:
            return None
        oracle, left = self._in_world(slate)
        group = np.flatnonzero(left)
        best = oracle.generate(group, slate) if len(group) else None
        return 0 if best is None else int(np.count_nonzero(oracle.approval(best, group) >= APPROVES))
