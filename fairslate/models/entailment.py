"""An entailment model as a backend: a request is a premise and a hypothesis, and is cached and counted."""

import importlib.util
import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from fairslate.core import progress
from fairslate.core.arrays import Floats
from fairslate.core.errors import InputError, ModelError
from fairslate.core.text import one_line
from fairslate.models.deberta import Deberta, is_deberta_v3
from fairslate.models.hub import ModelFiles
from fairslate.models.loading import load_model, similar_lengths
from fairslate.models.request import Completion, Request, prompt_tokens

LOCAL_JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_JUDGE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
LABELS = ("entailment", "neutral", "contradiction")
_MOST_TOKENS = 512
_FILES = ModelFiles(
    "judge",
    "[[--judge]] entailment:",
    ("model.safetensors",),
    ("config.json",),
    ", or go without a judge: in `themes`, that is [[--judge none]]",
)

#: From premises and hypotheses, each pair's logits and its length in tokens.
Classify = Callable[[list[str], list[str]], list[tuple[Floats, int]]]


class EntailmentModel:
    """DeBERTa-v3 runs through ONNX. Any other model, and any on an NVIDIA card, runs through torch."""

    in_process = True

    def __init__(self, model: str) -> None:
        self.name = model
        self.identity = f"entailment:{model}"

    @property
    def revision(self) -> str:
        return _FILES.revision(self.name)

    def load(self) -> None:
        """Download and load the model now, and not at its first use."""
        _ = self._loaded

    def batches(self, requests: Sequence[Request]) -> Iterator[list[int]]:
        return similar_lengths([prompt_tokens(request) for request in requests], 2200, 32)

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        classify, labels = self._loaded
        premises, hypotheses = ([request.messages[side].content for request in requests] for side in (0, 1))
        return [
            Completion(
                labels[int(np.argmax(logits))],
                "stop",
                tuple(zip(labels, softmax(logits.astype(float)).tolist(), strict=True)),
                tokens,
            )
            for logits, tokens in classify(premises, hypotheses)
        ]

    @cached_property
    def _loaded(self) -> tuple[Classify, list[str]]:
        folder, weights = _FILES.find(self.name)
        try:
            config = json.loads((folder / "config.json").read_bytes())
            labels = self._labels(config.get("id2label", {}))
            has_card = importlib.util.find_spec("torch") and shutil.which("nvidia-smi")
            if has_card or not (is_deberta_v3(config) and (folder / "tokenizer.json").is_file()):
                return _through_torch(self.name), labels
            with progress.step(f"Loading {self.name}"):
                return _through_onnx(folder / weights), labels
        except (InputError, ModelError):
            raise
        except Exception as error:  # None of the libraries has an error class of its own.
            raise ModelError(
                f"The judge {self.name} could not be loaded ({one_line(str(error), 200)})."
            ) from error

    def _labels(self, names: Mapping[str, str]) -> list[str]:
        labels = [names[key].lower().replace("not_entailment", "neutral") for key in sorted(names, key=int)]
        if "entailment" not in labels or not set(labels) <= set(LABELS):
            raise InputError(
                f"{self.name} is not an entailment model: its labels are {', '.join(labels[:5]) or 'none'}."
            )
        return labels


@lru_cache(1)  # A run and its report ask the same judge.
def _through_onnx(weights: Path) -> Classify:
    from joblib import cpu_count
    from tokenizers import Tokenizer

    config = json.loads(weights.with_name("config.json").read_bytes())
    tokenizer, model = Tokenizer.from_file(str(weights.with_name("tokenizer.json"))), Deberta(weights, config)
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)

    def one(premise: str, hypothesis: str) -> tuple[Floats, int]:
        ids = tokenizer.encode(premise, hypothesis).ids
        return model(ids), len(ids)

    def classify(premises: list[str], hypotheses: list[str]) -> list[tuple[Floats, int]]:
        with ThreadPoolExecutor(cpu_count()) as threads:
            return list(threads.map(one, premises, hypotheses))

    return classify


def _through_torch(name: str) -> Classify:
    model, tokenizer = load_model(name, "AutoModelForSequenceClassification")
    import torch

    def classify(premises: list[str], hypotheses: list[str]) -> list[tuple[Floats, int]]:
        inputs = tokenizer(
            premises, hypotheses, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            logits = model(**inputs.to(model.device)).logits.float().cpu().numpy()
        return list(zip(logits, inputs["attention_mask"].sum(1).tolist(), strict=True))

    return classify
