"""The names of the methods, and how each is put together."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.names import unknown
from fairslate.core.questionnaire import Case, PastAnswer, Prediction, Predictor, Survey
from fairslate.models import Client
from fairslate.models.cache import Cache
from fairslate.oracles.proxies.opinions.choire import Prompting
from fairslate.oracles.proxies.opinions.hybrid import TRUST, UNSURE_BELOW, Hybrid
from fairslate.oracles.proxies.opinions.population import Commonest, PopulationModel
from fairslate.oracles.proxies.opinions.recipe import RECIPES, PromptRecipe
from fairslate.oracles.proxies.opinions.seeding import stream
from fairslate.oracles.proxies.opinions.selection import Selector
from fairslate.oracles.proxies.opinions.similarity import Similarity
from fairslate.oracles.proxies.opinions.tuned import Training, Tuned

NAMES = ("population", "commonest", "hybrid", *RECIPES, "finetuned:MODEL", "hybrid:METHOD")

# What a method may know. Only the first is the setting of the paper's prompting results.
OWN_PERSONA, OTHER_PEOPLE, TRAINED, UNKNOWN = "own persona", "others' answers", "trained on others", "custom"


@dataclass(frozen=True)
class MethodBuilder:
    """What methods are built from.

    `model` answers, and `helper` filters and ranks; both are called only by a method that needs them.
    `history` is a count or a share, as for `PopulationModel`. `changes` overrides fields of every recipe.
    """

    survey: Survey
    similarity: Similarity
    model: Callable[[], Client]
    helper: Callable[[], Client]
    seed: int = 0
    history: float = 0.2
    changes: Mapping[str, Any] = field(default_factory=dict)
    cache: Cache | None = None
    unsure_below: float = UNSURE_BELOW
    trust: float = TRUST
    practice: int = 0
    # Copies made for other seeds share this, and so share the fit.
    _fitted: list[PopulationModel] = field(default_factory=list)

    def __post_init__(self) -> None:
        replace(PromptRecipe(), **self.changes)
        if not 0 <= self.unsure_below <= 1:
            raise InputError(f"[[--unsure-below]] is a chance from 0 to 1, not {self.unsure_below}.")
        if not 1 <= self.trust < math.inf:
            raise InputError(f"[[--trust]] multiplies odds, so it must be 1 or more, not {self.trust}.")

    def build(self, method: Any) -> Predictor:
        """The predictor for a name, for an object with `predict(cases)`, or for a function of one case."""
        if not isinstance(method, str):
            return _Custom(method)
        kind, _, rest = method.partition(":")
        if method == "commonest":
            return Commonest(self.survey)
        if method == "population":
            return self._population()
        if kind == "hybrid":
            return self.hybrid(self.build(rest or "choire"))
        if kind == "finetuned" and rest:
            training = Training.read(rest)
            return Tuned(
                rest, self.selector(training.recipe() if training else RECIPES["dio-top8"]), self.cache
            )
        if method not in RECIPES:
            raise unknown("method", method, NAMES)
        return Prompting(self.selector(RECIPES[method]), self.model())

    def selector(self, recipe: PromptRecipe) -> Selector:
        recipe = replace(recipe, **self.changes)
        asks = recipe.keep == "filter" or recipe.pick == "rank"
        return Selector(recipe, self.similarity, self.helper() if asks else None, self.seed)

    def hybrid(self, model: Predictor) -> Hybrid:
        return Hybrid(
            self._population(),
            model,
            unsure_below=self.unsure_below,
            trust=self.trust,
            practice=self._practice(),
        )

    def _population(self) -> PopulationModel:
        if not self._fitted:
            self._fitted.append(PopulationModel(self.survey, history=self.history))
        return self._fitted[0]

    def _practice(self) -> list[tuple[Case, int]]:
        rng, questions = stream(self.seed, "practice"), self.survey.questions
        people = [person for person in self.survey.respondents if person.answers]
        cases = []
        for person in rng.choices(people, k=self.practice) if people else ():
            asked, *rest = rng.sample(sorted(person.answers), len(person.answers))
            shown = round(self.history * len(person.answers)) if self.history < 1 else int(self.history)
            history = tuple(PastAnswer(questions[id], person.answers[id]) for id in rest[:shown])
            cases.append(
                (
                    Case(person.id, tuple(person.attributes.items()), history, questions[asked]),
                    person.answers[asked],
                )
            )
        return cases


def training_of(method: Any) -> Training | None:
    """The record of the fine-tuned model that a method uses, if it uses one."""
    if not isinstance(method, str):
        return None
    kind, _, rest = method.partition(":")
    return (
        training_of(rest)
        if kind == "hybrid"
        else Training.read(rest)
        if kind == "finetuned" and rest
        else None
    )


def setting_of(method: Any) -> str:
    if not isinstance(method, str):
        return UNKNOWN
    if method.partition(":")[0] in ("commonest", "population", "hybrid"):
        return OTHER_PEOPLE
    return TRAINED if training_of(method) else OWN_PERSONA


class _Custom:
    """A user's method, which may answer with a Prediction, a choice's position or text, or None."""

    def __init__(self, method: Any) -> None:
        if not (isinstance(method, Predictor) or callable(method)):
            raise InputError(
                f"A method is a name, a function of a case, or has predict(cases); {method!r} is none."
            )
        self._method = method

    def predict(self, cases: Sequence[Case]) -> list[Prediction]:
        method = self._method
        answers = list(method.predict(cases) if isinstance(method, Predictor) else map(method, cases))
        if len(answers) != len(cases):
            raise InputError(
                f"The method gave {len(answers)} answers for {len(cases)} cases. It must give one each."
            )
        return [_check_answer(case, answer) for case, answer in zip(cases, answers, strict=True)]


def _check_answer(case: Case, answer: Any) -> Prediction:
    choices = case.question.choices
    if isinstance(answer, str) and answer in choices:
        answer = choices.index(answer)
    prediction = answer if isinstance(answer, Prediction) else Prediction(answer)
    choice, chances = prediction.choice, prediction.probabilities
    if choice is not None and not (isinstance(choice, Integral) and 0 <= choice < len(choices)):
        raise InputError(
            f"The method answered {choice!r} to {case.question.id}, whose choices are {list(choices)}."
        )
    if chances is not None and not (len(chances) == len(choices) and abs(sum(chances) - 1) < 1e-3):
        raise InputError(
            f"The method's probabilities for {case.question.id} must be one a choice, adding up to 1."
        )
    return replace(prediction, choice=None if choice is None else int(choice))
