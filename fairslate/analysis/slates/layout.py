"""Where each person stands on a map of opinion, and the letter of each seat."""

import numpy as np

from fairslate.analysis.slates.result import Result
from fairslate.core.arrays import Floats, Group

#: A map of more people shows a random sample of this many.
MOST_DOTS = 1500


def seat_label(place: int) -> str:
    """A, B, … Z, AA, …: letters, since numbers would be taken for ranks or for statement ids."""
    return (seat_label(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def place_people(result: Result) -> tuple[Group, Floats]:
    """The people whom a map shows, and a point for each, near those of people who vote alike."""
    rng = np.random.default_rng(result.seed)
    shown = result.pool.sample(MOST_DOTS, rng)
    points = _positions(result, shown)
    # Without a little noise, equal voters would be one dot.
    return shown, points + rng.normal(0, 0.012 * np.ptp(points) + 1e-9, points.shape)


def _positions(result: Result, shown: Group) -> Floats:
    if result.vote_model is not None:
        return result.vote_model.positions()[shown]
    from scipy.sparse.linalg import svds

    values = result.pool.values(np.arange(result.pool.m), shown).T.astype(float)
    values -= values.mean(axis=0)
    points = np.zeros((len(shown), 2))
    if min(values.shape) > 50 and values.any():
        left, strengths, _ = svds(values, 2, v0=np.ones(min(values.shape)) + np.arange(min(values.shape)))
        return (left * strengths)[:, ::-1]
    left, strengths, _ = np.linalg.svd(values, full_matrices=False)
    points[:, : min(2, len(strengths))] = (left * strengths)[:, :2]
    return points
