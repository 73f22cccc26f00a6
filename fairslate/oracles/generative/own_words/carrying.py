"""Carry a judge's answers, as log odds, to the questions that it was not asked.

A panel is asked about every candidate, which shows how answers go together. More people are asked about a
few anchors, from which their other answers follow. Anyone else is like those who wrote what they wrote.
"""

from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Floats, Integers

# How far the covariance of the panel's answers is drawn towards none.
_SHRINKAGE = 0.25


@dataclass(frozen=True, eq=False)
class Answers:
    """People's answers to all the candidates, as a normal distribution."""

    mean: Floats
    covariance: Floats

    @classmethod
    def of(cls, panel: Floats) -> "Answers":
        """From people × candidates, with NaN for a missing answer."""
        given = ~np.isnan(panel)
        mean = np.nansum(panel, axis=0) / np.maximum(1, given.sum(axis=0))
        centred = np.where(given, panel - mean, 0)
        seen = centred.T @ centred / len(panel)
        return cls(mean, (1 - _SHRINKAGE) * seen + np.diag(_SHRINKAGE * np.diag(seen) + 1e-3))

    def anchors(self, count: int) -> Integers:
        """In turn, the candidate whose answer tells most of what is still unknown about them all."""
        left, chosen = self.covariance.copy(), list[int]()
        for _ in range(min(count, len(left))):
            chosen.append(best := int(np.argmax(np.square(left).sum(axis=0) / (np.diag(left) + 1e-9))))
            left -= np.outer(left[best], left[best]) / left[best, best]
        return np.array(chosen)

    def completed(self, rows: Floats) -> Floats:
        """Each row with its gaps filled by their conditional means."""
        rows, known = rows.copy(), ~np.isnan(rows)
        for pattern in np.unique(known, axis=0):
            these = np.flatnonzero((known == pattern).all(axis=1))
            slopes = np.linalg.solve(
                self.covariance[pattern][:, pattern], self.covariance[pattern][:, ~pattern]
            )
            surprise = rows[these][:, pattern] - self.mean[pattern]
            rows[np.ix_(these, ~pattern)] = self.mean[~pattern] + surprise @ slopes
        return rows


def from_words(words: Floats, answers: Floats, others: Floats) -> Floats:
    """The answers of people with the embeddings `others`, by a ridge regression on those who were asked."""
    from sklearn.linear_model import RidgeCV

    return (
        RidgeCV(alphas=np.geomspace(0.1, 100, 7)).fit(words, answers).predict(others).reshape(len(others), -1)
    )
