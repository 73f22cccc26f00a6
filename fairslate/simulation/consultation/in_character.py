"""Let a language model play the participants: it words their statements and casts their votes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from fairslate.agents.revision import Revision
from fairslate.core.arrays import Group
from fairslate.core.errors import InputError
from fairslate.core.persona import Persona
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE
from fairslate.models import CostEstimate, ModelSettings, Reply, Request, connect, render
from fairslate.models.entailment import LOCAL_JUDGE, EntailmentModel
from fairslate.models.estimate import DryRunBackend
from fairslate.models.settings import is_local
from fairslate.oracles.generative.critics import write_objections
from fairslate.oracles.generative.drafts import Language, read_statement
from fairslate.oracles.generative.judge import PERSONA_WORDS, YES_NO, ChatJudge
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.proxies.excerpts import Relevance
from fairslate.oracles.proxies.word_judge import EntailmentJudge
from fairslate.scenarios.synthetic.population import Catalogue, Idea
from fairslate.simulation.consultation.generating import statement_of
from fairslate.simulation.consultation.personae import HEARD, persona_of
from fairslate.simulation.consultation.town import Town
from fairslate.text.sentences import first_words

_WORDS = 30
_MOST_SHOWN, _MOST_SHOWN_SMALL = 40, 5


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
        new = [place for place, (_, idea) in enumerate(submissions) if not _keeps_its_words(model, idea)]
        requests = [self._writing(model, *submissions[place]) for place in new]
        replies = self.client.ask_many(requests, label="Writing in character")
        self.client.require_answers()
        texts = [idea.text for _, idea in submissions]
        for place, reply in zip(new, replies, strict=True):
            texts[place] = _read(reply, [_point(submissions[place][1])])
        pairs = zip(submissions, texts, strict=True)
        return [(author, replace(idea, text=text)) for (author, idea), text in pairs if text]

    def consider(self, model: Town, asked: Sequence[tuple[int, Statement]]) -> None:
        """Ask the proxies for a round's votes all at once, so that the calls run side by side."""
        asked = [
            (who, each) for who, each in asked if who < model.population.n and not _is_known(model, who, each)
        ]
        personae = {person: persona_of(model, person) for person in dict(asked)}
        questions = [_question(personae[person], statement) for person, statement in asked]
        chances = self._proxy(model).chances(questions) if questions else np.empty(0)
        views = self._views.setdefault(model, {})
        for (person, statement), chance in zip(asked, chances, strict=True):
            views[person, statement.id] = None if np.isnan(chance) else bool(chance >= 0.5)

    def view_of(self, model: Town, person: int, statement: Statement) -> bool | None:
        if _is_known(model, person, statement):
            return model.truth.approves(person, int(statement.id))
        if (person, statement.id) not in self._views.get(model, {}):
            self.consider(model, [(person, statement)])
        return self._views[model][person, statement.id]

    def objections(self, model: Town, critics: Sequence[int], statement: Statement) -> list[str]:
        """What each critic's proxy says against a statement. It is empty where the reply was unusable."""
        personae = [persona_of(model, person) for person in critics]
        relevance = Relevance(model.scenario_data)
        return write_objections(self.client, personae, statement, relevance, _language([statement.text]))

    def for_group(
        self,
        model: Town,
        group: Group,
        posted: Sequence[str],
        rng: np.random.Generator,
        revising: Revision | None,
    ) -> Idea | None:
        """What the model writes for a group. Only the proxies can say who approves it, so all are asked."""
        small = self.client.backend.in_process
        shown = rng.permutation(group)[: _MOST_SHOWN_SMALL if small else _MOST_SHOWN].tolist()
        outlooks = list(
            dict.fromkeys(filter(None, (_outlook(model, person, 1 if small else 4) for person in shown)))
        )
        messages = render(
            __package__,
            "for_a_group.jinja",
            topic=model.population.question,
            outlooks=outlooks,
            # A small model copies whatever it is told to avoid.
            posted=[] if small else list(posted[-_MOST_SHOWN:]),
            draft=revising and revising.draft.text,
            objections=[each.text for each in revising.objections] if revising else [],
            words=_WORDS,
        )
        replicate = int(rng.integers(2**31))
        request = Request(
            messages,
            0.4 if small else 0.8,
            max_tokens=90,
            replicate=replicate,
            partial_ok=True,
            opening="We should" if small and Language.of(outlooks).english else "",
            purpose="revision" if revising else "writing",
        )
        [reply] = self.client.ask_many([request], label="Writing for a group")
        self.client.require_answers()
        text = _read(reply, outlooks)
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
        written = moderator.opening + design.rounds * (
            moderator.intake + moderator.generates + moderator.revises
        )
        votes = min(visits * moderator.attention, rates[0].sum() * written)
        ballots = min(check.panel, len(people)) * (moderator.k + check.challengers + check.write_ins)
        ballots += design.rounds * (moderator.generates + 4 * moderator.revises) * len(people)
        idea = next(filter(None, (model.truth.favourite(each.person, each.rng) for each in people)), None)
        if idea is None:
            return CostEstimate()
        one = self._proxy(model).estimate([_question(persona_of(model, 0), Statement("0", _point(idea)))])
        asking = CostEstimate.of(one.samples, (round(votes / 2), round(votes + ballots) * one.calls[1]))
        # A persona grows with every vote, and the sample has cast none.
        low, high = asking.input_tokens
        asking = replace(asking, input_tokens=(low, high + asking.calls[1] * 2 * PERSONA_WORDS))
        writing = (
            moderator.opening // 2 * (model.population.respondents is None),
            written + check.write_ins + design.rounds * moderator.revises * moderator.critics,
        )
        return CostEstimate.of([self._writing(model, 0, idea)], writing) + asking

    def _proxy(self, model: Town) -> ChatJudge | EntailmentJudge:
        if self._judge is None:
            return ChatJudge(self.client, model.scenario_data, YES_NO)
        return EntailmentJudge(self._judge, model.scenario_data)

    def _writing(self, model: Town, author: int, idea: Idea) -> Request:
        persona = persona_of(model, author)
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
    revising: Revision | None = None

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        posted = [each.text for each in (*self.model.record.statements, *excluded)]
        idea = self.voice.for_group(self.model, participants, posted, self.rng, self.revising)
        return None if idea is None else statement_of(idea)


def _point(idea: Idea) -> str:
    if not idea.text:
        raise InputError(
            "This population's statements have no words for a model to read. Leave out [[--llm]]."
        )
    return idea.text


def _language(texts: Sequence[str]) -> Language:
    """A few words cannot show that they are not English."""
    return replace(Language.of(texts), english=True)


def _read(reply: Reply, about: Sequence[str]) -> str:
    return "" if reply.missing else read_statement(reply, 2 * _WORDS, _language(about))[0]


def _keeps_its_words(model: Town, idea: Idea) -> bool:
    """A real participant's statement does, and so does a flooder's rewording."""
    truth = model.truth
    return truth.is_from_file(idea) or any(
        each.key == idea.key and each.text in idea.text for each in truth.ideas
    )


def _is_known(model: Town, person: int, statement: Statement) -> bool:
    """Whether the person really answered this statement, which leaves a proxy nothing to say."""
    known = model.population.respondents
    if known is None or not statement.id.isdecimal():
        return False
    idea = model.truth.ideas[int(statement.id)]
    return model.truth.is_from_file(idea) and bool(known.real[idea.key, person])


def _outlook(model: Town, person: int, most: int) -> str:
    """What a writer is told of one person: their words and, for a respondent, their most telling agrees."""
    texts = [answer.text for answer in persona_of(model, person).answers if answer.question != HEARD]
    known, topic = model.population.respondents, model.population.topic
    if known is None or not isinstance(topic, Catalogue):
        return " ".join(texts)
    ranked = np.argsort(-topic.keenness(model.truth.opinions[person]), kind="stable")
    agreed = ranked[(known.real[:, person] & (known.answers[:, person] == AGREE))[ranked]]
    return " ".join(
        first_words(text, 2 * _WORDS)
        for text in [*(topic.ideas[j].text for j in agreed[:most]), *texts[-most:]]
    )


def _question(persona: Persona, statement: Statement) -> ApprovalQuestion:
    others = tuple(opinion for opinion in persona.opinions if opinion.statement.text != statement.text)
    return ApprovalQuestion(replace(persona, opinions=others), statement)
