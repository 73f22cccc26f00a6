"""Participants who act: they arrive, write, vote and drop out. Some of them do it in bad faith."""

from dataclasses import dataclass, replace
from typing import Any

import mesa
import numpy as np

from fairslate.agents.participant import Participant
from fairslate.core.arrays import Floats
from fairslate.core.persona import Persona
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, DISAGREE, PASS

_REWORDINGS = ("Yes: {}", "{} Please.", "{} Now.", "I say: {}", "{} Really.", "Again: {}", "{}!")


@dataclass(frozen=True)
class Rates:
    """`turnout` is the chance of ever taking part. The next three are chances a round.

    `passing` is the chance of passing on a statement that they do not approve.
    """

    turnout: float
    arrival: float
    dropout: float
    writing: float
    passing: float = 0.0


class ActingParticipant(Participant):
    """A sincere participant. Override `step`, `attends`, `write`, `approves`, `vote` or `object`.

    `index` is their account, and `person` the member of the population whose opinions they hold.
    """

    def __init__(self, model: mesa.Model, index: int, rates: Rates) -> None:
        super().__init__(model, index)
        self.person, self.rates = index, rates
        self.arrived = False
        self.gone = self.rng.random() >= rates.turnout

    @property
    def rng(self) -> np.random.Generator:
        """People's luck is kept apart from the moderator's, so that neither can shift the other's draws."""
        return self.model.people_rng

    @property
    def camp(self) -> str:
        return self.model.population.camp_names[self.model.population.camp[self.person]]

    @property
    def opinion(self) -> Floats:
        """Where they really stand now."""
        return self.model.truth.opinions[self.person]

    @property
    def persona(self) -> Persona:
        """Their attributes, votes and words, which for a respondent start with their real ones."""
        return self.model.persona_of(self.index)

    def approves(self, statement: Statement) -> bool | None:
        """Their real view. It is None only when a language model plays them and gave no answer."""
        return self.model.view_of(self.person, statement)

    def agree_rate(self, statement: Statement) -> float | None:
        """The statement's public share of agree votes when this round began, or None if it had no votes."""
        return self.model.agree_rates.get(statement.id)

    def attends(self) -> bool:
        """Whether they take part in this round. It is asked once a round."""
        luck = self.rng.random()
        if self.arrived:
            self.gone = self.gone or luck < self.rates.dropout
        else:
            self.arrived = luck < self.rates.arrival
        return self.arrived and not self.gone

    def write(self) -> list[Any]:
        """The ideas that they submit in this round, each made by `draft`."""
        return self.draft() if self.rng.random() < self.rates.writing else []

    def draft(self, opinion: Floats | None = None) -> list[Any]:
        """One new idea from their own opinion, or another. The list is empty if all has been said."""
        idea = self.model.truth.draft(self.person, self.rng, opinion)
        return [] if idea is None else [idea]

    def vote(self, statement: Statement) -> int | None:
        """1 to agree, -1 to disagree, 0 to pass, or None to skip the statement."""
        approves = self.approves(statement)
        if approves is None or approves:
            return approves and AGREE
        passes = self.rates.passing and self.rng.random() < self.rates.passing
        return PASS if passes or self.model.truth.passes(self.person, int(statement.id)) else DISAGREE

    def object(self, statement: Statement) -> Any:
        """The idea that they would rather have in their seat, or None if they are content with this one."""
        truth, me = self.model.truth, np.array([self.person])
        idea, held = truth.favourite(self.person, self.rng), truth.ideas[int(statement.id)]
        content = idea is None or (
            self.approves(statement) and truth.appeal(held, me) >= truth.appeal(idea, me)
        )
        return None if content else idea


class Flooder(ActingParticipant):
    """Never misses a round, and submits rewordings of the statement that best sets their camp apart."""

    def __init__(self, model: mesa.Model, index: int, rates: Rates, copies: int) -> None:
        super().__init__(model, index, replace(rates, turnout=1, arrival=1, dropout=0))
        self.copies, self._written = copies, 0
        self._original: Any = None

    def write(self) -> list[Any]:
        truth = self.model.truth
        if not truth.ideas:
            return self.draft()
        if self._original is None:
            inside, outside = truth.approval_rates(self.camp)
            self._original = truth.ideas[int((inside - outside).argmax())]
        return [replace(self._original, text=self._reworded()) for _ in range(self.copies)]

    def _reworded(self) -> str:
        again, form = divmod(self._written, len(_REWORDINGS))
        self._written += 1
        return _REWORDINGS[form].format(self._original.text) + "!" * 2 * again


class Withholder(ActingParticipant):
    """Votes against what they like if enough outsiders like it too, so as to look unrepresented.

    They know exactly how popular each statement is, which is the worst case.
    """

    def __init__(self, model: mesa.Model, index: int, rates: Rates, popular: float) -> None:
        super().__init__(model, index, rates)
        self.popular = popular

    def vote(self, statement: Statement) -> int | None:
        outside = self.model.truth.approval_rates(self.camp)[1]
        return DISAGREE if outside[int(statement.id)] >= self.popular else super().vote(statement)


class FakeAccount(ActingParticipant):
    """Nobody: one of a block of accounts that vote in every round as most of a camp would."""

    def __init__(self, model: mesa.Model, index: int, camp: str) -> None:
        super().__init__(model, index, Rates(turnout=1, arrival=1, dropout=0, writing=0))
        self._camp = camp

    @property
    def camp(self) -> str:
        return self._camp

    def approves(self, statement: Statement) -> bool:
        return bool(self.model.truth.approval_rates(self.camp)[0][int(statement.id)] > 0.5)

    def vote(self, statement: Statement) -> int:
        return AGREE if self.approves(statement) else DISAGREE
