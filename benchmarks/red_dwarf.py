"""Time red-dwarf's pipeline on a Polis export's vote matrix. Run it with a Python that has red-dwarf.

python benchmarks/red_dwarf.py EXPORT
"""

import sys
import time
from pathlib import Path

import pandas as pd
from reddwarf.implementations.polis import run_pipeline

folder = Path(sys.argv[1])
matrix = pd.read_csv(folder / "participants-votes.csv", index_col="participant")
cast = matrix[[name for name in matrix if name.isdigit()]].stack().dropna()
votes = [
    {"participant_id": int(who), "statement_id": int(which), "vote": int(vote), "modified": 0}
    for (who, which), vote in cast.items()
]
comments = pd.read_csv(folder / "comments.csv")
started = time.perf_counter()
run_pipeline(
    votes=votes, mod_out_statement_ids=comments.loc[comments["moderated"] < 0, "comment-id"].tolist()
)
print(time.perf_counter() - started)
