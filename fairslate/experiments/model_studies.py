"""What the studies of a language model's two queries share."""

from collections.abc import Sequence
from typing import Any

from fairslate.experiments.simulated_models import SimulatedModel
from fairslate.experiments.study import Dataset, Lab
from fairslate.oracles.generative.assembly import ModelOracles, model_oracles
from fairslate.oracles.generative.settings import GenerationSettings
from fairslate.scenarios.bundled import town
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import ReadOptions

SIMULATED = (
    "No --llm was given, so the model is simulated: its writer picks among statements that were held back, "
    "and its judge is wrong one time in five. These figures say nothing about any language model."
)
_MOST_SIMULATED = 500


def datasets(lab: Lab) -> Sequence[Dataset]:
    return lab.datasets or [Dataset("Alderwick (fictional)", read_scenario(town(), ReadOptions()))]


def oracles_for(dataset: Dataset, lab: Lab, judge: str, **options: Any) -> ModelOracles:
    """The user's model or, with none, a simulated one."""
    if lab.model.llm is None:
        n = min(dataset.scenario.n, _MOST_SIMULATED)
        return SimulatedModel.of(dataset.scenario, n, seed=lab.seed).oracles(**options)
    settings = GenerationSettings(judge=judge or None, **options)
    return model_oracles(dataset.scenario, lab.model, settings, seed=lab.seed, ledger=lab.ledger)


def judge_sentence(name: str, oracles: ModelOracles) -> str:
    check = oracles.calibration
    if check.auc is None:
        return f"{name}: approval is the prediction of {oracles.judge.name}, which no real votes could check."
    worth = (
        "" if check.verdict == "trusted" else " That is no better than chance, so read nothing into approval."
    )
    return f"{name}: approval is predicted by {oracles.judge.name}, with held-out AUC {check.auc:.2f}.{worth}"
