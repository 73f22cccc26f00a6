"""A Bradley–Terry ranking: option i beats j with probability 1 / (1 + exp(s_j − s_i))."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from fairslate.preferences.stated import Stance

# A weak normal prior keeps the strength of an option that never lost finite.
PRIOR_SPREAD = 2.5
_Z = 1.959964


@dataclass(frozen=True)
class Strength:
    """An option's strength in log odds, around a mean of 0, with its 95% interval."""

    option: str
    strength: float
    low: float
    high: float
    comparisons: int


def bradley_terry(stances: Sequence[Stance]) -> list[Strength]:
    """The options of connected stances, strongest first. A tie is half a win each.

    One person's stances on several pairs are not independent, so each interval is the wider of the model's
    own and a sandwich estimate with a cluster for each participant.
    """
    names = sorted({name for stance in stances for name in (stance.winner, stance.loser)})
    design = _indicators([s.winner for s in stances], names) - _indicators([s.loser for s in stances], names)
    outcomes = np.array([0.5 if stance.tie else 1.0 for stance in stances])
    strengths, curvature = _fit(design, outcomes)

    authors = [stance.participant for stance in stances]
    residuals = sparse.diags_array(outcomes - expit(design @ strengths))
    by_person = _indicators(authors, sorted(set(authors))).T @ residuals @ design
    covariance = np.linalg.inv(curvature)
    sandwich = covariance @ (by_person.T @ by_person).toarray() @ covariance
    centre = np.eye(len(names)) - 1 / len(names)
    errors = np.sqrt(np.maximum(*(np.diag(centre @ matrix @ centre) for matrix in (covariance, sandwich))))

    counts = abs(design).sum(axis=0)
    ranking = [
        Strength(name, float(value), float(value - _Z * error), float(value + _Z * error), int(count))
        for name, value, error, count in zip(names, strengths, errors, counts, strict=True)
    ]
    return sorted(ranking, key=lambda entry: -round(entry.strength, 9))


def _indicators(values: Sequence[str], names: Sequence[str]) -> sparse.csr_array:
    position = {name: index for index, name in enumerate(names)}
    places = (np.arange(len(values)), [position[value] for value in values])
    return sparse.csr_array((np.ones(len(values)), places), shape=(len(values), len(names)))


def _fit(design: sparse.csr_array, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method, with steps kept short enough not to overshoot. Returns the mode and its curvature."""
    size = design.shape[1]
    strengths = np.zeros(size)
    for _ in range(200):
        chances = expit(design @ strengths)
        curvature = (design.T @ sparse.diags_array(chances * (1 - chances)) @ design).toarray()
        curvature += np.eye(size) / PRIOR_SPREAD**2
        move = np.linalg.solve(curvature, design.T @ (outcomes - chances) - strengths / PRIOR_SPREAD**2)
        strengths += move / max(1.0, np.abs(move).max())
        if np.abs(move).max() < 1e-9:
            break
    return strengths, curvature
