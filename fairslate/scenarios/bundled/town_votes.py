"""Simulate the votes of the fictional town: `python -m fairslate.scenarios.bundled.town_votes [FOLDER]`.

`town_statements.csv` is model-written. It gives each statement the percentage of each camp that agrees.
People differ in how closely they follow their camp, how readily they agree, and how long they keep voting.
"""

import csv
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import NormalDist

from fairslate.core.files import write_csv
from fairslate.scenarios.bundled import town

SEED = 2040
#: Commuters on the estates, walkers in the centre, the old town, and the flood-prone minority over the river.
CAMPS = {"estates": 160, "centre": 92, "old_town": 76, "eastbank": 88}
#: The share of voters who are shown a statement that the moderator rejected, or that came in at the end.
_BARELY_SHOWN = 0.025
_SUMMARY = [
    ("topic", "What should Alderwick do in the next five years?"),
    (
        "conversation-description",
        "A fictional consultation. Alderwick does not exist: a language model wrote the statements, and the "
        "votes are simulated.",
    ),
    ("fictional", "true"),
]


@dataclass(frozen=True)
class _Voter:
    camp: str
    leaning: str
    lean: float
    agreeableness: float
    stamina: float

    def vote(self, statement: dict[str, str], rng: Random) -> int | None:
        kind = statement["kind"]
        shown = {"rejected": _BARELY_SHOWN, "late": _BARELY_SHOWN, "census": math.sqrt(self.stamina)}
        if rng.random() >= shown.get(kind, self.stamina):
            return None
        own, other = (_logit(int(statement[camp]) / 100) for camp in (self.camp, self.leaning))
        score = own if kind == "census" else (1 - self.lean) * own + self.lean * other + self.agreeableness
        if rng.random() < 1 / (1 + math.exp(-score)):
            return 1
        return 0 if rng.random() < {"census": 0.04, "platitude": 0.7}.get(kind, 0.25) else -1


def write_town(folder: Path) -> None:
    """Write the Polis export. Only `Random.random` is drawn from, which is the same in every Python."""
    rng = Random(SEED)
    with Path(__file__).with_name("town_statements.csv").open(encoding="utf-8", newline="") as file:
        statements = list(csv.DictReader(file))
    camps = sorted((camp for camp, size in CAMPS.items() for _ in range(size)), key=lambda _: rng.random())
    votes = [
        [voter.vote(statement, rng) for statement in statements] for voter in (_voter(c, rng) for c in camps)
    ]
    comments = []
    for number, statement in enumerate(statements):
        writers = [person for person, camp in enumerate(camps) if camp == statement["author"]]
        author = writers[int(rng.random() * len(writers))] if writers else None
        if author is not None:
            votes[author][number] = 1
        column = [row[number] for row in votes]
        moderated = -1 if statement["kind"] == "rejected" else 1
        author_id = 0 if author is None else author + 1
        comments.append((number, author_id, column.count(1), column.count(-1), moderated, statement["text"]))
    header = ("comment-id", "author-id", "agrees", "disagrees", "moderated", "comment-body")
    write_csv(folder / "comments.csv", header, comments)
    rows = ([person, *row] for person, row in enumerate(votes, start=1))
    write_csv(folder / "participants-votes.csv", ["participant", *map(str, range(len(statements)))], rows)
    write_csv(folder / "summary.csv", _SUMMARY[0], _SUMMARY[1:])


def _voter(camp: str, rng: Random) -> _Voter:
    return _Voter(
        camp,
        leaning=list(CAMPS)[int(rng.random() * len(CAMPS))],
        lean=0.5 * rng.random() ** 3,
        agreeableness=NormalDist(0, 0.35).inv_cdf(0.001 + 0.998 * rng.random()),
        stamina=0.05 if rng.random() < 0.05 else 0.35 + 0.6 * rng.random(),
    )


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))


if __name__ == "__main__":
    write_town(Path(sys.argv[1]) if len(sys.argv) > 1 else town())
