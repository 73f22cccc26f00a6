"""The worst worlds known for sampling: one entitled group, among more decoys than can be listed."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.core.errors import InputError
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.scenarios.synthetic.finite import FiniteWorld
from fairslate.scenarios.synthetic.world import People, Positive, Seed

Dimension = Annotated[int, Field(ge=1, le=64)]
#: Pairs of a tree and one of its paths, in the order of the trees.
Decoy = tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Forest:
    """People sit at the nodes of equal trees, and a decoy takes one path from each of any d trees.

    `paths[leaf]` lists the nodes from the root down. A node is a kind, and so are the entitled, who come
    last, and the rest. Every subset of d leaves is some decoy's. No d + 1 nodes are shattered, since
    a decoy that held them all would have two on one path, and the lower never comes without the upper.
    """

    trees: int
    paths: Integers
    d: int

    @property
    def nodes(self) -> int:
        return int(self.paths[-1, -1]) + 1

    @property
    def decoys(self) -> int:
        return math.comb(self.trees, self.d) * len(self.paths) ** self.d

    @property
    def shape(self) -> tuple[int, int]:
        return self.trees * self.nodes + 2, self.decoys + 1

    def number(self, decoy: Decoy) -> int:
        """The trees in the combinatorial number system, followed by a digit for each path."""
        number = sum(math.comb(tree, place) for place, (tree, _) in enumerate(decoy, 1))
        for _, leaf in decoy:
            number = number * len(self.paths) + leaf
        return number

    def approvers(self, index: int) -> Flags:
        flags = np.zeros(self.shape[0], np.bool_)
        if index == self.decoys:
            flags[-1] = True
            return flags
        chosen, leaves = divmod(index, len(self.paths) ** self.d)
        tree = self.trees
        for place in range(self.d, 0, -1):
            while math.comb(tree, place) > chosen:
                tree -= 1
            chosen -= math.comb(tree, place)
            leaves, leaf = divmod(leaves, len(self.paths))
            flags[tree * self.nodes + self.paths[leaf]] = True
        return flags

    def supports(self, counts: Floats) -> Floats:
        return np.array([counts @ self.approvers(index) for index in range(self.shape[1])])

    def text(self, index: int) -> str:
        return "The statement of the entitled group" if index == self.decoys else f"Decoy {index + 1}"

    def ranked(self, counts: Floats) -> Iterator[tuple[float, int]]:
        """The decoys' supports and numbers, from the best down. Each is one swap from a better one."""
        along = counts[:-2].reshape(self.trees, -1)[:, self.paths].sum(axis=2)
        keenest = np.sort(np.argsort(-along.max(axis=1), kind="stable")[: self.d]).tolist()
        first: Decoy = tuple((tree, int(along[tree].argmax())) for tree in keenest)
        heap, seen = [(-sum(float(along[pair]) for pair in first), first)], {first}
        while heap:
            loss, decoy = heapq.heappop(heap)
            yield -loss, self.number(decoy)
            for out in decoy:
                kept = {tree: leaf for tree, leaf in decoy if tree != out[0]}
                for tree, leaf in np.ndindex(along.shape):
                    if (
                        tree not in kept
                        and (other := tuple(sorted([*kept.items(), (tree, leaf)]))) not in seen
                    ):
                        seen.add(other)
                        heapq.heappush(heap, (loss + float(along[out] - along[tree, leaf]), other))


@dataclass(frozen=True, eq=False, repr=False)
class DecoyWorld(FiniteWorld):
    """Finds the best statement without going through the universe. A decoy wins a tie."""

    universe: Forest

    def best_for(self, counts: Floats, excluded: Sequence[Statement] = ()) -> Statement | None:
        taken, entitled = {int(statement.id) for statement in excluded}, self.universe.decoys
        for support, number in self.universe.ranked(counts):
            if support < counts[-1] and entitled not in taken:
                break
            if number not in taken:
                return self.statement(number)
        return None if entitled in taken else self.statement(entitled)

    def written_by(self, person: int, rng: np.random.Generator) -> Statement | None:
        if self.kinds[person] == self.universe.shape[0] - 2:
            return None
        counts = rng.random(self.universe.shape[0])
        counts[self.kinds[person]] = len(counts)
        return self.best_for(counts)


def trees(
    n: People = 2000,
    seed: Seed = 0,
    k: Positive = 5,
    d: Dimension = 6,
    depth: Annotated[int, Field(ge=0, le=6)] = 4,
    branches: Annotated[int, Field(ge=2, le=4)] = 2,
    decay: Annotated[float, Field(gt=0, le=1)] = 0.3,
) -> DecoyWorld:
    """`blocks`, but each block is a path down a tree, whose nodes shrink by `decay` a level.

    A decoy then collects luck at every level, and the VC dimension is still d. Trees are cut shallower
    where the people would not otherwise fill 2d of them.
    """
    entitled, path = Quota(n, k).needed(), n // (d * (k + 1))
    if not path or n - entitled < d * path:
        raise InputError(f"This world needs k ≥ 2 and n ≥ d(k + 1) = {d * (k + 1):,}. Raise k or n.")
    for levels in range(depth + 1, 0, -1):
        widths, shares = branches ** np.arange(levels), decay ** np.arange(levels)
        sizes = (path * shares / shares.sum()).astype(int)
        sizes[0] += path - sizes.sum()
        count = (n - entitled) // int(widths @ sizes)
        if count >= 2 * d and sizes.all():
            break
    paths = np.cumsum(widths) - widths + np.arange(widths[-1])[:, None] // widths[::-1]
    nodes = np.tile(np.repeat(sizes, widths), count)
    kinds = np.repeat(np.arange(len(nodes) + 2), [*nodes, n - entitled - nodes.sum(), entitled])
    kinds = np.random.default_rng(seed).permutation(kinds)
    groups = (kinds == len(nodes) + 1).astype(np.int8)
    return DecoyWorld("trees" if depth else "blocks", Forest(count, paths, d), kinds, groups)


def blocks(n: People = 2000, seed: Seed = 0, k: Positive = 5, d: Dimension = 6) -> DecoyWorld:
    """⌈n/k⌉ people share a statement. The rest sit in blocks of ⌊n/(d(k + 1))⌋, and any d share a decoy."""
    return trees(n, seed, k, d, depth=0)
