"""Cut points into clusters, of any sizes or of equal ones. Points are people × dimensions."""

import numpy as np

from fairslate.agents.search.assignment import optimal_assignment
from fairslate.core.arrays import Floats, Integers
from fairslate.core.quota import Quota

_ROUNDS, _TRIES = 6, 3
#: A cluster that falls this little short of a whole number of seats counts as owed them.
_SLACK = 0.1


def distances(points: Floats, centres: Floats) -> Floats:
    """Squared, as centres × people."""
    return (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T + (points**2).sum(axis=1)


def centres_of(points: Floats, cluster: Integers, count: int) -> Floats:
    members = np.eye(count, dtype=np.float32)[cluster]
    return members.T @ points / members.sum(axis=0).clip(1)[:, None]


def spread_of(points: Floats, cluster: Integers) -> float:
    """The mean squared distance from the middle of one's cluster."""
    return float(np.square(points - centres_of(points, cluster, cluster.max() + 1)[cluster]).sum(1).mean())


def far_apart(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """First centres, as in k-means++, so that a small camp is likely to get one."""
    chosen = [int(rng.integers(len(points)))]
    for _ in range(count - 1):
        gaps = distances(points, points[chosen]).min(axis=0).clip(1e-9).astype(float)
        chosen.append(int(rng.choice(len(gaps), p=gaps / gaps.sum())))
    return points[chosen[:count]]


def free_clusters(points: Floats, count: int, rng: np.random.Generator, tries: int = _TRIES) -> Integers:
    """Each point's cluster, by k-means. Scikit-learn's takes longer to import than a run spends here."""
    found = []
    for _ in range(tries):
        centres = far_apart(points, count, rng)
        for _ in range(_ROUNDS):
            cluster = distances(points, centres).argmin(axis=0)
            centres = centres_of(points, cluster, count)
        found.append(cluster)
    return min(found, key=lambda cluster: spread_of(points, cluster))


def equal_clusters(points: Floats, centres: Floats) -> Integers:
    """Each point's cluster, by k-means from these centres, with sizes that differ by at most one."""
    cluster: Integers = np.arange(len(points)) % len(centres)
    for _ in range(_ROUNDS):
        cluster = optimal_assignment(-distances(points, centres), cluster)
        centres = centres_of(points, cluster, len(centres))
    return cluster


def apportioned_centres(points: Floats, camps: int, k: int, rng: np.random.Generator) -> Floats:
    """k first centres: each of so many camps gets its whole seats, and those left over share the rest.

    From other starts, two half-seat camps tend to settle in a group each, at a large camp's expense.
    """
    camp = free_clusters(points, camps, rng)
    apart = distances(points, centres_of(points, camp, camps))
    centres: list[Floats] = []
    left_over = []
    for each in range(camps):
        members = np.flatnonzero(camp == each)
        members = members[np.argsort(apart[each, members], kind="stable")]
        seats = min(int(Quota(len(points), k).share(len(members)) + _SLACK), k - len(centres))
        seated = members[: seats * len(points) // k]
        left_over.append(members[len(seated) :])
        if seats:
            centres += list(far_apart(points[seated], seats, rng))
    if len(centres) < k:
        rest, count = points[np.concatenate(left_over)], k - len(centres)
        centres += list(centres_of(rest, equal_clusters(rest, far_apart(rest, count, rng)), count))
    return np.array(centres)
