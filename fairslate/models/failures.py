"""What a provider's failure means: a bad parameter, a long prompt, a cut-off, a refusal, a wait, the end."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Kind = Literal["parameter", "too long", "length", "refused", "timeout", "wait", "end"]

_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|contextoverflow|maximum context|(prompt|input) is too long"
    r"|too many (input )?tokens|exceeds the (maximum|available) (number of tokens|context)|reduce the length"
)
_CUT_OFF = re.compile(r"could not finish the message|output limit was reached")
_REFUSED = re.compile(
    r"content[_ ]?(filter|policy|management)|invalid_prompt|requires moderation|was flagged"
    r"|responsibleaipolicy|prohibited_content|refusalerror"
)
_SPENT = re.compile(
    r"insufficient[_ ](quota|credit|balance|funds)|exceeded your current quota|credit balance"
    r"|billing_hard_limit"
)
_BAD_KEY = re.compile(r"api_key_invalid|api key not valid|unrecognizedclient|expiredtoken|nocredentials")
_PARAMETERS = {
    "max_completion_tokens": "max_completion_tokens",
    "max_tokens": "max_tokens",
    "max_output_tokens": "max_completion_tokens",
    "temperature": "temperature",
    "top_p": "top_p",
    "topp": "top_p",
    "top_logprobs": "top_logprobs",
    "logprobs": "logprobs",
    "log probabilities": "logprobs",
    "response_format": "response_format",
    "json_schema": "response_format",
    "structured output": "response_format",
}
_ADVICE = {
    401: "The key was refused. Set the provider's variable, such as OPENAI_API_KEY, or [[--api-key-env]].",
    402: "The account's quota is spent. Add credit, then run again.",
    403: "The key may not use this model.",
    404: "The model or address was not found. Check [[--llm]], and [[--base-url]], which often ends in /v1.",
}
_DAILY = "The account's quota for today is spent. Run again tomorrow: the calls that finished are cached."


@dataclass(frozen=True)
class Failure:
    """`said` is the server's message. The other fields go with the kinds "parameter", "wait" and "end"."""

    kind: Kind
    said: str
    status: int | None = None
    parameter: str = ""
    wait: float | None = None
    advice: str = ""


def meaning_of(error: BaseException, sent: Collection[str]) -> Failure:
    """From the status, code and body of an error and of its causes. `sent` are the optional parameters."""
    chain = list(_chain(error))
    bodies = [body for each in chain if (body := _body(each))]
    status = next((found for each in (*chain, *bodies) if (found := _status(each))), None)
    names = " ".join(kind.__name__ for each in chain for kind in type(each).__mro__).lower()
    said = " ".join((next(filter(None, map(_message, bodies)), "") or str(error)).split())
    text = f"{said} {json.dumps(bodies, default=str)} {names}".lower()
    wait = next((asked for each in chain if (asked := _retry_after(each)) is not None), _retry_delay(text))

    def end(advice: str) -> Failure:
        return Failure("end", said, status, advice=advice)

    if status == 429 and "perday" in text:
        return end(_DAILY)
    if _SPENT.search(text) and not re.search("retrydelay|resource_exhausted", text):
        return end(_ADVICE[402])
    # One request above a minute's allowance would be refused for ever.
    if status == 413 or ("request too large" in text if status == 429 else _TOO_LONG.search(text)):
        return Failure("too long", said)
    if status in (None, 400, 403, 422):
        if _CUT_OFF.search(text):
            return Failure("length", said)
        if _REFUSED.search(text):
            return Failure("refused", said)
        # With no status, the library itself refused.
        if (status or isinstance(error, ValueError)) and (
            name := _parameter(chain, said if not status else text, sent)
        ):
            return Failure("parameter", said, parameter=name)
    if advice := _ADVICE.get(401 if _BAD_KEY.search(text) else status or 0):
        return end(advice)
    if status is None and "timeout" in names:
        return Failure("timeout", said)
    passing = (
        status in (408, 409, 424, 429) or status >= 500
        if status
        else re.search("connect|ratelimit|transport", names)
    )
    return Failure("wait", said, status, wait=wait) if passing else end("")


def ending_of(reason: str) -> Literal["stop", "length", "refused", "error"]:
    """What a provider's reason for ending a reply means."""
    reason = reason.lower()
    if re.search("filter|refusal|safety|guardrail|recitation|prohibited|blocklist|spii", reason):
        return "refused"
    if re.search("error|abort|malformed|other|load", reason):
        return "error"
    return "length" if re.search("length|max_|context_window", reason) else "stop"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """LangChain wraps some libraries' errors in its own, which have no status."""
    while error is not None:
        yield error
        error = error.__cause__


def _body(error: BaseException) -> Any:
    response = getattr(error, "response", None)
    places = (getattr(error, name, None) for name in ("body", "details", "error"))
    # botocore's response is a dictionary, and LangChain raises an error that came with a 200 as it is.
    body: Any = next(filter(None, places), None) or next(
        (x for x in (response, *error.args) if isinstance(x, dict)), None
    )
    with suppress(TypeError, ValueError):
        body = json.loads(body)
    return body[0] if isinstance(body, list) and body else body


def _status(holder: Any) -> int | None:
    found: list[Any]
    if isinstance(holder, Mapping):
        inner = holder["error"] if isinstance(holder.get("error"), Mapping) else holder
        found = [holder.get("ResponseMetadata", {}).get("HTTPStatusCode"), inner.get("code")]
        found.append(429 if "Throttl" in str(holder.get("Error", {}).get("Code")) else None)
    else:
        found = [
            getattr(each, name, None)
            for each in (holder, getattr(holder, "response", None))
            for name in ("status_code", "code")
        ]
    statuses = [each for each in found if isinstance(each, int) and 400 <= each < 600]
    return 429 if 429 in statuses else next(iter(statuses), None)


def _message(body: Any) -> str:
    if isinstance(body, Mapping):
        return _message(
            next(
                (body[key] for key in ("message", "Message", "error", "Error", "detail") if body.get(key)), ""
            )
        )
    return body if isinstance(body, str) else json.dumps(body, default=str)


def _parameter(chain: list[BaseException], text: str, sent: Collection[str]) -> str | None:
    """The first that is named, since the rest is advice. Of two that may not go together, `top_p` goes."""
    text = " ".join([*(str(getattr(each, "param", None) or "") for each in chain), text]).lower()
    named = [_PARAMETERS[word] for word in re.findall("|".join(_PARAMETERS), text)]
    named = [name for name in named if name in sent]
    return "top_p" if {"temperature", "top_p"} <= set(named) else next(iter(named), None)


def _retry_after(error: BaseException) -> float | None:
    """Seconds that the server asked for in a header, as a number or a date."""
    headers = getattr(getattr(error, "response", error), "headers", None) or {}
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, TypeError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def _retry_delay(text: str) -> float | None:
    found = re.search(r"retrydelay\W+(\d+(?:\.\d+)?)s", text)
    return float(found[1]) if found else None
