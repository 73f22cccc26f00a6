"""Sort the keywords that `predict` and `finetune` share, and open what they name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

from fairslate.analysis.prediction.protocol import HISTORY_SHARE
from fairslate.core.errors import InputError
from fairslate.core.names import unknown
from fairslate.core.questionnaire import Survey
from fairslate.oracles.llm import Client, Ledger, ModelSettings, connect
from fairslate.oracles.llm.cache import Cache, default_path
from fairslate.oracles.llm.settings import check_model
from fairslate.oracles.proxies.opinions.methods import Workshop
from fairslate.oracles.proxies.opinions.recipe import Recipe
from fairslate.oracles.proxies.opinions.similarity import Similarity
from fairslate.scenarios.readers.limits import parse_limits
from fairslate.scenarios.readers.options import ReadOptions, listed
from fairslate.scenarios.readers.respondents import read_respondents
from fairslate.scenarios.readers.tables import TableOptions

_MODEL = [field.name for field in fields(ModelSettings)]
_RECIPE = [field.name for field in fields(Recipe)]
_HYBRID = ["unsure_below", "trust", "practice"]
_TABLE = ["encoding", "delimiter", "sheet", "header_row"]
_READING = ["participant_column", "min_votes", "flip_votes"]
_LISTS = ["attribute_column", "ignore_column"]
_KNOWN = [*_MODEL, *_RECIPE, *_HYBRID, *_TABLE, *_READING, *_LISTS, "limits", "judge", "embeddings"]


def check_counts(**counts: tuple[object, int]) -> None:
    """Each keyword is an option's value, with the least that it may be."""
    for name, (value, least) in counts.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= least):
            raise InputError(
                f"--{name.replace('_', '-')} must be a whole number, {least} or more, not {value!r}."
            )


@dataclass(frozen=True)
class Options:
    given: Mapping[str, Any]

    def __post_init__(self) -> None:
        for name in self.given:
            if name not in _KNOWN:
                raise unknown("keyword", name, _KNOWN)
        get = self.given.get
        check_counts(
            practice=(get("practice"), 0), min_votes=(get("min_votes"), 0), header_row=(get("header_row"), 0)
        )
        replace(Recipe(), **self.changes)
        if get("judge") is not None:
            check_model(get("judge"), "--judge")

    def _among(self, names: list[str]) -> dict[str, Any]:
        return {name: self.given[name] for name in names if self.given.get(name) is not None}

    @cached_property
    def model(self) -> ModelSettings:
        return ModelSettings(**self._among(_MODEL))

    @cached_property
    def ledger(self) -> Ledger:
        return self.model.open_ledger()

    @cached_property
    def changes(self) -> dict[str, Any]:
        """The fields of a recipe that the user set."""
        changes = self._among(_RECIPE)
        if "top_k" in changes:
            parts = [part.strip() for each in listed(changes["top_k"]) for part in each.split(",")]
            changes["top_k"] = tuple(int(part) if part.isdecimal() and len(part) < 7 else 0 for part in parts)
        return changes

    def read(self, source: Any, questions: Any) -> Survey:
        table = TableOptions(**self._among(_TABLE), limits=parse_limits(self.given.get("limits")))
        lists: dict[str, Any] = {name: listed(self.given.get(name)) for name in _LISTS}
        return read_respondents(source, questions, ReadOptions(**self._among(_READING), **lists, table=table))

    def workshop(self, survey: Survey, seed: int, history: float | None, embeddings: str = "") -> Workshop:
        """`embeddings` is the choice to fall back on, before `auto`."""
        # A saved model may name hosted embeddings, but only the user decides that questions are sent away.
        chosen = self.given.get("embeddings") or (
            embeddings if embeddings.startswith(("tfidf", "local")) else "auto"
        )
        texts = [question.text for question in survey.questions.values()]
        # A dry run sends nothing, not even questions to embed.
        similarity = Similarity("tfidf" if self.model.dry_run else chosen, texts, self.model.base_url)
        stored = self.model.cache
        path = default_path() if stored is True else Path(stored) if stored else None
        model = self._connection(self.model.llm)
        judge = self.given.get("judge")
        return Workshop(
            survey,
            similarity,
            model,
            model if judge is None else self._connection(judge),
            seed,
            HISTORY_SHARE if history is None else history,
            self.changes,
            Cache(path),
            **self._among(_HYBRID),
        )

    def describe(self, similarity: Similarity) -> dict[str, Any]:
        """The settings, for the result. Addresses and keys stay out of it."""
        names = {name: self.given.get(name) for name in ("llm", "judge")}
        models = {
            name: value if isinstance(value, str | None) else type(value).__name__
            for name, value in names.items()
        }
        return {**models, "embeddings": similarity.name, "overrides": self.changes | self._among(_HYBRID)}

    def _connection(self, llm: Any) -> Callable[[], Client]:
        def open_client() -> Client:
            if llm is None and not self.model.dry_run:
                raise InputError(
                    "These settings ask a language model. Give --llm provider:model or --llm local, "
                    "or choose a method that needs none, such as population."
                )
            # A dry run only counts prompts, which any model would be sent alike.
            return connect(replace(self.model, llm=llm or "any:model"), self.ledger)

        return cache(open_client)
