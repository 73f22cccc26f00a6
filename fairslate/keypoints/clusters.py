"""Spectral clustering of each text's nearest neighbours, into the number of groups that fits them best."""

import numpy as np
from scipy import linalg, sparse

from fairslate.agents.search.clusters import free_clusters
from fairslate.core.arrays import Floats, Integers
from fairslate.keypoints.space import Space

#: The number of groups is the one of highest modularity at this resolution. A higher one gives more.
RESOLUTION = 0.55
MOST_GROUPS = 30
_TEXTS_A_GROUP = 4
_BLOCK = 1024


def neighbours(texts: Space, among: Space, writers: Integers, theirs: Integers) -> sparse.csr_array:
    """Texts × `among`: the weight of each one's nearest. Nobody's texts are neighbours of their own."""
    count = min(len(among), max(int(np.clip(len(among) // 12, 3, 10)), len(among) // 100))
    blocks = []
    for start in range(0, len(texts), _BLOCK):
        alike = texts[start : start + _BLOCK].similarities(among)
        alike[writers[start : start + _BLOCK, None] == theirs] = 0
        nearest = np.argpartition(-alike, count - 1, axis=1)[:, :count]
        weights = np.maximum(np.take_along_axis(alike, nearest, axis=1), 0) ** 2
        starts = np.arange(len(alike) + 1) * count
        blocks.append(sparse.csr_array((weights.ravel(), nearest.ravel(), starts), alike.shape))
    return sparse.vstack(blocks, format="csr")


def assign_groups(links: sparse.csr_array, number: int | None, seed: int) -> Integers:
    """Each text's group, or -1 if it has no link. `links` are the texts' `neighbours` among themselves."""
    links = links + links.T
    linked = np.flatnonzero(links.sum(axis=1) > 1e-9)
    group = np.full(links.shape[0], -1)
    if not len(linked):
        return group
    links = links[linked][:, linked]
    most = min(len(linked), number or int(np.clip(len(linked) // _TEXTS_A_GROUP, 2, MOST_GROUPS)))
    axes = _leading_axes(links, most)
    tried = [_k_means(axes[:, :count], seed) for count in ([most] if number else range(1, most + 1))]
    if not number:
        tried = [_refine_groups(links, each) for each in tried]
    group[linked] = max(tried, key=lambda each: _modularity(links, each))
    return group


def pulls(links: sparse.csr_array, group: Integers) -> Floats:
    """Texts × groups: the weight of each one's links into each group."""
    return links @ (group[:, None] == np.arange(max(group.max(), 0) + 1)).astype(np.float32)


def _leading_axes(links: sparse.csr_array, count: int) -> Floats:
    root, n = np.sqrt(links.sum(axis=1)), links.shape[0]
    scaled = links.toarray().astype(float) / root / root[:, None]
    return linalg.eigh(scaled, subset_by_index=(n - count, n - 1), overwrite_a=True)[1][:, ::-1]


def _k_means(axes: Floats, seed: int) -> Integers:
    points = axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-9)
    return free_clusters(points, axes.shape[1], np.random.default_rng(seed), tries=12)


def _refine_groups(links: sparse.csr_array, group: Integers) -> Integers:
    """Move texts to where their links pull them. Half move at a time, so that no two swap for ever."""
    group, degrees = group.copy(), links.sum(axis=1)
    for turn in range(8):
        expected = np.outer(degrees, np.bincount(group, degrees)) / degrees.sum()
        group[turn % 2 :: 2] = (pulls(links, group) - RESOLUTION * expected).argmax(axis=1)[turn % 2 :: 2]
    return group


def _modularity(links: sparse.csr_array, group: Integers) -> float:
    degrees = links.sum(axis=1)
    inside = pulls(links, group)[np.arange(len(group)), group].sum() / degrees.sum()
    return float(inside - RESOLUTION * np.square(np.bincount(group, degrees) / degrees.sum()).sum())
