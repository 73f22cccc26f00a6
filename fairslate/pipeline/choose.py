"""The Mesa moderator chooses the slate, whatever the evidence is."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.slate import Slate
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions
from fairslate.simulation.deliberation import Deliberation


@dataclass(frozen=True, eq=False)
class Choice:
    """A slate, and the queries that choosing it took, by kind."""

    slate: Slate
    queries: Mapping[str, int] = field(default_factory=dict)


def choose_slate(evidence: Evidence, options: RunOptions) -> Choice:
    """Run the process on the evidence, under the quota of the options."""
    if unscored := [each for each in options.procedure.pins if each not in evidence.pool.columns]:
        raise InputError(
            f"[[--pin]]: statement {unscored[0]!r} has neither votes nor predictions to seat it by."
        )
    if evidence.slate is not None:
        return Choice(evidence.slate)
    with progress.step("Choosing the slate"):
        model = Deliberation(
            evidence.scenario, process=options.procedure, rng=options.seed, pool=evidence.pool
        )
        model.run_model()
    assert model.slate is not None
    asked = model.moderator.queries
    return Choice(
        model.slate,
        {"approval_queries": asked.approval_queries, "generative_queries": asked.generative_queries},
    )
