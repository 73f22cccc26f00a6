"""abcvoting's ``.abc.yaml``."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import yaml

from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.core.text import one_line
from fairslate.scenarios.readers.ballots.annotations import annotated, annotated_notes, annotation_lines
from fairslate.scenarios.readers.ballots.bounded_yaml import Items, read_yaml
from fairslate.scenarios.readers.ballots.election import Election, ballot_text, whole_number
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import header_key, quoted

_KEYS = ("profile", "num_cand", "voter_weights", "committeesize", "description", "compute")


def read_abc(file: InputFile, options: ReadOptions) -> RawInput:
    """The profile, with candidates and voters numbered from "0". Stored results are not read."""
    name = str(file)
    text, log = ballot_text(file, "abcvoting", options)
    document = read_yaml(text, name, options.limits)
    spelled = {header_key(key): key for key in _KEYS}
    fields: dict[str, Any] = (
        {spelled.get(header_key(k), str(k)): v for k, v in document.items()}
        if isinstance(document, dict)
        else {}
    )
    if not isinstance(fields.get("profile"), Items):
        raise InputError(f"{name} has no `profile`, the list of ballots, as in profile: [[0, 2], [1]].")
    # A misspelt `voter_weights` would otherwise change the result without a word.
    for key in fields.keys() - set(_KEYS):
        log.note(f"The key {quoted(key)} is not part of the format, and was ignored.")
    log.notes.sort()
    ballots = [_ballot(ballot, voter, name) for voter, ballot in enumerate(fields["profile"])]
    m = 1 + max((max(ballot, default=-1) for ballot in ballots), default=-1)
    if fields.get("num_cand") is not None:
        declared = whole_number(fields["num_cand"], name, "num_cand")
        if declared < m:
            raise InputError(
                f"{name}: a ballot names candidate {m - 1}, but num_cand is {declared}. They count from 0."
            )
        m = declared
    options.limits.check("statements", m, name, "candidates")
    candidates = annotated([Statement(str(number)) for number in range(m)], text, name)
    scenario = Election(candidates, ballots, _weights(fields, name)).scenario(name, options.limits)
    if isinstance(fields.get("committeesize"), str):
        log.guess("committee size", fields["committeesize"])
    log.notes += annotated_notes(text)
    description = fields.get("description")
    return RawInput(
        replace(scenario, source=log.source("", description if isinstance(description, str) else ""))
    )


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


def _ballot(ballot: Any, voter: int, name: str) -> list[int]:
    if not isinstance(ballot, Items):
        raise InputError(f"{name}: voter {voter}'s ballot is not a list. Write it as [0, 2], or [] for none.")
    where = f"{name}, line {ballot.line}"
    return [_number(candidate, where, f"a candidate of voter {voter}") for candidate in ballot]


def _weights(fields: dict[str, Any], name: str) -> list[int]:
    weights, voters = fields.get("voter_weights", Items([1] * len(fields["profile"]))), len(fields["profile"])
    if not isinstance(weights, Items) or len(weights) != voters:
        raise InputError(
            f"{name}: voter_weights must be a list with one weight for each of the {voters:,} ballots."
        )
    where = f"{name}, line {weights.line}"
    return [_number(weight, where, f"voter {voter}'s weight") for voter, weight in enumerate(weights)]


def _number(value: Any, where: str, what: str) -> int:
    return whole_number("a list" if isinstance(value, list | dict) else value, where, what)
