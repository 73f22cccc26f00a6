"""A population with known opinions, and stand-ins for a writer and a judge, to test the method at any size.

People are drawn from the vote model of a real conversation. Some of its statements are held back: they
are what the writer can write. Nothing here says how well a real model writes or judges.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fairslate.core.arrays import Flags, Floats, Group
from fairslate.core.errors import InputError
from fairslate.core.ids import NumberedIds
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, DISAGREE, Votes
from fairslate.models import ModelSettings
from fairslate.oracles.generative.assembly import ModelOracles, model_oracles
from fairslate.oracles.generative.drafts import Draft
from fairslate.oracles.generative.settings import GenerationSettings
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.proxies.votes.factorisation import logistic
from fairslate.oracles.proxies.votes.pools import PLATITUDE_PENALTY, model_of

_FEWEST_STATEMENTS = 9
_PEOPLE_IN_A_PROMPT = 20
_NEAR_BEST = 3


@dataclass(eq=False)
class SimulatedModel:
    """Both writer and proxy. `calls` counts as a real model's would: a draft or an approval each.

    The writer picks one of the three held-back statements that best suit the 20 people it sees. It ignores
    exclusions until it is shown a rejected draft. The judge gives the wrong answer at the rate `error`.
    """

    scenario: Scenario
    texts: Sequence[str]
    held_back: Sequence[int]
    people: Floats
    statements: Floats
    error: float
    seed: int
    calls: int = 0
    _answers: dict[int, Flags] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        source: Scenario,
        n: int,
        *,
        held_back: float = 1 / 3,
        error: float = 0.2,
        votes_each: int = 40,
        seed: int = 0,
    ) -> "SimulatedModel":
        columns = list({each.text: j for j, each in enumerate(source.statements) if each.text}.values())
        model = model_of(source) if len(columns) >= _FEWEST_STATEMENTS else None
        if model is None:
            raise InputError(
                f"Simulating a model needs votes on {_FEWEST_STATEMENTS} or more texts. Add [[--llm]]."
            )
        rng = np.random.default_rng([seed, 3])
        people = model.participants[rng.integers(source.n, size=n)].draw(rng)
        order = rng.permutation(len(columns))
        hidden, shown = np.split(order, [round(held_back * len(columns))])
        texts = [source.statements[j].text for j in columns]
        existing = tuple(Statement(source.statements[columns[j]].id, texts[j]) for j in np.sort(shown))
        world = cls(source, texts, hidden.tolist(), people, model.statements.mean[columns], error, seed)
        voters = [
            np.flatnonzero(rng.random(n) < votes_each / max(len(shown), 1.5 * votes_each)) for _ in shown
        ]
        values = [
            np.where(world._approves(j)[who], AGREE, DISAGREE)
            for j, who in zip(np.sort(shown), voters, strict=True)
        ]
        places = np.repeat(np.arange(len(shown)), [len(who) for who in voters])
        votes = Votes.of(n, len(shown), np.concatenate(voters), places, np.concatenate(values))
        world.scenario = Scenario(NumberedIds(n), existing, votes=votes)
        return world

    def oracles(self, **options: object) -> ModelOracles:
        settings = GenerationSettings(proxy=self, ask_unseen=0, **options)  # type: ignore[arg-type]
        return model_oracles(self.scenario, ModelSettings(), settings, seed=self.seed, writer=self)

    def true_chances(self, text: str) -> Floats:
        return logistic(self.people @ self.statements[self.texts.index(text)])

    def true_value(self, slate: Slate) -> float:
        """People's mean true chance of agreeing with their own seat, less the platitude penalty."""
        chances = [self.true_chances(statement.text) for statement in slate.seats]
        values = [
            (p[group] - PLATITUDE_PENALTY * p.mean()).sum()
            for p, group in zip(chances, slate.groups(), strict=True)
        ]
        return float(sum(values)) / len(self.people)

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        self.calls += len(questions)
        answers = {
            text: self._answer(self.texts.index(text)) for text in {each.statement.text for each in questions}
        }
        return np.array(
            [0.95 if answers[q.statement.text][int(q.persona.participant)] else 0.05 for q in questions]
        )

    def write(
        self, parts: Sequence[Group], avoid: Sequence[str] = (), rejected: Sequence[str] = ()
    ) -> list[Draft]:
        self.calls += len(parts)
        barred = {*avoid, *rejected} if rejected else set()
        free = [j for j in self.held_back if self.texts[j] not in barred]
        shares = logistic(self.people[:2000] @ self.statements[free].T).mean(axis=0)
        rng, drafts = np.random.default_rng([self.seed, self.calls]), []
        for part in parts if free else ():
            liking = logistic(self.people[part[:_PEOPLE_IN_A_PROMPT]] @ self.statements[free].T).mean(axis=0)
            best = np.argsort(PLATITUDE_PENALTY * shares - liking)[:_NEAR_BEST]
            drafts.append(Draft(self.texts[free[rng.choice(best)]]))
        return drafts

    def write_slate(self, group: Group, k: int) -> list[Draft]:
        return self.write([group] * k)

    def _approves(self, column: int) -> Flags:
        draws = np.random.default_rng([self.seed, 4, column]).random(len(self.people))
        return draws < logistic(self.people @ self.statements[column])

    def _answer(self, column: int) -> Flags:
        if column not in self._answers:
            wrong = np.random.default_rng([self.seed, 5, column]).random(len(self.people)) < self.error
            self._answers[column] = self._approves(column) ^ wrong
        return self._answers[column]
