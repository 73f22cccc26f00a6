"""What a dry run shows: sample prompts, and a range of calls, tokens and cost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from fairslate.core.errors import ModelError
from fairslate.models.request import Completion, Request, prompt_tokens

RETRY_ALLOWANCE = 1.25
REASONING_TOKENS = 500
"""Allowed a call in the high figure: a reasoning model is billed for thoughts that it does not show."""

Range = tuple[int, int]


@dataclass
class DryRunBackend:
    """The backend of a dry run, which needs no key and no model, and cannot send."""

    name: str
    in_process: bool
    identity: str = "dry run"

    def batches(self, requests: Sequence[Request]) -> Iterator[list[int]]:
        raise ModelError("A dry run sends nothing, and this step has no estimate. Leave out [[--dry-run]].")

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        return []


@dataclass(frozen=True)
class CostEstimate:
    """Low and high figures for an empty cache. Estimates add up."""

    calls: Range = (0, 0)
    input_tokens: Range = (0, 0)
    output_tokens: Range = (0, 0)
    samples: tuple[Request, ...] = ()

    @classmethod
    def of(cls, requests: Sequence[Request], calls: Range | None = None) -> CostEstimate:
        """For sending these requests or, given `calls`, that many like them."""
        if not requests:
            return cls()
        low, high = calls or (len(requests), len(requests))
        high = round(high * RETRY_ALLOWANCE)
        prompt = sum(map(prompt_tokens, requests)) / len(requests)
        writing = [request for request in requests if request.max_tokens]
        short = sum(1 if request.choices else request.max_tokens / 8 for request in writing) / len(requests)
        long = sum(request.max_tokens + REASONING_TOKENS for request in writing) / len(requests)
        return cls(
            (low, high),
            (round(low * prompt * 0.7), round(high * prompt * 1.3)),
            (round(low * short), round(high * long)),
            (requests[0],),
        )

    def __add__(self, other: CostEstimate) -> CostEstimate:
        def both(a: Range, b: Range) -> Range:
            return a[0] + b[0], a[1] + b[1]

        return CostEstimate(
            both(self.calls, other.calls),
            both(self.input_tokens, other.input_tokens),
            both(self.output_tokens, other.output_tokens),
            self.samples + other.samples,
        )

    def times(self, low: float, high: float) -> CostEstimate:
        """For between `low` and `high` times as much."""
        spans = (self.calls, self.input_tokens, self.output_tokens)
        calls, sent, written = ((round(least * low), round(most * high)) for least, most in spans)
        return CostEstimate(calls, sent, written, self.samples)

    def cost(self, price_in: float | None, price_out: float | None) -> tuple[float, float] | None:
        """The range of cost, at prices for a million tokens."""
        if price_in is None or price_out is None:
            return None
        low, high = (
            (self.input_tokens[i] * price_in + self.output_tokens[i] * price_out) / 1e6 for i in (0, 1)
        )
        return low, high

    def to_json(self, price_in: float | None = None, price_out: float | None = None) -> dict[str, Any]:
        def span(pair: tuple[float, float] | None) -> dict[str, float] | None:
            return None if pair is None else {"low": pair[0], "high": pair[1]}

        return {
            "dry_run": True,
            "model_calls": span(self.calls),
            "input_tokens": span(self.input_tokens),
            "output_tokens": span(self.output_tokens),
            "cost": span(self.cost(price_in, price_out)),
            "sample_prompts": [
                {"purpose": request.purpose, "messages": [asdict(message) for message in request.messages]}
                for request in self.samples
            ],
        }

    def describe(self, price_in: float | None = None, price_out: float | None = None) -> str:
        lines = []
        for request in self.samples:
            lines += [f"--- Sample prompt: {request.purpose or 'question'} ---"]
            lines += [f"[{message.role}]\n{message.content}\n" for message in request.messages]
        lines.append("Dry run: nothing was sent. With an empty cache, expect:")
        spans = {
            "model calls": self.calls,
            "input tokens": self.input_tokens,
            "output tokens": self.output_tokens,
        }
        lines += [f"  {name:<14}{low:,} to {high:,}" for name, (low, high) in spans.items()]
        cost = self.cost(price_in, price_out)
        price = f"{cost[0]:,.2f} to {cost[1]:,.2f}" if cost else "give --price-in and --price-out"
        return "\n".join([*lines, f"  {'cost':<14}{price}"])
