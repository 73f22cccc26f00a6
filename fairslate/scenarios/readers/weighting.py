"""Check survey weights, and rake them to a census."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fairslate.core.arrays import Floats
from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario
from fairslate.core.text import counted
from fairslate.core.weights import effective_size
from fairslate.scenarios.readers.options import DETECT, ReadOptions
from fairslate.scenarios.readers.subgroups import attribute_called, code_of
from fairslate.scenarios.readers.tables import parse_number, quote, read_table

#: A weight of this many times the mean is pointed out.
EXTREME = 8
_SWEEPS, _CLOSE = 500, 1e-7
_COLUMNS = ("attribute", "value", "share")


def apply_weights(scenario: Scenario, name: str, column: str, options: ReadOptions) -> Scenario:
    """Check the weights that were read from `column`, if any. Raking to a census starts from them."""
    ways = []
    if options.unweighted:
        scenario, column = replace(scenario, weights=None), ""
    if column := column or options.weight_column or "":
        scenario = _check_weights(scenario, name, column)
        ways.append(f"the column {quote(column)}")
    if options.census is not None:
        margins = read_census(options.census, scenario)
        census = {a.name: dict(zip(a.values, shares.tolist(), strict=True)) for a, shares in margins.items()}
        weights = rake(np.ones(scenario.n) if scenario.weights is None else scenario.weights, margins)
        scenario = replace(scenario, weights=weights, source=replace(scenario.source, census=census))
        ways.append(f"matching the census on {', '.join(census)}")
    if not ways or scenario.weights is None:
        return scenario
    source, times = scenario.source, scenario.weights / scenario.weights.mean()
    warnings = source.warnings
    if times.max() >= EXTREME:
        warnings += (
            f"Some weights are extreme: the heaviest person counts for {times.max():,.0f} average ones, and "
            f"{scenario.n:,} people are as informative as {effective_size(times):,.0f}. Consider "
            "trimming them.",
        )
    detected = {**source.detected, "weights": " and ".join(ways)}
    return replace(scenario, source=replace(source, detected=detected, warnings=warnings))


def _check_weights(scenario: Scenario, name: str, column: str) -> Scenario:
    if (weights := scenario.weights) is None:
        raise InputError(
            f"[[--weight-column]] is for a table of people, and {name} is not one. Use [[--census]]."
        )
    for faulty, fault in ((~np.isfinite(weights), "no number"), (weights < 0, "a negative number")):
        if faulty.any():
            raise InputError(
                f"{name}: {quote(column)} has {fault} for {counted(int(faulty.sum()), 'person', 'people')}, "
                f"first for participant {quote(scenario.participants[int(faulty.argmax())])}. Give each a "
                "weight, or 0 to leave them out. [[--unweighted]] counts everyone alike."
            )
    if weights.all():
        return scenario
    if not weights.any():
        raise InputError(f"{name}: every weight in {quote(column)} is 0.")
    note = f"Left out {counted(int((weights == 0).sum()), 'person', 'people')} whose weight is 0."
    source = replace(scenario.source, notes=(*scenario.source.notes, note))
    return replace(scenario.among(np.flatnonzero(weights)), source=source)


def read_census(source: Any, scenario: Scenario) -> dict[Attribute, Floats]:
    """The share of each value of each attribute. They may be fractions or percentages."""
    table = read_table(source, DETECT, expect=_COLUMNS)
    margins: dict[Attribute, Floats] = {}
    for row, (name, value, cell) in enumerate(
        zip(*map(table.texts, map(table.require, _COLUMNS)), strict=True)
    ):
        share, where = parse_number(cell.removesuffix("%").strip().replace(",", ".")), table.where(row)
        if share is None or share <= 0:
            raise InputError(f"{where}: the share must be a number above 0, not {quote(cell)}.")
        attribute = attribute_called(scenario, name, where)
        shares = margins.setdefault(attribute, np.zeros(len(attribute.values)))
        if shares[code := code_of(attribute, value, where)]:
            raise InputError(f"{where}: {quote(value)} already has a share. Delete one of the rows.")
        shares[code] = share
    if not margins:
        raise InputError(f"{table.name} has no rows. Give one for each value of an attribute.")
    for attribute, shares in margins.items():
        given = np.unique(attribute.codes[attribute.codes >= 0])
        if lacking := [attribute.values[code] for code in given if not shares[code]]:
            raise InputError(
                f"{table.name} has no share for {quote(lacking[0])}, which some people gave for "
                f"{quote(attribute.name)}. Add its row."
            )
        if not any(abs(shares.sum() / total - 1) <= 0.021 for total in (1, 100)):
            raise InputError(
                f"{table.name}: the shares for {quote(attribute.name)} add up to {shares.sum():g}, "
                "not 1 or 100."
            )
    return {attribute: shares / shares.sum() for attribute, shares in margins.items()}


def rake(weights: Floats, margins: Mapping[Attribute, Floats]) -> Floats:
    """Iterative proportional fitting. Each margin is met among the people who gave that attribute."""
    weights = weights / weights.mean()
    for _ in range(_SWEEPS):
        gap = 0.0
        for attribute, shares in margins.items():
            known = attribute.codes >= 0
            now = np.bincount(attribute.codes[known], weights[known], len(shares)) / weights[known].sum()
            gap = max(gap, float(np.abs(now - shares).max()))
            weights[known] *= shares[attribute.codes[known]] / now[attribute.codes[known]]
        if gap < _CLOSE:
            return weights / weights.mean()
    raise InputError(
        "[[--census]]: no weights meet all these shares at once, since some kinds of people did not take "
        "part. Merge small values, or use fewer attributes."
    )
