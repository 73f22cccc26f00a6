"""The study of personae on public data, and the speed of the proxy that reads new statements.

    python benchmarks/personae.py [study] [entailment]

FAIRSLATE_DATA names a folder with `polis/`, `opinionqa/` and `nonvoters/nonvoters_data.csv`.
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from measure import DATA, print_hardware, print_row

import fairslate
from fairslate.core.votes import Votes
from fairslate.oracles.proxies import ProxyContext
from fairslate.oracles.proxies.forecast import fill_votes

GRIDS = ("Q2", "Q3", "Q4", "Q8", "Q9", "Q17")


def nonvoters():
    """Its 39 questions with four answers, of which the first approves, and six attributes."""
    table = pd.read_csv(DATA / "nonvoters" / "nonvoters_data.csv")
    questions = [name for name in table if name.split("_")[0] in GRIDS]
    table = table[(table[questions] > 0).all(axis=1)]
    attributes = table[["educ", "race", "gender", "income_cat"]].assign(
        age=pd.cut(table.ppage, [0, 34, 49, 64, 200]), party=table.Q30.where(table.Q30.between(1, 3))
    )
    scenario = fairslate.Scenario.from_chances((table[questions] == 1).astype(float), attributes)
    return replace(scenario, source=replace(scenario.source, title="nonvoters"))


def study():
    polis = [DATA / "polis" / name for name in ("brexit-consensus", "scoop-hivemind.ubi")]
    inputs = [nonvoters(), *polis]
    tables = [
        fairslate.experiment("personae", inputs, settings={"repeats": 10}).tables["means"],
        fairslate.experiment(
            "personae", DATA / "opinionqa", settings={"repeats": 10, "statements": 1200, "panel": 260}
        ).tables["means"],
    ]
    columns = ["auc", "believed_agreement", "real_agreement", "real_lift", "loss", "wrong", "undecided"]
    print(pd.concat(tables).set_index(["dataset", "hide", "persona"])[columns].round(3).to_string())


def entailment(n=100_000, new=100, each=50):
    """Bowling Green's texts, with simulated votes on all but 100 of them."""
    texts = fairslate.load(DATA / "polis" / "american-assembly.bowling-green").statements
    rng, m = np.random.default_rng(0), len(texts) - new
    voter, column = np.repeat(np.arange(n), each), rng.integers(m, size=n * each)
    odds = np.einsum("ij,ij->i", rng.normal(size=(n, 3))[voter], rng.normal(size=(m, 3))[column])
    votes = Votes.of(n, len(texts), voter, column, np.where(rng.logistic(size=len(odds)) < odds, 1, -1))
    scenario = fairslate.Scenario(list(map(str, range(n))), texts, votes=votes).without_too_new()
    started = time.perf_counter()
    pool = fill_votes("entailment", ProxyContext(scenario)).pool()
    seconds = time.perf_counter() - started
    work = f"`entailment`, {pool.m - m} new statements for {n:,} people, with the vote model's fit"
    print_row(work, f"{seconds:.0f} s", "≤ 180 s", seconds <= 180)


if __name__ == "__main__":
    print_hardware()
    for name in sys.argv[1:] or ("study", "entailment"):
        {"study": study, "entailment": entailment}[name]()
