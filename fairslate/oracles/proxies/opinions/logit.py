"""Weigh several scores for each choice into probabilities."""

from __future__ import annotations

import numpy as np

from fairslate.oracles.proxies.opinions.tallies import Floats, Ints

PENALTY = 2.0


def softmax(scores: Floats, sizes: Ints) -> Floats:
    """Scores as probabilities that add up to 1 within each run of `sizes`."""
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)


def conditional_logit(evidence: Floats, sizes: Ints, truth: Ints, prior: Floats) -> Floats:
    """The weights under which the true choices are likeliest, by damped Newton steps.

    `evidence` has a row a choice, in runs of `sizes`; `truth` is the index chosen within each run.
    A quadratic penalty pulls the weights toward `prior`.
    """
    starts = np.cumsum(sizes) - sizes
    chosen = starts + truth

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances = softmax(evidence @ weights, sizes)
        fit = -np.log(chances[chosen] + 1e-300).sum()
        return fit + PENALTY / 2 * ((weights - prior) ** 2).sum(), chances

    weights = prior
    value, chances = loss(weights)
    for _ in range(30):
        weighted = evidence * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        slope = means.sum(0) - evidence[chosen].sum(0) + PENALTY * (weights - prior)
        curvature = weighted.T @ evidence - means.T @ means + PENALTY * np.eye(len(weights))
        step = np.linalg.solve(curvature, slope)
        if slope @ step < 1e-3:
            break
        while (tried := loss(weights - step))[0] > value:
            step /= 2
        weights, (value, chances) = weights - step, tried
    return weights
