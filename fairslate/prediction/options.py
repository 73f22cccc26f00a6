"""Sort the keywords that `predict` and `finetune` share, and open what they name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.options import (
    build_options,
    check_number,
    keywords_for,
    keywords_of,
    refuse_unknown,
)
from fairslate.core.persona import Shown
from fairslate.core.questionnaire import Case, Survey
from fairslate.models import Client, Ledger, ModelSettings, connect
from fairslate.models.embeddings import is_hosted
from fairslate.models.settings import check_model
from fairslate.oracles.proxies.opinions.methods import MethodBuilder
from fairslate.oracles.proxies.opinions.recipe import MethodAids, PromptRecipe
from fairslate.oracles.proxies.opinions.similarity import Similarity
from fairslate.prediction.inputs import read_respondents
from fairslate.prediction.protocol import HISTORY_SHARE
from fairslate.scenarios.readers.options import OF_RESPONDENTS, ReadOptions, as_names

_HYBRID = ["unsure_below", "trust", "practice"]


def check_counts(**counts: tuple[object, int]) -> None:
    """Each keyword is an option's value, with the least that it may be."""
    for name, (value, least) in counts.items():
        check_number(name, value, least)


@dataclass(frozen=True)
class Options:
    given: dict[str, Any]

    def __post_init__(self) -> None:
        refuse_unknown(self.given, [*keywords_of(ModelSettings, PromptRecipe, MethodAids), *OF_RESPONDENTS])
        build_options(MethodAids, self.given)
        get = self.given.get
        replace(PromptRecipe(), **self.changes)
        if get("judge") is not None:
            check_model(get("judge"), "[[--judge]]")

    def _among(self, names: list[str]) -> dict[str, Any]:
        return {name: self.given[name] for name in names if self.given.get(name) is not None}

    @cached_property
    def model(self) -> ModelSettings:
        return build_options(ModelSettings, self.given)

    @cached_property
    def ledger(self) -> Ledger:
        return self.model.open_ledger()

    @cached_property
    def changes(self) -> dict[str, Any]:
        """The fields of a recipe that the user set."""
        changes = keywords_for(PromptRecipe, self.given)
        if "top_k" in changes:
            parts = [part.strip() for each in as_names(changes["top_k"]) for part in each.split(",")]
            changes["top_k"] = tuple(int(part) if part.isdecimal() and len(part) < 7 else 0 for part in parts)
        return changes

    def limit(self, case: Case) -> Case:
        """The case without what `persona`, `keep="none"` or `pick="none"` hides from every method."""
        shown = Shown(self.given.get("persona") or "both")
        return replace(
            case,
            attributes=case.attributes if shown.explicit and self.given.get("keep") != "none" else (),
            history=case.history if shown.implicit and self.given.get("pick") != "none" else (),
        )

    def read(self, source: Any, questions: Any) -> Survey:
        return read_respondents(source, questions, build_options(ReadOptions, self.given))

    def builder(
        self, survey: Survey, seed: int, history: float | None, embeddings: str = ""
    ) -> MethodBuilder:
        """`embeddings` is the choice to fall back on, before `auto`."""
        # A saved model may name hosted embeddings, but only the user decides that questions are sent away.
        chosen = self.given.get("embeddings") or (
            embeddings if embeddings and not is_hosted(embeddings) else "auto"
        )
        texts = [question.text for question in survey.questions.values()]
        # A dry run sends nothing, not even questions to embed.
        similarity = Similarity("tfidf" if self.model.dry_run else chosen, texts, self.model.base_url)
        model = self._connection(self.model.llm)
        judge = self.given.get("judge")
        return MethodBuilder(
            survey,
            similarity,
            model,
            model if judge is None else self._connection(judge),
            seed,
            HISTORY_SHARE if history is None else history,
            self.changes,
            self.model.open_cache(),
            **self._among(_HYBRID),
        )

    def describe(self, similarity: Similarity) -> dict[str, Any]:
        """The settings, for the result. Addresses and keys stay out of it."""
        names = {name: self.given.get(name) for name in ("llm", "judge")}
        models = {
            name: value if isinstance(value, str | None) else type(value).__name__
            for name, value in names.items()
        }
        return {
            **models,
            "embeddings": similarity.name,
            "overrides": self.changes | self._among([*_HYBRID, "persona"]),
        }

    def _connection(self, llm: Any) -> Callable[[], Client]:
        def open_client() -> Client:
            if llm is None and not self.model.dry_run:
                raise InputError(
                    "These settings ask a language model. Give [[--llm provider:model]] or [[--llm local]], "
                    "or choose a method that needs none, such as population."
                )
            # A dry run only counts prompts, which any model would be sent alike.
            return connect(replace(self.model, llm=llm or "any:model"), self.ledger)

        return cache(open_client)
