"""Seeded inputs of any size, for the benchmarks.

python benchmarks/large_inputs.py FOLDER PEOPLE STATEMENTS VOTES_EACH
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fairslate import Scenario, Statement
from fairslate.core import bits
from fairslate.core.ids import NumberedIds


def camp_ballots(n, m, camps=12, seed=0):
    """Unequal camps, each with its own platform, packed as they are drawn."""
    rng = np.random.default_rng(seed)
    camp = rng.choice(camps, n, p=rng.dirichlet(np.full(camps, 3.0))).astype(np.uint8)
    rates = np.where(rng.random((m, camps)) < 0.2, 200, 12).astype(np.uint8)
    rows = np.empty((m, bits.words_for(n)), np.uint64)
    for column in range(m):
        rows[column] = bits.pack(np.frombuffer(rng.bytes(n), np.uint8) < rates[column].take(camp))
    return Scenario(NumberedIds(n), tuple(Statement(str(column)) for column in range(m)), ballots=rows)


def write_polis_export(folder, n, m, votes_each, seed=0):
    """Three camps in a space of four opinions. Each person votes on a random set of the statements."""
    rng = np.random.default_rng(seed)
    people = rng.normal(size=(3, 4))[rng.choice(3, n, p=[0.5, 0.3, 0.2])] + 0.6 * rng.normal(size=(n, 4))
    loadings, biases = 0.8 * rng.normal(size=(m, 4)), rng.normal(size=m)
    voter = np.repeat(np.arange(n), votes_each)
    comment = np.concatenate([rng.choice(m, votes_each, replace=False) for _ in range(n)])
    log_odds = np.einsum("ij,ij->i", people[voter], loadings[comment]) + biases[comment]
    vote = np.where(
        rng.logistic(size=len(voter)) < log_odds, 1, np.where(rng.random(len(voter)) < 0.3, 0, -1)
    )
    words = ["".join(letters) for letters in rng.choice(list("abcdefghiklmnoprstu"), (3000, 6))]
    comments = {
        "comment-id": range(m),
        "author-id": rng.integers(n, size=m),
        "agrees": np.bincount(comment[vote == 1], minlength=m),
        "disagrees": np.bincount(comment[vote == -1], minlength=m),
        "moderated": 1,
        "comment-body": [" ".join(rng.choice(words, 14)) for _ in range(m)],
    }
    votes = {
        "timestamp": 1_700_000_000_000 + 100 * np.arange(len(vote)),
        "datetime": "Tue Nov 14 22:13:20 UTC 2023",
        "comment-id": comment,
        "voter-id": voter,
        "vote": vote,
    }
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(comments).to_csv(folder / "comments.csv", index=False)
    with (folder / "votes.csv").open("wb") as file:
        file.write(",".join(votes).encode() + b"\n")
        table = pa.Table.from_pandas(pd.DataFrame(votes), preserve_index=False)
        csv.write_csv(table, file, csv.WriteOptions(include_header=False, quoting_style="none"))


if __name__ == "__main__":
    write_polis_export(Path(sys.argv[1]), *map(int, sys.argv[2:5]))
