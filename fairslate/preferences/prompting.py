"""The paper's method: ask a language model, and remind it of the format when it strays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fairslate.models.client import Client
from fairslate.models.estimate import CostEstimate
from fairslate.models.prompts import defuse, render
from fairslate.models.request import Message, Reply, Request
from fairslate.preferences.comparison import CLASSES, Comparison, Judgement
from fairslate.preferences.replies import PHRASES, read_preference
from fairslate.preferences.screening import worth_asking
from fairslate.preferences.settings import MethodSettings
from fairslate.preferences.summaries import summarise, summary_request
from fairslate.text.sentences import word_count

Style = Literal["short", "long"]
#: Temperature and top_p, as the paper tuned them for each prompt.
SAMPLING = {"short": (1.0, 0.7), "long": (0.7, 0.1)}
EXAMPLE_WORDS = 100
_REPLY_TOKENS = 16


def choose_examples(rows: Sequence[Comparison]) -> tuple[Comparison, ...]:
    """The paper's rule: for each label, the shortest text of over 100 words.

    A label with no text that long gets its longest one.
    """
    chosen = []
    usable = worth_asking(rows)
    for label in CLASSES:
        candidates = [row for row in usable if row.label is label]
        if long_enough := [row for row in candidates if word_count(row.text) > EXAMPLE_WORDS]:
            chosen.append(min(long_enough, key=lambda row: word_count(row.text)))
        elif candidates:
            chosen.append(max(candidates, key=lambda row: word_count(row.text)))
    return tuple(chosen)


@dataclass(frozen=True)
class Prompted:
    """`client` is called only when there is something to ask, so a dry run loads no model."""

    client: Callable[[], Client]
    style: Style = "short"
    examples: tuple[Comparison, ...] = ()
    settings: MethodSettings = MethodSettings()  # noqa: RUF009 (frozen)

    def request(self, comparison: Comparison) -> Request:
        messages = render(
            __package__,
            "classify.jinja",
            style=self.style,
            domain=self.settings.domain,
            examples=[(row, PHRASES[row.label]) for row in self.examples if row.label],
            row=comparison,
        )
        temperature, top_p = SAMPLING[self.style]
        return Request(
            messages,
            temperature,
            top_p,
            _REPLY_TOKENS,
            self.settings.seed,
            partial_ok=True,
            purpose="compare",
        )

    def estimate(self, comparisons: Sequence[Comparison]) -> CostEstimate:
        requests = [self.request(comparison) for comparison in comparisons]
        summaries = [summary_request(row, self.settings) for row in comparisons if self._is_long(row)]
        calls = (len(requests), len(requests) * (1 + self.settings.format_retries))
        return CostEstimate.of(requests, calls) + CostEstimate.of(summaries)

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        long = [row for row in comparisons if self._is_long(row)]
        summaries = dict(zip(long, summarise(self.client(), long, self.settings), strict=True))
        # A summary that failed is no reason to give up: the whole text may still fit.
        asked = [replace(row, text=summaries.get(row) or row.text) for row in comparisons]
        judgements = self._classify([self.request(row) for row in asked])
        return [
            replace(judgement, summarised=bool(summaries.get(row)))
            for row, judgement in zip(comparisons, judgements, strict=True)
        ]

    def _is_long(self, comparison: Comparison) -> bool:
        limit = self.settings.summarise_over
        # Scripts without spaces have few "words", so length in characters counts too.
        return limit is not None and max(word_count(comparison.text), len(comparison.text) // 12) > limit

    def _classify(self, requests: list[Request]) -> list[Judgement]:
        judgements: dict[int, Judgement] = {}
        waiting = dict(enumerate(requests))
        for retries in range(self.settings.format_retries + 1):
            label = "Asking again for the right format" if retries else "Reading preferences"
            replies = dict(
                zip(waiting, self.client().ask_many(list(waiting.values()), label=label), strict=True)
            )
            judgements |= {index: _judgement(reply, retries) for index, reply in replies.items()}
            waiting = {
                index: _retry_request(waiting[index], reply)
                for index, reply in replies.items()
                if judgements[index].failure == "unreadable"
            }
        return [judgements[index] for index in range(len(requests))]


def _judgement(reply: Reply, retries: int) -> Judgement:
    if reply.missing == "too long" and not retries:
        note = "The text does not fit the model's context. Give --summarise-over a lower number of words."
        return Judgement(None, note=note, failure="too long")
    # The end of a reply that was cut off may be half a sentence: "Prefers a" for "Prefers a quiet place".
    text = reply.text[: max(map(reply.text.rfind, "\n.!")) + 1] if reply.cut_off else reply.text
    preference = None if reply.missing else read_preference(text)
    if preference is None:
        return Judgement(
            None, note="The model's reply could not be read.", failure="unreadable", retries=retries
        )
    return Judgement(preference, retries=retries)


def _retry_request(request: Request, reply: Reply) -> Request:
    """The same conversation, with the malformed reply in it and a reminder of the rules after it."""
    said = Message("assistant", defuse(reply.text) or "…")
    return replace(
        request,
        messages=(*request.messages, said, *render(__package__, "retry.jinja")),
        purpose="compare retry",
    )
