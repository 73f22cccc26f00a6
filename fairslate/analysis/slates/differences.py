"""Statements on which kinds of people really differ, after a correction for the number of comparisons."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, logsumexp

from fairslate.analysis.slates.counts import counts_of
from fairslate.analysis.slates.profiles import codes_shown, describe_people
from fairslate.core.intervals import Interval, wilson
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement

#: The chance of claiming any difference where there is none. With the groups' traits, it is under 1 in 20.
FALSE_ALARMS = 0.035
#: Both sides of a comparison need this many real votes.
FEWEST_VOTERS = 20
_MOST_VALUES = 30


@dataclass(frozen=True)
class Difference:
    """The share of real votes that agree, among `who` and among the others who gave that attribute."""

    statement: Statement
    who: str
    others: str
    theirs: Interval
    rest: Interval
    voters: tuple[int, int]

    @property
    def sure_gap(self) -> float:
        return max(self.theirs.low - self.rest.high, self.rest.low - self.theirs.high)


def differences_in(scenario: Scenario) -> tuple[list[Difference], int]:
    """Those that pass Fisher's exact test with Bonferroni's correction, and the number of comparisons."""
    suspects, comparisons = [], 0
    for attribute in scenario.attributes if scenario.real_votes or scenario.ballots is not None else ():
        if not 2 <= len(attribute.values) <= _MOST_VALUES:
            continue
        pair = len(attribute.values) == 2
        for code in codes_shown(attribute)[-1:] if pair else codes_shown(attribute):
            side = np.where(attribute.codes < 0, -1, attribute.codes != code)
            if min(np.count_nonzero(side == 0), np.count_nonzero(side == 1)) < FEWEST_VOTERS:
                continue
            counts = counts_of(scenario, scenario.statements, side)
            size, agree = counts.effective, counts.effective * counts.share
            tested = counts.total.min(axis=0) >= FEWEST_VOTERS
            comparisons += int(tested.sum())
            pooled = agree.sum(axis=0) / size.sum(axis=0).clip(1)
            error = np.sqrt(pooled * (1 - pooled) * (1 / size.clip(1)).sum(axis=0))
            others = attribute.values[1 - code] if pair and len(codes_shown(attribute)) == 2 else "the others"
            for column in np.flatnonzero(tested & (np.ptp(counts.share, axis=0) > 1.9 * error)).tolist():
                ends = (end.tolist() for end in wilson(agree[:, column], size[:, column]))
                theirs, rest = map(Interval, counts.share[:, column].tolist(), *ends)
                voters = int(counts.total[0, column]), int(counts.total[1, column])
                found = Difference(
                    scenario.statements[column],
                    describe_people(attribute, code),
                    others,
                    theirs,
                    rest,
                    voters,
                )
                suspects.append((_fisher(*np.rint([*agree[:, column], *size[:, column]]).astype(int)), found))
    sure = [found for chance, found in suspects if chance * comparisons <= FALSE_ALARMS]
    return sorted(sure, key=lambda found: -found.sure_gap), comparisons


def _fisher(first: int, second: int, of_first: int, of_second: int) -> float:
    """Twice the smaller tail. SciPy's test takes longer to import than a report spends here."""
    agrees = first + second
    ways = np.arange(max(0, agrees - of_second), min(agrees, of_first) + 1)
    logs = -sum(gammaln(x + 1) for x in (ways, of_first - ways, agrees - ways, of_second - agrees + ways))
    chances = np.exp(logs - logsumexp(logs))
    return 2 * float(min(chances[ways <= first].sum(), chances[ways >= first].sum()))
