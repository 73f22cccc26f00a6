"""An entailment model as a proxy: do this person's words support the statement, or contradict it?

Small chat models judge no better than a coin, while these do the job at a fraction of the cost.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from fairslate.core.arrays import Flags, Floats
from fairslate.core.scenario import Scenario
from fairslate.models import Client, CostEstimate, Message, Reply, Request
from fairslate.models.entailment import LABELS
from fairslate.models.prompts import defuse
from fairslate.oracles.generative.excerpts import Passage, Relevance, passages
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.text.sentences import first_words, joined, sentences, word_count

PREMISE_WORDS = 70
HYPOTHESIS_WORDS = 80
SHORT_WORDS = 35
#: How much the rest of a long statement counts, beside its opening.
REST_WEIGHT = 0.3
_FEWEST_OPENING_WORDS = 10
_HARDLY = 0.1
#: Chances below this tell nothing about which way a neutral pair leans.
_NOISE = 0.01
_BARE_ANSWER_WORDS = 8


class EntailmentJudge:
    """The premise is the few dozen words of a persona that are nearest to the statement.

    These models are trained on short hypotheses, so a statement's opening is judged apart from its rest.
    """

    def __init__(self, client: Client, scenario: Scenario) -> None:
        self.client = client
        self._relevance = Relevance(scenario)

    def requests(self, question: ApprovalQuestion) -> list[Request]:
        text = question.statement.text
        known = [passage for passage in passages(question.persona) if passage.kind != "passed"]
        premise = " ".join(map(_claim, self._relevance.most_relevant(known, text, PREMISE_WORDS)))
        return [_pair(premise, hypothesis, "approval") for hypothesis in hypotheses(text)]

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        asked = [self.requests(question) for question in questions]
        replies = self.client.ask_many(
            [each for group in asked for each in group], label="Asking the proxies"
        )
        log_odds = logit(approval_of(*_chances(replies).T))
        pieces = np.split(log_odds, np.cumsum([len(group) for group in asked]))[:-1]
        return expit([(1 - REST_WEIGHT) * each[0] + REST_WEIGHT * each[-1] for each in pieces])

    def estimate(self, questions: Sequence[ApprovalQuestion]) -> CostEstimate:
        return CostEstimate.of([each for question in questions for each in self.requests(question)])


def hypotheses(statement: str) -> list[str]:
    """A short statement whole. Of a long one, its first sentence or so, and then the rest."""
    if word_count(statement) <= SHORT_WORDS:
        return [statement]
    opening, *rest = sentences(statement)
    while rest and word_count(opening) < _FEWEST_OPENING_WORDS:
        opening = joined([opening, rest.pop(0)])
    return [first_words(part, HYPOTHESIS_WORDS) for part in (opening, joined(rest)) if part]


def approval_of(entails: Floats, neutral: Floats, contradicts: Floats) -> Floats:
    """Most pairs are neutral, but still lean one way. A neutral pair with no lean does not approve."""
    support, opposition = np.sqrt(entails + _NOISE), np.sqrt(contradicts + _NOISE)
    return support / (support + opposition) * (1 - 0.1 * neutral)


def entailment_says_same(client: Client, pairs: Sequence[tuple[str, str]]) -> Flags:
    """Two statements say the same if each follows from the other: on average, and neither not at all."""

    def follows(ordered: Sequence[Sequence[str]]) -> Floats:
        requests = [_pair(first, second, "repeat check") for first, second in ordered]
        return _chances(client.ask_many(requests, label="Checking for repeats"))[:, 0]

    cut = [[first_words(text, HYPOTHESIS_WORDS) for text in pair] for pair in pairs]
    forward, back = follows(cut), np.zeros(len(pairs))
    likely = np.flatnonzero(forward >= _HARDLY)
    back[likely] = follows([cut[position][::-1] for position in likely])
    return (back >= _HARDLY) & (forward + back >= 1)


def _pair(premise: str, hypothesis: str, purpose: str) -> Request:
    messages = (Message("user", defuse(premise)), Message("user", defuse(hypothesis)))
    return Request(messages, max_tokens=0, choices=LABELS, purpose=purpose)


def _chances(replies: Sequence[Reply]) -> Floats:
    return np.array([reply.probabilities or (np.nan,) * 3 for reply in replies]).reshape(-1, 3)


def _claim(passage: Passage) -> str:
    if passage.kind == "disagreed":
        return passage.reason or f"I disagree with this: {passage.text}"
    if passage.question and word_count(passage.text) < _BARE_ANSWER_WORDS:
        asked = [part for part in sentences(passage.question) if part.endswith("?")] or [passage.question]
        return f"{first_words(asked[-1], 30)} {passage.text}"
    return passage.whole
