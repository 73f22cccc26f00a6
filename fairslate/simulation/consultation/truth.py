"""What everyone really thinks, which the simulation knows and the moderator never sees."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import expit, logit

from fairslate.core.arrays import Flags, Floats, Group
from fairslate.core.votes import AGREE, PASS
from fairslate.scenarios.synthetic.population import Catalogue, Idea, Population

#: Someone whose opinions belie their view of an outside idea holds that view by this slim margin.
_SLIM = 0.05


class Truth:
    """Current opinions, the idea behind each posted statement, and who approves it now."""

    def __init__(self, population: Population, seed: int) -> None:
        self.population = population
        self.opinions = population.opinions
        self.ideas: list[Idea] = []
        self.said: set[int] = set()
        self._seed = seed
        self._quirks: dict[int, Floats] = {}
        self._rates: dict[str, tuple[Floats, Floats]] = {}
        self._approvals = np.zeros((16, population.n), dtype=bool)

    @property
    def approvals(self) -> Flags:
        """Statements × people."""
        return self._approvals[: len(self.ideas)]

    def add(self, idea: Idea) -> None:
        if len(self.ideas) == len(self._approvals):
            self._approvals = np.vstack([self._approvals, np.zeros_like(self._approvals)])
        self._approvals[len(self.ideas)] = self._approvers(idea)
        self.ideas.append(idea)
        self.said.add(idea.key)
        self._rates.clear()

    def approves(self, person: int, number: int) -> bool:
        return self._approvals.item(number, person)

    def appeal(self, idea: Idea, people: Group | slice = slice(None)) -> Floats:
        """How much these people like an idea now, quirks aside. Above 0 is approval."""
        if idea.offsets is not None:
            return self.opinions[people] @ idea.slope + idea.offsets[people]
        return self.population.topic.appeal(idea, self.opinions[people])

    def is_from_file(self, idea: Idea) -> bool:
        """Whether it is a statement of the respondents' own conversation."""
        return self.population.respondents is not None and idea.offsets is None

    def passes(self, person: int, number: int) -> bool:
        """Whether a respondent who does not approve a statement would pass on it."""
        known, idea = self.population.respondents, self.ideas[number]
        return known is not None and self.is_from_file(idea) and known.answers[idea.key, person] == PASS

    def draft(
        self,
        person: int,
        rng: np.random.Generator,
        opinion: Floats | None = None,
        said: Collection[int] | None = None,
    ) -> Idea | None:
        """An idea that a person could post. A respondent must agree with it, and it is never held back."""
        said = self.said if said is None else said
        if (known := self.population.respondents) is not None:
            said = {*said, *known.held_back, *np.flatnonzero(known.answers[:, person] != AGREE).tolist()}
        return self.population.topic.draft(self.opinions[person] if opinion is None else opinion, said, rng)

    def favourite(self, person: int, rng: np.random.Generator) -> Idea | None:
        """Of the ideas not yet posted, one that a person approves and that most sets them apart."""
        topic, opinion, known = self.population.topic, self.opinions[person], self.population.respondents
        if not isinstance(topic, Catalogue):
            return topic.draft(opinion, self.said, rng)
        liked = (
            topic.weights @ opinion + topic.biases > 0 if known is None else known.answers[:, person] == AGREE
        )
        ranked = np.argsort(-topic.keenness(opinion), kind="stable").tolist()
        return next((topic.ideas[j] for j in ranked if liked[j] and j not in self.said), None)

    def idea_approved_by(
        self, approvers: Flags, text: str, rng: np.random.Generator, opinions: Floats | None = None
    ) -> Idea:
        """An idea from outside the topic, which exactly these people approve now, or at `opinions`.

        A line fitted from opinions to approval says how that changes as people move.
        """
        opinions = self.opinions if opinions is None else opinions
        centred = opinions - opinions.mean(axis=0)
        spread = centred.T @ centred
        ridge = (1e-3 * np.trace(spread) + 1e-9) * np.eye(len(spread))
        slope = np.linalg.solve(spread + ridge, centred.T @ approvers)
        fitted = centred @ slope + approvers.mean() - 0.5
        margins = np.where(approvers, np.maximum(fitted, _SLIM), np.minimum(fitted, -_SLIM))
        place = opinions[approvers if approvers.any() else slice(None)].mean(axis=0)
        return Idea(
            int(rng.integers(2**40, 2**62)), text, place, slope=slope, offsets=margins - opinions @ slope
        )

    def approval_rates(self, camp: str) -> tuple[Floats, Floats]:
        """The share that approves each statement, inside a camp and outside it."""
        if camp not in self._rates:
            members = self.population.members(camp)
            inside, everyone = self.approvals[:, members].sum(axis=1), self.approvals.sum(axis=1)
            size = int(members.sum())
            self._rates[camp] = inside / max(size, 1), (everyone - inside) / max(len(members) - size, 1)
        return self._rates[camp]

    def chances(self, numbers: Sequence[int]) -> Floats:
        """Statements × people: the chance of approving that follows from someone's opinions, quirks aside."""
        fuzz = self.population.fuzz
        appeal = np.reshape([self.appeal(self.ideas[j]) for j in numbers], (-1, self.population.n))
        sure = np.array([not fuzz or self.ideas[j].offsets is not None for j in numbers], bool)
        return np.where(sure[:, None], appeal > 0, expit(appeal / (fuzz or 1)))

    def move(self, opinions: Floats) -> None:
        """Take new opinions, and with them new approvals."""
        if opinions is not self.opinions:
            self.opinions = opinions
            self._rates.clear()
            for row, idea in enumerate(self.ideas):
                self._approvals[row] = self._approvers(idea)

    def _approvers(self, idea: Idea) -> Flags:
        appeal = self.appeal(idea)
        if not self.population.fuzz or idea.offsets is not None:
            return appeal > 0
        if idea.key not in self._quirks:
            self._quirks[idea.key] = self._draw_quirks(idea).astype(np.float32)
        return appeal + self._quirks[idea.key] > 0

    def _draw_quirks(self, idea: Idea) -> Floats:
        """Seeded by the idea, so that it has the same supporters whenever and by whomever it is posted."""
        population, rng = self.population, np.random.default_rng([self._seed, idea.key])
        if population.respondents is None:
            return rng.logistic(0, population.fuzz, population.n)
        # A respondent's quirk is drawn from among those that explain their answer.
        start = population.topic.appeal(idea, population.opinions)
        agrees = population.respondents.answers[idea.key] == AGREE
        side = np.where(agrees, 1, -1)
        quirks = -side * logit(rng.uniform(1e-9, 1, population.n) * expit(side * start / population.fuzz))
        return population.fuzz * quirks + side * 1e-4
