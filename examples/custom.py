"""Does a process that serves the worst-off first help when some people follow the crowd?

This file brings its own world, participant and process, sweeps them in parallel, and draws the
result on its own axes. Run it with `python custom.py [FIGURE.png] [REPEATS]`.
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import fairslate
from fairslate.analysis import plots


def valley(n, rng):
    """A world: three villages along a road. A statement is a site for the clinic, liked by those near it."""
    village = rng.choice(3, n, p=[0.55, 0.25, 0.2])
    home = np.array([0.15, 0.55, 0.9])[village] + rng.normal(0, 0.06, n)
    sites = np.linspace(0, 1, 30)
    approvals = np.abs(home[:, None] - sites) < 0.12
    return fairslate.Population.from_approvals(approvals, camps=np.array(["town", "bridge", "hill"])[village])


class Follower(fairslate.ActingParticipant):
    """A participant who, one time in three, votes with the visible majority whatever they think."""

    def vote(self, statement):
        rate = self.agree_rate(statement)
        if rate is not None and self.rng.random() < 1 / 3:
            return 1 if rate >= 0.5 else -1
        return super().vote(statement)


def worst_off_first(n, k, approval, generation):
    """A process: each seat goes to the favourite of those who approve the fewest statements so far."""
    everyone, approved, slate = np.arange(n), np.zeros(n), []
    for _ in range(k):
        worst_off = everyone[approved == approved.min()]
        statement = generation.generate(worst_off, slate)
        if statement is None:
            return
        approves = approval.approval(statement, everyone) >= 1
        yield fairslate.Round(statement, True, len(worst_off), int(approves[worst_off].sum()))
        slate.append(statement)
        approved += approves


def main(path="custom.png", repeats=10):
    result = fairslate.simulate(
        {
            "rounds": 4,
            "repeats": int(repeats),
            "population": {"kind": valley, "n": 200},
            "moderator": {"k": 4, "opening": 15, "attention": 4},
            "sweep": {
                "moderator.process": ["top", "balanced", worst_off_first],
                "behaviour.participant": ["sincere", Follower],
            },
        },
        workers=2,
    )
    print(result.summary("coverage", "covered.hill").round(2).to_string(index=False))

    figure = Figure(figsize=(10, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    plots.by_setting(result, "coverage", ax=left)
    rows = result.rows
    plots.by_round(
        rows[rows["behaviour.participant"] == "Follower"], "covered.hill", believed=False, ax=right
    )
    right.set_title("The hill village, among followers", loc="left")
    right.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
