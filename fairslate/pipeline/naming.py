"""Find the statements that a user names, to audit or to pin."""

from collections.abc import Iterable
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.oracles.proxies.votes.pools import bring_back

Ids = str | Iterable[Any]

_WHY_NOT = {
    "excluded": "it was struck with [[--exclude]]",
    "moderated": "the conversation's moderator rejected it",
    "profile": "it reads as a census question; [[--candidate]] overrules that",
    "too-new": "too few people voted on it",
}


def ids_in(scenario: Scenario, ids: Ids) -> list[str]:
    """Statements may also be named by their whole text."""
    names = split_ids(ids)
    return _by_text(scenario, [ids] if isinstance(ids, str) else names) or names


def split_ids(ids: Ids) -> list[str]:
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


def with_candidates(scenario: Scenario, ids: list[str]) -> Scenario:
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
    return bring_back(scenario, [aside[each] for each in missing])
