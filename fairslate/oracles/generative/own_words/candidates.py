"""Pick, from all that people wrote, the few dozen passages that are put to the judge."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairslate.core.scenario import Embed, Scenario
from fairslate.core.statement import Statement
from fairslate.oracles.generative.repeats import spelling
from fairslate.oracles.proxies.excerpts import Relevance
from fairslate.text.claims import asks_about_others
from fairslate.text.non_answers import is_non_answer
from fairslate.text.sentences import first_words, join_sentences, sentences, word_count
from fairslate.text.standing_alone import count_uses, plainness, stands_alone

_MOST_READ = 4000
# Passages to choose each candidate from, at least.
_CHOICE = 4
# Longer passages are slower to judge, and seldom make a single point.
_BRIEF = 16
_QUALIFIES = re.compile(r"(?:but|however|although|unless|except|that (?:being )?said|yet)\b", re.IGNORECASE)


def candidates_of(
    scenario: Scenario, count: int, max_words: int, embed: Embed, rng: np.random.Generator
) -> list[Statement]:
    """The passages that best stand alone are cut into `count` clusters, and each gives its most typical.

    A candidate keeps its statement's id. If it is only part of that statement, `sources` holds the whole.
    """
    from sklearn.cluster import KMeans

    relevance, found = Relevance(scenario), dict[str, tuple[float, Statement]]()
    read = [scenario.statements[at] for at in np.sort(rng.permutation(scenario.m)[:_MOST_READ]).tolist()]
    uses = count_uses(each.text for each in read)
    for whole in read:
        passed_over = is_non_answer(whole.text) or asks_about_others(whole.question)
        if not passed_over and scenario.source.may_quote(whole.text):
            text = max(_excerpts(whole.text, max_words), key=stands_alone)
            excerpt = whole if text == whole.text else replace(whole, text=text, sources=(whole.text,))
            worth = stands_alone(text) * relevance.question_weight(whole.question) ** 0.5
            worth *= min(1, _BRIEF / word_count(text)) ** 2 * plainness(text, uses)
            found.setdefault(spelling(text) or text, (worth + 1e-6, excerpt))
    ranked = sorted(found.values(), key=lambda each: -each[0])
    if len(ranked) <= count:
        return [statement for _, statement in ranked]
    good = sum(worth >= ranked[count][0] / 2 for worth, _ in ranked)
    worths, statements = zip(
        *ranked[: max(good, min(_CHOICE * count, (len(ranked) + count) // 2))], strict=True
    )
    vectors = embed([statement.text for statement in statements])
    vectors = vectors + 1e-4 * rng.standard_normal(vectors.shape)  # No cluster is then left empty.
    means = KMeans(count, n_init=2, random_state=int(rng.integers(2**31))).fit(vectors, sample_weight=worths)
    merit = np.einsum("ij,ij->i", vectors, means.cluster_centers_[means.labels_]) * np.sqrt(worths)
    chosen = {means.labels_[position]: position for position in np.argsort(merit).tolist()}
    return [statements[position] for position in sorted(chosen.values())]


def _excerpts(text: str, max_words: int) -> Iterator[str]:
    """A short answer whole, since to cut it may drop a "but". Of a long one, runs of whole sentences."""
    if word_count(text) <= max_words:
        yield text
        return
    parts = sentences(text)[:40]
    for start in range(len(parts)):
        for end in range(min(start + 3, len(parts)), start, -1):
            run = join_sentences(parts[start:end])
            qualified = end < len(parts) and _QUALIFIES.match(parts[end])
            if word_count(run) <= max_words and run in text and not qualified:
                yield run
    yield first_words(text, max_words)
