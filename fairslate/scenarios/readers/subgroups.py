"""Find the attributes and values that a user names, and keep only some of the people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario
from fairslate.report.language import Sentence
from fairslate.scenarios.readers.tables import plain_id, quote

#: A subgroup, and the rest, must each have this many people. The rest would follow by subtraction.
SMALLEST_GROUP = 10


def attribute_called(scenario: Scenario, name: str, flag: str) -> Attribute:
    """By its name in any case, by the id of its census statement, or by words that only it has."""
    asked = {
        each.statement.id: each.statement.text for each in scenario.set_aside if each.reason == "profile"
    }
    wanted = asked.get(name.strip(), name).strip().casefold()
    same = [each for each in scenario.attributes if each.name.casefold() == wanted]
    found = same or [each for each in scenario.attributes if wanted and wanted in each.name.casefold()]
    if len(found) != 1:
        known = ", ".join(quote(each.name, 40) for each in (found or scenario.attributes)[:12]) or "none"
        raise InputError(
            f"{flag}: {quote(name)} names {len(found) or 'no'} attributes of the participants. There are: "
            f"{known}. [[--attribute-column]] or [[--profile]] makes one."
        )
    return found[0]


def code_of(attribute: Attribute, value: str, flag: str) -> int:
    wanted = plain_id(" ".join(value.split())).casefold()
    for code, each in enumerate(attribute.values):
        if each.casefold() == wanted and (attribute.codes == code).any():
            return code
    known = ", ".join(quote(each, 30) for each in attribute.values[:12])
    raise InputError(
        f"{flag}: no participant has {quote(value)} for {quote(attribute.name)}. It takes: {known}."
    )


def subgroup(scenario: Scenario, conditions: Sequence[str]) -> Scenario:
    """Those who have one of the values given for each attribute."""
    if not conditions:
        return scenario
    wanted: dict[Attribute, list[int]] = {}
    for condition in conditions:
        name, sign, value = condition.partition("=")
        if not sign:
            raise InputError(f"[[--only]] takes ATTRIBUTE=VALUE, such as age=30-44, not {quote(condition)}.")
        attribute = attribute_called(scenario, name, "[[--only]]")
        wanted.setdefault(attribute, []).append(code_of(attribute, value, "[[--only]]"))
    kept = np.flatnonzero(np.all([np.isin(each.codes, codes) for each, codes in wanted.items()], axis=0))
    said = " and ".join(
        f"{each.name} = {' or '.join(each.values[c] for c in codes)}" for each, codes in wanted.items()
    )
    if len(kept) < SMALLEST_GROUP or 0 < scenario.n - len(kept) < SMALLEST_GROUP:
        which = "have" if len(kept) < SMALLEST_GROUP else "are left out by"
        raise InputError(
            f"[[--only]]: fewer than {SMALLEST_GROUP} people {which} {said}, so a report could show how they "
            "voted. Choose another group."
        )
    warning = Sentence(
        "This covers only the {count} of {total} people with {condition}.",
        count=len(kept),
        total=scenario.n,
        condition=said,
    )
    source = replace(scenario.source, warnings=(*scenario.source.warnings, warning), census={})
    return replace(scenario.among(kept), source=source)
