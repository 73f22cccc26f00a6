"""Order a person's past answers by how similar their questions are to the new one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np

from fairslate.core.errors import ModelError
from fairslate.core.questionnaire import Case, PastAnswer
from fairslate.core.scenario import Embed
from fairslate.models.embeddings import Embedder, open_embeddings
from fairslate.text.tfidf import Vocabulary


class Similarity:
    """`embeddings` is anything that `open_embeddings` takes, or `auto`.

    `auto` is `small` where the extra `local` is installed, and otherwise `tfidf`. `name` says what was
    used, and is None until something is.
    `corpus` holds the texts from which TF-IDF learns which words are rare.
    """

    def __init__(self, embeddings: Any, corpus: Sequence[str], base_url: str | None = None) -> None:
        self.name: str | None = None
        self._embeddings, self._base_url = embeddings, base_url
        self._corpus = corpus
        self._embed: Embed | None = None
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
        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, self._embed(new), strict=True))


def _text(past: PastAnswer) -> str:
    # A question with one choice carries a person's own words, and those are what it is about.
    return past.answer if len(past.question.choices) == 1 else past.question.text


def _open(embeddings: Any, base_url: str | None) -> tuple[str, Embed | None]:
    """The name to record, and the function. `auto` falls back on the words where `small` is out of reach."""
    if not isinstance(embeddings, str):
        return type(embeddings).__name__, open_embeddings(embeddings)
    if embeddings != "auto":
        return embeddings, open_embeddings(embeddings, base_url=base_url)
    with suppress(ModelError):
        if find_spec("torch") and find_spec("transformers"):
            small = Embedder()
            small([""])
            return "small", small
    return "tfidf", None
