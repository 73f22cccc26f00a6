"""Let a language model play the participants: it words their statements and casts their votes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from fairslate.core.arrays import Group
from fairslate.core.errors import InputError
from fairslate.core.persona import Answer, Persona
from fairslate.core.statement import Statement
from fairslate.models import CostEstimate, ModelSettings, Request, connect, render
from fairslate.models.entailment import LOCAL_JUDGE, EntailmentModel
from fairslate.models.estimate import DryRunBackend
from fairslate.models.settings import is_local
from fairslate.oracles.generative.drafts import Language, read_statement
from fairslate.oracles.generative.judge import PERSONA_WORDS, YES_NO, ChatJudge
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.proxies.word_judge import EntailmentJudge
from fairslate.scenarios.synthetic.camps import stance_at
from fairslate.scenarios.synthetic.population import Catalogue, Idea
from fairslate.simulation.consultation.generating import statement_of
from fairslate.simulation.consultation.town import Town

_WORDS = 30
_FAVOURITES = 3
_MOST_SHOWN = 40


class ModelVoice:
    """One model and one budget, for every run of a study."""

    def __init__(self, settings: ModelSettings) -> None:
        # A dry run must not need the model's key, or its download.
        self.client = (
            settings.client_for(DryRunBackend(str(settings.llm), is_local(settings.llm)))
            if settings.dry_run
            else connect(settings)
        )
        self.ledger = self.client.ledger
        self._judge = None
        # `local` pairs its writer with an entailment model, since the writer judges badly.
        if settings.llm == "local":
            reader = DryRunBackend(LOCAL_JUDGE, True) if settings.dry_run else EntailmentModel(LOCAL_JUDGE)
            self._judge = settings.client_for(reader, self.ledger)
        self._views: WeakKeyDictionary[Town, dict[tuple[int, str], bool | None]] = WeakKeyDictionary()

    def worded(self, model: Town, submissions: Sequence[tuple[int, Idea]]) -> list[tuple[int, Idea]]:
        """The submissions in their authors' words. One that the model fails to word is not posted."""
        new = [place for place, (_, idea) in enumerate(submissions) if not _is_copy(model, idea)]
        requests = [self._writing(model, *submissions[place]) for place in new]
        replies = self.client.ask_many(requests, label="Writing in character")
        self.client.require_answers()
        texts = [idea.text for _, idea in submissions]
        for place, reply in zip(new, replies, strict=True):
            language = Language.of([_point(submissions[place][1])])
            language = replace(language, english=True)  # A few words cannot show that they are not English.
            texts[place] = "" if reply.missing else read_statement(reply, 2 * _WORDS, language)[0]
        pairs = zip(submissions, texts, strict=True)
        return [(author, replace(idea, text=text, gist="")) for (author, idea), text in pairs if text]

    def consider(self, model: Town, asked: Sequence[tuple[int, Statement]]) -> None:
        """Ask the proxies for a round's votes all at once, so that the calls run side by side."""
        asked = [(person, statement) for person, statement in asked if person < model.population.n]
        personae = {person: _persona(model, person) for person in dict(asked)}
        questions = [_question(personae[person], statement) for person, statement in asked]
        chances = self._proxy(model).chances(questions) if questions else np.empty(0)
        views = self._views.setdefault(model, {})
        for (person, statement), chance in zip(asked, chances, strict=True):
            views[person, statement.id] = None if np.isnan(chance) else bool(chance >= 0.5)

    def view_of(self, model: Town, person: int, statement: Statement) -> bool | None:
        if (person, statement.id) not in self._views.get(model, {}):
            self.consider(model, [(person, statement)])
        return self._views[model][person, statement.id]

    def for_group(
        self, model: Town, group: Group, posted: Sequence[str], rng: np.random.Generator
    ) -> Idea | None:
        """What the model writes for a group. Only the proxies can say who approves it, so all are asked."""
        outlooks = [
            _persona(model, person).answers for person in rng.permutation(group)[:_MOST_SHOWN].tolist()
        ]
        messages = render(
            __package__,
            "for_a_group.jinja",
            topic=model.population.question,
            outlooks=[" ".join(answer.text for answer in answers) for answers in outlooks],
            posted=list(posted[-_MOST_SHOWN:]),
            words=_WORDS,
        )
        replicate = int(rng.integers(2**31))
        request = Request(
            messages, 0.8, max_tokens=90, replicate=replicate, partial_ok=True, purpose="writing"
        )
        [reply] = self.client.ask_many([request], label="Writing for a group")
        self.client.require_answers()
        language = replace(Language.of(["A statement."]), english=True)
        text = "" if reply.missing else read_statement(reply, 2 * _WORDS, language)[0]
        if not text or text in posted:
            return None
        statement, everyone = Statement(f"draft-{replicate}", text, "generated"), range(model.population.n)
        self.consider(model, [(person, statement) for person in everyone])
        approvers = np.array([bool(self.view_of(model, person, statement)) for person in everyone])
        return model.truth.idea_approved_by(approvers, text, rng)

    def estimate(self, model: Town) -> CostEstimate:
        """The calls of one run that has not begun, from the turnout that its rates imply."""
        design, people = model.design, model.participants[: model.population.n]
        rates = np.array([(p.rates.turnout, p.rates.arrival, p.rates.dropout) for p in people]).T
        present, waiting, visits = np.zeros(len(people)), rates[0], 0.0
        for _ in range(design.rounds):
            present, waiting = present * (1 - rates[2]) + waiting * rates[1], waiting * (1 - rates[1])
            visits += present.sum()
        moderator, check = design.moderator, design.verification
        written = moderator.opening + design.rounds * (moderator.intake + moderator.generates)
        votes = min(visits * moderator.attention, rates[0].sum() * written)
        ballots = min(check.panel, len(people)) * (moderator.k + check.challengers + check.write_ins)
        ballots += design.rounds * moderator.generates * len(people)
        idea = next((idea for person in people for idea in person.draft()), None)
        if idea is None:
            return CostEstimate()
        one = self._proxy(model).estimate([_question(_persona(model, 0), Statement("0", _point(idea)))])
        asking = CostEstimate.of(one.samples, (round(votes / 2), round(votes + ballots) * one.calls[1]))
        # A persona grows with every vote, and the sample has cast none.
        low, high = asking.input_tokens
        asking = replace(asking, input_tokens=(low, high + asking.calls[1] * 2 * PERSONA_WORDS))
        writing = (moderator.opening // 2, written + check.write_ins)
        return CostEstimate.of([self._writing(model, 0, idea)], writing) + asking

    def _proxy(self, model: Town) -> ChatJudge | EntailmentJudge:
        if self._judge is None:
            return ChatJudge(self.client, model.scenario_data, YES_NO)
        return EntailmentJudge(self._judge, model.scenario_data)

    def _writing(self, model: Town, author: int, idea: Idea) -> Request:
        persona = _persona(model, author)
        values = {
            "topic": model.population.question,
            "persona": persona,
            "point": _point(idea),
            "words": _WORDS,
        }
        messages = render(__package__, "in_character.jinja", **values)
        return Request(
            messages, 0.8, max_tokens=90, replicate=idea.key % 2**31, partial_ok=True, purpose="writing"
        )


@dataclass(frozen=True)
class GroupWriter:
    """The language model, as the moderator's generative oracle."""

    voice: ModelVoice
    model: Town
    rng: np.random.Generator

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        posted = [each.text for each in (*self.model.record.statements, *excluded)]
        idea = self.voice.for_group(self.model, participants, posted, self.rng)
        return None if idea is None else statement_of(idea)


def _point(idea: Idea) -> str:
    if not (idea.gist or idea.text):
        raise InputError(
            "This population's statements have no words for a model to read. Leave out [[--llm]]."
        )
    return f"I want {idea.gist}." if idea.gist else idea.text


def _is_copy(model: Town, idea: Idea) -> bool:
    """A flooder's rewording, which keeps the words that it has."""
    return any(posted.key == idea.key and posted.text in idea.text for posted in model.truth.ideas)


def _persona(model: Town, person: int) -> Persona:
    """The public persona, with what the person privately thinks. Only their own proxy sees that."""
    population, opinion = model.population, model.truth.opinions[person]
    if population.axes:
        outlook = [f"I want {stance_at(opinion, population.axes)}."]
    elif isinstance(topic := population.topic, Catalogue):
        # Their favourites are what they like more than others do.
        keenness = topic.weights @ (opinion - population.opinions[:1000].mean(axis=0))
        outlook = [topic.ideas[j].text for j in np.argsort(-keenness, kind="stable")[:_FAVOURITES]]
    else:
        outlook = []
    outlook.append(population.views.get(model.participants[person].camp, ""))
    persona = model.scenario_data.persona(person)
    return replace(persona, answers=tuple(Answer(persona.participant, text) for text in outlook if text))


def _question(persona: Persona, statement: Statement) -> ApprovalQuestion:
    others = tuple(opinion for opinion in persona.opinions if opinion.statement != statement)
    return ApprovalQuestion(replace(persona, opinions=others), statement)
