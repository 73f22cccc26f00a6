"""A chat model as a proxy: would this person approve of this statement?"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from fairslate.core.arrays import Flags, Floats
from fairslate.core.persona import Persona
from fairslate.core.scenario import Scenario
from fairslate.models.cache import call_key
from fairslate.models.client import Client
from fairslate.models.estimate import CostEstimate
from fairslate.models.prompts import render
from fairslate.models.request import Message, Reply, Request
from fairslate.oracles.proxies import PER_CALL, ApprovalQuestion, ProxyContext
from fairslate.oracles.proxies.excerpts import Relevance, passages
from fairslate.text.sentences import first_words

#: The chance of approval that each answer stands for, until real votes calibrate it.
YES_NO = {"Yes": 0.95, "No": 0.05}
RATING = {"1": 0.03, "2": 0.2, "3": 0.45, "4": 0.8, "5": 0.97}
PERSONA_WORDS = 350
LOCAL_PERSONA_WORDS = 120
STATEMENT_WORDS = 300
_MOST_ATTRIBUTES = 16
_ANSWER_TOKENS = 16
_LISTS_AT_ONCE = 64


class ChatJudge:
    """Shows the model one persona a call, so that no participant's text reaches another's proxy as a voice.

    A hosted model is asked about up to `per_call` statements at once, for as long as it answers that form.
    On one statement, with log probabilities, the answer is their expectation. Else it is the answer given.
    """

    def __init__(
        self, client: Client, scenario: Scenario, scale: dict[str, float], per_call: int = PER_CALL
    ) -> None:
        self.client = client
        self._scale = scale
        self._scenario = scenario
        self._relevance = Relevance(scenario)
        self._per_call = 1 if client.backend.in_process else min(per_call, len(ascii_uppercase))
        self._understood = self._misunderstood = 0
        # Its own client, since what it leaves unanswered is asked again singly, and so is not missing.
        self._lists = Client(
            client.backend,
            client.cache,
            client.ledger,
            concurrency=client.concurrency,
            retries=client.retries,
            backoff=client.backoff,
        )
        self._lists.optional = True

    @property
    def asks_lists(self) -> bool:
        return self._per_call > 1 and self._misunderstood <= 1 + self._understood // 4

    def request(self, question: ApprovalQuestion) -> Request:
        text = first_words(question.statement.text, STATEMENT_WORDS)
        words = LOCAL_PERSONA_WORDS if self.client.backend.in_process else PERSONA_WORDS
        messages = self._render("approval.jinja", question.persona, text, words, statement=text)
        return Request(messages, max_tokens=_ANSWER_TOKENS, choices=tuple(self._scale), purpose="approval")

    def list_request(self, questions: Sequence[ApprovalQuestion]) -> Request:
        """For one persona's questions, in the order given."""
        texts = [first_words(each.statement.text, STATEMENT_WORDS) for each in questions]
        words = min(2 * PERSONA_WORDS, PERSONA_WORDS + 50 * (len(texts) - 1))
        lettered = list(zip(ascii_uppercase, texts, strict=False))
        messages = self._render(
            "approvals.jinja", questions[0].persona, " ".join(texts), words, statements=lettered
        )
        return Request(messages, max_tokens=_ANSWER_TOKENS + 8 * len(texts), purpose="approvals")

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        chances = np.full(len(questions), np.nan)
        lists = self._lists_of(questions) if self.asks_lists else []
        while lists and self.asks_lists:
            # Lists go singly until one is understood, so a model that cannot answer them costs two calls.
            count = _LISTS_AT_ONCE if self._understood else 1
            sent, lists = lists[:count], lists[count:]
            replies = self._lists.ask_many([request for _, request in sent], label="Asking the proxies")
            for (positions, _), reply in zip(sent, replies, strict=True):
                if answers := read_lettered(reply, len(positions), tuple(self._scale)):
                    chances[positions] = [self._scale[answer] for answer in answers]
                self._understood += bool(answers)
                self._misunderstood += not answers
        left = np.flatnonzero(np.isnan(chances)).tolist()
        replies = self.client.ask_many([self.request(questions[i]) for i in left], label="Asking the proxies")
        chances[left] = [self._chance(reply) for reply in replies]
        # Beside answered lists, the singles are the hard cases. The panel then counts all the questions.
        if not (self._understood and self.asks_lists):
            self.client.require_answers()
        return chances

    def estimate(self, questions: Sequence[ApprovalQuestion]) -> CostEstimate:
        """As if each were asked singly, which is the most that they can cost."""
        estimate = CostEstimate.of([self.request(question) for question in questions])
        if not self.asks_lists or len(questions) < 2:
            return estimate
        return replace(estimate, samples=(*estimate.samples, self.list_request(questions[:3])))

    def _lists_of(self, questions: Sequence[ApprovalQuestion]) -> list[tuple[list[int], Request]]:
        """Positions to ask together, each person's in an order of their own, with the request."""
        theirs: dict[int, list[int]] = defaultdict(list)
        for position, question in enumerate(questions):
            theirs[id(question.persona)].append(position)
        lists = []
        for positions in theirs.values():
            random.Random(questions[positions[0]].persona.participant).shuffle(positions)
            calls = -(-len(positions) // self._per_call)
            for together in (positions[start::calls] for start in range(calls)):
                asked = [questions[i] for i in together]
                if len(asked) == 1:
                    continue
                request = self.list_request(asked)
                # A cached list is replayed even if it failed, so that a resumed run takes the same turns.
                if self._is_cached(request) or not all(self._is_cached(self.request(q)) for q in asked):
                    lists.append((together, request))
        return lists

    def _is_cached(self, request: Request) -> bool:
        return self.client.cache.get(call_key(self.client.backend.identity, request)) is not None

    def _render(
        self, template: str, persona: Persona, about: str, words: int, **values: object
    ) -> tuple[Message, ...]:
        return render(
            __package__,
            template,
            graded=self._scale is RATING,
            topic=self._scenario.source.title,
            ratings=self._scenario.ratings,
            attributes=list(persona.attributes.items())[:_MOST_ATTRIBUTES],
            passages=self._relevance.most_relevant(passages(persona), about, words),
            **values,
        )

    def _chance(self, reply: Reply) -> float:
        if reply.missing or reply.choice is None:
            return np.nan
        if reply.probabilities is None:
            return self._scale[reply.choice]
        return float(np.dot(reply.probabilities, list(self._scale.values())))


def read_lettered(reply: Reply, count: int, choices: Sequence[str]) -> list[str]:
    """The choice given for each of the first letters, or nothing unless each has exactly one.

    >>> read_lettered(Reply('**B.** 2\\n"A": 5'), 2, "12345"), read_lettered(Reply("A: 1, A: 2"), 2, "12345")
    (['5', '2'], [])
    """
    spelled, letters = {choice.casefold(): choice for choice in choices}, ascii_uppercase[:count]
    line = rf"\b([A-Z])[^\w\n]{{1,8}}((?i:{'|'.join(spelled)}))\b(?![.,-]\d| or )"
    found = sorted({(letter, spelled[choice.casefold()]) for letter, choice in re.findall(line, reply.text)})
    whole = not reply.missing and "".join(letter for letter, _ in found) == letters
    return [choice for _, choice in found] if whole else []


def yes_no_proxy(context: ProxyContext) -> ChatJudge:
    return ChatJudge(context.connect(), context.scenario, YES_NO, context.per_call)


def rating_proxy(context: ProxyContext) -> ChatJudge:
    return ChatJudge(context.connect(), context.scenario, RATING, context.per_call)


def same_point_request(first: str, second: str) -> Request:
    first, second = first_words(first, STATEMENT_WORDS), first_words(second, STATEMENT_WORDS)
    messages = render(__package__, "same_point.jinja", first=first, second=second)
    return Request(messages, max_tokens=_ANSWER_TOKENS, choices=("Same", "Different"), purpose="repeat check")


def chat_says_same(client: Client, pairs: Sequence[tuple[str, str]]) -> Flags:
    """Whether each pair of statements makes the same point. With no answer, they count as different."""
    replies = client.ask_many([same_point_request(*pair) for pair in pairs], label="Checking for repeats")
    return np.array([reply.choice == "Same" for reply in replies], np.bool_)
