"""What revision adds to generation alone, on five Polis conversations, judged on hidden real votes.

    python benchmarks/revision.py [STORE]

STORE is a file that keeps finished runs, so that the same command resumes.
"""

import sys

import pandas as pd
from measure import DATA, print_hardware

import fairslate
from fairslate.analysis.repeats import means

CONVERSATIONS = (
    "brexit-consensus",
    "american-assembly.bowling-green",
    "canadian-electoral-reform",
    "scoop-hivemind.taxes",
    "scoop-hivemind.ubi",
)
#: Statements generated and seats revised in a round. The last two ask the same number of queries.
ARMS = {"generate 1": (1, 0), "generate 3": (3, 0), "generate 1, revise 2": (1, 2)}
MEASURES = ["hidden_agreement", "hidden_lift"]


def run(conversation, arm, seed):
    """The bundled scenario without influence, since the hidden votes show what people thought at first."""
    generates, revises = ARMS[arm]
    settings = {
        "population.source": str(DATA / "polis" / conversation),
        "influence.rule": "none",
        "moderator.k": 5,
        "moderator.opening": 4,
        "moderator.generates": generates,
        "moderator.revises": revises,
    }
    model = fairslate.Consultation("town-meeting", rng=seed, **settings)
    model.run_model()
    return model.history().iloc[-1][[*MEASURES, "revised"]].to_dict()


if __name__ == "__main__":
    print_hardware()
    grid = {"conversation": CONVERSATIONS, "arm": list(ARMS)}
    rows = fairslate.sweep(run, grid, repeats=20, workers=1, store=next(iter(sys.argv[1:]), None)).rows
    print(rows.groupby(["conversation", "arm"])[[*MEASURES, "revised"]].mean().round(3).to_string())
    print(rows.groupby("arm")[[*MEASURES, "revised"]].mean().round(3))
    for measure in MEASURES:
        paired = rows.pivot(index=["conversation", "repeat"], columns="arm", values=measure)
        gains = paired.rsub(paired.pop("generate 1, revise 2"), axis=0).reset_index()
        gains = gains.melt(["conversation", "repeat"], var_name="over")
        gains = pd.concat([gains, gains.assign(conversation="all five")])
        print(
            f"\nWhat revision adds to {measure}\n", means(gains, ["over", "conversation"], "value").round(3)
        )
