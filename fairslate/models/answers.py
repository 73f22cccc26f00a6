"""Reading an answer out of whatever a model wrapped it in."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fairslate.models.request import Completion, Reply, Request

_THOUGHT_END = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_THOUGHT_START = re.compile(r"<(?:think|thinking|reasoning)>", re.IGNORECASE)
_FENCE = re.compile(r"```(?:[\w-]*\n)?(.*?)```", re.DOTALL)
_DECORATION = " \t\r\n*_`\"'“”‘’()[]{}<>.,:;!#▁Ġ"
_ANNOUNCED = re.compile(r"\b(?:answer|rating|choice|option)\b[\s*_\"]*(?:is|would be)?[\s*_\"]*[:=]?", re.I)
_REFUSAL = re.compile(
    r"(?:i['’]m sorry|i am sorry|sorry|i apologi[sz]e)\b.{0,60}\b(?:can(?:no|['’])t|unable|won['’]t)"
    r"|as an ai\b|i(?: can(?:no|['’])t| won['’]t|(?: am|['’]m) (?:unable|not able) to)"
    r" (?:help|assist|comply|answer|provide|predict|fulfil)",
    re.IGNORECASE,
)
_JSON_TYPES: Mapping[str, Any] = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "null": type(None),
}


def unwrap(text: str) -> str:
    """Drop a model's thinking, finished or not, and a code fence around the answer."""
    text = _THOUGHT_START.split(_THOUGHT_END.split(text)[-1])[0].strip()
    fenced = _FENCE.fullmatch(text)
    return fenced.group(1).strip() if fenced else text


def read_choice(text: str, choices: Sequence[str]) -> str | None:
    """The one choice that the text gives, or None where it gives none or several.

    >>> [read_choice(text, "ABC") for text in ("b)", "**B**", "The answer is C.", "A or B")]
    ['B', 'B', 'C', None]
    """
    text = unwrap(text)
    spelled = {_bare(choice): choice for choice in choices}
    if _bare(text) in spelled:
        return spelled[_bare(text)]
    names = "|".join(re.escape(name) for name in sorted(spelled, key=len, reverse=True))
    # Punctuation must follow, or the article in "A person who…" would be read as option A.
    leading = re.compile(
        rf"[\s*_`\"'(\[]*({names})(?:[ \t]*(?:$|\n|[*_`\"')\]:;!(–—]|[.,](?!\d)|- |/\d|out of))", re.I
    )
    announced = [text[found.end() :] for found in _ANNOUNCED.finditer(text)]
    for part in (*reversed(announced), text, *_FENCE.findall(text), text.rpartition("\n")[2]):
        if found := leading.match(part):
            return spelled.get(found.group(1).casefold())
    return None


def choice_probabilities(
    top: Iterable[tuple[str, float]], choices: Sequence[str]
) -> tuple[float, ...] | None:
    """Merge the spellings of each choice among the likeliest tokens, and renormalise over the choices."""
    mass = dict.fromkeys(map(_bare, choices), 0.0)
    for token, chance in top:
        if _bare(token) in mass:
            mass[_bare(token)] += chance
    total = sum(mass.values())
    return tuple(mass[_bare(choice)] / total for choice in choices) if total > 0 else None


def read_json(text: str, schema: Mapping[str, Any]) -> Any:
    """The first JSON value in the text that follows the schema, or None."""
    decoder = json.JSONDecoder(strict=False)
    for start in re.finditer(r"[{\[]", text):
        try:
            value, _ = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        if _follows(value, schema):
            return value
    return None


def read_reply(request: Request, completion: Completion) -> Reply:
    """Turn a completion into an answer, or say why it holds none."""
    if completion.finish == "too long":
        return Reply(missing="too long")
    text = unwrap(completion.text)
    cut_off = completion.finish == "length"
    if completion.finish == "refused" or _REFUSAL.match(text):
        return Reply(text, missing="refused")
    if cut_off and not (request.partial_ok and text):
        return Reply(text, missing="cut off", cut_off=True)
    if not text:
        return Reply(missing="empty")
    if not request.choices:
        return Reply(text, data=read_json(text, request.schema) if request.schema else None, cut_off=cut_off)
    choice = read_choice(text, request.choices)
    if choice is None:
        return Reply(text, missing="unreadable")
    chances = choice_probabilities(completion.top, request.choices)
    # First-token chances describe the answer only if the reply began with it.
    if chances and not (
        chances[request.choices.index(choice)] and _bare(completion.text).startswith(_bare(choice))
    ):
        chances = None
    return Reply(text, choice, chances)


def _bare(text: str) -> str:
    return text.strip(_DECORATION).casefold()


def _follows(value: Any, schema: Mapping[str, Any]) -> bool:
    kinds = schema.get("type", list(_JSON_TYPES))
    if not any(
        isinstance(value, _JSON_TYPES[kind]) for kind in ([kinds] if isinstance(kinds, str) else kinds)
    ):
        return False
    if "enum" in schema and value not in schema["enum"]:
        return False
    if isinstance(value, list):
        return all(_follows(item, schema.get("items", {})) for item in value)
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return all(name in value for name in schema.get("required", ())) and all(
            _follows(value[name], fields[name]) for name in fields if name in value
        )
    return True
