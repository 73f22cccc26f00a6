"""The `encoder` method: a small entailment model, fine-tuned on "Alpha is better than Beta."."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from scipy.special import softmax

from fairslate.core.errors import ModelError
from fairslate.core.progress import step, track
from fairslate.models.loading import require_extra
from fairslate.preferences.comparison import CLASSES, Examples
from fairslate.preferences.settings import MethodSettings
from fairslate.preferences.trained import Lessons, TrainedModel

if TYPE_CHECKING:
    from fairslate.preferences.finetune import Classifier

BATCH = 16
# A few hundred texts need more than two passes before the model has moved at all.
_FEWEST_STEPS = 100
_MOST_EPOCHS = 8


def _finetune() -> ModuleType:
    require_extra()
    from fairslate.preferences import finetune

    return finetune


@dataclass(frozen=True)
class Encoder:
    method: ClassVar[str] = "encoder"
    network: Classifier

    def score(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        with step("Reading the texts", len(texts)) as advance:
            inputs, shortened = zip(*map(self.network.encode, texts), strict=True)
            return softmax(self.network.predict(inputs, advance), axis=1), shortened

    def write(self, folder: Path) -> None:
        self.network.model.save_pretrained(folder)
        self.network.tokenizer.save_pretrained(folder)

    @classmethod
    def read(cls, folder: Path) -> Encoder:
        return cls(_finetune().load_network(str(folder.resolve())))


def train_encoder(examples: Examples, settings: MethodSettings) -> TrainedModel:
    lessons = Lessons.of(examples)
    finetune = _finetune()
    try:
        network = finetune.load_pretrained(settings.base_model, settings.seed)
    except ModelError as error:
        raise ModelError(f"{error.marked} [[--base-model]] takes a text encoder.") from error
    inputs = [network.encode(text)[0] for text in lessons.texts]
    lengths = np.array([len(item["input_ids"]) for item in inputs])
    epochs = settings.epochs or int(np.clip(math.ceil(_FEWEST_STEPS * BATCH / len(inputs)), 2, _MOST_EPOCHS))
    batches = plan_batches(lengths, lessons.classes, epochs, np.random.default_rng(settings.seed))
    steps = finetune.train(network, inputs, lessons.classes, batches, settings.learning_rate)
    list(track(steps, "Training the encoder", len(batches)))
    rows = np.bincount(lessons.classes, minlength=len(CLASSES))
    visits = np.bincount(lessons.classes[np.concatenate(batches)], minlength=len(CLASSES))
    network.correct_for((visits / np.maximum(rows, 1)).tolist())
    return TrainedModel(Encoder(network), examples.origin, lessons.one_sided)


def plan_batches(
    lengths: np.ndarray, classes: np.ndarray, epochs: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """The rows of every training step. Rows of a like length go together, which spares padding.

    Most texts compare nothing, and those are soon learnt. So an epoch takes all the texts that do compare,
    but only a share of the others, and the next epoch takes the next share. Every row is seen.
    """
    plain = rng.permutation(np.flatnonzero(classes == 0))
    rest = np.flatnonzero(classes != 0)
    shares = np.array_split(plain, int(np.clip(len(plain) // max(len(rest), 1), 1, epochs)))
    batches: list[np.ndarray] = []
    for epoch in range(epochs):
        rows = np.concatenate([rest, shares[epoch % len(shares)]])
        rows = rows[np.argsort(lengths[rows] + rng.uniform(0, 3, len(rows)))]
        cut = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
        batches += [cut[index] for index in rng.permutation(len(cut))]
    return batches
