"""How well the proxy predicts real votes that it did not see: for everyone, and for each large group."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from fairslate.analysis.slates.profiles import codes_shown, describe_people
from fairslate.analysis.slates.reruns import Rerun
from fairslate.core.arrays import Flags, Floats
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, Votes
from fairslate.oracles.proxies.forecast import Trial

#: A group is scored if this many of its people have hidden votes, and there are this many of those.
FEWEST_PEOPLE, FEWEST_VOTES = 20, 100
_MOST_GROUPS = 24


@dataclass(frozen=True)
class ProxyScore:
    """Of `votes` hidden votes of `who`: the shares that the proxy and the statements' majorities got right.

    `predicted` and `real` are the shares that it expected to agree, and that did.
    """

    who: str
    votes: int
    right: float
    by_majority: float
    predicted: float
    real: float


@dataclass(frozen=True)
class ProxyCheck:
    """What predicted the unseen votes. It used these `attributes`. The first of `scores` is everyone's.

    `asked` counts the unseen votes that were put to it one by one, and `unvoted` the candidates with no vote.
    """

    name: str
    persona: str
    attributes: tuple[str, ...]
    asked: int
    unvoted: int
    scores: tuple[ProxyScore, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"attributes": list(self.attributes), "scores": [*map(asdict, self.scores)]}


def trial_of(scenario: Scenario, rerun: Rerun) -> Trial:
    """A rerun's hidden votes, in the scenario's columns, with the chances that it gave them."""
    hidden, predict = rerun.hidden, rerun.pool.predicted
    assert predict is not None
    chances = np.concatenate([predict(np.array([j]), hidden.on(j)[0])[0] for j in range(hidden.m)])
    columns = np.array([scenario.columns[each.id] for each in rerun.visible.statements])
    return Trial(
        Votes(hidden.n, scenario.m, hidden.participant, columns[hidden.statement], hidden.value), chances
    )


def score_proxy(scenario: Scenario, trials: Sequence[Trial]) -> tuple[ProxyScore, ...]:
    """Everyone's score, and then those of the largest groups. Empty if too few votes were hidden."""
    if not trials or (everyone := scenario.real_votes) is None:
        return ()
    people, columns, agreed, chances = map(
        np.concatenate,
        zip(
            *((t.votes.participant, t.votes.statement, t.votes.value == AGREE, t.chances) for t in trials),
            strict=True,
        ),
    )
    others = (everyone.per_statement(AGREE)[columns] - agreed) / (everyone.per_statement()[columns] - 1).clip(
        1
    )

    def score(who: str, theirs: Flags) -> ProxyScore | None:
        if theirs.sum() < FEWEST_VOTES or len(np.unique(people[theirs])) < FEWEST_PEOPLE:
            return None
        shares: list[Floats] = [(chances >= 0.5) == agreed, (others >= 0.5) == agreed, chances, agreed]
        return ProxyScore(who, int(theirs.sum()), *(round(float(each[theirs].mean()), 4) for each in shares))

    groups = (
        score(describe_people(attribute, code), attribute.codes[people] == code)
        for attribute in scenario.attributes
        for code in codes_shown(attribute)[:100]
    )
    found = [each for each in groups if each]
    largest = sorted(found, key=lambda each: -each.votes)[:_MOST_GROUPS]
    overall = score("Everyone", np.ones(len(people), np.bool_))
    return (overall, *(each for each in found if each in largest)) if overall else ()
