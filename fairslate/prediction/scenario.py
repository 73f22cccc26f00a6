"""Predicted answers as a scenario, so that a slate can be chosen on them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairslate.core.questionnaire import Prediction, SurveyQuestion
from fairslate.core.scenario import Scenario
from fairslate.oracles.proxies.opinions.conversation import VOTES
from fairslate.prediction.protocol import HiddenAnswer

_SURE = 0.99  # Only a real answer is certain.


def scenario_from(trials: Sequence[HiddenAnswer], predictions: Sequence[Prediction]) -> Scenario:
    """Each choice is a statement. People's histories are real votes, and the predictions are chances."""
    rows: dict[str, dict[str, float]] = {}
    for trial, made in zip(trials, predictions, strict=True):
        case, size = trial.case, len(trial.case.question.choices)
        if case.person not in rows:
            rows[case.person] = {}
            for past in case.history:
                rows[case.person] |= _cells(past.question, np.eye(len(past.question.choices))[past.choice])
        answers = [each for each in made.votes or (made.choice,) if each is not None]
        if made.probabilities or answers:
            counted = (np.bincount(answers, minlength=size) + 1 / size) / (len(answers) + 1)
            chances = np.clip(made.probabilities or counted, 1 - _SURE, _SURE)
            rows[case.person] = _cells(case.question, chances) | rows[case.person]
    attributes = pd.DataFrame([*{t.case.person: dict(t.case.attributes) for t in trials}.values()], [*rows])
    return Scenario.from_chances(pd.DataFrame([*rows.values()], [*rows]), attributes)


def _cells(question: SurveyQuestion, chances: np.ndarray) -> dict[str, float]:
    if question.choices == VOTES:
        return {question.text: chances[0]}
    return {
        f"{question.text} [{choice}]": each for choice, each in zip(question.choices, chances, strict=True)
    }
