"""Seeded instances, and slow, obvious versions of the axioms to check the fast ones against."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from fairslate.core.ids import NumberedIds
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import Votes

seeds = st.integers(0, 2**32 - 1)


def camps(rng, n, m):
    """Approvals of a few noisy camps, in which violations are common."""
    platforms = rng.random((rng.integers(1, 6), m)) < rng.uniform(0.15, 0.6)
    return platforms[rng.integers(len(platforms), size=n)] ^ (rng.random((n, m)) < rng.uniform(0, 0.15))


def parties(*sizes):
    """Everyone approves their own party's one statement."""
    return np.repeat(np.eye(len(sizes), dtype=bool), sizes, axis=0)


def pool_from(levels, approving=1):
    n, m = levels.shape
    return Pool.from_levels(NumberedIds(n), [Statement(str(j)) for j in range(m)], levels, approving)


def latent_chances(rng, n, m):
    return 1 / (1 + np.exp(-(1.5 * rng.normal(size=(n, 2)) @ rng.normal(size=(2, m)) + rng.normal(size=m))))


def voting(matrix, texts=None):
    """A scenario from participants × statements of 1, 0, -1 and NaN."""
    n, m = np.shape(matrix)
    statements = [Statement(str(j), texts[j] if texts else f"x{j}") for j in range(m)]
    return Scenario(NumberedIds(n), statements, votes=Votes.from_matrix(matrix))


def gappy(rng, n, m, seen=0.6):
    """A scenario with some votes unseen, and the whole truth of who would agree."""
    agrees = rng.random((n, m)) < latent_chances(rng, n, m)
    cast = np.where(agrees, 1.0, rng.choice([0, -1, -1], (n, m)))
    return voting(np.where(rng.random((n, m)) < seen, cast, np.nan)), agrees


def slow_jr(approvals, slate, k):
    uncovered = [row for row in approvals if not any(row[j] for j in slate)]
    return all(sum(row[j] for row in uncovered) * k < len(approvals) for j in range(approvals.shape[1]))


def slow_ejr_plus(approvals, slate, k):
    return all(
        sum(row[j] and row[list(slate)].sum() < level for row in approvals) * k < level * len(approvals)
        for j in set(range(approvals.shape[1])) - set(slate)
        for level in range(1, k + 1)
    )


def brute_force_bjr(levels, seats, assignment):
    """Try every coalition that is large enough."""
    n, k = len(levels), len(seats)
    own = levels[np.arange(n), np.array(seats)[assignment]]
    coalitions = map(list, combinations(range(n), -(-n // k)))
    return not any(levels[people].min(axis=0).max() > own[people].max() for people in coalitions)


def planted(sizes, noise, unseen=0.0, seed=0):
    """Votes of camps that agree with their own ten statements each, and the camp of each statement."""
    rng, owner = np.random.default_rng(seed), np.tile(np.arange(len(sizes)), 10)
    own = np.repeat(np.arange(len(sizes)), sizes)[:, None] == owner
    votes = np.where(own != (rng.random(own.shape) < noise), 1.0, -1.0)
    return np.where(rng.random(own.shape) < unseen, np.nan, votes), owner
