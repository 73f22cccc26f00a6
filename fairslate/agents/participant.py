"""A participant, as a Mesa agent."""

from typing import Any

import mesa

from fairslate.core.persona import Persona
from fairslate.core.statement import Statement


class Participant(mesa.Agent):
    """A light view of row `index` in the shared arrays of the model's `scenario_data`.

    Subclass it and override `approves`, or `step`, which runs at the start of each round.
    """

    model: Any

    def __init__(self, model: mesa.Model, index: int) -> None:
        super().__init__(model)
        self.index = index

    @property
    def id(self) -> str:
        """The participant's id, spelled as in the input."""
        known = self.model.scenario_data.participants
        return known[self.index] if self.index < len(known) else f"new-{self.index}"

    @property
    def persona(self) -> Persona:
        """Their attributes, and what they wrote, voted and answered."""
        return self.model.scenario_data.persona(self.index)

    def approves(self, statement: Statement) -> bool | None:
        """Their answer to the approval query."""
        return self.model.view_of(self.index, statement)
