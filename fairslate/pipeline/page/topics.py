"""The topics of a conversation's statements, with the agreement and the dispute in each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairslate.core import progress
from fairslate.core.persona import Answer
from fairslate.core.scenario import Scenario
from fairslate.keypoints.finding import Method, find_themes
from fairslate.pipeline.page.highlights import dispute, surely_agreed
from fairslate.pipeline.page.listing import SET_ASIDE, Row
from fairslate.text.terms import terms

FEWEST_STATEMENTS, MOST_TOPICS = 20, 24
_FEWEST_VOTES = 5


@dataclass(frozen=True)
class ReportTopic:
    label: str
    statements: int
    agreed: Row | None
    disputed: Row | None
    example: str


@dataclass(frozen=True)
class Topics:
    found: Sequence[ReportTopic] = ()
    other: int = 0
    caution: str = ""


def with_topics(rows: Mapping[str, Row], scenario: Scenario, seed: int) -> tuple[dict[str, Row], Topics]:
    """Each row with its main topic. Census, struck and rejected statements have none."""
    barred = {SET_ASIDE[reason] for reason in ("profile", "excluded", "moderated")}
    raised = [row for row in rows.values() if row.statement.text and row.why not in barred]
    if len(raised) < FEWEST_STATEMENTS:
        return dict(rows), Topics()
    with progress.step("Finding the topics"):
        found = find_themes(
            scenario.source.title,
            [Answer(row.statement.id, row.statement.text) for row in raised],
            Method(
                scenario.embed,
                number=int(np.clip(round(0.8 * len(raised) ** 0.5), 2, MOST_TOPICS)),
                seed=seed,
            ),
        )
    members: list[list[Row]] = [[] for _ in found.themes]
    for row, placing in zip(raised, found.placings, strict=True):
        for main in placing.mentions[:1]:
            members[main.theme].append(replace(row, topic=found.themes[main.theme].label))
    topics = []
    for theme, theirs in zip(found.themes, members, strict=True):
        voted = [row for row in theirs if row.candidate and row.votes.total >= _FEWEST_VOTES]
        # A misfiled statement should not be the one that stands for a topic.
        named = set(terms(theme.label))
        voted = [row for row in voted if not named.isdisjoint(terms(row.statement.text))] or voted
        agreed = max((row for row in voted if row.share > 0.5), key=surely_agreed, default=None)
        disputed = max(
            (row for row in voted if row is not agreed and dispute(row) > 0.15), key=dispute, default=None
        )
        if theirs:
            topics.append(ReportTopic(theme.label, len(theirs), agreed, disputed, theme.quotes[0]))
    topical = {row.statement.id: row for theirs in members for row in theirs}
    caution = (
        found.caution
        and "These groupings are hardly clearer than shuffled words would give. Read the statements."
    )
    return dict(rows) | topical, Topics(
        sorted(topics, key=lambda each: -each.statements), len(raised) - len(topical), caution
    )
