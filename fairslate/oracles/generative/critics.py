"""A chat model objects to a statement, in the place of people whom it serves badly."""

from collections.abc import Sequence

from fairslate.core.persona import Persona
from fairslate.core.statement import Statement
from fairslate.models.client import Client
from fairslate.models.prompts import render
from fairslate.models.request import Request
from fairslate.oracles.generative.drafts import Language, read_statement
from fairslate.oracles.generative.judge import LOCAL_PERSONA_WORDS, PERSONA_WORDS
from fairslate.oracles.proxies.excerpts import Relevance, passages

#: The most members of a seat's group who are asked to object.
CRITICS = 3
_WORDS = 30


def objection_request(
    client: Client, persona: Persona, statement: Statement, relevance: Relevance
) -> Request:
    """What one critic's proxy is sent: the statement, and the part of their persona that bears on it."""
    small = client.backend.in_process
    known = [each for each in passages(persona) if each.kind != "passed"]
    # A small model repeats what its person disagreed with as if it were their view.
    known = [each for each in known if not (small and each.kind == "disagreed")]
    messages = render(
        __package__,
        "objection.jinja",
        topic="",
        ratings=None,
        attributes=list(persona.attributes.items()),
        passages=relevance.most_relevant(
            known, statement.text, LOCAL_PERSONA_WORDS if small else PERSONA_WORDS
        ),
        statement=statement.text,
        words=_WORDS,
    )
    opening = "I would rather" if small and Language.of([statement.text]).english else ""
    return Request(messages, 0.4, max_tokens=90, partial_ok=True, opening=opening, purpose="objection")


def write_objections(
    client: Client,
    personae: Sequence[Persona],
    statement: Statement,
    relevance: Relevance,
    language: Language,
) -> list[str]:
    """An objection for each persona. It is empty where the model gave none that can be shown."""
    requests = [objection_request(client, persona, statement, relevance) for persona in personae]
    replies = client.ask_many(requests, label="Hearing objections")
    return ["" if reply.missing else read_statement(reply, 2 * _WORDS, language)[0] for reply in replies]
