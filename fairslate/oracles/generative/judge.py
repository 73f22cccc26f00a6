"""A chat model as a proxy: would this person approve of this statement?"""

from collections.abc import Sequence

import numpy as np

from fairslate.core.arrays import Flags, Floats
from fairslate.core.scenario import Scenario
from fairslate.models.client import Client
from fairslate.models.estimate import CostEstimate
from fairslate.models.prompts import render
from fairslate.models.request import Reply, Request
from fairslate.oracles.generative.excerpts import Relevance, passages
from fairslate.oracles.proxies import ApprovalQuestion, ProxyContext
from fairslate.text.sentences import first_words

#: The chance of approval that each answer stands for, until real votes calibrate it.
YES_NO = {"Yes": 0.95, "No": 0.05}
RATING = {"1": 0.03, "2": 0.2, "3": 0.45, "4": 0.8, "5": 0.97}
PERSONA_WORDS = 350
LOCAL_PERSONA_WORDS = 120
STATEMENT_WORDS = 300
_MOST_ATTRIBUTES = 16
_ANSWER_TOKENS = 16


class ChatJudge:
    """Shows the model one persona a call, so that no participant's text reaches another's proxy as a voice.

    With log probabilities the answer is their expectation. Without, it is the answer given.
    """

    def __init__(self, client: Client, scenario: Scenario, scale: dict[str, float]) -> None:
        self.client = client
        self._scale = scale
        self._scenario = scenario
        self._relevance = Relevance(scenario)

    def request(self, question: ApprovalQuestion) -> Request:
        persona, text = question.persona, first_words(question.statement.text, STATEMENT_WORDS)
        words = LOCAL_PERSONA_WORDS if self.client.backend.in_process else PERSONA_WORDS
        messages = render(
            __package__,
            "approval.jinja",
            graded=self._scale is RATING,
            topic=self._scenario.source.title,
            ratings=self._scenario.ratings,
            attributes=list(persona.attributes.items())[:_MOST_ATTRIBUTES],
            passages=self._relevance.most_relevant(passages(persona), text, words),
            statement=text,
        )
        return Request(messages, max_tokens=_ANSWER_TOKENS, choices=tuple(self._scale), purpose="approval")

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        replies = self.client.ask_many([self.request(each) for each in questions], label="Asking the proxies")
        self.client.require_answers()
        return np.array([self._chance(reply) for reply in replies])

    def estimate(self, questions: Sequence[ApprovalQuestion]) -> CostEstimate:
        return CostEstimate.of([self.request(question) for question in questions])

    def _chance(self, reply: Reply) -> float:
        if reply.missing or reply.choice is None:
            return np.nan
        if reply.probabilities is None:
            return self._scale[reply.choice]
        return float(np.dot(reply.probabilities, list(self._scale.values())))


def yes_no_proxy(context: ProxyContext) -> ChatJudge:
    return ChatJudge(context.connect(), context.scenario, YES_NO)


def rating_proxy(context: ProxyContext) -> ChatJudge:
    return ChatJudge(context.connect(), context.scenario, RATING)


def same_point_request(first: str, second: str) -> Request:
    first, second = first_words(first, STATEMENT_WORDS), first_words(second, STATEMENT_WORDS)
    messages = render(__package__, "same_point.jinja", first=first, second=second)
    return Request(messages, max_tokens=_ANSWER_TOKENS, choices=("Same", "Different"), purpose="repeat check")


def chat_says_same(client: Client, pairs: Sequence[tuple[str, str]]) -> Flags:
    """Whether each pair of statements makes the same point. With no answer, they count as different."""
    replies = client.ask_many([same_point_request(*pair) for pair in pairs], label="Checking for repeats")
    return np.array([reply.choice == "Same" for reply in replies], np.bool_)
