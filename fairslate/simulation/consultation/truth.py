"""What everyone really thinks, which the simulation knows and the moderator never sees."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from fairslate.core.arrays import Flags, Floats, Group
from fairslate.scenarios.synthetic.population import Idea, Population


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
        if idea.approvers is not None:
            return np.where(idea.approvers[people], np.inf, -np.inf)
        return self.population.topic.appeal(idea, self.opinions[people])

    def idea_approved_by(self, approvers: Flags, text: str, rng: np.random.Generator) -> Idea:
        """An idea from outside the topic, placed among its approvers."""
        place = self.opinions[approvers if approvers.any() else slice(None)].mean(axis=0)
        return Idea(int(rng.integers(2**40, 2**62)), text, place, approvers=approvers)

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
        return expit(appeal / fuzz) if fuzz else (appeal > 0).astype(float)

    def move(self, opinions: Floats) -> None:
        """Take new opinions, and with them new approvals."""
        if opinions is not self.opinions:
            self.opinions = opinions
            self._rates.clear()
            for row, idea in enumerate(self.ideas):
                self._approvals[row] = self._approvers(idea)

    def _approvers(self, idea: Idea) -> Flags:
        appeal = self.appeal(idea)
        if not self.population.fuzz:
            return appeal > 0
        if idea.key not in self._quirks:
            # Seeded by the idea, so that it has the same supporters whenever and by whomever it is posted.
            rng = np.random.default_rng([self._seed, idea.key])
            self._quirks[idea.key] = rng.logistic(0, self.population.fuzz, len(appeal)).astype(np.float32)
        return appeal + self._quirks[idea.key] > 0
