"""One report for a survey of 2,000 people, with 20 closed and 3 open questions.

python benchmarks/report.py
"""

import sys
import tempfile
from pathlib import Path

from measure import FAIRSLATE, command_cost, print_hardware, print_row

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.full_survey import write_survey

if __name__ == "__main__":
    print_hardware()
    with tempfile.TemporaryDirectory() as scratch:
        survey, out = write_survey(Path(scratch, "survey.csv"), people=2000, plans=13), Path(scratch, "out")
        cost = command_cost([*FAIRSLATE, "run", survey, "--out", out, "--no-cache", "--no-flip-votes"])
        page = (out / "report.html").read_bytes()
        if b"They were read by" not in page:
            raise SystemExit("The local models could not be fetched, so this would measure too little.")
        print_row(
            "run, with the local models", cost, "180 s, 2 GB", cost.seconds <= 180 and cost.megabytes <= 2048
        )
        print_row("report.html", f"{len(page) / 1e6:.2f} MB", "3 MB", len(page) <= 3e6)
