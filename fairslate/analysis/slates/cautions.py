"""Whatever changes the meaning of a result, for the terminal and the top of the report."""

from collections.abc import Iterator

import numpy as np

from fairslate.analysis.slates.camps import Camps
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, DISAGREE
from fairslate.report.language import Sentence

#: Leaving out this share of the people, or of the statements, is worth a warning.
MANY_PEOPLE, MANY_STATEMENTS = 0.2, 0.33
#: Fewer people than this a seat, or votes a person, leave much to chance.
FEW_PEOPLE, FEW_VOTES = 10, 10
_FEWEST_AUTHORS = 5
NO_CAMPS = Sentence(
    "No camps were found, so do not read the slate as a list of sides. "
    "People may still differ on single statements, and a small survey can miss real camps."
)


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
        yield NO_CAMPS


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
        yield Sentence(
            "The votes look flipped: {count} of {total} authors disagree with their own statements. "
            "Check that agree and disagree are the right way round.",
            count=int(against),
            total=len(own),
        )


def _too_little(scenario: Scenario, k: int) -> Iterator[str]:
    gone, n = scenario.source.participants_left_out, scenario.n
    if gone >= MANY_PEOPLE * (gone + n):
        yield Sentence(
            "{count} of the {total} people cast too few votes to be placed, and are left out.",
            count=gone,
            total=gone + n,
        )
    if n < FEW_PEOPLE * k:
        yield Sentence(
            "Too few people: {count} for a slate of {seats}. A handful of different answers could change it.",
            count=n,
            seats=int(k),
        )
    unjudged = sum(each.reason == "too-new" for each in scenario.set_aside)
    if unjudged and unjudged >= MANY_STATEMENTS * (unjudged + scenario.m):
        yield Sentence(
            "{count} of the {total} statements have too few votes to compete.",
            count=unjudged,
            total=unjudged + scenario.m,
        )
    if scenario.sampled and scenario.real_votes is not None:
        yield Sentence(
            "Each answer was shown to only about {count} people. "
            "How the others would vote on it is predicted.",
            count=round(float(np.median(scenario.real_votes.per_statement()))),
        )
    if scenario.real_votes is not None:
        typical = int(np.median(scenario.real_votes.per_participant()))
        if typical < min(FEW_VOTES, scenario.m / 2):
            yield Sentence(
                "Too few votes: half the people cast {count} or fewer, on {total} statements.",
                count=typical,
                total=scenario.m,
            )
