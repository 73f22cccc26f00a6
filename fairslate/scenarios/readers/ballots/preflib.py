"""PrefLib's categorical preferences, ``.cat``."""

import re
from dataclasses import dataclass, replace

from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.scenarios.readers.ballots.annotations import annotated_notes, apply_annotations
from fairslate.scenarios.readers.ballots.election import Election, ballot_text, check_count, whole_number
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import header_key, quote

_CATEGORY = r"\{[\d\s,]*+\}|\d++"
_CATEGORIES = re.compile(rf"\s*+(?:{_CATEGORY})(?:\s*+,\s*+(?:{_CATEGORY}))*+\s*+", re.ASCII)
_APPROVING = re.compile(
    r"yes|approv(e|ed|es|al)|vot(e|ed)|selected|agree[ds]?|accept(ed)?|liked?|support(ed)?|chosen"
)


@dataclass
class _Header:
    """The comment lines of the file called `name`, by their labels' keys."""

    name: str
    fields: dict[str, str]

    def count(self, label: str) -> int | None:
        value = self.fields.get(header_key(label))
        return whole_number(value, self.name, label) if value else None

    def names(self, what: str) -> dict[int, str]:
        """The name of each "alternative" or "category", in the order of their numbers."""
        found = {key: re.fullmatch(rf"{what}name(\d{{1,9}})", key) for key in self.fields}
        return dict(sorted((int(match[1]), self.fields[key]) for key, match in found.items() if match))


def read_cat(file: InputFile, options: ReadOptions) -> RawInput:
    """The ballots, with the approving category told by its name and not by its place."""
    name = str(file)
    text, log = ballot_text(file, "PrefLib", options)
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
    comments = (line.partition(":") for _, line in lines if line.startswith("#"))
    header = _Header(name, {header_key(label): value.strip() for label, _, value in comments})
    if (kind := header.fields.get("datatype", "").lower()) not in ("cat", ""):
        raise InputError(
            f"{name} holds PrefLib data of type {quote(kind)}. Only approvals, type cat, can be read."
        )
    voters, labels = header.count("NUMBER VOTERS"), list(header.names("category").values())
    options.limits.check_shape(voters or 0, header.count("NUMBER ALTERNATIVES") or 0, name)
    rows = [(f"{name}, line {number}", line) for number, line in lines if not line.startswith("#")]
    if not rows:
        raise InputError(f"{name} has no ballots. It may be cut short.")
    parsed = [(where, *_read_line(line, where)) for where, line in rows]
    size = header.count("NUMBER CATEGORIES") or len(labels) or len(parsed[0][2])
    for where, _, categories in parsed:
        if len(categories) != size:
            raise InputError(
                f"{where} has {len(categories)} categories, not {size}. The file may be cut short."
            )
    labels = labels if len(labels) == size else [""] * size
    approving = _approving(labels, options.approving, name)
    log.guess("approving category", (labels[place] or f"number {place + 1}" for place in approving))
    if size > 2:
        log.note(f"Of {size} categories, only {log.detected['approving category']} counts as approval.")

    numbers = _alternatives(
        header, {a for _, _, categories in parsed for c in categories for a in c}, options
    )
    position = {number: place for place, number in enumerate(numbers)}
    ballots = [_ballot(categories, approving, position, where) for where, _, categories in parsed]
    weights = [weight for _, weight, _ in parsed]
    check_count(voters, sum(weights), name, "voters", "NUMBER VOTERS")
    candidates = apply_annotations([Statement(str(a), label) for a, label in numbers.items()], text, name)
    scenario = Election(candidates, ballots, weights).scenario(name, options.limits)
    log.notes += annotated_notes(text)
    source = log.source(header.fields.get("title", ""), header.fields.get("description", ""))
    return RawInput(replace(scenario, source=source))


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
    listed = (f"{place} ({label})" if label else str(place) for place, label in enumerate(labels[:20], 1))
    advice = f"Give [[--approving]] one or more of: {', '.join(listed)}."
    if given is None:
        found = [place for place, key in enumerate(keys) if _APPROVING.fullmatch(key) or len(keys) == 1]
        if len(found) != 1:
            raise InputError(f"{name}: it is not clear which category approves. {advice}")
        return found
    places = {str(place + 1): place for place in range(len(keys))}
    places |= {key: place for place, key in enumerate(keys) if key}
    wanted = [header_key(part) for part in str(given).split(",")]
    if not all(key in places for key in wanted):
        raise InputError(f"{name} has no category {quote(str(given))}. {advice}")
    return sorted({places[key] for key in wanted})


def _alternatives(header: _Header, used: set[int], options: ReadOptions) -> dict[int, str]:
    declared = header.count("NUMBER ALTERNATIVES")
    if named := header.names("alternative"):
        check_count(declared, len(named), header.name, "alternatives", "NUMBER ALTERNATIVES")
        return named
    first = 0 if 0 in used else 1
    m = max(used, default=0) + 1 - first if declared is None else declared
    options.limits.check("statements", m, header.name, "alternatives")
    return dict.fromkeys(range(first, first + m), "")


def _ballot(
    categories: list[list[int]], approving: list[int], position: dict[int, int], where: str
) -> list[int]:
    listed = [alternative for category in categories for alternative in category]
    if unknown := set(listed) - position.keys():
        raise InputError(f"{where}: alternative {min(unknown)} is not among those that the header declares.")
    if len(set(listed)) < len(listed):
        raise InputError(f"{where} lists an alternative twice. Keep it in one category.")
    return [position[alternative] for place in approving for alternative in categories[place]]
