"""An entailment model as a proxy: do this person's words support the statement, or contradict it?

Small chat models judge no better than a coin, while these do the job at a fraction of the cost.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fairslate.core.arrays import Flags, Floats
from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.oracles.excerpts import Passage, most_relevant, passages, texts_of
from fairslate.oracles.llm import Client, Estimate, Message, Reply, Request
from fairslate.oracles.llm.prompts import defuse
from fairslate.oracles.llm.request import Completion, prompt_tokens
from fairslate.oracles.llm.runtime import loading, on_best_device, require_extra, similar_lengths
from fairslate.oracles.proxies import Question
from fairslate.oracles.wording import Vocabulary, first_words, leading_sentences, sentences, word_count

LOCAL_JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LABELS = ("entailment", "neutral", "contradiction")
PREMISE_WORDS = 70
HYPOTHESIS_WORDS = 60
_BARE_ANSWER_WORDS = 8


class EntailmentModel:
    """A backend whose requests are a premise and a hypothesis, so that they are cached and counted too."""

    in_process = True

    def __init__(self, model: str) -> None:
        require_extra()
        self.name = model
        self.identity = f"entailment:{model}"

    def batches(self, requests: Sequence[Request]) -> Iterator[list[int]]:
        return similar_lengths([prompt_tokens(request) for request in requests], 1500, 32)

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        import torch

        tokenizer, model, labels = self._loaded
        premises, hypotheses = ([request.messages[side].content for request in requests] for side in (0, 1))
        inputs = tokenizer(
            premises, hypotheses, padding=True, truncation=True, max_length=512, return_tensors="pt"
        )
        with torch.inference_mode():
            rows = model(**inputs.to(model.device)).logits.float().softmax(1).tolist()
        return [
            Completion(
                labels[int(np.argmax(row))], "stop", tuple(zip(labels, row, strict=True)), int(mask.sum())
            )
            for row, mask in zip(rows, inputs["attention_mask"], strict=True)
        ]

    @cached_property
    def _loaded(self) -> tuple[Any, Any, list[str]]:
        with loading(self.name) as transformers:
            names = transformers.AutoConfig.from_pretrained(self.name).id2label
        labels = [names[i].lower().replace("not_entailment", "neutral") for i in range(len(names))]
        if "entailment" not in labels or not set(labels) <= set(LABELS):
            raise InputError(
                f"{self.name} is not an entailment model: its labels are {', '.join(labels[:5])}."
            )
        with loading(self.name) as transformers:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name)
            model = transformers.AutoModelForSequenceClassification.from_pretrained(self.name)
        return tokenizer, on_best_device(model), labels


class EntailmentJudge:
    """The premise is the few dozen words of a persona that are nearest to the statement."""

    def __init__(self, client: Client, scenario: Scenario) -> None:
        self.client = client
        self._vocabulary = Vocabulary(texts_of(scenario))

    def request(self, question: Question) -> Request:
        text = question.statement.text
        known = [passage for passage in passages(question.persona) if passage.kind != "passed"]
        premise = " ".join(map(_claim, most_relevant(known, text, self._vocabulary, PREMISE_WORDS)))
        hypothesis = leading_sentences(text, HYPOTHESIS_WORDS) or first_words(text, HYPOTHESIS_WORDS)
        return _pair(premise, hypothesis, "approval")

    def chances(self, questions: Sequence[Question]) -> Floats:
        replies = self.client.ask_many([self.request(each) for each in questions], label="Asking the proxies")
        return approval_of(*_chances(replies).T)

    def estimate(self, questions: Sequence[Question]) -> Estimate:
        return Estimate.of([self.request(question) for question in questions])


def approval_of(entails: Floats, neutral: Floats, contradicts: Floats) -> Floats:
    """Most pairs are neutral, but still lean one way. A neutral pair with no lean does not approve."""
    lean = np.sqrt(entails + 1e-9) / (np.sqrt(entails + 1e-9) + np.sqrt(contradicts + 1e-9))
    return lean * (1 - 0.1 * neutral)


def entailment_says_same(client: Client, pairs: Sequence[tuple[str, str]]) -> Flags:
    """Two statements say the same if, on average, each follows from the other."""
    cut = [[first_words(text, 2 * HYPOTHESIS_WORDS) for text in pair] for pair in pairs]
    requests = [_pair(*texts, "repeat check") for a, b in cut for texts in ((a, b), (b, a))]
    return (
        _chances(client.ask_many(requests, label="Checking for repeats"))[:, 0].reshape(-1, 2).mean(axis=1)
        >= 0.5
    )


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
