"""Check anybody's slate."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from fairslate.agents.procedure import check_seats
from fairslate.analysis.audit.completions import has_gaps, plausible_verdicts
from fairslate.analysis.audit.verdicts import Audit, audit_slate, axiom_keys
from fairslate.api.select import check_scenario, is_world
from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.text import counted
from fairslate.oracles.votes.pools import model_of, pool_of

if TYPE_CHECKING:
    from fairslate.analysis.audit.worlds import WorldAudit
    from fairslate.scenarios.synthetic.world import World

Ids = str | Iterable[Any]
Names = str | Iterable[str]

_WHY_NOT = {
    "excluded": "it was struck with --exclude",
    "moderated": "the conversation's moderator rejected it",
    "profile": "it reads as a census question; --candidate overrules that",
    "too-new": "too few people voted on it",
}


@overload
def audit(
    scenario: Scenario, ids: Ids, k: int | None = ..., axioms: Names = ..., **options: Any
) -> Audit: ...
@overload
def audit(
    scenario: "World", ids: Ids, k: int | None = ..., axioms: Names = ..., **options: Any
) -> "WorldAudit": ...
def audit(  # type: ignore[misc]
    scenario: Any,
    ids: Ids,
    k: int | None = None,
    axioms: Names = ("jr", "ejr_plus"),
    *,
    strict: bool = False,
    seed: int = 0,
    time_limit: float = 10.0,
) -> "Audit | WorldAudit":
    """Check the statements with these ids against `jr`, `ejr_plus`, `ejr` and `pjr`, whichever are named.

    k defaults to the number of ids. With `strict`, the slate's near-duplicates may challenge it.
    `time_limit` is the seconds that the search for `ejr` or `pjr` may take. `bjr` stays None, and
    `unchecked` says why. A world is checked for JR and EJR+ against its whole universe.

    >>> ballots = Scenario.from_approvals([[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 1]])
    >>> audit(ballots, ["0", "1"]).jr
    Verdict(holds=False, witness=Witness(statement='2', level=1, size=2))
    """
    wanted, listed = axiom_keys(axioms), _listed(ids)
    unchecked = {"bjr": "it needs everyone's seat, which ids do not give"} if "bjr" in wanted else {}
    if is_world(scenario):
        from fairslate.analysis.audit.worlds import audit_world

        if hard := {"ejr", "pjr"} & set(wanted):
            raise InputError(
                f"The {min(hard).upper()} audit needs a list of statements. Pass world.scenario()."
            )
        return replace(audit_world(scenario, listed, k), unchecked=unchecked)
    check_scenario(scenario)
    listed = _by_text(scenario, [ids] if isinstance(ids, str) else listed) or listed
    if k is None and not listed:
        raise InputError("The slate is empty. Give its statements' ids, such as --slate 3,12,40.")
    k = len(listed) if k is None else k
    check_seats(k, scenario.n)
    distinct = list(dict.fromkeys(listed))
    if len(distinct) > k:
        raise InputError(
            f"The slate has {counted(len(distinct), 'statement')}, but k = {k}. Raise -k or leave it out."
        )
    scenario = _with_candidates(scenario, distinct)
    model = model_of(scenario)
    pool = pool_of(scenario, model)
    slate = Slate(int(k), tuple(scenario.statements[scenario.columns[each]] for each in distinct))
    result = replace(
        audit_slate(pool, slate, wanted, strict=strict, time_limit=time_limit), unchecked=unchecked
    )
    if model is None or not has_gaps(scenario):
        return result
    plausible = plausible_verdicts(scenario, model, pool, slate, seed, strict)
    return replace(result, plausible={axiom: share for axiom, share in plausible.items() if axiom in wanted})


def _listed(ids: Ids) -> list[str]:
    """Ids from a comma-separated string, or from a list of ids or of a result's entries."""
    if isinstance(ids, str):
        return [each.strip() for each in ids.split(",") if each.strip()]
    return [str(getattr(each, "id", each)) for each in ids]


def _by_text(scenario: Scenario, names: list[str]) -> list[str] | None:
    """The ids of statements, where some are named by their whole text. None if that is not the case."""
    if all(name in scenario.columns for name in names):
        return None
    known = {s.text: s.id for s in reversed(scenario.statements) if s.text} | {
        id_: id_ for id_ in scenario.columns
    }
    return [known[name] for name in names] if all(name in known for name in names) else None


def _with_candidates(scenario: Scenario, ids: list[str]) -> Scenario:
    """Bring back named statements that were set aside, where there are votes to judge them by."""
    missing = [each for each in ids if each not in scenario.columns]
    if not missing:
        return scenario
    aside = {each.statement.id: place for place, each in enumerate(scenario.set_aside)}
    for each in missing:
        if each not in aside:
            raise InputError(
                f"No statement has the id {each!r}. `fairslate inspect INPUT --statements` lists the ids."
            )
        reason = scenario.set_aside[aside[each]].reason
        if scenario.votes is None or reason in ("excluded", "moderated"):
            raise InputError(f"Statement {each!r} is not a candidate: {_WHY_NOT[reason]}.")
    assert scenario.votes is not None and scenario.aside_votes is not None
    back = np.array([aside[each] for each in missing])
    rest = np.setdiff1d(np.arange(len(scenario.set_aside)), back)
    return replace(
        scenario,
        statements=(*scenario.statements, *(scenario.set_aside[place].statement for place in back)),
        votes=scenario.votes.beside(scenario.aside_votes.restricted(statements=back)),
        set_aside=tuple(scenario.set_aside[place] for place in rest),
        aside_votes=scenario.aside_votes.restricted(statements=rest),
    )
