"""A chat model writes a statement for a group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fairslate.core.arrays import Group
from fairslate.core.errors import ModelError
from fairslate.core.scenario import Scenario
from fairslate.models.client import Client
from fairslate.models.prompts import render
from fairslate.models.request import Reply, Request, estimate_tokens
from fairslate.oracles.generative.briefing import Briefer, Briefing
from fairslate.oracles.generative.drafts import Draft, Language, read_list, read_statement
from fairslate.oracles.proxies.excerpts import texts_of

_MOST_SOURCES = 5
_MOST_UNUSABLE = 0.75


@dataclass(frozen=True)
class _Job:
    briefing: Briefing
    request: Request


class ChatWriter:
    """`context` is the tokens of participants' texts in a prompt: the size limit t of the paper.

    When a server finds a prompt too long, fewer people are sampled from then on.
    """

    def __init__(
        self, client: Client, scenario: Scenario, *, prompt: str, max_words: int, context: int, seed: int = 0
    ) -> None:
        self.client, self.prompt, self.max_words, self.context = client, prompt, max_words, context
        #: Small models copy whatever they are told to avoid, so they hear of it only after a repeat.
        self.names_exclusions = prompt != "plain"
        self.most_people = 0
        self._briefer = Briefer(scenario, 50 if prompt == "plain" else 150, prompt == "plain")
        self.language = Language.of(texts_of(scenario))
        self._replicate = seed << 20
        self._tried = self._written = 0

    def write(
        self, parts: Sequence[Group], avoid: Sequence[str] = (), rejected: Sequence[str] = ()
    ) -> list[Draft]:
        """A draft for each part of a group, less those that were unusable."""
        return self._write(parts, lambda part: self._job(part, avoid, rejected))

    def revise(self, group: Group, draft: str, objections: Sequence[str]) -> list[Draft]:
        """A draft's revision, unless it is unusable. The group's first people are shown, as many as fit."""
        return self._write([group], lambda part: self._job(part, (), (), draft, objections))

    def _write(self, parts: Sequence[Group], job_for: Callable[[Group], _Job]) -> list[Draft]:
        def statement(reply: Reply) -> tuple[str, list[int]]:
            return read_statement(reply, self.max_words, self.language)

        answers = self._ask(parts, job_for, lambda r: bool(statement(r)[0]))
        drafts = [self._cited(*statement(reply), job.briefing) for job, reply in answers if not reply.missing]
        self._tried, self._written = self._tried + len(parts), self._written + len(drafts)
        if self._written < (1 - _MOST_UNUSABLE) * self._tried and self._tried >= 8:
            self.client.require_answers(_MOST_UNUSABLE, least=8)
        return drafts

    def write_slate(self, group: Group, k: int) -> list[Draft]:
        """The one-shot baseline: a whole slate from one prompt."""

        def statements(reply: Reply) -> list[str]:
            return read_list(reply, self.max_words, self.language)[:k]

        ((job, reply),) = self._ask(
            [group], lambda part: self._slate_job(part, k), lambda r: bool(statements(r))
        )
        self.client.require_answers(least=1, most_missing=0.99)
        return [] if reply.missing else [self._cited(text, [], job.briefing) for text in statements(reply)]

    def request(self, group: Group, k: int | None = None) -> Request:
        """What would be sent for a group: for one statement or, given k, for a slate."""
        return (self._job(group, (), ()) if k is None else self._slate_job(group, k)).request

    def _job(
        self,
        part: Group,
        avoid: Sequence[str],
        rejected: Sequence[str],
        draft: str = "",
        objections: Sequence[str] = (),
    ) -> _Job:
        briefing = self._briefer.briefing(part, self.context)
        messages = render(
            __package__,
            f"{self.prompt}.jinja",
            sections=briefing.sections,
            avoid=avoid if self.names_exclusions or rejected else (),
            rejected=rejected,
            draft=draft,
            objections=objections,
            max_words=self.max_words,
        )
        plain = self.prompt == "plain"
        tokens = self._statement_tokens() + {"plain": 0, "few-shot": 100}.get(self.prompt, 700)
        request = Request(
            messages,
            temperature=0.4 if plain else 0.8,
            max_tokens=tokens,
            partial_ok=self.prompt != "chain-of-thought",
            opening="I believe" if plain and self.language.english else "",
            purpose="revision" if draft else "generation",
        )
        return _Job(briefing, request)

    def _slate_job(self, group: Group, k: int) -> _Job:
        briefing = self._briefer.briefing(group, self.context * 3)
        values = {"sections": briefing.sections, "avoid": (), "rejected": (), "max_words": self.max_words}
        messages = render(__package__, "one-shot.jinja", k=k, draft="", **values)
        tokens = k * self._statement_tokens()
        return _Job(
            briefing, Request(messages, 0.4, None, tokens, partial_ok=True, opening="1.", purpose="one-shot")
        )

    def _statement_tokens(self) -> int:
        return round(self.max_words * (1.4 if self.language.english else 3))

    def _ask(
        self, parts: Sequence[Group], job_for: Callable[[Group], _Job], accept: Callable[[Reply], bool]
    ) -> list[tuple[_Job, Reply]]:
        jobs = [job for job in map(job_for, parts) if job.briefing.people]
        numbered = [replace(job.request, replicate=self._replicate + i) for i, job in enumerate(jobs)]
        self._replicate += len(jobs)
        replies = self.client.ask_many(numbered, accept, label="Writing statements")
        answers = [
            (job, reply) for job, reply in zip(jobs, replies, strict=True) if reply.missing != "too long"
        ]
        self.most_people = max([self.most_people, *(job.briefing.people for job, _ in answers)])
        if len(answers) == len(jobs):
            return answers
        too_long = [job for job, reply in zip(jobs, replies, strict=True) if reply.missing == "too long"]
        if any(job.briefing.people == 1 for job in too_long):
            raise ModelError(
                f"{self.client.name} finds even one person's texts too long. "
                "Use a model with a longer context, or [[--prompt]] plain."
            )
        self.context = min(self.context, *(estimate_tokens(job.request.prompt) for job in too_long)) // 2
        spoken = [part for part in parts if self._briefer.briefing(part, 0).people]
        again = [part for part, reply in zip(spoken, replies, strict=True) if reply.missing == "too long"]
        return answers + self._ask(again, job_for, accept)

    def _cited(self, text: str, numbers: Sequence[int], briefing: Briefing) -> Draft:
        """Only texts that were in the prompt are cited. If the model named none, the nearest stand in."""
        citable = briefing.citable
        sources = [citable[number] for number in numbers if number in citable]
        if not sources:
            similarity = self._briefer.vocabulary.similarity
            sources = sorted(citable.values(), key=lambda source: -similarity(text, source))[:3]
        return Draft(text, tuple(dict.fromkeys(sources))[:_MOST_SOURCES])
