"""A participant, as a Mesa agent."""

from typing import Any

import mesa

from fairslate.core.persona import Persona


class Participant(mesa.Agent):
    """A light view of row `index` in the shared arrays of the model's `scenario_data`."""

    model: Any

    def __init__(self, model: mesa.Model, index: int) -> None:
        super().__init__(model)
        self.index = index

    @property
    def id(self) -> str:
        """The participant's id, spelled as in the input."""
        return self.model.scenario_data.participants[self.index]

    @property
    def persona(self) -> Persona:
        """Their attributes, and what they wrote, voted and answered."""
        return self.model.scenario_data.persona(self.index)
