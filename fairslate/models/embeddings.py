"""Texts as vectors of their meaning: through ONNX where a model has such a file, and otherwise torch."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from fairslate.core import progress
from fairslate.core.arrays import Floats
from fairslate.core.errors import InputError, ModelError
from fairslate.core.text import one_line, printable
from fairslate.models.embeddings_cache import VectorCache
from fairslate.models.hub import ModelFiles, digest_of
from fairslate.models.loading import load_model

#: The models that have a short name.
NAMED = {
    "small": "Xenova/all-MiniLM-L6-v2",
    "local": "Xenova/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
#: A text is read up to this many tokens, or about 200 words.
MOST_TOKENS = 256
_POOLING = "1_Pooling/config.json"
_FILES = ModelFiles(
    "embeddings",
    "[[--embeddings]]",
    ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors"),
    (_POOLING, "config.json", "tokenizer_config.json", "special_tokens_map.json"),
    ", or use [[--embeddings none]] to go by the words alone",
    needs_torch=True,
)
_CHUNK, _TORCH_BATCH = 512, 32

Encode = Callable[[list[str]], Floats]
#: The ways from the vectors of a text's tokens to one for the text.
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(axis=0),
    "weightedmean": lambda states: np.average(states, axis=0, weights=np.arange(len(states)) + 1),
    "mean": lambda states: states.mean(axis=0),
}


class Embedder:
    """Call it with texts for a row of unit length each. `name` is in `NAMED`, a Hub name or a folder.

    The model is loaded, or downloaded, when first needed. Vectors are kept in the user's cache folder,
    unless `cache` is False.
    """

    def __init__(self, name: str | os.PathLike[str] = "small", *, cache: bool = True) -> None:
        if not isinstance(name, str | os.PathLike) or not os.fspath(name).strip():
            raise InputError(
                f"[[--embeddings]] takes small, multilingual, or a model's name or folder, not {name!r}."
            )
        self.name = NAMED.get(os.fspath(name), os.fspath(name))
        self._cache = cache
        self._known: dict[str, Floats] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Embedder, (self.name,), {"_cache": self._cache}

    def __call__(self, texts: Sequence[str]) -> Floats:
        if not len(texts):
            return np.zeros((0, self([""]).shape[1]), np.float32)
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._learn(sorted(new, key=len))
        return np.array([self._known[text] for text in texts], np.float32)

    @property
    def revision(self) -> str:
        return _FILES.revision(self.name)

    @property
    def is_downloaded(self) -> bool:
        return _FILES.downloaded(self.name) is not None

    def _learn(self, texts: list[str]) -> None:
        with VectorCache(self._identity, on_disk=self._cache) as cache:
            self._known.update(cache.get(texts))
            if not (new := [text for text in texts if text not in self._known]):
                return
            with progress.step("Embedding the texts", len(new)) as advance:
                for chunk in _chunks(new, _CHUNK):
                    vectors = self._encode([printable(text[: 16 * MOST_TOKENS]) for text in chunk])
                    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
                    # Rounded as the cache rounds them, so that a second run gives the same result.
                    found = dict(zip(chunk, vectors.astype(np.float16), strict=True))
                    cache.put(found)
                    self._known.update(found)
                    advance(len(chunk))

    @cached_property
    def _files(self) -> tuple[Path, str]:
        return _FILES.find(self.name)

    @cached_property
    def _identity(self) -> str:
        pooling = _pooling_of(self._files[0])
        return digest_of(Path(*self._files)) + ("" if pooling == "mean" else pooling)

    @cached_property
    def _encode(self) -> Encode:
        folder, weights = self._files
        if not weights.endswith(".onnx"):
            return torch_encoder(str(folder), _pooling_of(folder))
        try:
            encode = _onnx_encoder(folder / weights, folder / "tokenizer.json", _pooling_of(folder))
            encode(["a test"])
        except Exception as error:  # Neither library has an error class of its own.
            raise ModelError(
                f"The embeddings {self.name} could not be loaded ({one_line(str(error), 200)}). "
                "They need a text encoder in ONNX format, and its tokenizer.json."
            ) from error
        return encode


def _chunks(texts: list[str], size: int) -> Iterator[list[str]]:
    return (texts[start : start + size] for start in range(0, len(texts), size))


def _pooling_of(folder: Path) -> str:
    """The key in `_POOLINGS` that the model's makers chose. sentence-transformers has written it two ways."""
    path = folder / _POOLING
    config = json.loads(path.read_bytes()) if path.is_file() else {}
    flagged = (
        name for name in _POOLINGS for key in config if key.startswith(f"pooling_mode_{name}") and config[key]
    )
    pooling = config.get("pooling_mode") or next(flagged, "mean")
    if pooling not in list(_POOLINGS):
        raise InputError(
            f"The embeddings in {folder} pool by {pooling!r}, and only {', '.join(_POOLINGS)} are known."
        )
    return pooling


def _onnx_encoder(weights: Path, vocabulary: Path, pooling: str) -> Encode:
    import onnxruntime
    from joblib import cpu_count
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(str(weights), settings, ["CPUExecutionProvider"])
    inputs, output = [each.name for each in session.get_inputs()], session.get_outputs()[0].name

    # One text at a time: an 8-bit model scales a whole batch together, so its texts would sway each other.
    def one(text: str) -> Floats:
        ids = np.array([tokenizer.encode(text).ids or [0]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = np.atleast_2d(session.run([output], {name: given[name] for name in inputs})[0][0])
        return _POOLINGS[pooling](states).copy()

    def encode(texts: list[str]) -> Floats:
        with ThreadPoolExecutor(cpu_count()) as threads:
            return np.array(list(threads.map(one, texts)), np.float32)

    return encode


def torch_encoder(source: str, pooling: str = "mean") -> Encode:
    """A function from texts to vectors of any length, for a model in safetensors."""
    model, tokenizer = load_model(source, "AutoModel", trainable=True)
    import torch

    def some(texts: list[str]) -> Floats:
        batch = tokenizer(texts, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            states = model(**batch.to(model.device)).last_hidden_state.cpu().numpy()
        real = batch["attention_mask"].bool().cpu().numpy()
        return np.array([_POOLINGS[pooling](each[kept]) for each, kept in zip(states, real, strict=True)])

    return lambda texts: np.concatenate([some(chunk) for chunk in _chunks(texts, _TORCH_BATCH)])


def open_embeddings(
    name: Any, *, cache: bool = True, base_url: str | None = None
) -> Callable[[Sequence[str]], Floats] | None:
    """A function from texts to rows of unit length, for anything that `--embeddings` takes.

    That is `small` (or `local`), `multilingual`, a model's name or folder (after `local:` or not),
    `provider:model`, a LangChain embeddings object, or your own function. `none` (or `tfidf`) gives None.
    """
    if name is None or name in ("none", "tfidf"):
        return None
    if hasattr(name, "embed_documents"):
        return partial(_unit_rows, name.embed_documents)
    if callable(name):
        return name
    if is_hosted(name):
        return partial(_unit_rows, _hosted_encoder(name, base_url))
    return Embedder(name.removeprefix("local:") if isinstance(name, str) else name, cache=cache)


def is_hosted(name: Any) -> bool:
    """Whether a name is `provider:model`, so that texts would be sent away to be embedded."""
    return isinstance(name, str) and bool(re.match(r"(?!local:)\w\w+:", name))


def _unit_rows(encode: Encode, texts: Sequence[str]) -> Floats:
    vectors = np.concatenate([np.asarray(encode(chunk), float) for chunk in _chunks(list(texts), 64)])
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def _hosted_encoder(spec: str, base_url: str | None) -> Callable[[list[str]], Any]:
    from langchain.embeddings import init_embeddings

    options: dict[str, Any] = {}
    if spec.startswith("openai:"):
        # Checking the length would download a tokenizer, and send token ids that other servers refuse.
        options = {"timeout": 120, "check_embedding_ctx_length": False}
        if base_url:
            options |= {"base_url": base_url, "api_key": os.environ.get("OPENAI_API_KEY") or "none"}

    def embed(texts: list[str]) -> Any:
        try:
            return init_embeddings(spec, **options).embed_documents(texts)
        except Exception as error:  # Each provider has its own errors, and their text may quote the key.
            raise ModelError(
                f"The embeddings {spec} could not be used ({type(error).__name__}). "
                "Check the name and the provider's key, or give [[--embeddings]] none."
            ) from None

    return embed
