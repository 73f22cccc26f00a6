"""Attributes as a person's starting point in the vote model, which their own votes then outweigh.

A person's vector is `effects · their attributes`, plus a part of their own. The effects are a ridge
regression, in which someone counts by how much their votes tell.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairslate.core.arrays import Floats, Group
from fairslate.core.persona import Attribute
from fairslate.core.pool import evenly

#: A value needs this many people to have an effect, and only the commonest values of all have one.
FEWEST_PEOPLE, MOST_VALUES = 10, 80
#: Attributes are used if they foretell the votes of people left out of the fit, by this many standard errors.
STANDARD_ERRORS = 2.0
_SAMPLE, _FOLDS, _STEPS = 4000, 4, 5
_FIRST_VARIANCE = 0.03


@dataclass(frozen=True, eq=False)
class Design:
    """`marks` is people × values, 1 where someone has a value. `owner` is each value's attribute."""

    marks: sparse.csr_array
    owner: np.ndarray
    names: tuple[str, ...]

    def rows(self, group: Group) -> Floats:
        return self.marks[group].toarray() - self.marks.mean(axis=0)


@dataclass(frozen=True, eq=False)
class Expectation:
    """What attributes alone say of people's vectors: a `mean` each, and one covariance `spread` around it."""

    mean: Floats
    spread: Floats


def design_of(attributes: Sequence[Attribute]) -> Design | None:
    """None if no value is common enough to learn from."""
    values = [
        (int(count), place, code)
        for place, each in enumerate(attributes)
        for code, count in enumerate(np.bincount(each.codes[each.codes >= 0]))
        if FEWEST_PEOPLE <= count <= len(each.codes) - FEWEST_PEOPLE
    ]
    values = sorted(values, key=lambda value: -value[0])[:MOST_VALUES]
    if not values:
        return None
    marks = [sparse.csc_array((attributes[place].codes == code)[:, None]) for _, place, code in values]
    used, owner = np.unique([place for _, place, _ in values], return_inverse=True)
    return Design(sparse.hstack(marks, "csr", np.float32), owner, tuple(attributes[p].name for p in used))


def foretell_votes(design: Design, precision: Floats, pull: Floats) -> bool:
    """Whether attributes make people's votes likelier, when those people had no part in the fit.

    `precision` and `pull` are what each person's votes say of their vector, as a Gaussian likelihood.
    """
    group = evenly(len(pull), _SAMPLE)
    rows, size = design.rows(group), pull.shape[1]
    weight, target = _marginal(precision[group], pull[group], np.eye(size))
    folds = [np.arange(len(group)) % _FOLDS == fold for fold in range(_FOLDS)]
    parts = [_normal_equations(rows[fold], weight[fold], target[fold]) for fold in folds]
    gram, moment = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
    gains = np.zeros(len(group))
    for fold, (own_gram, own_moment) in zip(folds, parts, strict=True):
        mean = rows[fold] @ _ridge(gram - own_gram, moment - own_moment, design.owner)
        gains[fold] = np.einsum(
            "ij,ij->i", mean, target[fold] - np.einsum("ijk,ik->ij", weight[fold], mean) / 2
        )
    return bool(gains.sum() > 1 + STANDARD_ERRORS * gains.std() * len(gains) ** 0.5)


def expect_from(design: Design, precision: Floats, pull: Floats) -> Expectation:
    """Fit the effects to what the votes say. Vectors are standard normal over everyone."""
    group = evenly(len(pull), _SAMPLE)
    rows, spread = design.rows(group), np.eye(pull.shape[1])
    for _ in range(2):
        weight, target = _marginal(precision[group], pull[group], spread)
        effects = _ridge(*_normal_equations(rows, weight, target), design.owner)
        left, axes = np.linalg.eigh(np.eye(len(spread)) - np.cov((rows @ effects).T))
        spread = axes * left.clip(0.1) @ axes.T
    return Expectation(design.marks @ effects - design.marks.mean(axis=0) @ effects, spread)


def _marginal(precision: Floats, pull: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """The same likelihood, for the mean that a person's vector lies around."""
    shrink = np.linalg.inv(np.eye(len(spread)) + precision @ spread)
    return shrink @ precision, np.einsum("ijk,ik->ij", shrink, pull)


def _normal_equations(rows: Floats, weight: Floats, target: Floats) -> tuple[Floats, Floats]:
    """For the effects as one vector, ordered by value and then by dimension."""
    values, size = rows.shape[1], target.shape[1]
    gram = np.empty((values, size, values, size))
    for i, j in zip(*np.triu_indices(size), strict=True):
        gram[:, i, :, j] = gram[:, j, :, i] = (rows.T * weight[:, i, j]) @ rows
    return gram.reshape(values * size, -1), rows.T @ target


def _ridge(gram: Floats, moment: Floats, owner: np.ndarray) -> Floats:
    """Values × dimensions. Each attribute learns its own penalty (MacKay 1992), so a useless one fades."""
    whose = np.repeat(owner, moment.shape[1])
    variance = np.full(owner.max() + 1, _FIRST_VARIANCE)
    for _ in range(_STEPS):
        covariance = np.linalg.inv(gram + np.diag(1 / variance[whose]))
        effects = covariance @ moment.ravel()
        settled = np.bincount(whose, 1 - np.diag(covariance) / variance[whose])
        variance = (np.bincount(whose, effects**2) / settled.clip(1e-6)).clip(1e-5, 1)
    return effects.reshape(moment.shape)
