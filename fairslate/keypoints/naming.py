"""A language model names themes, and merges those that it gives one name."""

from collections.abc import Sequence

from fairslate.core.text import one_line
from fairslate.models import Client, Reply, Request, render
from fairslate.text.sentences import first_words

_SCHEMA = {
    "type": "object",
    "required": ["names"],
    "properties": {"names": {"type": "array", "items": {"type": "string"}}},
}


def naming_request(question: str, labels: Sequence[str], quotes: Sequence[Sequence[str]]) -> Request:
    groups = [
        (label, [first_words(q, 45) for q in theirs]) for label, theirs in zip(labels, quotes, strict=True)
    ]
    messages = render(__package__, "names.jinja", question=first_words(question, 80), groups=groups)
    return Request(
        messages,
        max_tokens=40 + 20 * len(labels),
        schema=_SCHEMA,
        opening='{"names": ["',
        purpose="theme names",
    )


def model_names(
    client: Client, question: str, labels: Sequence[str], quotes: Sequence[Sequence[str]]
) -> list[str]:
    """A name for each theme. If the model gives no usable list, they are all empty."""

    def complete(reply: Reply) -> bool:
        return reply.data is not None and len(reply.data["names"]) == len(labels)

    reply = client.ask(naming_request(question, labels, quotes), complete)
    return [""] * len(labels) if reply.missing else [one_line(name, 80) for name in reply.data["names"]]
