"""What is asked of a model, what comes back, and the interface of whatever answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Role = Literal["system", "user", "assistant"]
Missing = Literal["empty", "refused", "cut off", "unreadable", "too long"]


@dataclass(frozen=True)
class Message:
    role: Role
    content: str


@dataclass(frozen=True)
class Request:
    """One question to a model.

    `replicate` tells apart identical prompts that should get answers of their own. With `choices`, the
    reply is one of them, with probabilities where the model gives any. `schema` is a JSON schema that the
    reply should follow. `partial_ok` accepts a reply that the token cap cut short. `opening` starts the
    reply of a model in this process; servers ignore it. `purpose` only labels the transcript.
    """

    messages: tuple[Message, ...]
    temperature: float = 0.0
    top_p: float | None = None
    max_tokens: int = 256
    replicate: int = 0
    choices: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None
    partial_ok: bool = False
    opening: str = ""
    purpose: str = ""

    @property
    def prompt(self) -> str:
        return "\n\n".join(message.content for message in self.messages)


@dataclass(frozen=True)
class Completion:
    """What a model sent, before it is read. `top` holds the likeliest first tokens and their chances."""

    text: str = ""
    finish: Literal["stop", "length", "refused", "too long"] = "stop"
    top: tuple[tuple[str, float], ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Reply:
    """A model's answer. If `missing` names a cause, there is no answer and nothing may stand in for it.

    `probabilities` follows the order of the request's choices. It is None when the choice was read from
    the text because the model gave no log probabilities.
    """

    text: str = ""
    choice: str | None = None
    probabilities: tuple[float, ...] | None = None
    data: Any = None
    missing: Missing | None = None
    cut_off: bool = False


class TryAgain(Exception):
    """The request failed in a way that sending it again may cure."""

    def __init__(self, cause: str, wait: float | None = None, *, billed: bool = False, mended: bool = False):
        super().__init__(cause)
        self.wait = wait
        self.billed = billed
        self.mended = mended


class Backend(Protocol):
    """Sends requests to one model, once each. Caching, retries and limits are the client's."""

    name: str
    identity: str
    in_process: bool

    def batches(self, requests: Sequence[Request]) -> Iterator[list[int]]:
        """Positions of the requests to send together."""
        ...

    def complete(self, requests: Sequence[Request]) -> list[Completion]: ...


def estimate_tokens(text: str) -> int:
    """A guess that needs no tokenizer: four ASCII characters to a token, and one token for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


def prompt_tokens(request: Request) -> int:
    return sum(estimate_tokens(message.content) + 4 for message in request.messages)
