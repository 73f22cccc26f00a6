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

#: The means of rows or of columns, and their squares.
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

    def followed_by(self, more: "Gaussians") -> "Gaussians":
        return Gaussians(
            np.concatenate([self.mean, more.mean]), np.concatenate([self.covariance, more.covariance])
        )

    @cached_property
    def moments(self) -> Moments:
        """The means, and E[xxᵀ] as flat upper triangles, of which two multiply to E[(x · y)²]."""
        i, j, scale = _triangle(self.mean.shape[1])
        covariance = self.covariance.reshape(-1, self.mean.shape[1] ** 2).take(
            i * self.mean.shape[1] + j, axis=1
        )
        return self.mean, (covariance + self.mean.take(i, axis=1) * self.mean.take(j, axis=1)) * scale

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
    """The known cells of the matrix, sorted by row. `counts` is what each row counts for in the columns."""

    def __init__(
        self,
        shape: tuple[int, int],
        rows: Integers,
        columns: Integers,
        yes: Flags,
        counts: Floats | None = None,
    ) -> None:
        self.counts = None if counts is None else counts.astype(np.float32)[:, None]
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
        means, squares = rows if self.counts is None else (self.counts * each for each in rows)
        return self.matrix(weights).T @ squares, self.matrix(targets).T @ means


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


def fit_columns(seen: Observations, rows: Gaussians, columns: Gaussians, kinds: int) -> Gaussians:
    """A Newton step for the columns. They come in `kinds` equal blocks, each with a prior of its own."""
    flat, pull = seen.sums(rows.moments, columns.moments, for_rows=False)
    precision, pull = _from_triangles(flat, rows.mean.shape[1]), pull.astype(float)
    for block in np.split(np.arange(len(columns)), kinds):
        centre, spread = prior_of(columns[block])
        precision[block] += np.linalg.inv(spread)
        pull[block] += np.linalg.solve(spread, centre)
    return Gaussians(*solve(precision, pull))


def row_likelihoods(seen: Observations, rows: Gaussians, columns: Gaussians) -> tuple[Floats, Floats]:
    """What its known cells say of each row, without its constant: a precision, and precision × mean."""
    flat, pull = seen.sums(rows.moments, columns.moments, for_rows=True)
    precision = _from_triangles(flat, rows.mean.shape[1])
    return precision[:, :-1, :-1], pull[:, :-1] - precision[:, :-1, -1]


def rows_from(precision: Floats, pull: Floats) -> Gaussians:
    """The rows with this precision, and precision × mean, each followed by its constant."""
    n, size = pull.shape
    mean, covariance = np.ones((n, size + 1), np.float32), np.zeros((n, size + 1, size + 1), np.float32)
    mean[:, :-1], covariance[:, :-1, :-1] = solve(precision, pull)
    return Gaussians(mean, covariance)


def prior_of(columns: Gaussians) -> tuple[Floats, Floats]:
    """The mean and covariance of the population that these columns seem drawn from."""
    weight = len(columns) + _PRIOR_WEIGHT
    centre = columns.mean.sum(axis=0, dtype=float) / weight
    apart = columns.mean - centre
    scatter = apart.T @ apart + columns.covariance.sum(axis=0, dtype=float)
    return centre, (scatter + _PRIOR_WEIGHT * np.eye(len(centre))) / weight


def solve(precision: Floats, pull: Floats) -> tuple[Floats, Floats]:
    covariance = np.linalg.inv(precision)
    return np.einsum("nij,nj->ni", covariance, pull).astype(np.float32), covariance.astype(np.float32)


def standardise(rows: Gaussians, columns: Gaussians) -> tuple[Gaussians, Gaussians]:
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
