"""Search for worlds that are worse for sampling than `blocks`, and test the advised sample on fresh seeds.

python benchmarks/bound.py search
python benchmarks/bound.py check [N [RUNS]]
"""

import sys
from itertools import product

import numpy as np

from fairslate import make_world
from fairslate.agents.processes.sampled import sample_bound
from fairslate.core.intervals import wilson
from fairslate.experiments.sampling_curves import Curve, point

D, CONSTANT, FRESH = 6, 0.5, 1_000_000


def search() -> None:
    """How often a decoy wins the one query that decides, at a size where `blocks` seldom fails."""
    for k, size in (3, 800), (5, 4000), (10, 25_000):
        found = {}
        shapes = [(0, 2, 1), *product((1, 2, 4, 6), (2, 3, 4), (0.15, 0.25, 0.35, 0.5, 0.7))]
        for depth, branches, decay in shapes:
            world = make_world("trees", n=100_000, k=k, d=D, depth=depth, branches=branches, decay=decay)
            if len(world.universe.paths) == branches**depth <= 256:
                rng = np.random.default_rng(0)
                samples = rng.multivariate_hypergeometric(world.census.astype(int), size, 400)
                wins = [next(world.universe.ranked(counts))[0] >= counts[-1] for counts in samples]
                found[depth, branches, decay] = float(np.mean(wins))
        print(k, size, "blocks", found[0, 2, 1], sorted(found.items(), key=lambda each: -each[1])[:6])


def check(n: int = 100_000, runs: int = 400) -> None:
    for name, k in product(("trees", "blocks", "threshold", "boxes"), (3, 5, 10)):
        curve, size = Curve(name, k, D, n, name), sample_bound(k, D, 0.05, CONSTANT)
        failures = sum(
            point(curve, curve.build(seed), size, runs // 10, np.random.default_rng(seed)).ejr_plus_failures
            for seed in range(FRESH, FRESH + 10)
        )
        print(f"{name}, k = {k}, sample {size:,}: {failures} of {runs}", wilson(failures, runs), flush=True)


if __name__ == "__main__":
    {"search": search, "check": check}[sys.argv[1]](*map(int, sys.argv[2:]))
