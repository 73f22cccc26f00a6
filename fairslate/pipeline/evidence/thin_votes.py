"""Evidence where everyone wrote, and each answer got only a few votes, as in Remesh.

Answers that make one key point pool their real votes, and the points compete with the other answers.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.persona import Answer
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Reason, Statement
from fairslate.core.text import counted
from fairslate.core.votes import Votes
from fairslate.keypoints.finding import Method, find_themes
from fairslate.keypoints.readers import open_readers
from fairslate.models import CostEstimate
from fairslate.pipeline.evidence import votes as by_votes
from fairslate.pipeline.evidence.evidence import Evidence
from fairslate.pipeline.options import RunOptions
from fairslate.text.claims import asks_about_others

#: A candidate needs this many real votes, or n/5 if that is fewer.
FEWEST_VOTES = 10


def gather(scenario: Scenario, options: RunOptions) -> Evidence:
    """The points and answers that have enough real votes, with the vote model for the unseen ones."""
    method = Method(scenario.embed, may_quote=scenario.source.may_quote, quick=True, seed=options.seed)
    if judge := options.generation.judge:
        texts = [statement.text for statement in scenario.statements]
        readers = open_readers(texts, scenario.embed or "auto", judge, options.model)
        method, scenario = (
            replace(method, embed=readers.embed, judge=readers.judge),
            replace(scenario, embed=readers.embed),
        )
    points = dict(_find_points(scenario, method, options.procedure.pins))
    makers = {scenario.statements[column].id for columns in points.values() for column in columns}
    pooled = _set_aside(_pool_votes(scenario, points), makers, options.procedure.pins)
    note = f"A seat needs {_votes_needed(scenario)} real votes."
    if count := sum(bool(each.sources) for each in pooled.statements):
        note += (
            f" The candidates include {counted(count, 'key point')}, each of which counts the votes on all "
            "the answers that make it. Those people voted on other wordings of the point."
        )
    if method.judge is None:
        note += " A judge can find the answers that make one point, and pool their votes: add --judge local."
    return replace(by_votes.gather(pooled, options), warnings=(note,))


def estimate(scenario: Scenario, options: RunOptions) -> CostEstimate:
    """No paid model is asked anything."""
    return CostEstimate()


def _find_points(
    scenario: Scenario, method: Method, pins: tuple[str, ...]
) -> Iterator[tuple[Statement, list[int]]]:
    """Each key point, under the id of the answer that it was taken from, and the columns that make it.

    A vote on an answer that raises several things does not say which it is about, so it is not pooled.
    """
    asked: dict[str, list[int]] = defaultdict(list)
    for column, statement in enumerate(scenario.statements):
        if not asks_about_others(statement.question) and statement.id not in pins:
            asked[statement.question].append(column)
    for question, columns in progress.track(asked.items(), "Finding the key points"):
        said = [scenario.statements[column] for column in columns]
        found = find_themes(
            question, [Answer(str(column), s.text) for column, s in zip(columns, said, strict=True)], method
        )
        makers = defaultdict(list)
        for column, placing in zip(columns, found.placings, strict=True):
            if len(placing.mentions) == 1 and (point := placing.mentions[0].point) is not None:
                makers[found.themes[placing.mentions[0].theme].points[point]].append(column)
        for key_point, theirs in makers.items():
            if (source := int(key_point.author or -1)) in theirs and len(theirs) > 1:
                texts = (scenario.statements[column].text for column in theirs)
                sources = tuple(filter(scenario.source.may_quote, texts))
                yield replace(scenario.statements[source], text=key_point.text, sources=sources), theirs


def _pool_votes(scenario: Scenario, points: dict[Statement, list[int]]) -> Scenario:
    """The scenario with each point in its source's place, holding the votes of all its answers.

    Someone who voted on several of them counts once, on the side of most of those votes, or else as a pass.
    """
    votes, statements, target = scenario.real_votes, list(scenario.statements), np.arange(scenario.m)
    assert votes is not None
    for point, columns in points.items():
        statements[scenario.columns[point.id]], target[columns] = point, scenario.columns[point.id]
    cells, which = np.unique(target[votes.statement] * scenario.n + votes.participant, return_inverse=True)
    pooled, people = np.divmod(cells, scenario.n)
    values = np.sign(np.bincount(which, votes.value))
    return replace(
        scenario,
        statements=tuple(statements),
        votes=Votes.of(scenario.n, scenario.m, people, pooled, values),
    )


def _votes_needed(scenario: Scenario) -> int:
    return max(1, min(FEWEST_VOTES, scenario.n // 5))


def _set_aside(scenario: Scenario, pooled: Collection[str], pins: Collection[str]) -> Scenario:
    """The scenario without the candidates that cannot take a seat. `pooled` are points' answers."""
    assert scenario.votes is not None
    counts = dict(zip(scenario.statements, scenario.votes.per_statement().tolist(), strict=True))
    needed = _votes_needed(scenario)
    tests: dict[Reason, Callable[[Statement], bool]] = {
        "second-hand": lambda statement: asks_about_others(statement.question),
        "pooled": lambda statement: statement.id in pooled and not statement.sources,
        "excluded": lambda statement: not scenario.source.may_quote(statement.text),
        "too-new": lambda statement: counts[statement] < needed,
    }
    for reason, applies in tests.items():
        gone = [at for at, each in enumerate(scenario.statements) if applies(each) and each.id not in pins]
        scenario = scenario.without(gone, reason)
    if not scenario.m:
        raise InputError(
            f"No answer has the {needed} real votes that a seat needs. With [[--judge local]], answers that "
            "make one point pool their votes. `fairslate themes` needs no votes."
        )
    return scenario
