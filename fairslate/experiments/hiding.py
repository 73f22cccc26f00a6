"""Hide real answers from a proxy, and judge by them the slate that is chosen without them."""

from dataclasses import dataclass

import numpy as np

from fairslate.analysis.audit.verdicts import audit_for_people
from fairslate.analysis.slates.membership import members_of
from fairslate.core.arrays import Flags
from fairslate.core.pool import Pool, evenly
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.votes import AGREE, Votes
from fairslate.oracles.generative.calibration import auc


@dataclass(frozen=True)
class GroupTruth:
    """Of a group's members who really voted on its statement: the share believed to agree, and that did.

    Each lift is that share less everyone's.
    """

    statement: str
    members: int
    believed_agreement: float
    real_agreement: float
    believed_lift: float
    real_lift: float


def best_answered(scenario: Scenario, people: int, statements: int) -> Scenario:
    """The part of a scenario whose truth is best known: its most answered statements, and their voters."""
    assert scenario.real_votes is not None
    order = np.argsort(-scenario.real_votes.per_statement(), kind="stable")
    core = scenario.without(order[statements:], "excluded")
    assert core.real_votes is not None
    voters = np.flatnonzero(core.real_votes.per_participant() >= min(7, core.m))
    return core.among(voters[evenly(len(voters), people)])


def choose_hidden(scenario: Scenario, hide: str, panel: int, kept: int, rng: np.random.Generator) -> Flags:
    """Flags real votes to hide. A panel keeps all of its own, and a question's options go together.

    Everyone else loses their votes on half the questions (`statements`), or on all but `kept` (`answers`).
    """
    votes = scenario.real_votes
    assert votes is not None
    question = np.unique([each.question or each.id for each in scenario.statements], return_inverse=True)[1]
    if question.max() < kept:  # Few wordings over many statements are grids, whose rows stand alone.
        question = np.arange(scenario.m)
    cells = votes.participant, question[votes.statement]
    outside = (rng.permutation(scenario.n) >= panel)[votes.participant]
    if hide == "statements":
        return outside & (rng.permutation(question.max() + 1) % 2 == 0)[cells[1]]
    lots: np.ndarray = np.ones((scenario.n, question.max() + 1))
    lots[cells] = rng.random(len(votes))
    return outside & (lots.argsort(axis=1).argsort(axis=1) >= kept)[cells]


def hidden_auc(pool: Pool, hidden: Votes) -> float:
    """The mean, over statements, of how often an agree got a higher chance than another hidden vote."""
    asked = ((column, *hidden.on(column)) for column in range(hidden.m))
    scores = [
        auc(pool.chances([column], voters)[0], values == AGREE)
        for column, voters, values in asked
        if 0 < np.count_nonzero(values == AGREE) < len(values)
    ]
    return float(np.mean(scores)) if scores else np.nan


def group_truths(scenario: Scenario, believed: Pool, slate: Slate) -> list[GroupTruth]:
    """For each statement whose members cast any real vote on it. `scenario` holds every real vote."""
    truths = []
    for statement, members in zip(slate.statements, members_of(slate, believed), strict=True):
        voters, values = scenario.cast_on(scenario.columns[statement.id])
        if (own := np.isin(voters, members)).any():
            shares = np.array(
                [believed.chances([believed.columns[statement.id]], voters)[0], values == AGREE]
            )
            theirs, overall = believed.mean(shares[:, own], voters[own]), believed.mean(shares, voters)
            truths.append(
                GroupTruth(statement.id, len(members), *theirs.tolist(), *(theirs - overall).tolist())
            )
    return truths


def compare_audits(believed: Pool, truth: Pool, slate: Slate, seed: int) -> dict[str, float]:
    """Coverage, the largest uncovered coalition as a share, and whether the verdict on JR was right."""
    said, real = (audit_for_people(each, slate, ["jr"], seed=seed, strict=True) for each in (believed, truth))
    assert said.jr is not None and real.jr is not None
    return {
        "believed_coverage": said.coverage,
        "real_coverage": real.coverage,
        "believed_uncovered": said.margin / slate.k,
        "real_uncovered": real.margin / slate.k,
        "wrong": float({said.jr.holds, real.jr.holds} == {True, False}),
        "undecided": float(said.jr.holds is None),
    }
