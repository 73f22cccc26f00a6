"""Whatever changes the meaning of a result, for the terminal and the top of the report."""

from collections.abc import Iterator

import numpy as np

from fairslate.analysis.slates.camps import Camps
from fairslate.core.scenario import Scenario
from fairslate.core.text import counted
from fairslate.core.votes import AGREE, DISAGREE

#: Leaving out this share of the people, or of the statements, is worth a warning.
MANY_PEOPLE, MANY_STATEMENTS = 0.2, 0.33
#: Fewer people than this a seat, or votes a person, leave much to chance.
FEW_PEOPLE, FEW_VOTES = 10, 10
_FEWEST_AUTHORS = 5


def cautions(scenario: Scenario, k: int, camps: Camps | None) -> tuple[str, ...]:
    """The gravest first."""
    return (
        *_no_camps(camps),
        *scenario.source.warnings,
        *_warn_if_flipped(scenario),
        *_too_little(scenario, k),
    )


def _no_camps(camps: Camps | None) -> Iterator[str]:
    if camps is not None and not camps.found:
        yield (
            "No camps were found: how someone voted on some statements says nothing reliable about their "
            "other votes. Do not read the groups as sides. Go by what most people agree on."
        )


def _warn_if_flipped(scenario: Scenario) -> Iterator[str]:
    if scenario.votes is None:
        return
    authors = {statement.author for statement in scenario.statements} - {None}
    positions = {
        who: place for place, who in enumerate(scenario.participants if authors else ()) if who in authors
    }
    own: dict[str | None, int] = {}
    for column, statement in enumerate(scenario.statements):
        if statement.author in positions:
            voters, values = scenario.votes.on(column)
            own[statement.author] = own.get(statement.author, 0) + int(
                values[voters == positions[statement.author]].sum()
            )
    sides = np.sign(list(own.values()))
    against = np.count_nonzero(sides == DISAGREE)
    if against >= _FEWEST_AUTHORS and against > 2 * np.count_nonzero(sides == AGREE):
        yield (
            f"The votes look flipped: {against:,} of {len(own):,} authors disagree with their own "
            "statements. Check that agree and disagree are the right way round."
        )


def _too_little(scenario: Scenario, k: int) -> Iterator[str]:
    gone, n = scenario.source.participants_left_out, scenario.n
    if gone >= MANY_PEOPLE * (gone + n):
        yield (
            f"{gone:,} of the {gone + n:,} people ({gone / (gone + n):.0%}) cast too few votes to be placed, "
            "and are left out. The slate speaks for the others."
        )
    if n < FEW_PEOPLE * k:
        yield (
            f"Too few people: {n:,} for {counted(k, 'seat')}. A handful of different answers could change "
            "the slate."
        )
    unjudged = sum(each.reason == "too-new" for each in scenario.set_aside)
    if unjudged and unjudged >= MANY_STATEMENTS * (unjudged + scenario.m):
        yield f"{unjudged:,} of the {unjudged + scenario.m:,} statements have too few votes to compete."
    if scenario.sampled and scenario.real_votes is not None:
        yield (
            "Each answer was shown to only about "
            f"{np.median(scenario.real_votes.per_statement()):.0f} people. "
            "How the others would vote on it is predicted, from the texts and their other votes."
        )
    if scenario.real_votes is not None:
        typical = int(np.median(scenario.real_votes.per_participant()))
        if typical < min(FEW_VOTES, scenario.m / 2):
            yield (
                f"Too few votes: half the people cast {typical} or fewer, on {scenario.m:,} statements. "
                "Their places rest mostly on predictions."
            )
