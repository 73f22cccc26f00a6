"""The torch side of the `encoder` method: a pretrained network, and a training loop that suits a CPU."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from fairslate.models.loading import load_model
from fairslate.models.training import training_steps
from fairslate.preferences.comparison import CLASSES, Preference
from fairslate.preferences.masking import FIRST, SECOND, excerpt

HYPOTHESIS = f"{FIRST} is better than {SECOND}."
MAX_WORDS = 80
MAX_TOKENS = 192
_READ_BATCH = 32
_IMPOSSIBLE = -1e4
# The output for "equal" starts as a copy of that for "none", and needs longer steps to part from it.
# The other outputs do not: longer steps there undo what the entailment model knows.
_NEW_OUTPUT_PACE = 20
# How an entailment model's outputs line up with CLASSES, given HYPOTHESIS. "Equal" starts from neutral.
_ENTAILMENT_ROWS = ("neutral", "entailment", "contradiction", "neutral")


@dataclass(frozen=True)
class Classifier:
    model: Any
    tokenizer: Any

    def encode(self, text: str) -> tuple[Any, bool]:
        """The model's input for a masked text, and whether the text had to be shortened."""
        limit, words = min(MAX_TOKENS, self.tokenizer.model_max_length), MAX_WORDS
        while True:
            part = excerpt(text, words)
            encoded = self.tokenizer(part, HYPOTHESIS, verbose=False)
            if len(encoded["input_ids"]) <= limit:
                return encoded, part != text
            if words <= 2:
                return self.tokenizer(part, HYPOTHESIS, truncation="only_first", max_length=limit), True
            words = words * 3 // 4

    def logits(self, inputs: Sequence[Any]) -> Any:
        batch = self.tokenizer.pad(list(inputs), return_tensors="pt")
        return self.model(**batch.to(self.model.device)).logits

    def predict(self, inputs: Sequence[Any], advance: Callable[[int], None]) -> np.ndarray:
        """Logits, inputs × CLASSES. Inputs of a like length go together, which spares padding."""
        order = np.argsort([len(item["input_ids"]) for item in inputs], kind="stable")
        result = np.zeros((len(inputs), len(CLASSES)))
        self.model.eval()
        with torch.inference_mode():
            for start in range(0, len(order), _READ_BATCH):
                rows = order[start : start + _READ_BATCH]
                result[rows] = self.logits([inputs[row] for row in rows]).cpu().numpy()
                advance(len(rows))
        return result

    def correct_for(self, visits: Sequence[float]) -> None:
        """Undo the lean towards classes whose rows were visited more often. One never seen is ruled out."""
        bias = _head(self.model)[1].bias
        with torch.no_grad():
            bias += bias.new_tensor([-math.log(count) if count else _IMPOSSIBLE for count in visits])


def _head(model: Any) -> tuple[str, Any]:
    return [item for item in model.named_modules() if isinstance(item[1], torch.nn.Linear)][-1]


def load_network(source: str) -> Classifier:
    return Classifier(*load_model(source, "AutoModelForSequenceClassification", trainable=True))


def load_pretrained(source: str, seed: int) -> Classifier:
    """`source` with one output for each class. An entailment model keeps what its outputs have learnt."""
    torch.manual_seed(seed)
    network = load_network(source)
    model = network.model
    known = {str(name).lower(): int(row) for row, name in model.config.id2label.items()}
    name, old = _head(model)
    head = torch.nn.Linear(old.in_features, len(CLASSES), device=model.device)
    if set(_ENTAILMENT_ROWS) <= set(known):
        rows = [known[label] for label in _ENTAILMENT_ROWS]
        head.load_state_dict({"weight": old.weight[rows], "bias": old.bias[rows]})
    model.set_submodule(name, head)
    model.config.id2label = {row: label.value for row, label in enumerate(CLASSES)}
    model.config.label2id = {label.value: row for row, label in enumerate(CLASSES)}
    return network


def train(
    network: Classifier,
    inputs: Sequence[Any],
    classes: np.ndarray,
    batches: Sequence[np.ndarray],
    rate: float,
) -> Iterator[None]:
    """Take one step for each batch, and yield after each."""
    targets = torch.as_tensor(classes, dtype=torch.long, device=network.model.device)
    absent = torch.bincount(targets, minlength=len(CLASSES)) == 0
    _freeze_lower_half(network.model)
    equal = _head(network.model)[1].weight.detach()[CLASSES.index(Preference.EQUAL)]

    def loss_of(rows: np.ndarray, step: int) -> Any:
        logits = network.logits([inputs[row] for row in rows]).masked_fill(absent, _IMPOSSIBLE)
        return torch.nn.functional.cross_entropy(logits, targets[rows])

    before = equal.clone()
    for done in training_steps(network.model, batches, loss_of, rate, len(batches) // 16):
        if done.steps:
            equal += (_NEW_OUTPUT_PACE - 1) * (equal - before)
            before = equal.clone()
            yield


def _freeze_lower_half(model: Any) -> None:
    """Freeze the embeddings and the lower half of the layers, which then need no backward pass."""
    layers = max((part for part in model.modules() if isinstance(part, torch.nn.ModuleList)), key=len)
    model.base_model.requires_grad_(False)
    model.eval()
    for layer in layers[len(layers) // 2 :]:
        layer.requires_grad_(True).train()
