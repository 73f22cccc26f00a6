"""Loading a pretrained model into this process, tuned for the device at hand."""

from __future__ import annotations

import importlib.util
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fairslate.core.errors import InputError, ModelError
from fairslate.core.progress import step

INSTALL = 'pip install ".[local]"'


def require_extra() -> None:
    if not all(importlib.util.find_spec(name) for name in ("torch", "transformers")):
        raise InputError(
            f"Local models need torch and transformers. In fairslate's folder, run: {INSTALL} "
            "(or make demo-local, which installs them too)."
        )


@contextmanager
def loading(name: str) -> Iterator[Any]:
    """Yield the transformers package, and explain a model that will not load."""
    require_extra()
    with step(f"Loading {name} (downloaded on first use)"):
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            yield transformers
        except Exception as error:
            cause = " ".join(str(error).split())[:200]
            raise ModelError(
                f"The local model {name} could not be loaded ({cause}). Check its name, or give the "
                "folder that holds it. Its weights must be safetensors, and the first use of a name needs "
                "a connection to Hugging Face."
            ) from error


def load_model(name: str, kind: str, *, trainable: bool = False) -> tuple[Any, Any]:
    """A model and its tokenizer. `kind` is "writer", or the name of one of transformers' Auto classes.

    Weights come from safetensors only, so that loading a model never runs its author's code.
    """
    with loading(name) as transformers:
        import torch

        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if kind == "writer":
            kind = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
        model = getattr(transformers, kind).from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype="auto"
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if trainable:
        return model.float().to("cuda" if torch.cuda.is_available() else "cpu").eval(), tokenizer
    return _on_best_device(model), tokenizer


def _on_best_device(model: Any) -> Any:
    """On a GPU where there is one. On a CPU, in 8-bit integers if the model is large enough to gain."""
    import torch

    model.eval().requires_grad_(False)
    if torch.cuda.is_available():
        return model.to("cuda", torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32)
    if torch.backends.mps.is_available():
        return model.to("mps")
    from fairslate.models.int8 import quantise

    return quantise(model).float()


def similar_lengths(lengths: Sequence[int], most_tokens: int, most_rows: int) -> Iterator[list[int]]:
    """Batches with little padding. Leaving out the first few batches leaves the others as they were."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) == most_rows or (len(batch) + 1) * lengths[position] > most_tokens):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch
