"""Have a language model sum up what a long text says about two options, before it is classified."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from fairslate.models.client import Client
from fairslate.models.prompts import render
from fairslate.models.request import Request
from fairslate.preferences.comparison import Comparison
from fairslate.preferences.settings import MethodSettings

_SUMMARY_TOKENS = 120
# If this many characters do not fit, the instructions are the trouble and halving will not help.
_SMALLEST_PIECE = 400


def summary_request(comparison: Comparison, settings: MethodSettings) -> Request:
    # The options go in by name, so that asking in both orders pays for one summary.
    ordered = comparison if comparison.a.name <= comparison.b.name else comparison.swapped
    messages = render(__package__, "summarise.jinja", domain=settings.domain, row=ordered)
    return Request(messages, max_tokens=_SUMMARY_TOKENS, partial_ok=True, purpose="compare summary")


def summarise(
    client: Client, comparisons: Sequence[Comparison], settings: MethodSettings
) -> list[str | None]:
    """A summary of each text, or None where the model gave none.

    A text beyond the model's context is summarised half by half, so that no part of it is dropped.
    """
    requests = [summary_request(comparison, settings) for comparison in comparisons]
    replies = client.ask_many(requests, label="Summarising long texts") if requests else []
    summaries: list[str | None] = []
    for comparison, reply in zip(comparisons, replies, strict=True):
        if reply.missing == "too long" and len(comparison.text) > _SMALLEST_PIECE:
            halves = [replace(comparison, text=half) for half in _halves(comparison.text)]
            first, second = summarise(client, halves, settings)
            summaries.append(f"{first} {second}" if first and second else None)
        else:
            summaries.append(None if reply.missing else reply.text)
    return summaries


def _halves(text: str) -> tuple[str, str]:
    """Cut near the middle: after a sentence if one ends there, or else after a word."""
    middle = len(text) // 2
    ends = (text.rfind(mark, middle // 2, middle) + 1 for mark in (". ", "\n", "。", " "))
    cut = next(filter(None, ends), middle)
    return text[:cut], text[cut:]
