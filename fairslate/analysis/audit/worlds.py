"""JR and EJR+ against every statement of a world, however many there are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from fairslate.agents.procedure import check_seats
from fairslate.analysis.audit.verdicts import verdict_frame
from fairslate.core.axioms import Verdict, Witness
from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.scenarios.synthetic.blocs import Bloc, Census, blocs
from fairslate.scenarios.synthetic.world import World

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class WorldAudit:
    """`coverage` is the share who approve something on the slate.

    `largest_uncovered` is the most of the others who share one statement. JR holds while it is under n/k.
    """

    n: int
    k: int
    jr: Verdict
    ejr_plus: Verdict
    coverage: float
    largest_uncovered: int
    unchecked: Mapping[str, str] = field(default_factory=dict)

    def to_frame(self) -> "pd.DataFrame":
        return verdict_frame({"jr": self.jr, "ejr_plus": self.ejr_plus}, self.unchecked)

    def to_json(self) -> dict[str, Any]:
        return {"jr": self.jr.to_json(), "ejr_plus": self.ejr_plus.to_json(), "bjr": None}


def audit_world(world: World, slate: Sequence[str | Statement], k: int | None = None) -> WorldAudit:
    """Audit statements, or their ids, for k seats: by default as many as there are statements."""
    statements = list(dict.fromkeys(_statement(world, item) for item in slate))
    k = len(slate) if k is None else k
    check_seats(k, world.n)
    if len(statements) > k:
        raise InputError(f"The slate has {len(statements)} statements, more than its k = {k} seats.")
    census, found = Census(world), list(blocs(world, statements, k))

    def verdict(candidates: Sequence[Bloc]) -> Verdict:
        for bloc in candidates:
            if bloc.statement is not None and bloc.is_owed(world.n, k):
                people = tuple(map(str, census.people(bloc.members)))
                return Verdict(False, Witness(bloc.statement.id, bloc.level, bloc.size, people))
        return Verdict(True)

    coverage = census.count(census.served(statements) > 0) / world.n
    return WorldAudit(world.n, k, verdict(found[:1]), verdict(found), coverage, found[0].size)


def _statement(world: World, item: str | Statement) -> Statement:
    if isinstance(item, Statement):
        return item
    lookup = getattr(world, "statement", Statement)
    return lookup(str(item))
