"""The baseline of asking a language model for a whole slate at once."""

from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core.errors import InputError
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle, Round


def one_shot(n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle) -> Iterator[Round]:
    """Seat whatever the model writes. It promises nothing: approval is asked only to report it."""
    # Wrappers that count or sample the queries keep the oracle that they wrap as `generator`.
    while not hasattr(generation, "write_slate"):
        if not hasattr(generation, "generator"):
            raise InputError("The process 'one-shot' asks a language model for the slate. Add [[--llm]].")
        generation = generation.generator
    everyone = np.arange(n)
    for statement in generation.write_slate(everyone, k):
        yield Round(
            statement, True, n, int(np.count_nonzero(approval.approval(statement, everyone) >= APPROVES))
        )


RULE = Rule(one_shot, "A language model was asked once for the whole slate.", needs_writer=True)
