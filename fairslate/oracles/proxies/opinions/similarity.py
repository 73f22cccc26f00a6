"""Order a person's past answers by how similar their questions are to the new one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np

from fairslate.core.errors import InputError, ModelError
from fairslate.core.progress import tracked
from fairslate.core.questionnaire import Case, PastAnswer
from fairslate.models.embeddings import torch_encoder
from fairslate.text.tfidf import Vocabulary

LOCAL_EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH = 64


class Similarity:
    """`embeddings` is `tfidf`, `local`, `local:MODEL`, `provider:model`, or a LangChain embeddings object.

    `auto` is `local` where that can be loaded, and otherwise `tfidf`. `name` says what was used, and is
    None until something is. `corpus` holds the texts from which TF-IDF learns which words are rare.
    """

    def __init__(self, embeddings: Any, corpus: Sequence[str], base_url: str | None = None) -> None:
        known = isinstance(embeddings, str) and (
            embeddings in ("auto", "tfidf", "local") or ":" in embeddings
        )
        if not (known or hasattr(embeddings, "embed_documents")):
            raise InputError(
                f"--embeddings takes auto, tfidf, local, local:MODEL or provider:model, not {embeddings!r}."
            )
        self.name: str | None = None
        self._embeddings, self._base_url = embeddings, base_url
        self._corpus = corpus
        self._embed: Callable[[list[str]], Any] | None = None
        self._vectors: dict[str, np.ndarray] = {}

    @property
    def spec(self) -> str:
        """A name that opens the same embeddings again. Empty if none was used, or they were an object."""
        return self.name or "" if isinstance(self._embeddings, str) else ""

    def nearest(self, cases: Sequence[Case]) -> list[list[PastAnswer]]:
        """Each case's history, the most similar first."""
        rankable = [case for case in cases if len(case.history) > 1]
        texts = [case.question.text for case in rankable] + [
            _text(p) for case in rankable for p in case.history
        ]
        self._prepare(list(dict.fromkeys(texts)))
        return [self._ordered(case) if len(case.history) > 1 else list(case.history) for case in cases]

    def _ordered(self, case: Case) -> list[PastAnswer]:
        return sorted(case.history, key=lambda past: -round(self._cosine(case.question.text, _text(past)), 5))

    def _cosine(self, first: str, second: str) -> float:
        if self._embed is None:
            return self._vocabulary.similarity(first, second)
        return float(self._vectors[first] @ self._vectors[second])

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._corpus)

    def _prepare(self, texts: list[str]) -> None:
        if texts and self.name is None:
            self.name, self._embed = _open(self._embeddings, self._base_url)
        if self._embed is None:
            return
        new = sorted((text for text in texts if text not in self._vectors), key=len)
        for start in tracked(range(0, len(new), _BATCH), "Embedding the questions"):
            batch = new[start : start + _BATCH]
            vectors = np.asarray(self._embed(batch), dtype=float)
            vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
            self._vectors.update(zip(batch, vectors, strict=True))


def _text(past: PastAnswer) -> str:
    # A question with one choice carries a person's own words, and those are what it is about.
    return past.answer if len(past.question.choices) == 1 else past.question.text


def _open(embeddings: Any, base_url: str | None) -> tuple[str, Callable[[list[str]], Any] | None]:
    if not isinstance(embeddings, str):
        return type(embeddings).__name__, embeddings.embed_documents
    kind, _, model = embeddings.partition(":")
    if kind == "tfidf" or (kind == "auto" and not (find_spec("torch") and find_spec("transformers"))):
        return "tfidf", None
    if kind not in ("auto", "local"):
        return embeddings, _hosted(embeddings, base_url)
    try:
        return f"local:{model or LOCAL_EMBEDDINGS}", torch_encoder(model or LOCAL_EMBEDDINGS)
    except ModelError:
        if kind == "auto":
            return "tfidf", None
        raise


def _hosted(spec: str, base_url: str | None) -> Callable[[list[str]], Any]:
    import os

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
                "Check the name and the provider's key, or give --embeddings tfidf."
            ) from None

    return embed
