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
LOAD = "import fairslate, sys; print(fairslate.load(sys.argv[1], flip_votes=False).m)"


def write_form(path, rows):
    rng = np.random.default_rng(0)
    columns = {"Respondent ID": np.arange(rows), "Age": rng.integers(18, 90, rows)}
    for number in range(293):
        answers = KINDS[number % len(KINDS)]
        codes = rng.integers(len(answers), size=rows)
        columns[f"The town should fund project {number}."] = pd.Categorical.from_codes(codes, answers)
    for number in range(5):
        columns[f"What else, on topic {number}?"] = [f"Mend the lamp at number {row}." for row in range(rows)]
    pd.DataFrame(columns).to_csv(path, index=False)


if __name__ == "__main__":
    print_hardware()
    print("| work | measured | target | |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for rows in 5000, 50_000:
            write_form(form := Path(scratch) / "form.csv", rows)
            cost = command_cost([sys.executable, "-c", LOAD, form])
            met = cost.seconds <= 10 and cost.megabytes <= 1000 and cost.output.split()[-1] == "293"
            target = ("≤ 10 s, 1 GB", met) if rows == 50_000 else ()
            print_row(f"`load`, a form of {rows:,} rows and 300 columns", cost, *target)
