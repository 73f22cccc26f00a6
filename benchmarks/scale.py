"""Every speed and memory target of `run`, `select` and `audit`, and how they grow with the population.

    python benchmarks/scale.py [counting] [commands] [growth] [loading] [million] [peer]

FAIRSLATE_DATA names a folder whose `polis/` holds conversations from `fairslate fetch`.
FAIRSLATE_BEFORE names a checkout of another version, for `commands` and `million` to time as well.
RED_DWARF_PYTHON names a Python that has red-dwarf, if this one does not.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import DATA, FAIRSLATE, command_cost, print_hardware, print_row

HERE = Path(__file__).parent
BOWLING_GREEN = "american-assembly.bowling-green"
SELECT = (
    "import fairslate, sys, time; scenario = fairslate.load(sys.argv[1]); select = fairslate.select;"
    "started = time.perf_counter(); select(scenario); print(time.perf_counter() - started)"
)
LOAD = (
    "import fairslate, pandas, sys, timeit; folder = sys.argv[1];"
    "works = lambda: fairslate.load(folder), lambda: pandas.read_csv(folder + '/votes.csv');"
    "print(*(min(timeit.repeat(work, number=1, repeat=3)) for work in works))"
)


def quickest(command, repeats=3):
    return min((command_cost(command) for _ in range(repeats)), key=lambda cost: cost.seconds)


def conversation(name):
    folder = DATA / "polis" / name
    if not folder.is_dir():
        print_row(name, f"skipped: run `fairslate fetch {name}`, and set FAIRSLATE_DATA")
    return folder if folder.is_dir() else None


def compare_with_before(cost, arguments, most, repeats=1):
    if before := os.environ.get("FAIRSLATE_BEFORE"):
        old = ["env", f"PYTHONPATH={before}", sys.executable, "-P", "-m", "fairslate", *arguments]
        theirs = quickest(old, repeats)
        ratio = cost.seconds / theirs.seconds
        print_row("The same, against before", f"{ratio:.2f} of {theirs}", f"≤ {most:.2f}", ratio <= most)


def counting(scratch):
    for part in "peers", "million":
        subprocess.run([sys.executable, HERE / "counting.py", part], check=True)


def commands(scratch):
    cost = quickest([*FAIRSLATE, "--help"], 5)
    print_row("`fairslate --help`", cost, "≤ 0.5 s", cost.seconds <= 0.5)
    if folder := conversation(BOWLING_GREEN):
        cost = quickest([*FAIRSLATE, "run", folder, "--out", scratch / "out"])
        print_row(
            "`run` on Bowling Green", cost, "≤ 10 s, 1 GB", cost.seconds <= 10 and cost.megabytes <= 1000
        )
        compare_with_before(cost, ["run", folder, "--out", scratch / "old"], 2 / 3, 3)


def growth(scratch):
    for people in 1000, 10_000, 100_000:
        export = scratch / str(people)
        command_cost([sys.executable, HERE / "large_inputs.py", export, people, 2000, 50])
        cost = command_cost([*FAIRSLATE, "run", export, "--out", scratch / "out"])
        report = (scratch / "out" / "report.html").stat().st_size / 2**20
        met = cost.seconds <= 120 and cost.megabytes <= 2000 and report < 5
        target = ("≤ 120 s, 2 GB, report < 5 MB", met) if people == 100_000 else ()
        print_row(
            f"`run`, {people:,} people, 2,000 statements, {50 * people:,} votes",
            f"{cost}, report {report:.1f} MB",
            *target,
        )


def loading(scratch):
    command_cost([sys.executable, HERE / "large_inputs.py", scratch / "export", 40_000, 1000, 50])
    ours, theirs = map(float, command_cost([sys.executable, "-c", LOAD, scratch / "export"]).output.split())
    measured = f"{ours / theirs:.1f}× ({ours:.2f} s)"
    print_row("`load` on 2,000,000 votes, against `pandas.read_csv`", measured, "≤ 5×", ours <= 5 * theirs)


def million(scratch):
    command_cost([sys.executable, HERE / "large_inputs.py", scratch / "million", 1_000_000, 500, 30])
    cost = command_cost([*FAIRSLATE, "run", scratch / "million", "--out", scratch / "out"])
    met = cost.seconds <= 300 and cost.megabytes <= 6000
    print_row("`run`, 1,000,000 people, 500 statements, 30,000,000 votes", cost, "≤ 300 s, 6 GB", met)
    compare_with_before(cost, ["run", scratch / "million", "--out", scratch / "old"], 1)


def peer(scratch):
    python = os.environ.get("RED_DWARF_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import reddwarf"], capture_output=True).returncode:
        print_row("red-dwarf", "skipped: it is not installed")
        return
    for name in "brexit-consensus", "vtaiwan.uberx", BOWLING_GREEN:
        if folder := conversation(name):
            ours = float(command_cost([sys.executable, "-c", SELECT, folder]).output)
            theirs = float(command_cost([python, HERE / "red_dwarf.py", folder]).output.split()[-1])
            print_row(f"{name}, after loading", f"`select` {ours:.2f} s, red-dwarf {theirs:.2f} s")
    print(
        "\n`select` fits the vote model, and finds five equal groups with a statement each that satisfy BJR."
        "\nred-dwarf projects the votes to two dimensions, finds two to five clusters,"
        " and ranks statements for each."
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (counting, commands, growth, loading, million, peer)}
    print_hardware()
    print("| work | measured | target | |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
