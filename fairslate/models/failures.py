"""What a provider's error means: drop a parameter, wait, shorten the prompt or stop."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Collection, Iterable
from email.utils import parsedate_to_datetime

_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|ContextOverflow|maximum context|(prompt|input) is too long"
    r"|too many (input )?tokens|exceeds the (maximum|available) (number of tokens|context)|reduce the length",
    re.IGNORECASE,
)
_QUOTA = re.compile(
    r"insufficient[_ ](quota|credit|balance|funds)|exceeded your current quota|credit balance", re.I
)
_PARAMETERS = {
    "max_completion_tokens": "max_completion_tokens",
    "max_tokens": "max_tokens",
    "max_output_tokens": "max_completion_tokens",
    "temperature": "temperature",
    "top_p": "top_p",
    "top_logprobs": "top_logprobs",
    "logprobs": "logprobs",
    "log probabilities": "logprobs",
    "response_format": "response_format",
    "json_schema": "response_format",
    "structured output": "response_format",
}
_ADVICE = {
    401: "The key was refused. Set the provider's key variable, such as OPENAI_API_KEY.",
    402: "The account's quota is spent. Add credit, then run again.",
    403: "The key may not use this model.",
    404: "The model or the address was not found. Check --llm, and --base-url, which often ends in /v1.",
}


def status_of(error: BaseException) -> int | None:
    for holder in (error, getattr(error, "response", None)):
        for name in ("status_code", "code"):
            if isinstance(status := getattr(holder, name, None), int):
                return status
    return None


def is_too_long(error: BaseException) -> bool:
    status = status_of(error)
    return status == 413 or (status != 429 and bool(_TOO_LONG.search(f"{type(error).__name__} {error}")))


def is_timeout(error: BaseException) -> bool:
    return any("Timeout" in kind.__name__ for kind in type(error).__mro__)


def is_passing(error: BaseException) -> bool:
    """Whether the same request may succeed later."""
    if status := status_of(error):
        return status in (408, 409, 429) or status >= 500
    return any(re.search("Connect|RateLimit|Transport", kind.__name__) for kind in type(error).__mro__)


def fatal_advice(error: BaseException) -> str | None:
    """What to tell the user about an error that no retry can cure."""
    return _ADVICE.get(402 if _QUOTA.search(str(error)) else status_of(error) or 0)


def refused_parameter(error: BaseException, sent: Collection[str]) -> str | None:
    """The optional parameter that a 400 complains of: the first named, as the rest is advice."""
    if status_of(error) not in (400, 422):
        return None
    text = f"{getattr(error, 'param', None) or ''} {error}".lower()
    named = (_PARAMETERS[word] for word in re.findall("|".join(_PARAMETERS), text))
    return next((name for name in named if name in sent), None)


def retry_after(error: BaseException) -> float | None:
    """Seconds that the server asked for, as a number or a date."""
    value: str = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    try:
        return max(0.0, float(value))
    except (TypeError, ValueError):
        try:
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        except (TypeError, ValueError):
            return None


def keys_in_environment() -> list[str]:
    return [value for name, value in os.environ.items() if re.search("API_KEY|_TOKEN$|SECRET", name)]


def redact(text: str, secrets: Iterable[str]) -> str:
    """Servers echo keys in their errors, and addresses can hold passwords."""
    for secret in secrets:
        # Users of local servers set keys such as "x" or "ollama", which are ordinary words in a reply.
        if len(secret) >= 12:
            text = text.replace(secret, "[key]")
    return re.sub(r"\bsk-[\w*-]{8,}|(?<=://)[^/@\s]+(?=@)", "[key]", text)
