"""What is known of people and statements before any vote: words, authors, questions and poll answers."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairslate.core.arrays import Floats, Integers
from fairslate.core.scenario import Scenario
from fairslate.text.tfidf import unit_rows

#: Texts keep this many dimensions, and polls this many.
DIMENSIONS, POLL_DIMENSIONS = 96, 32


@dataclass(frozen=True, eq=False)
class TextFeatures:
    """`words` and `polls` have a row for each participant, then one of zeros for an author who is none.

    The others have a row for each statement. No row is longer than 1.
    """

    words: Floats
    polls: Floats
    texts: Floats
    authors: Integers
    questions: Integers


def features_of(scenario: Scenario) -> TextFeatures:
    """Without embeddings, texts are placed by the terms that occur together."""
    place, n = {who: position for position, who in enumerate(scenario.participants)}, scenario.n
    said = [answer for answer in scenario.answers if answer.participant in place and not answer.inferred]
    texts = [each.text for each in scenario.statements] + [each.text for each in said]
    asked = [each.question for each in scenario.statements] + [each.question for each in said]
    questions = np.unique(asked, return_inverse=True)[1]
    vectors = np.array(scenario.embed(texts)) if scenario.embed else _latent_terms(texts)
    for question in range(questions.max() + 1):
        vectors[questions == question] -= vectors[questions == question].mean(axis=0)
    vectors = principal(_unit(vectors), DIMENSIONS)
    words = np.zeros((n + 1, vectors.shape[1]), np.float32)
    np.add.at(words, np.array([place[each.participant] for each in said], np.intp), vectors[scenario.m :])
    authors = np.array([place.get(each.author or "", n) for each in scenario.statements])
    voted = np.unique(questions[: scenario.m], return_inverse=True)[1]
    return TextFeatures(_unit(words), _polls(scenario), _unit(vectors[: scenario.m]), authors, voted)


def principal(rows: Floats, count: int) -> Floats:
    """The rows on the axes along which they are longest."""
    axes = np.linalg.eigh((rows.T @ rows).astype(float))[1][:, ::-1][:, :count]
    return rows @ axes.astype(np.float32)


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-3))


def _latent_terms(texts: list[str]) -> Floats:
    distinct, which = np.unique(np.array(texts, object), return_inverse=True)
    rows = unit_rows(distinct.tolist()).astype(np.float32)
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], DIMENSIONS), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    return (rows @ basis)[which]


def _polls(scenario: Scenario) -> Floats:
    n, columns = scenario.n, [np.zeros((scenario.n, 1), np.float32)]
    for attribute in scenario.attributes:
        if 0 < len(attribute.values) <= POLL_DIMENSIONS:
            given = np.flatnonzero(attribute.codes >= 0)
            cells = np.ones(len(given), np.float32), (given, attribute.codes[given])
            columns.append(sparse.csr_array(cells, (n, len(attribute.values))).toarray())
    ticks = np.hstack(columns)
    return np.pad(_unit(principal(ticks - ticks.mean(axis=0), POLL_DIMENSIONS)), ((0, 1), (0, 0)))
