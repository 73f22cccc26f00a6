"""Reading a large form: 300 columns of mixed kinds, at two numbers of rows.

python benchmarks/forms.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import command_cost, print_hardware, print_row

WORDS = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree", ""]
KINDS = [WORDS, list("12345"), list(map(str, range(11))), ["Yes", "No"], list(map(str, range(101)))]
THINGS = [
    "lamp",
    "bench",
    "fence",
    "pavement",
    "drain",
    "sign",
    "bin",
    "hedge",
    "gate",
    "shelter",
    "crossing",
    "kerb",
]
FAULTS = [
    "broken",
    "blocked",
    "missing",
    "dirty",
    "unsafe",
    "loose",
    "flooded",
    "neglected",
    "damaged",
    "useless",
]
STREETS = [
    f"{a} {b}" for a in ["Mill", "Quay", "Church", "Station", "Market"] for b in ("Road", "Lane", "Street")
]
LOAD = "import fairslate, sys; print(fairslate.load(sys.argv[1], flip_votes=False).m)"


def written(rng, row):
    """Nearly every answer is unlike the others, and one in twenty gives an address, which must be masked."""
    thing, fault, street = (each[rng.integers(len(each))] for each in (THINGS, FAULTS, STREETS))
    where = f"at {row % 90 + 1} {street}" if row % 20 == 0 else f"on {street}"
    return f"The {thing} {where} has been {fault} for {rng.integers(2, 400)} days."


def write_form(path, rows, distinct=False):
    rng = np.random.default_rng(0)
    columns = {"Respondent ID": np.arange(rows), "Age": rng.integers(18, 90, rows)}
    for number in range(293):
        answers = KINDS[number % len(KINDS)]
        codes = rng.integers(len(answers), size=rows)
        columns[f"The town should fund project {number}."] = pd.Categorical.from_codes(codes, answers)
    for number in range(5):
        columns[f"What else, on topic {number}?"] = [
            written(rng, row) if distinct else f"Mend the lamp at number {row}." for row in range(rows)
        ]
    pd.DataFrame(columns).to_csv(path, index=False)


if __name__ == "__main__":
    print_hardware()
    print("| work | measured | target | |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for rows, distinct in (5000, False), (50_000, False), (50_000, True):
            write_form(form := Path(scratch) / "form.csv", rows, distinct)
            cost = command_cost([sys.executable, "-c", LOAD, form])
            met = cost.seconds <= 10 and cost.megabytes <= 1000 and cost.output.split()[-1] == "293"
            target = ("≤ 10 s, 1 GB", met) if rows == 50_000 else ()
            texts = "five different written answers" if distinct else "one written answer, five times"
            print_row(f"`load`, a form of {rows:,} rows and 300 columns, each with {texts}", cost, *target)
