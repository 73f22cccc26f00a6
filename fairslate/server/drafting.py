"""Have a language model draft statements for the people whom nothing speaks for."""

from collections.abc import Sequence

from fairslate.models import ModelSettings, connect
from fairslate.oracles.generative.settings import GenerationSettings, Sizes
from fairslate.oracles.generative.writer import ChatWriter
from fairslate.server.changes import fault_of
from fairslate.server.refit import Unspoken

_WORDS = 35


class Drafter:
    """One client, and so one budget, for as long as the server runs."""

    def __init__(self, model: ModelSettings) -> None:
        self._client, self._sizes = connect(model), Sizes.of(GenerationSettings(), model)
        self._asked = 0

    def __call__(self, unspoken: Unspoken, taken: Sequence[str]) -> list[str]:
        """A draft for each group, which makes another point than those `taken`."""
        self._asked += 1
        sizes = self._sizes
        writer = ChatWriter(
            self._client,
            unspoken.sample,
            prompt=sizes.prompt,
            max_words=_WORDS,
            context=sizes.context,
            seed=self._asked,
        )
        return [draft.text for draft in writer.write(unspoken.groups, taken) if not fault_of(draft.text)]
