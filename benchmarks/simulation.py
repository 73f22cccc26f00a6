"""Time and memory of a simulation with revision. Run with `python benchmarks/simulation.py`.

With a number, such as 100000, time a simulation as its population grows to that size instead.
With `routing`, compare adaptive and random routing on twins of two real conversations instead.
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import DATA, FAIRSLATE, command_cost, print_hardware, print_row

# Everything that costs time is on: influence, the slate's pull, adaptive routing and the report.
SCENARIO = """
format = 1
rounds = 20
network.kind = "blocks"
influence = { rule = "friedkin-johnsen", susceptibility = 0.3, slate_pull = 0.02 }
moderator.routing = "adaptive"
"""
# The model alone, without the fixed cost of starting up and drawing, which would flatter the ratio.
MODEL_ALONE = """
import json, sys, time
from fairslate import Consultation
from fairslate.simulation.consultation.design_file import load_design
design = load_design(sys.argv[1], {"population.n": int(sys.argv[2])})
started = time.process_time()
Consultation(design).run_model()
print(json.dumps(time.process_time() - started))
"""
CONVERSATIONS = ("brexit-consensus", "american-assembly.bowling-green")


REVISING = """
format = 1
rounds = 8
population.n = 10000
influence.rule = "bounded-confidence"
moderator = { generates = 1, revises = 2 }
generation.sample_size = 200
"""


def revising() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (scenario := Path(folder) / "revising.toml").write_text(REVISING)
        cost = command_cost([*FAIRSLATE, "simulate", scenario, "--out", folder])
    met = cost.seconds <= 30 and cost.megabytes <= 1024
    print_row("`simulate`, 10,000 people, 8 rounds, with revision and the report", cost, "30 s, 1 GB", met)


def scale(largest: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder) / "scale.toml"
        scenario.write_text(SCENARIO)
        cost = command_cost(
            [*FAIRSLATE, "simulate", scenario, "--set", "population.n=10000", "--out", folder]
        )
        met = cost.seconds <= 60 and cost.megabytes <= 2048
        print_row("`simulate`, 10,000 people, 20 rounds, with the report", cost, "60 s, 2 GB", met)
        before, n = None, 1000
        while n <= largest:
            cost = command_cost([sys.executable, "-c", MODEL_ALONE, scenario, n])
            seconds = json.loads(cost.output)
            measured = f"{seconds:.1f} s of CPU, {cost.megabytes:,.0f} MB"
            if before is None:
                print_row(f"the model alone, {n:,} people", measured)
            else:
                ratio = seconds / before
                print_row(f"the model alone, {n:,} people", f"{measured}, {ratio:.1f}×", "12×", ratio <= 12)
            before, n = seconds, 10 * n


def routing(out: str | None) -> None:
    import fairslate

    for name in CONVERSATIONS:
        result = fairslate.simulate(
            "few-votes",
            {
                "population.source": str(DATA / "polis" / name),
                "sweep.moderator.routing": ["random", "adaptive"],
            },
            workers=1,
        )
        if out:
            result.save(Path(out) / name)
        means = result.final.groupby(["moderator.routing", "moderator.attention"]).mean(numeric_only=True)
        for attention in (1, 2, 4):
            ours, theirs = means.loc["adaptive", attention], means.loc["random", 2 * attention]
            print_row(
                f"{name}: {ours.votes_per_voter:.0f} adaptive votes, {theirs.votes_per_voter:.0f} random",
                ", ".join(
                    f"{m} {ours[m]:.3f} and {theirs[m]:.3f}" for m in ("represented", "lift", "spoken_for")
                ),
                "represented at least as high",
                ours.represented >= theirs.represented,
            )


if __name__ == "__main__":
    print_hardware()
    if sys.argv[1:2] == ["routing"]:
        routing(sys.argv[2] if sys.argv[2:] else None)
    elif sys.argv[1:]:
        scale(int(sys.argv[1]))
    else:
        revising()
