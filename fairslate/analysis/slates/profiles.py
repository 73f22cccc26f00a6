"""Who is in a group, by persona attribute, without exposing anyone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from fairslate.analysis.slates.small_groups import POOLED, SMALLEST_CELL, pool_rare_values
from fairslate.core.arrays import Flags, Floats, Group, Integers
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario
from fairslate.core.weights import effective_size
from fairslate.report.language import Sentence
from fairslate.text.sentences import word_count

#: The chance that one set of groups is given any trait by luck.
FALSE_TRAITS = 0.004
# "Yes" and "No" beside a bar would be read as votes.
_SIDES_OF_A_FACT = (Sentence("Other people"), Sentence("These people"))
_MOST_TRAITS = 3
_I_AM = re.compile(r"^I(?: am|['’]m) ", re.IGNORECASE)


@dataclass(frozen=True)
class Trait:
    """The share with one value of an attribute, of those who gave any: in the group, and among everyone."""

    attribute: str
    value: str
    share: float
    overall: float
    label: str


@dataclass(frozen=True)
class Turnout:
    """One value of an attribute. Its `label` is `POOLED` for the rare values together."""

    label: str
    people: int
    share: float
    weighted: float | None
    census: float | None


def codes_shown(attribute: Attribute) -> list[int]:
    """Of a census statement only the yes, since the no is the rest."""
    return [1] if _is_statement(attribute) else list(range(len(attribute.values)))


def describe_people(attribute: Attribute, code: int) -> str:
    """People with one value, in words: "Region: north", or "aged 30 to 55" for "I am aged 30 to 55"."""
    if not _is_statement(attribute):
        return f"{attribute.name}: {attribute.values[code]}"
    name = attribute.name.rstrip(".。 ")
    return _I_AM.sub("", name) if _I_AM.match(name) else f"“{name}”"


def name_value(attribute: Attribute, code: int) -> str:
    """A value as it reads under its attribute's name."""
    return _SIDES_OF_A_FACT[code] if _is_statement(attribute) else attribute.values[code]


def _is_statement(attribute: Attribute) -> bool:
    return (
        attribute.values == ("no", "yes")
        and word_count(attribute.name) > 1
        and not {"?", "？"} & set(attribute.name)
    )


def turnout_of(scenario: Scenario, attribute: Attribute) -> list[Turnout]:
    """Each value that may be shown, with its share of those who gave the attribute."""
    attribute = pool_rare_values(attribute)
    known, size = attribute.codes >= 0, len(attribute.values)
    counts = np.bincount(attribute.codes[known], minlength=size)
    weights = (
        None
        if scenario.weights is None
        else np.bincount(attribute.codes[known], scenario.weights[known], size)
    )
    return [
        Turnout(
            name_value(attribute, code),
            int(counts[code]),
            counts[code] / counts.sum(),
            None if weights is None else weights[code] / weights.sum(),
            scenario.source.census.get(attribute.name, {}).get(attribute.values[code]),
        )
        for code in codes_shown(attribute)
        if counts[code]
    ]


def traits_of(
    groups: Sequence[Group], attributes: Sequence[Attribute], weights: Floats | None = None
) -> list[list[Trait]]:
    """For each of several disjoint groups, the attributes in which it differs most, and beyond chance."""
    found: list[list[Trait]] = [[] for _ in groups]
    comparisons = len(groups) * sum(len(codes_shown(attribute)) for attribute in attributes)
    least = -ndtri(FALSE_TRAITS / 2 / max(1, comparisons))
    for attribute in map(pool_rare_values, attributes if groups else ()):
        size = len(attribute.values) + 1
        totals = np.bincount(attribute.codes + 1, minlength=size)[1:]
        cells = np.array([np.bincount(attribute.codes[group] + 1, minlength=size)[1:] for group in groups])
        known = cells.sum(axis=1)
        best: dict[int, Trait] = {}
        for code in (code for code in codes_shown(attribute) if attribute.values[code] is not POOLED):
            for place in np.flatnonzero(
                _showable(cells[:, code], known, totals[code], totals.sum())
            ).tolist():
                (share, size_here), (overall, size_in_all) = (
                    _share_with(attribute, code, people, weights) for people in (groups[place], slice(None))
                )
                variance = overall * (1 - overall) * max(1 / size_here - 1 / size_in_all, 0)
                if abs(share - overall) - 0.5 / size_here <= least * variance**0.5:
                    continue
                if place not in best or share - overall > best[place].share - best[place].overall:
                    best[place] = Trait(
                        attribute.name,
                        attribute.values[code],
                        share,
                        overall,
                        describe_people(attribute, code),
                    )
        for place, trait in best.items():
            found[place].append(trait)
    return [sorted(traits, key=lambda t: -abs(t.share - t.overall))[:_MOST_TRAITS] for traits in found]


def _share_with(
    attribute: Attribute, code: int, people: Group | slice, weights: Floats | None
) -> tuple[float, float]:
    """The weighted share with one value, of those who gave any, and their effective number."""
    codes = attribute.codes[people]
    own = (codes >= 0) * (1.0 if weights is None else weights[people])
    return float(own @ (codes == code) / own.sum()), effective_size(own)


def _showable(cells: Integers, known: Integers, total: int, total_known: int) -> Flags:
    """Groups whose cell and its complement are large enough, as is what subtracting them all would leave."""
    shown = np.minimum(cells, known - cells) >= SMALLEST_CELL
    while shown.any():
        rest, rest_known = total - cells[shown].sum(), total_known - known[shown].sum()
        if rest_known == 0 or min(rest, rest_known - rest) >= SMALLEST_CELL:
            break
        shown[np.flatnonzero(shown)[known[shown].argmin()]] = False
    return shown
