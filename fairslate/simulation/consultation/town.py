"""What the parts of a consultation may ask of the model that holds them."""

from collections.abc import Sequence
from typing import Any, Protocol

from fairslate.agents.acting_moderator import ActingModerator
from fairslate.agents.record import PublicRecord
from fairslate.core.statement import Statement
from fairslate.scenarios.synthetic.population import Idea, Population
from fairslate.simulation.consultation.design import Design
from fairslate.simulation.consultation.truth import Truth


class Town(Protocol):
    design: Design
    population: Population
    truth: Truth
    record: PublicRecord
    moderator: ActingModerator
    participants: Any
    agents: Any
    scenario_data: Any
    voice: Any
    memories: Any

    def post(self, submissions: Sequence[tuple[int, Idea]]) -> list[Statement]: ...

    def post_generated(self, statement: Statement) -> Statement: ...

    def collect_votes(self, agents: Any, routes: Any) -> None: ...
