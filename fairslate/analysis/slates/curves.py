"""Coverage and the largest uncovered coalition as the slate grows, for each process."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.verdicts import audit_slate
from fairslate.core import progress
from fairslate.core.pool import Pool

COMPARED = ("balanced", "jr", "ejr", "top", "random")
#: Larger populations are stood in for by a random sample of this many.
MOST_PEOPLE = 2500
_RANDOM_SLATES = 5


def representation_curves(pool: Pool, k: int, seed: int, processes: Sequence[str] = COMPARED) -> pd.DataFrame:
    """A row for each process and slate size around k, with `coverage` and `largest_uncovered` as shares.

    Local search is left out for speed, and `random` is a mean over several slates.
    """
    rng = np.random.default_rng([seed, MOST_PEOPLE])
    sample = pool.among(pool.sample(MOST_PEOPLE, rng))
    sizes = np.unique(np.linspace(1, min(max(10, k), sample.n), 10).round().astype(int)).tolist()
    rows = []
    for size in progress.track(sizes, "Comparing processes"):
        for process in processes:
            for _ in range(_RANDOM_SLATES if process == "random" else 1):
                audit = audit_slate(sample, Procedure(size, process, improve=False).choose(sample, rng), ())
                rows.append((process, size, audit.coverage, audit.margin / size))
    table = pd.DataFrame(rows, columns=["process", "k", "coverage", "largest_uncovered"])
    return table.groupby(["process", "k"], sort=False, as_index=False).mean()
