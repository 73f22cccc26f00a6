"""Everyone's predicted chance of approving of each candidate, from a bounded number of judgements."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from fairslate.core import progress
from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.core.errors import ModelError
from fairslate.core.scenario import Embed, Scenario
from fairslate.core.statement import Statement
from fairslate.oracles.generative.calibration import auc
from fairslate.oracles.generative.own_words.carrying import Answers, from_words
from fairslate.oracles.proxies import ApprovalQuestion, Proxy
from fairslate.oracles.proxies.forecast import MOST_MISSING, ask_proxy

ANCHORS = 4
#: Judgements held out from each kind of inference, to test it.
TESTS = 200
#: How each approval came about, by the code in `Judgements.basis`.
BASES = ("asked", "inferred from their other answers", "inferred from their words")
_AT_ONCE, _MOST_VOTED = 600, 200


@dataclass(frozen=True)
class JudgingPlan:
    """Of `n` people, a `panel` is asked about every candidate, and `asked` people about some or all."""

    n: int
    candidates: int
    panel: int
    asked: int

    @property
    def questions(self) -> int:
        """The most that it takes."""
        tests = TESTS * ((self.asked > self.panel) + (self.n > self.asked))
        return self.panel * self.candidates + (self.asked - self.panel) * ANCHORS + tests


@dataclass(frozen=True)
class Test:
    """How well one kind of inference foretold judgements that it had not seen.

    The baseline gives everyone the panel's mean for each statement, and so tells no two people apart.
    """

    basis: str
    people: int
    held_out: int
    auc: float | None
    baseline_auc: float | None

    @property
    def passed(self) -> bool:
        """Whether it beat the baseline, and a coin by about 2.5 standard errors."""
        if self.auc is None or self.baseline_auc is None:
            return False
        return self.auc >= max(self.baseline_auc + 0.03, 0.5 + 1.5 / self.held_out**0.5)


@dataclass(frozen=True, eq=False)
class Judgements:
    """`chances` and `basis` are candidates × people."""

    chances: Floats
    basis: Integers
    tests: tuple[Test, ...]
    missing: int


def judge_candidates(
    scenario: Scenario,
    candidates: Sequence[Statement],
    proxy: Proxy,
    plan: JudgingPlan,
    embed: Embed,
    rng: np.random.Generator,
) -> Judgements:
    order = rng.permutation(scenario.n)
    panel, anchored, others = order[: plan.panel], order[plan.panel : plan.asked], order[plan.asked :]
    said, wanted = (
        np.full((scenario.n, len(candidates)), np.nan),
        np.zeros((scenario.n, len(candidates)), bool),
    )
    with progress.step("Asking the judge", plan.questions) as advance:

        def ask(cells: Flags) -> None:
            wanted[cells] = True
            people, columns = np.nonzero(cells)
            for part in np.array_split(np.arange(len(people)), 1 + len(people) // _AT_ONCE):
                personae = {who: scenario.persona(who) for who in set(people[part].tolist())}
                asked = [ApprovalQuestion(personae[people[i]], candidates[columns[i]]) for i in part]
                with progress.listening(None):
                    chances = ask_proxy(proxy, asked)
                said[people[part], columns[part]] = logit(np.clip(chances, 0.01, 0.99))
                advance(len(part))
            if np.isnan(said[wanted]).mean() > MOST_MISSING:
                raise ModelError("The judge left over a fifth of its questions unanswered. Try another.")

        ask(_cells(said, panel, np.arange(len(candidates))))
        answers = Answers.of(said[panel])
        ask(_cells(said, anchored, answers.anchors(ANCHORS)))
        inferred, basis = answers.completed(said), np.ones(said.shape, np.int8)
        if len(others):
            words, asked = np.hstack([_words(scenario, embed), _votes(scenario)]), order[: plan.asked]
            inferred[others], basis[others] = from_words(words[asked], inferred[asked], words[others]), 2
        tests = []
        for code, people in ((1, anchored), (2, others)):
            unasked = np.flatnonzero(_cells(said, people, np.arange(len(candidates))) & ~wanted)
            if len(unasked):
                held_out = np.zeros(said.shape, bool)
                held_out.flat[rng.permutation(unasked)[:TESTS]] = True
                ask(held_out)
                held_out &= ~np.isnan(said)
                guesses = inferred[held_out], np.broadcast_to(answers.mean, said.shape)[held_out]
                scores = (auc(guess, said[held_out] >= 0) for guess in guesses)
                found = [None if np.isnan(score) else score for score in scores]
                tests.append(Test(BASES[code], len(people), int(held_out.sum()), *found))
    known = ~np.isnan(said)
    chances = expit(np.where(known, said, inferred)).astype(np.float32)
    return Judgements(
        chances.T.copy(), np.where(known, 0, basis).T, tuple(tests), int((wanted & ~known).sum())
    )


def _cells(like: Floats, people: Integers, columns: Integers) -> Flags:
    cells = np.zeros(like.shape, bool)
    cells[np.ix_(people, columns)] = True
    return cells


def _words(scenario: Scenario, embed: Embed) -> Floats:
    """The mean embedding of each person's answers."""
    theirs = defaultdict(list)
    for answer, vector in zip(scenario.answers, embed([each.text for each in scenario.answers]), strict=True):
        theirs[answer.participant].append(vector)
    nothing = [np.zeros_like(vector)]
    return np.array([np.mean(theirs.get(who, nothing), axis=0) for who in scenario.participants])


def _votes(scenario: Scenario) -> Floats:
    """Each person's real votes on the most voted statements, scaled to count as much as their words."""
    if not (votes := scenario.real_votes):
        return np.zeros((scenario.n, 0))
    votes = votes.restricted(statements=np.argsort(-votes.per_statement())[:_MOST_VOTED])
    table = np.zeros((votes.n, votes.m), np.float32)
    table[votes.participant, votes.statement] = votes.value
    return table / votes.m**0.5
