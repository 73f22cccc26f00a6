"""The topics of a conversation's statements, with the agreement and the dispute in each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairslate.core import progress
from fairslate.core.persona import Answer
from fairslate.core.scenario import Embed, Scenario
from fairslate.keypoints.finding import Method, find_themes
from fairslate.models.embeddings import Embedder
from fairslate.pipeline.page.highlights import dispute, surely_agreed
from fairslate.pipeline.page.listing import SET_ASIDE, Row
from fairslate.text.keywords import Keywords
from fairslate.text.terms import terms

FEWEST_STATEMENTS, MOST_TOPICS = 20, 24
_FEWEST_VOTES = 5
# Fewer statements are soon read whole, and more would slow a plain run.
_EMBEDDED = range(100, 2000)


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
    by_meaning: bool = False


def with_topics(rows: Mapping[str, Row], scenario: Scenario, seed: int) -> tuple[dict[str, Row], Topics]:
    """Each row with its main topic. Census, struck and rejected statements have none."""
    barred = {SET_ASIDE[reason] for reason in ("profile", "excluded", "moderated")}
    raised = [row for row in rows.values() if row.statement.text and row.why not in barred]
    if len(raised) < FEWEST_STATEMENTS:
        return dict(rows), Topics()
    answers = [Answer(row.statement.id, row.statement.text) for row in raised]
    keywords = Keywords([answer.text for answer in answers], scenario.source.title)
    number = int(np.clip(round(0.8 * len(raised) ** 0.5), 2, MOST_TOPICS))
    with progress.step("Finding the topics"):
        embed = scenario.embed or _embeddings_at_hand(len(raised), keywords)
        found = find_themes(
            scenario.source.title, answers, Method(embed, number=number, quick=True, seed=seed)
        )
    members: list[list[Row]] = [[] for _ in found.themes]
    for row, placing in zip(raised, found.placings, strict=True):
        for main in placing.mentions[:1]:
            members[main.theme].append(replace(row, topic=found.themes[main.theme].label))
    topics = []
    for theme, theirs in zip(found.themes, members, strict=True):
        voted = [row for row in theirs if row.candidate and row.votes.total >= _FEWEST_VOTES]
        # A misfiled statement should not be the one that stands for a topic.
        named = set(terms(keywords.of(theme.label)))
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
        sorted(topics, key=lambda each: -each.statements),
        len(raised) - len(topical),
        caution,
        embed is not None,
    )


def _embeddings_at_hand(statements: int, keywords: Keywords) -> Embed | None:
    """The small embeddings, for many English statements, if an earlier command has downloaded them."""
    small = Embedder(cache=False)
    return small if statements in _EMBEDDED and keywords.common == "en" and small.is_downloaded else None
