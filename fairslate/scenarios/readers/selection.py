"""Decide who takes part and which statements are candidates, by the same rules for every format."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from fairslate.core import bits
from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Reason, Statement
from fairslate.core.text import counted
from fairslate.core.votes import AGREE, DISAGREE, PASS
from fairslate.scenarios.census import is_census
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.subgroups import subgroup
from fairslate.scenarios.readers.tables import quote
from fairslate.scenarios.readers.weighting import apply_weights

#: Polis itself places nobody with fewer votes than this.
DEFAULT_MIN_VOTES = 7


def select(reading: RawInput, name: str, options: ReadOptions) -> Scenario:
    """Leave out people who barely voted, and rejected, struck, census and barely seen statements."""
    scenario = _keep_voters(reading, name, options.min_votes)
    excluded, profile, candidate = (
        set(statement_ids(scenario.statements, getattr(options, option), f"[[--{option}]]"))
        for option in ("exclude", "profile", "candidate")
    )
    _check_choices(reading.rejected, excluded, profile, candidate)
    if scenario.ballots is None and not scenario.sampled:
        detected = {statement.id for statement in scenario.statements if is_census(statement.text)}
        profile |= (detected | reading.flagged_as_profile) - candidate
    scenario = _set_aside(scenario, reading.rejected, "moderated")
    scenario = _set_aside(scenario, excluded, "excluded")
    attributes = tuple(_attributes(scenario, profile))
    scenario = _set_aside(replace(scenario, attributes=scenario.attributes + attributes), profile, "profile")
    scenario = apply_weights(scenario, name, reading.weight_column, options)
    scenario = subgroup(scenario, options.only).without_too_new()
    return _with_uncounted(scenario, reading.scenario)


def statement_ids(statements: Sequence[Statement], given: Iterable[str], option: str) -> list[str]:
    """The ids meant by some ids, comma-separated lists of ids, or whole texts of statements."""
    known = {s.text: s.id for s in reversed(statements) if s.text} | {s.id: s.id for s in statements}
    ids = []
    for item in given:
        for name in [item] if item in known else filter(None, (part.strip() for part in item.split(","))):
            if name not in known:
                raise InputError(
                    f"{option}: there is no statement with the id {quote(name)}. "
                    "`fairslate inspect INPUT --statements` lists the ids."
                )
            ids.append(known[name])
    return ids


def _check_choices(
    rejected: frozenset[str], excluded: set[str], profile: set[str], candidate: set[str]
) -> None:
    for clash, cause in (
        (candidate & profile, "is given to both [[--candidate]] and [[--profile]]. Choose one"),
        (candidate & excluded, "is given to both [[--candidate]] and [[--exclude]]. Choose one"),
        (
            (candidate | profile) & rejected,
            "was rejected by the conversation's moderator, so it cannot be used",
        ),
    ):
        if clash:
            raise InputError(f"Statement {quote(min(clash))} {cause}.")


def _keep_voters(reading: RawInput, name: str, min_votes: int | None) -> Scenario:
    scenario = reading.scenario
    cast = scenario.ratings.entries if scenario.ratings else scenario.votes
    if cast is None:
        return scenario
    min_votes = reading.min_votes if min_votes is None else min_votes
    # Nobody is shown a rejected statement, so "all the statements" does not include those.
    needed = min(DEFAULT_MIN_VOTES, scenario.m - len(reading.rejected)) if min_votes is None else min_votes
    counts = cast.per_participant() if needed else np.zeros(scenario.n, int)
    kept = np.flatnonzero(counts >= needed)
    if not len(kept):
        raise InputError(
            f"{name} has no usable votes: nobody cast {needed} or more (the most is "
            f"{counts.max(initial=0)}). Lower the bar with [[--min-votes]]."
        )
    gone, source = scenario.n - len(kept), scenario.source
    source = replace(source, detected={**source.detected, "fewest votes": str(needed)})
    if gone:
        note = f"Left out {counted(gone, 'person', 'people')} with fewer than {counted(needed, 'vote')}."
        source = replace(source, participants_left_out=gone, notes=(*source.notes, note))
    return replace(scenario.among(kept) if gone else scenario, source=source)


def _with_uncounted(scenario: Scenario, whole: Scenario) -> Scenario:
    """Record the votes of those who were left out, which an export's own totals include."""
    if scenario.n == whole.n or whole.real_votes is None:
        return scenario
    kept = set(scenario.participants)
    gone = np.array([who not in kept for who in whole.participants])
    theirs = whole.real_votes.where(gone[whole.real_votes.participant])
    counts = zip(*(theirs.per_statement(vote).tolist() for vote in (AGREE, DISAGREE)), strict=True)
    uncounted = {each.id: pair for each, pair in zip(whole.statements, counts, strict=True) if any(pair)}
    return replace(scenario, source=replace(scenario.source, uncounted=uncounted))


def _set_aside(scenario: Scenario, ids: Collection[str], reason: Reason) -> Scenario:
    return scenario.without([column for column, s in enumerate(scenario.statements) if s.id in ids], reason)


def _attributes(scenario: Scenario, profile: Collection[str]) -> Iterable[Attribute]:
    """Each census statement as a yes-or-no attribute. A pass says nothing about the person."""
    names = {attribute.name for attribute in scenario.attributes}
    for column, statement in enumerate(scenario.statements):
        if statement.id not in profile:
            continue
        codes = np.full(scenario.n, -1, np.int32)
        if scenario.ballots is not None:
            codes[:] = bits.unpack(scenario.ballots[column], scenario.n)
        elif scenario.real_votes is not None:
            voters, values = scenario.real_votes.on(column)
            codes[voters[values != PASS]] = values[values != PASS] == AGREE
        else:
            continue
        name = statement.text or f"Statement {statement.id}"
        name = f"{name} ({statement.id})" if name in names else name
        names.add(name)
        yield Attribute(name, ("no", "yes"), codes)
