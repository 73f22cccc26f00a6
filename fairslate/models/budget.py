"""The account of a run's model calls: hard limits, usage and the transcript."""

from __future__ import annotations

import json
import threading
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace

from fairslate.core.errors import ModelError
from fairslate.models.request import Backend, Completion, Reply, Request, prompt_tokens

TRANSCRIPT_FORMAT = 1


@dataclass(frozen=True)
class ModelUsage:
    """`model_calls` counts requests sent, failed ones too. Cached answers add to `cached_calls` alone."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_calls: int = 0
    missing_answers: int = 0
    read_from_text: int = 0


@dataclass(frozen=True)
class Exchange:
    model: str
    request: Request
    completion: Completion
    reply: Reply
    cached: bool


def most_tokens(request: Request) -> int:
    """No tokenizer spends more than a token a byte. The constants leave room for the chat template."""
    size = sum(len(message.content.encode(errors="replace")) + 8 for message in request.messages)
    return size + len(json.dumps(request.schema or "")) + 32 + request.max_tokens


class Ledger:
    """Shared by all the clients of a run, so that the limits cover writer and judge together."""

    def __init__(self, max_calls: int | None = None, max_tokens: int | None = None) -> None:
        self.max_calls = max_calls
        self.max_tokens = max_tokens
        self.usage = ModelUsage()
        self.exchanges: list[Exchange] = []
        #: Each endpoint's model and backend, so that what is learnt about it holds for the whole run.
        self.endpoints: dict[Hashable, tuple[object, Backend]] = {}
        self._reserved = 0
        self._forfeited = 0
        self._changed = threading.Condition()

    def reserve(self, requests: Sequence[Request]) -> int:
        """Make room for the worst that the first few requests can cost, and return how many may go."""
        with self._changed:
            while (count := self._room_for(requests)) == 0:
                if self.max_calls is not None and self.usage.model_calls >= self.max_calls:
                    raise _spent(f"{self.max_calls:,} model calls", "[[--max-calls]]")
                if not self._reserved:
                    raise _spent(f"{self.max_tokens:,} tokens", "[[--max-tokens]]")
                self._changed.wait()
            self._reserved += sum(map(most_tokens, requests[:count]))
            self.add(model_calls=count)
            return count

    def settle(
        self, requests: Sequence[Request], completions: Sequence[Completion], billed: bool = False
    ) -> None:
        """Replace a reservation by its real cost. A `billed` request got no reply, but may be charged."""
        with self._changed:
            self._reserved -= sum(map(most_tokens, requests))
            if billed:
                self._forfeited += sum(prompt_tokens(request) + request.max_tokens for request in requests)
            self.add(
                input_tokens=sum(completion.input_tokens for completion in completions),
                output_tokens=sum(completion.output_tokens for completion in completions),
            )
            self._changed.notify_all()

    def add(self, **counts: int) -> None:
        with self._changed:
            totals = {name: getattr(self.usage, name) + count for name, count in counts.items()}
            self.usage = replace(self.usage, **totals)

    def transcript(self) -> str:
        """Every prompt and reply as JSON Lines, in the order asked."""
        return "".join(
            json.dumps(
                {
                    "format": TRANSCRIPT_FORMAT,
                    "model": exchange.model,
                    "purpose": exchange.request.purpose,
                    "messages": [asdict(message) for message in exchange.request.messages],
                    "reply": exchange.completion.text,
                    "choice": exchange.reply.choice,
                    "probabilities": exchange.reply.probabilities,
                    "missing": exchange.reply.missing,
                    "cached": exchange.cached,
                    "input_tokens": 0 if exchange.cached else exchange.completion.input_tokens,
                    "output_tokens": 0 if exchange.cached else exchange.completion.output_tokens,
                },
                ensure_ascii=False,
            )
            + "\n"
            for exchange in self.exchanges
        )

    def _room_for(self, requests: Sequence[Request]) -> int:
        if self.max_calls is not None:
            requests = requests[: self.max_calls - self.usage.model_calls]
        if self.max_tokens is not None:
            used = self.usage.input_tokens + self.usage.output_tokens + self._reserved + self._forfeited
            for count, request in enumerate(requests):
                used += most_tokens(request)
                if used > self.max_tokens:
                    return count
        return len(requests)


def _spent(limit: str, option: str) -> ModelError:
    return ModelError(
        f"The budget of {limit} ran out. Run again with a higher {option}: "
        "the calls that finished are in the cache, unless it is off, and cost nothing more."
    )
