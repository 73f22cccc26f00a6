"""Divisive against random routing at equal votes, on twins of real conversations, by people's true opinions.

Run with `python benchmarks/routing.py [CONVERSATION ...]`. By default it takes conversations that played no
part in designing the routing. Those that did are brexit-consensus, american-assembly.bowling-green and
15-per-hour-seattle.
"""

import sys

import numpy as np
from measure import DATA, print_hardware, print_row
from scipy import stats

import fairslate
from fairslate.analysis.slates.camps import _placed_blind

HELD_OUT = (
    "canadian-electoral-reform",
    "scoop-hivemind.taxes",
    "scoop-hivemind.ubi",
    "vtaiwan.uberx",
    "austria-climate.5twd2jsnkf.2022-08-08",
)
SEEDS, PEOPLE, ROUNDS, ATTENTION, STATEMENTS = 20, 300, 5, 4, 100
MEASURES = ("likeness", "blind agreement", "its lead over chance", "spoken for")


def likeness(model: fairslate.Consultation) -> float:
    """The groups' expected Brier skill on fresh votes off the slate, whatever the routing chose to ask."""
    belief = model.moderator.belief
    others = np.setdiff1d(np.arange(len(model.record.statements)), belief.seats)
    chances = model.truth.chances(others)[:, belief.voters]
    members = np.eye(len(belief.seats))[belief.seat_of]
    in_group = (chances @ members / members.sum(axis=0))[:, belief.seat_of]
    overall = chances.mean(axis=1)
    return 1 - np.mean(in_group * (1 - in_group)) / np.mean(overall * (1 - overall))


def scores(source: str, routing: object, seed: int, attention: int = ATTENTION) -> list[float]:
    model = fairslate.Consultation(
        {
            "rounds": ROUNDS,
            "population": {"kind": "twin", "source": source, "n": PEOPLE},
            "behaviour": {"writing": 0.0},
            "moderator": {"routing": routing, "attention": attention, "opening": STATEMENTS, "intake": 0},
        },
        rng=seed,
    )
    model.run_model()
    placed = _placed_blind(model.scenario_data, np.array(model.seats), np.arange(PEOPLE) % 2)
    blind = model.truth.approvals[placed, np.arange(PEOPLE)].mean()
    by_chance = model.truth.approvals[model.seats].mean()
    return [likeness(model), blind, blind - by_chance, model.history()["spoken_for"].iloc[-1]]


def show(name: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    """Both are seeds × measures."""
    for measure, divisive, random in zip(MEASURES, ours.T, theirs.T, strict=True):
        low, high = stats.ttest_rel(divisive, random).confidence_interval()
        measured = f"{divisive.mean():.3f} against {random.mean():.3f} ({low:+.3f} to {high:+.3f})"
        target = ("above random", low > 0) if measure in MEASURES[:2] else ()
        print_row(f"{name}: {measure}", measured, *target)


if __name__ == "__main__":
    print_hardware()
    results = []
    for name in sys.argv[1:] or HELD_OUT:
        source = str(DATA / "polis" / name)
        pair = [
            [scores(source, routing, seed) for seed in range(SEEDS)] for routing in ("divisive", "random")
        ]
        results.append(np.array(pair))
        show(name, *results[-1])
    show("all", *np.mean(results, axis=0))
