"""A Bayesian low-rank logistic model of a sparse yes-or-no matrix, by variational Newton steps.

The log odds of a yes are `row · column`, where a row ends in a constant 1, so that a column ends in
its bias. Rows and columns each have a Gaussian posterior. The columns' prior is learned, which
shrinks unneeded dimensions away and leaves no penalty to tune.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from fairslate.core.arrays import Flags, Floats, Integers

# Smaller matrices are multiplied out whole, which is quicker than loading the compiled kernel.
_KERNEL_CELLS = 1 << 22
_BLOCK_CELLS = 1 << 14  # Temporaries of this size stay in the processor's cache.
# This floor keeps one surprising answer from throwing a sure row far away.
_LEAST_WEIGHT = 0.01
# The learned prior is pulled towards a broad one, as if by this many columns.
_PRIOR_WEIGHT = 2.0

#: The means of rows or of columns, and their `Gaussians.squares`.
Moments = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Gaussians:
    """A mean vector and a covariance matrix for each row, or each column."""

    mean: Floats
    covariance: Floats

    def __len__(self) -> int:
        return len(self.mean)

    def __getitem__(self, which: slice | Integers) -> "Gaussians":
        return Gaussians(self.mean[which], self.covariance[which])

    def squares(self) -> Floats:
        """E[xxᵀ] as flat upper triangles, scaled so that two of them multiply to E[(x · y)²]."""
        i, j, scale = _triangle(self.mean.shape[1])
        covariance = self.covariance.reshape(len(self), -1).take(i * self.mean.shape[1] + j, axis=1)
        return (covariance + self.mean.take(i, axis=1) * self.mean.take(j, axis=1)) * scale

    def draw(self, rng: np.random.Generator) -> Floats:
        """One plausible vector for each."""
        size = self.mean.shape[1]
        root = np.linalg.cholesky(self.covariance + 1e-6 * np.eye(size))  # A row's constant has no variance.
        noise = rng.standard_normal((len(self), size, 1))
        return (self.mean + (root @ noise)[..., 0]).astype(np.float32)


def _triangle(size: int) -> tuple[Integers, Integers, Floats]:
    i, j = np.triu_indices(size)
    return i, j, np.where(i == j, 1, np.sqrt(2)).astype(np.float32)


def _from_triangles(flat: Floats, size: int) -> Floats:
    i, j, scale = _triangle(size)
    place = np.empty((size, size), np.intp)
    place[i, j] = place[j, i] = np.arange(len(i))
    return (flat / scale).take(place, axis=1).astype(float)


def logistic(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def damping(log_odds: Floats, mean_square: Floats) -> Floats:
    """How much uncertainty flattens log odds: E[σ(z)] ≈ σ(damping × E[z]) (MacKay 1992)."""
    return 1 / np.sqrt(1 + np.float32(np.pi / 8) * np.maximum(mean_square - log_odds * log_odds, 0))


class Observations:
    """The known cells of the matrix, sorted by row."""

    def __init__(self, shape: tuple[int, int], rows: Integers, columns: Integers, yes: Flags) -> None:
        order = np.argsort(rows, kind="stable")
        self.shape = shape
        self.rows, self.columns = rows[order].astype(np.int32), columns[order].astype(np.int32)
        self.yes = yes[order].astype(np.float32)
        self.starts = np.searchsorted(self.rows, np.arange(shape[0] + 1)).astype(np.int32)

    def matrix(self, values: Floats) -> sparse.csr_array:
        return sparse.csr_array((values, self.columns, self.starts), shape=self.shape)

    def products(self, left: Floats, right: Floats) -> Floats:
        """`left[row] · right[column]` for each known cell."""
        if self.shape[0] * self.shape[1] < _KERNEL_CELLS:
            return (left @ right.T).take(self._flat_positions)
        from fairslate.oracles.proxies.votes.factorisation_kernel import sparse_products

        return sparse_products(self.starts, self.columns, left, right)

    @cached_property
    def _flat_positions(self) -> Integers:
        return self.rows.astype(np.intp) * self.shape[1] + self.columns

    def sums(self, rows: Moments, columns: Moments, for_rows: bool) -> tuple[Floats, Floats]:
        """What the known cells add to each row's, or each column's, precision and precision × mean.

        A Newton step solves a least-squares problem, with a weight and a weighted target for each cell.
        """
        targets, weights = map(self.products, rows, columns)
        for start in range(0, len(targets), _BLOCK_CELLS):
            block = slice(start, start + _BLOCK_CELLS)
            log_odds = targets[block]
            damped = damping(log_odds, weights[block])
            chance = logistic(damped * log_odds)
            weights[block] = np.maximum(damped * chance * (1 - chance), np.float32(_LEAST_WEIGHT))
            targets[block] = self.yes[block] - chance + weights[block] * log_odds
        if for_rows:
            return self.matrix(weights) @ columns[1], self.matrix(targets) @ columns[0]
        return self.matrix(weights).T @ rows[1], self.matrix(targets).T @ rows[0]


def first_rows(seen: Observations, rank: int, rng: np.random.Generator) -> Gaussians:
    """The leading singular vectors of the centred matrix, by a few rounds of subspace iteration."""
    n, m = seen.shape
    rate = (np.bincount(seen.columns, seen.yes, m) + 1) / (np.bincount(seen.columns, minlength=m) + 2)
    weight = 1 / np.sqrt(np.diff(seen.starts) + 10.0)  # Or the keenest voters would set every direction.
    centred = seen.matrix((seen.yes - rate[seen.columns]) * weight[seen.rows])
    basis = rng.standard_normal((n, rank))
    for _ in range(6):
        basis = np.linalg.qr(centred @ (centred.T @ basis))[0]
    mean, covariance = np.zeros((n, rank + 1), np.float32), np.zeros((n, rank + 1, rank + 1), np.float32)
    mean[:, : basis.shape[1]], mean[:, rank] = 0.7 * np.sqrt(n) * basis, 1
    covariance[:, :rank, :rank] = 0.2 * np.eye(rank)
    return Gaussians(mean, covariance)


def sweep_once(
    seen: Observations, rows: Gaussians, columns: Gaussians, kinds: int
) -> tuple[Gaussians, Gaussians]:
    """One sweep. The columns come in `kinds` equal blocks, each with a prior of its own."""
    size = rows.mean.shape[1]
    row_moments = rows.mean, rows.squares()
    flat, pull = seen.sums(row_moments, (columns.mean, columns.squares()), for_rows=False)
    precision, pull = _from_triangles(flat, size), pull.astype(float)
    for block in np.split(np.arange(len(columns)), kinds):
        centre, spread = prior_of(columns[block])
        precision[block] += np.linalg.inv(spread)
        pull[block] += np.linalg.solve(spread, centre)
    columns = Gaussians(*_solve(precision, pull))

    flat, pull = seen.sums(row_moments, (columns.mean, columns.squares()), for_rows=True)
    precision = _from_triangles(flat, size)
    mean, covariance = np.ones_like(rows.mean), np.zeros_like(rows.covariance)
    mean[:, :-1], covariance[:, :-1, :-1] = _solve(
        precision[:, :-1, :-1] + np.eye(size - 1), pull[:, :-1] - precision[:, :-1, -1]
    )
    return _standardise(Gaussians(mean, covariance), columns)


def prior_of(columns: Gaussians) -> tuple[Floats, Floats]:
    """The mean and covariance of the population that these columns seem drawn from."""
    weight = len(columns) + _PRIOR_WEIGHT
    centre = columns.mean.sum(axis=0, dtype=float) / weight
    apart = columns.mean - centre
    scatter = apart.T @ apart + columns.covariance.sum(axis=0, dtype=float)
    return centre, (scatter + _PRIOR_WEIGHT * np.eye(len(centre))) / weight


def _solve(precision: Floats, pull: Floats) -> tuple[Floats, Floats]:
    covariance = np.linalg.inv(precision)
    return np.einsum("nij,nj->ni", covariance, pull).astype(np.float32), covariance.astype(np.float32)


def _standardise(rows: Gaussians, columns: Gaussians) -> tuple[Gaussians, Gaussians]:
    """Change coordinates so that the rows fit their standard normal prior.

    No prediction changes, but the sweeps would otherwise take hundreds of steps to drift there.
    """
    free = rows.mean[:, :-1].astype(float)
    centre = free.mean(axis=0)
    spread = (free - centre).T @ (free - centre) / len(rows) + rows.covariance[:, :-1, :-1].mean(axis=0)
    back = np.eye(len(centre) + 1)
    back[:-1, :-1], back[:-1, -1] = np.linalg.cholesky(spread), centre
    forth, turn = np.linalg.inv(back).astype(np.float32), back.T.astype(np.float32)
    mean = rows.mean @ forth.T
    mean[:, -1] = 1
    return (
        Gaussians(mean, forth @ rows.covariance @ forth.T),
        Gaussians(columns.mean @ turn.T, turn @ columns.covariance @ turn.T),
    )
