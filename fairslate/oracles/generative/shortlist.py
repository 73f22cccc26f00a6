"""Choose which of the participants' own statements to put to the proxies, where none has votes."""

from collections.abc import Sequence

import numpy as np

from fairslate.core.arrays import Floats, Group
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.oracles.generative.repeats import spelling
from fairslate.oracles.proxies.excerpts import Relevance
from fairslate.text.sentences import word_count

_CONSULTED = 40
_FEWEST_WORDS = 6


def shortlist(
    scenario: Scenario, parts: Sequence[Group], scored: Pool, relevance: Relevance, max_words: int
) -> list[Statement]:
    """For each part, the unscored statement that has most in common with its members' others."""
    seen = {spelling(statement.text) for statement in scored.statements}
    unsigned = [statement for statement in scenario.statements if statement.author is None][: 10 * _CONSULTED]
    asked = {answer.text: answer.question for answer in scenario.answers}
    chosen = []
    for part in parts:
        theirs = [
            each for i in part[:_CONSULTED].tolist() for each in scenario.persona(i).authored
        ] + unsigned
        theirs = [
            each for each in theirs if each.id in scenario.columns and scenario.source.may_quote(each.text)
        ]
        texts = [statement.text for statement in theirs]
        typical = (
            _typicality(scenario.embed(texts)) if scenario.embed else relevance.vocabulary.typicality(texts)
        )
        merit = {
            s: (shared + 0.01) * _fit(s.text, max_words) * relevance.question_weight(asked.get(s.text, ""))
            for s, shared in zip(theirs, typical, strict=True)
        }
        for statement in sorted(theirs, key=lambda each: -merit[each]):
            if spelling(statement.text) not in seen:
                seen.add(spelling(statement.text))
                chosen.append(statement)
                break
    return chosen


def _typicality(vectors: Floats) -> list[float]:
    """The sum of each text's cosines with the others."""
    return np.maximum(0, vectors @ vectors.sum(axis=0) - 1).tolist()


def _fit(text: str, max_words: int) -> float:
    """Long texts share more words, but make poor statements. So do fragments."""
    words = max(1, word_count(text))
    return min(1.0, 0.9 * max_words / words, words / _FEWEST_WORDS) ** 2
