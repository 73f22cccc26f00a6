"""Write a scenario's approvals as the ballots of abcvoting and PrefLib."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import yaml

from fairslate.core import bits
from fairslate.core.arrays import Bits
from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.text import one_line
from fairslate.scenarios.readers.ballots.annotations import FORMAT
from fairslate.scenarios.readers.ballots.election import Election


def election_of(
    scenario: Scenario, approvals: Bits, *, in_order: bool = False, weighted: bool = True
) -> Election:
    """Equal ballots merged into weights: neighbours only if ``in_order``, else all, the commonest first.

    A ballot's weight is the sum of its voters' survey weights, if they have any.
    """
    differs = np.full(scenario.n, not weighted)
    differs[0] = True
    for row in approvals:
        flags = bits.unpack(row, scenario.n)
        differs[1:] |= flags[1:] != flags[:-1]
    starts = np.flatnonzero(differs)
    sums = (
        np.diff(starts, append=scenario.n)
        if scenario.weights is None
        else np.add.reduceat(scenario.weights, starts)
    )
    weights = [int(weight) if weight == int(weight) else weight for weight in sums.tolist()]
    ballots = [
        tuple(np.flatnonzero(flags).tolist())
        for first in range(0, len(starts), 4096)
        for flags in bits.flags_among(approvals, starts[first : first + 4096]).T
    ]
    if in_order:
        return Election(scenario.statements, ballots, weights)
    totals: dict[tuple[int, ...], float] = dict.fromkeys(ballots, 0)
    for ballot, weight in zip(ballots, weights, strict=True):
        totals[ballot] += weight
    commonest = sorted(totals, key=lambda ballot: -totals[ballot])
    return Election(scenario.statements, commonest, [totals[ballot] for ballot in commonest])


def abc_text(election: Election, title: str, note: str = "", k: int | None = None) -> str:
    """The election as abcvoting reads it."""
    lines = annotation_lines(election.candidates, 0, note)
    lines.append(yaml.safe_dump({"description": one_line(title)}, allow_unicode=True, width=10**6).rstrip())
    lines.append(f"num_cand: {len(election.candidates)}")
    if k is not None:
        lines.append(f"committeesize: {k}")
    lines += ["profile:", *(f"- {list(ballot)}" for ballot in election.ballots)]
    if any(weight != 1 for weight in election.weights):
        lines.append(f"voter_weights: {list(election.weights)}")
    return "\n".join(lines) + "\n"


def cat_text(election: Election, title: str, note: str, file_name: str) -> str:
    """The election as PrefLib's tools read it: two categories, and alternatives from 1."""
    m = len(election.candidates)
    header = {
        "FILE NAME": one_line(file_name),
        "TITLE": one_line(title),
        "DESCRIPTION": note,
        "DATA TYPE": "cat",
        "MODIFICATION TYPE": "imbued" if note else "induced",
        "NUMBER ALTERNATIVES": m,
        "NUMBER VOTERS": sum(election.weights),
        "NUMBER UNIQUE PREFERENCES": len(election.ballots),
        "NUMBER CATEGORIES": 2,
        "CATEGORY NAME 1": "Approved",
        "CATEGORY NAME 2": "Not approved",
    }
    for number, statement in enumerate(election.candidates, start=1):
        header[f"ALTERNATIVE NAME {number}"] = one_line(statement.text or statement.id)
    lines = [f"# {label}: {value}" for label, value in header.items()] + annotation_lines(
        election.candidates, 1, note
    )
    for ballot, weight in zip(election.ballots, election.weights, strict=True):
        rest = sorted(set(range(m)).difference(ballot))
        sets = ("{" + ",".join(str(place + 1) for place in category) + "}" for category in (ballot, rest))
        lines.append(f"{weight}: {','.join(sets)}")
    return "\n".join(lines) + "\n"


def profile_of(election: Election) -> Any:
    """Candidate j is the election's j-th statement, named by its text or else its id."""
    try:
        from abcvoting.preferences import Profile, Voter
    except ImportError:
        raise InputError("Making a profile needs abcvoting. Install it with: pip install abcvoting") from None
    names = [candidate.text or candidate.id for candidate in election.candidates]
    profile = Profile(len(names), cand_names=names)
    profile.add_voters([Voter(b, weight=w) for b, w in zip(election.ballots, election.weights, strict=True)])
    return profile


def annotation_lines(statements: Sequence[Statement], first: int, note: str = "") -> list[str]:
    """The lines for statements that the file numbers from ``first``."""
    lines = [f"# FAIRSLATE FORMAT: {FORMAT}", *([f"# FAIRSLATE NOTE: {note}"] if note else [])]
    for number, statement in enumerate(statements, start=first):
        if statement.text or statement.id != str(number):
            lines.append(f"# FAIRSLATE STATEMENT {number}: {json.dumps([statement.id, statement.text])}")
    return lines
