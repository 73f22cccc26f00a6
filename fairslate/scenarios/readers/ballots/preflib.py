"""PrefLib's categorical preferences, ``.cat``."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.scenarios.readers.ballots.annotations import (
    annotated_notes,
    apply_annotations,
)
from fairslate.scenarios.readers.ballots.election import Election, ballot_text, check_count, whole_number
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import header_key, quote

_NAMED = re.compile(r"(alternative|category)name(\d{1,9})")
_CATEGORY = r"\{[\d\s,]*+\}|\d++"
_CATEGORIES = re.compile(rf"\s*+(?:{_CATEGORY})(?:\s*+,\s*+(?:{_CATEGORY}))*+\s*+", re.ASCII)
_APPROVING = re.compile(
    r"yes|approv(e|ed|es|al)|vot(e|ed)|selected|agree[ds]?|accept(ed)?|liked?|support(ed)?|chosen"
)


@dataclass
class _Header:
    fields: dict[str, str] = field(default_factory=dict)
    alternatives: dict[int, str] = field(default_factory=dict)
    categories: dict[int, str] = field(default_factory=dict)

    def count(self, label: str, name: str) -> int | None:
        value = self.fields.get(header_key(label))
        return whole_number(value, name, label) if value else None


def read_cat(file: InputFile, options: ReadOptions) -> RawInput:
    """The ballots, with the approving category told by its name and not by its place."""
    name = str(file)
    text, log = ballot_text(file, "PrefLib", options)
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
    header = _read_header([line for _, line in lines if line.startswith("#")], name)
    options.limits.check_shape(
        header.count("NUMBER VOTERS", name) or 0, header.count("NUMBER ALTERNATIVES", name) or 0, name
    )
    rows = [(f"{name}, line {number}", line) for number, line in lines if not line.startswith("#")]
    if not rows:
        raise InputError(f"{name} has no ballots. It may be cut short.")
    parsed = [(where, *_read_line(line, where)) for where, line in rows]
    size = header.count("NUMBER CATEGORIES", name) or len(header.categories) or len(parsed[0][2])
    for where, _, categories in parsed:
        if len(categories) != size:
            raise InputError(
                f"{where} has {len(categories)} categories, not {size}. The file may be cut short."
            )
    labels = [label for _, label in sorted(header.categories.items())]
    labels = labels if len(labels) == size else [""] * size
    approving = _approving(labels, options.approving, name)
    log.guess("approving category", (labels[place] or f"number {place + 1}" for place in approving))
    if size > 2:
        log.note(f"Of {size} categories, only {log.detected['approving category']} counts as approval.")

    numbers = _alternatives(
        header, {a for _, _, categories in parsed for c in categories for a in c}, name, options
    )
    position = {number: place for place, number in enumerate(numbers)}
    ballots = [_ballot(categories, approving, position, where) for where, _, categories in parsed]
    weights = [weight for _, weight, _ in parsed]
    check_count(header.count("NUMBER VOTERS", name), sum(weights), name, "voters", "NUMBER VOTERS")
    candidates = apply_annotations(
        [Statement(str(a), header.alternatives.get(a, "")) for a in numbers], text, name
    )
    scenario = Election(candidates, ballots, weights).scenario(name, options.limits)
    log.notes += annotated_notes(text)
    source = log.source(header.fields.get("title", ""), header.fields.get("description", ""))
    return RawInput(replace(scenario, source=source))


def _read_header(comments: list[str], name: str) -> _Header:
    header = _Header()
    for comment in comments:
        label, _, value = comment.partition(":")
        if named := _NAMED.fullmatch(header_key(label)):
            names = header.alternatives if named[1] == "alternative" else header.categories
            names[int(named[2])] = value.strip()
        else:
            header.fields[header_key(label)] = value.strip()
    if (kind := header.fields.get("datatype", "").lower()) not in ("cat", ""):
        raise InputError(
            f"{name} holds PrefLib data of type {quote(kind)}. Only approvals, type cat, can be read."
        )
    return header


def _read_line(line: str, where: str) -> tuple[int, list[list[int]]]:
    count, colon, rest = line.partition(":")
    if not (colon and _CATEGORIES.fullmatch(rest)) or re.search(r"\d{19}|\d\s+\d", rest):
        raise InputError(
            f"{where}: {quote(line)} is not a ballot such as `13: {{1,6}},{{2,3}}`. It may be cut short."
        )
    categories = [list(map(int, re.findall(r"\d+", category))) for category in re.findall(_CATEGORY, rest)]
    return whole_number(count, where, "the ballot's weight"), categories


def _approving(labels: list[str], given: str | int | None, name: str) -> list[int]:
    """The places of the categories that approve: as given (by name, or from 1), or the evident one."""
    keys = [header_key(label) for label in labels]
    choices = ", ".join(
        f"{place} ({label})" if label else str(place) for place, label in enumerate(labels[:20], 1)
    )
    if given is None:
        found = [place for place, key in enumerate(keys) if _APPROVING.fullmatch(key) or len(keys) == 1]
        if len(found) != 1:
            raise InputError(
                f"{name}: it is not clear which category approves. Give [[--approving]] one or more of: "
                f"{choices}."
            )
        return found
    places = {str(place + 1): place for place in range(len(keys))} | {
        key: place for place, key in enumerate(keys) if key
    }
    wanted = [header_key(part) for part in str(given).split(",")]
    if not all(key in places for key in wanted):
        raise InputError(
            f"{name} has no category {quote(str(given))}. Give [[--approving]] one or more of: {choices}."
        )
    return sorted({places[key] for key in wanted})


def _alternatives(header: _Header, used: set[int], name: str, options: ReadOptions) -> list[int]:
    declared = header.count("NUMBER ALTERNATIVES", name)
    if header.alternatives:
        check_count(declared, len(header.alternatives), name, "alternatives", "NUMBER ALTERNATIVES")
        return sorted(header.alternatives)
    first = 0 if 0 in used else 1
    m = max(used, default=0) + 1 - first if declared is None else declared
    options.limits.check("statements", m, name, "alternatives")
    return list(range(first, first + m))


def _ballot(
    categories: list[list[int]], approving: list[int], position: dict[int, int], where: str
) -> list[int]:
    listed = [alternative for category in categories for alternative in category]
    if unknown := set(listed) - position.keys():
        raise InputError(f"{where}: alternative {min(unknown)} is not among those that the header declares.")
    if len(set(listed)) < len(listed):
        raise InputError(f"{where} lists an alternative twice. Keep it in one category.")
    return [position[alternative] for place in approving for alternative in categories[place]]
