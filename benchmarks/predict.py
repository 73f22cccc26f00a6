"""`population` against `commonest`, on two surveys: the gap, and the time that each takes."""

import json

from measure import DATA, FAIRSLATE, command_cost, print_hardware, print_row

SECONDS, POINTS = 30, 1.5


def main() -> None:
    print_hardware()
    for name, seeds in (("opinionqa", 5), ("nonvoters", 1)):
        scores = {}
        for method in ("commonest", "population"):
            cost = command_cost(
                [*FAIRSLATE, "predict", DATA / name, "--method", method, "--seeds", seeds, "--json"]
            )
            scores[method] = 100 * json.loads(cost.output)["accuracy"]
            measured = f"{scores[method]:.1f}% in {cost}"
            print_row(f"{method}, {name}, --seeds {seeds}", measured, f"{SECONDS} s", cost.seconds < SECONDS)
        gap = scores["population"] - scores["commonest"]
        print_row(f"gap on {name}", f"{gap:+.2f} points", f"{POINTS} points", gap >= POINTS)


if __name__ == "__main__":
    main()
