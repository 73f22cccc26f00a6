"""From comments about four proposals to a slate of two, with no language model.

Run it with: python examples/proposals/slate.py
"""

from pathlib import Path

import numpy as np

import fairslate

HERE = Path(__file__).parent

group = fairslate.compare(HERE / "comments.csv", options=HERE / "options.csv").group
print(*group.verdict, sep="\n")

# Take each person to approve the proposals that they spoke up for and never put behind another.
proposals = list(group.graph)
people = sorted({stance.participant for stance in group.stances})
ahead, behind = np.zeros((2, len(people), len(proposals)), bool)
for stance in group.stances:
    person = people.index(stance.participant)
    ahead[person, proposals.index(stance.winner)] = True
    (ahead if stance.tie else behind)[person, proposals.index(stance.loser)] = True
approvals = ahead & ~behind

scenario = fairslate.Scenario.from_approvals(approvals)
slate = fairslate.select(scenario, k=2, process="jr")
print(f"\nA slate for the {len(people)} people who compared proposals, by their predicted approvals:")
for column in map(int, slate):
    print(f"  {proposals[column]}: {approvals[:, column].sum()} people")
