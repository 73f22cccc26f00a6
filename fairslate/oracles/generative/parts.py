"""Find the parts of a group whose members think alike, since one statement rarely suits them all."""

import numpy as np

from fairslate.core.arrays import Floats, Group
from fairslate.core.scenario import Scenario
from fairslate.oracles.proxies.excerpts import passages
from fairslate.oracles.proxies.votes.vote_model import VoteModel
from fairslate.text.tfidf import unit_rows

_MOST_CLUSTERED = 2000
_AXES = 8
# More steps would draw every cluster to the crowded middle.
_STEPS = 2


def vote_positions(model: VoteModel) -> Floats:
    """Where people stand, scaled so that distance is difference in how they vote."""
    loadings = model.statements.mean[:, :-1].astype(float)
    strength, axes = np.linalg.eigh(np.cov(loadings.T, ddof=0))
    return model.participants.mean[:, :-1] @ (axes * np.sqrt(np.maximum(strength, 0)))


def word_positions(scenario: Scenario) -> Floats:
    """Where people stand by their words, or their embeddings, which tell the topic better than the side."""
    from sklearn.utils.extmath import randomized_svd

    people = (passages(scenario.persona(i)) for i in range(scenario.n))
    texts = [" ".join(p.whole for p in known if p.kind in ("wrote", "agreed")) for known in people]
    vectors = scenario.embed(texts) if scenario.embed else unit_rows(texts)
    left, strength, _ = randomized_svd(vectors, min(_AXES, *vectors.shape), random_state=0)
    positions = left * strength
    positions -= positions.mean(axis=0)
    return positions / (np.linalg.norm(positions, axis=1, keepdims=True) + 1e-9)


def cohesive_parts(
    group: Group, positions: Floats, count: int, share: float, rng: np.random.Generator
) -> list[Group]:
    """Tight clusters, each a share of the group in random order, around centres far apart."""
    people = rng.permutation(group)[:_MOST_CLUSTERED]
    points, size = positions[people], max(1, round(share * len(people)))
    parts, apart = [], np.ones(len(people))
    for number in range(count):
        centre = points[rng.choice(len(people), p=(apart + 1e-12) / (apart + 1e-12).sum())]
        for _ in range(_STEPS):
            distances = ((points - centre) ** 2).sum(axis=1)
            nearest = np.argsort(distances, kind="stable")[:size]
            centre = points[nearest].mean(axis=0)
        parts.append(rng.permutation(people[nearest]))
        apart = distances if number == 0 else np.minimum(apart, distances)
    return parts
