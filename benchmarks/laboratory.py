"""The laboratory's speed: `python benchmarks/laboratory.py`, or add `quick` to skip the long study."""

import json
import sys
import tempfile

from measure import FAIRSLATE, Cost, command_cost, print_hardware, print_row

STUDIES = ("sampling-bound", "overshadowing", "coverage", "noise", "logic", "rules")


def study(*arguments: str) -> Cost:
    # A new folder, so that no cell is resumed.
    with tempfile.TemporaryDirectory() as out:
        return command_cost([*FAIRSLATE, "experiment", *arguments, "--out", out, "--json"])


def main() -> None:
    print_hardware()
    for name in STUDIES:
        cost = study(name, "--quick")
        print_row(f"experiment {name} --quick", cost, "10 s", cost.seconds <= 10)
    if "quick" not in sys.argv[1:]:
        cost = study("sampling-bound")
        runs = json.loads(cost.output)["measures"]["process_runs"]
        met = cost.seconds <= 300 and runs >= 20_000
        print_row("experiment sampling-bound", f"{runs:,} runs in {cost}", "20,000 runs in 300 s", met)


if __name__ == "__main__":
    main()
