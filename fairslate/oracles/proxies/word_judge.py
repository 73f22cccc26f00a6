"""An entailment model as a proxy: do this person's words support the statement, or contradict it?

Small chat models judge no better than a coin, while these do the job at a fraction of the cost.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from scipy.special import expit

from fairslate.core.arrays import Flags, Floats
from fairslate.core.scenario import Scenario
from fairslate.models import Client, CostEstimate, Message, Reply, Request
from fairslate.models.embeddings import Embedder
from fairslate.models.entailment import LABELS
from fairslate.models.prompts import defuse
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.proxies.excerpts import QUESTION_WORDS, Passage, Relevance, passages, texts_of
from fairslate.text.sentences import first_words, join_sentences, sentences, word_count

#: The weight of each signal in the log odds of approval, from `benchmarks/free_text.py judge`.
SIGNALS = {
    "their nearest words entail it": 0.21,
    "their next nearest do": 0.10,
    "its cosine with their words": 1.34,
    "its cosine with all the answers": 1.22,
}
INTERCEPT = -1.35
PREMISE_WORDS = 70
HYPOTHESIS_WORDS = 80
SHORT_WORDS = 35
#: How much the rest of a long statement counts, beside its opening.
REST_WEIGHT = 0.3
_FEWEST_OPENING_WORDS = 10
_HARDLY = 0.1
#: Chances below this tell nothing about which way a neutral pair leans.
_NOISE = 1e-4
_MOST_CENTRED = 1000
_BARE_ANSWER_WORDS = 8

#: From pairs of a text and a claim, a row each: the chances that the text entails the claim, is neutral
#: to it, and contradicts it.
Judge = Callable[[Sequence[tuple[str, str]]], Floats]


class EntailmentJudge:
    """Blends the `SIGNALS`. The premise is the few dozen words of a persona nearest to the statement.

    These models are trained on short hypotheses, so a statement's opening is judged apart from its rest.
    """

    def __init__(self, client: Client, scenario: Scenario) -> None:
        self.client = client
        self._relevance, self._embed = Relevance(scenario), scenario.embed or Embedder(cache=False)
        self._texts = texts_of(scenario)
        self._answers: dict[str, list[str]] = defaultdict(list)
        for answer in scenario.answers:
            self._answers[answer.question].append(answer.text)
        self._centre = cache(self._centre_of)

    def requests(self, question: ApprovalQuestion) -> list[Request]:
        """The opening and the rest from the nearest words, and the opening from the next nearest."""
        statement = question.statement
        known = [passage for passage in passages(question.persona) if passage.kind != "passed"]
        asked = first_words(statement.question, QUESTION_WORDS)
        own = [passage for passage in known if asked and passage.question == asked]
        first = self._premise(own or known, statement.text)
        second = self._premise([each for each in known if each.text[:30] not in first], statement.text)
        claims = hypotheses(statement.text)
        pairs = [(first, claims[0]), (first, claims[-1]), (second or first, claims[0])]
        return [entailment_request(*pair, "approval") for pair in pairs]

    def signals(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        """Questions × `SIGNALS`."""
        asked = [self.requests(question) for question in questions]
        distinct = {request.messages: request for group in asked for request in group}
        replies = self.client.ask_many([*distinct.values()], label="Asking the proxies")
        lean = dict(zip(distinct, entailment_lean(replies), strict=True))
        opening, rest, further = np.array([[lean[each.messages] for each in group] for group in asked]).T
        statements = self._embed([question.statement.text for question in questions])
        premises = self._embed([group[0].messages[0].content for group in asked])
        centres = np.array([self._centre(question.statement.question) for question in questions])
        cosines = (np.einsum("ij,ij->i", statements, other) for other in (premises, centres))
        return np.column_stack([(1 - REST_WEIGHT) * opening + REST_WEIGHT * rest, further, *cosines])

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        if not questions:
            return np.zeros(0)
        return expit(self.signals(questions) @ np.array([*SIGNALS.values()]) + INTERCEPT)

    def estimate(self, questions: Sequence[ApprovalQuestion]) -> CostEstimate:
        distinct = ({each.messages: each for each in self.requests(question)} for question in questions)
        return CostEstimate.of([each for group in distinct for each in group.values()])

    def _premise(self, known: Sequence[Passage], statement: str) -> str:
        return " ".join(map(_claim, self._relevance.most_relevant(known, statement, PREMISE_WORDS)))

    def _centre_of(self, question: str) -> Floats:
        texts = (self._answers.get(question) if question else None) or self._texts or [""]
        centre = self._embed(texts[:: 1 + len(texts) // _MOST_CENTRED]).mean(axis=0)
        return centre / np.linalg.norm(centre)


def hypotheses(statement: str) -> list[str]:
    """A short statement whole. Of a long one, its first sentence or so, and then the rest."""
    if word_count(statement) <= SHORT_WORDS:
        return [statement]
    opening, *rest = sentences(statement)
    while rest and word_count(opening) < _FEWEST_OPENING_WORDS:
        opening = join_sentences([opening, rest.pop(0)])
    return [first_words(part, HYPOTHESIS_WORDS) for part in (opening, join_sentences(rest)) if part]


def entailment_says_same(client: Client, pairs: Sequence[tuple[str, str]]) -> Flags:
    """Two statements say the same if each follows from the other: on average, and neither not at all."""

    return say_the_same(partial(entailment_chances, client, purpose="repeat check"), pairs)


def say_the_same(judge: Judge, pairs: Sequence[tuple[str, str]]) -> Flags:
    """As `entailment_says_same`, with any judge."""
    forward, back = judge(pairs)[:, 0], np.zeros(len(pairs))
    likely = np.flatnonzero(forward >= _HARDLY)
    back[likely] = judge([pairs[position][::-1] for position in likely.tolist()])[:, 0]
    return (back >= _HARDLY) & (forward + back >= 1)


def entailment_chances(
    client: Client, pairs: Sequence[tuple[str, str]], purpose: str = "key point"
) -> Floats:
    """With its client given, this is a `Judge`. It reads the first few dozen words of each text."""
    requests = [
        entailment_request(
            first_words(premise, HYPOTHESIS_WORDS), first_words(claim, HYPOTHESIS_WORDS), purpose
        )
        for premise, claim in pairs
    ]
    return _chances(client.ask_many(requests, label="Asking the judge"))


def entailment_request(premise: str, hypothesis: str, purpose: str) -> Request:
    messages = (Message("user", defuse(premise)), Message("user", defuse(hypothesis)))
    return Request(messages, max_tokens=0, choices=LABELS, purpose=purpose)


def _chances(replies: Sequence[Reply]) -> Floats:
    return np.array([reply.probabilities or (np.nan,) * 3 for reply in replies]).reshape(-1, 3)


def entailment_lean(replies: Sequence[Reply]) -> Floats:
    """The log odds of entailment against contradiction. Most pairs are neutral, but still lean one way."""
    return lean_of(_chances(replies))


def lean_of(chances: Floats) -> Floats:
    """As `entailment_lean`, from what a `Judge` gives."""
    entails, _, contradicts = chances.T
    return np.log((entails + _NOISE) / (contradicts + _NOISE))


def _claim(passage: Passage) -> str:
    if passage.kind == "disagreed":
        return passage.reason or f"I disagree with this: {passage.text}"
    if passage.question and word_count(passage.text) < _BARE_ANSWER_WORDS:
        asked = [part for part in sentences(passage.question) if part.endswith("?")] or [passage.question]
        return f"{first_words(asked[-1], 30)} {passage.text}"
    return passage.whole
