"""Statements on which kinds of people really differ, after a correction for the number of comparisons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, logsumexp

from fairslate.analysis.slates.counts import Counts, counts_of
from fairslate.analysis.slates.profiles import name_value
from fairslate.analysis.slates.small_groups import MOST_VALUES, may_show, pool_rare_values
from fairslate.core.arrays import Flags
from fairslate.core.intervals import wilson
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement

#: The chance of claiming any difference where there is none. With the camps' traits, it is under 1 in 20.
FALSE_ALARMS = 0.035
#: Both sides of a comparison need this many real votes.
FEWEST_VOTERS = 20


@dataclass(frozen=True)
class Side:
    """Of the `voters` with one value of an attribute, so many `agree`. `share` is by weight."""

    label: str
    agree: int
    voters: int
    share: float


@dataclass(frozen=True)
class Difference:
    """The kinds of people who agree most and least with a statement. `sure_gap` allows for few votes."""

    statement: Statement
    most: Side
    least: Side
    sure_gap: float


@dataclass(frozen=True)
class Comparison:
    """An attribute's differences, from the widest. It was not `tested` if its groups are too small."""

    attribute: str
    tested: bool
    differences: Sequence[Difference]


def compare_attributes(scenario: Scenario) -> list[Comparison]:
    """For each attribute, the statements on which some kind of people differs from the other kinds.

    A difference must pass Fisher's exact test, with Bonferroni's correction for every test in the report.
    """
    if not scenario.real_votes and scenario.ballots is None:
        return []
    everyone, tables = counts_of(scenario, scenario.statements).total[0], []
    for attribute in map(pool_rare_values, scenario.attributes):
        few_values = len(attribute.values) <= MOST_VALUES
        counts = counts_of(
            scenario, scenario.statements, attribute.codes if few_values else 0 * attribute.codes
        )
        usable = may_show(counts.total, everyone) & (counts.total >= FEWEST_VOTERS)
        # People who picked an option differ on it by definition.
        own = {id for each in scenario.questions if each.wording == attribute.name for id in each.statements}
        usable &= (usable.sum(axis=0) >= 2) & [each.id not in own for each in scenario.statements]
        tables.append((attribute, counts, usable))
    # Of two groups, to test one against the other is to test both.
    tests = sum(int(usable.sum() - (usable.sum(axis=0) == 2).sum()) for *_, usable in tables)
    comparisons = []
    for attribute, counts, usable in tables:
        found = [
            _describe(scenario.statements[column], attribute, counts, usable[:, column], column)
            for column in _differing_columns(counts, usable, FALSE_ALARMS / max(1, tests))
        ]
        found.sort(key=lambda each: -each.sure_gap)
        comparisons.append(Comparison(attribute.name, bool(usable.any()), found))
    return comparisons


def _differing_columns(counts: Counts, usable: Flags, threshold: float) -> Iterator[int]:
    """The statements on which one usable group differs from the others together."""
    weight, size = counts.weight * usable, counts.effective.clip(1e-9)
    rest_weight, rest_agree, rest_squares = (
        each.sum(axis=0) - each for each in (weight, weight * counts.share, weight**2 / size)
    )
    rest_share = rest_agree / rest_weight.clip(1e-300)
    rest_size = (rest_weight**2 / rest_squares.clip(1e-300)).clip(1e-9)
    pooled = ((counts.share * size + rest_share * rest_size) / (size + rest_size)).clip(0, 1)
    error = np.sqrt(pooled * (1 - pooled) * (1 / size + 1 / rest_size))
    suspects = usable & (np.abs(counts.share - rest_share) > 1.9 * error)
    cells = np.rint([counts.share * size, rest_share * rest_size, size, rest_size]).astype(int)
    for column in np.flatnonzero(suspects.any(axis=0)).tolist():
        if any(
            _fisher(*cells[:, group, column]) <= threshold for group in np.flatnonzero(suspects[:, column])
        ):
            yield column


def _describe(
    statement: Statement, attribute: Attribute, counts: Counts, usable: Flags, column: int
) -> Difference:
    shares, sizes = counts.share[:, column], counts.effective[:, column].clip(1e-9)
    low, high = wilson(shares * sizes, sizes)
    ranked = sorted(np.flatnonzero(usable).tolist(), key=lambda group: shares[group])
    most, least = (
        Side(name_value(attribute, g), int(counts.agree[g, column]), int(counts.total[g, column]), shares[g])
        for g in (ranked[-1], ranked[0])
    )
    return Difference(statement, most, least, float(low[ranked[-1]] - high[ranked[0]]))


def _fisher(first: int, second: int, of_first: int, of_second: int) -> float:
    """Twice the smaller tail. SciPy's test takes longer to import than a report spends here."""
    agrees = first + second
    ways = np.arange(max(0, agrees - of_second), min(agrees, of_first) + 1)
    logs = -sum(gammaln(x + 1) for x in (ways, of_first - ways, agrees - ways, of_second - agrees + ways))
    chances = np.exp(logs - logsumexp(logs))
    return 2 * float(min(chances[ways <= first].sum(), chances[ways >= first].sum()))
