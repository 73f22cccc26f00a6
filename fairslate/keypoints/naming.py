"""A language model names themes, merges those that it gives one name, and drafts their key points."""

from collections.abc import Sequence

from fairslate.core.text import one_line
from fairslate.keypoints.quotes import LONGEST_POINT
from fairslate.models import Client, Reply, Request, render
from fairslate.text.sentences import first_words, word_count

_TEXTS = {"type": "array", "items": {"type": "string"}}
_SCHEMA = {
    "type": "object",
    "required": ["names"],
    "properties": {"names": _TEXTS, "points": {"type": "array", "items": _TEXTS}},
}
_POINTS = 3


def naming_request(question: str, quotes: Sequence[Sequence[str]]) -> Request:
    groups = [[first_words(quote, 45) for quote in theirs] for theirs in quotes]
    messages = render(
        __package__, "names.jinja", question=first_words(question, 80), groups=groups, most=_POINTS
    )
    return Request(
        messages,
        max_tokens=40 + 100 * len(quotes),
        schema=_SCHEMA,
        opening='{"names": ["',
        purpose="theme names",
    )


def write_themes(
    client: Client, question: str, quotes: Sequence[Sequence[str]]
) -> tuple[list[str], list[list[str]]]:
    """A name and a few key points for each theme, from its quotes. What the model fails to give is empty."""

    def complete(reply: Reply) -> bool:
        return reply.data is not None and len(reply.data["names"]) == len(quotes)

    reply = client.ask(naming_request(question, quotes), complete)
    if reply.missing:
        return [""] * len(quotes), []
    points = reply.data.get("points") or []
    return [one_line(name, 80) for name in reply.data["names"]], [
        [one_line(point) for point in theirs[:_POINTS] if 0 < word_count(point) <= LONGEST_POINT]
        for theirs in (points if len(points) == len(quotes) else ())
    ]
