"""`population`, with a model's opinion added wherever it is unsure."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fairslate.core.questionnaire import Case, Prediction, Predictor
from fairslate.models import CostEstimate
from fairslate.oracles.proxies.opinions.logit import conditional_logit
from fairslate.oracles.proxies.opinions.population import PopulationModel

UNSURE_BELOW = 0.5
TRUST = 2.0


class Hybrid:
    """Asks `model` only where the best choice has a chance under `unsure_below`.

    A unanimous answer from the model multiplies that choice's odds by `trust`. Given `practice`, cases
    with their true answers, the trust is learnt instead: for each person, from people outside their fold.
    """

    def __init__(
        self,
        population: PopulationModel,
        model: Predictor,
        *,
        unsure_below: float = UNSURE_BELOW,
        trust: float = TRUST,
        practice: Sequence[tuple[Case, int]] = (),
    ) -> None:
        self._population, self._model = population, model
        self._unsure_below, self._trust, self._practice = unsure_below, trust, practice
        self._learnt: dict[int, float] = {}

    def predict(self, cases: Sequence[Case]) -> list[Prediction]:
        predictions = self._population.predict(cases)
        unsure = self._unsure(predictions)
        answers = self._model.predict([cases[i] for i in unsure]) if unsure else []
        for i, answer in zip(unsure, answers, strict=True):
            predictions[i] = self._combined(cases[i], predictions[i], answer)
        return predictions

    def estimate(self, cases: Sequence[Case]) -> CostEstimate:
        asked = [cases[i] for i in self._unsure(self._population.predict(cases))]
        estimate = getattr(self._model, "estimate", None)
        return (
            estimate(asked + [case for case, _ in self._practice]) if estimate and asked else CostEstimate()
        )

    def _unsure(self, predictions: Sequence[Prediction]) -> list[int]:
        return [i for i, p in enumerate(predictions) if max(p.probabilities or ()) < self._unsure_below]

    def _combined(self, case: Case, prior: Prediction, answer: Prediction) -> Prediction:
        weight = self._log_trust(self._population.fold(case.person))
        odds = np.array(prior.probabilities) * np.exp(weight * _support(case, answer))
        best = int(odds.argmax())
        said = (
            "gave no answer" if answer.choice is None else f"chose “{case.question.choices[answer.choice]}”"
        )
        explanation = (
            answer.explanation
            if best == answer.choice
            else f"The model {said}, but other people's answers weigh more."
        )
        if answer.choice is None:
            explanation = f"The model {said}. {prior.explanation}"
        votes = answer.votes or (answer.choice,)
        chances = tuple((odds / odds.sum()).tolist())
        return replace(answer, choice=best, explanation=explanation, probabilities=chances, votes=votes)

    @cached_property
    def _practice_answers(self) -> Sequence[Prediction]:
        return self._model.predict([case for case, _ in self._practice])

    def _log_trust(self, fold: int) -> float:
        if fold not in self._learnt:
            self._learnt[fold] = self._learn(fold)
        return self._learnt[fold]

    def _learn(self, fold: int) -> float:
        outside = [
            i for i, (case, _) in enumerate(self._practice) if self._population.fold(case.person) != fold
        ]
        if not outside:
            return math.log(self._trust)
        cases = [self._practice[i][0] for i in outside]
        priors = self._population.predict_without(fold, cases)
        evidence = np.column_stack(
            [
                np.log(np.concatenate([prior.probabilities or () for prior in priors]) + 1e-12),
                np.concatenate([_support(self._practice[i][0], self._practice_answers[i]) for i in outside]),
            ]
        )
        sizes = np.array([len(case.question.choices) for case in cases])
        truth = np.array([self._practice[i][1] for i in outside])
        weights = conditional_logit(evidence, sizes, truth, np.array([1.0, math.log(self._trust)]))
        return float(max(weights[1], 0) / max(weights[0], 0.5))


def _support(case: Case, answer: Prediction) -> np.ndarray:
    """The share of the model's attempts that gave each choice."""
    votes = answer.votes or (answer.choice,)
    return np.array([votes.count(choice) / len(votes) for choice in range(len(case.question.choices))])
