"""Choose and open the two models that read answers: the embeddings and the judge."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.scenario import Embed
from fairslate.models import Ledger, ModelSettings
from fairslate.models.embeddings import NAMED, Embedder, open_embeddings
from fairslate.models.entailment import LOCAL_JUDGE, MULTILINGUAL_JUDGE, EntailmentModel
from fairslate.oracles.proxies.word_judge import Judge, entailment_chances
from fairslate.text.language import language_of


@dataclass(frozen=True)
class Readers:
    """Neither model is downloaded or loaded until it is first used. `model` is the one behind the `judge`."""

    language: str | None
    embed: Embed | None
    judge: Judge | None
    model: EntailmentModel | None

    @property
    def embeddings_name(self) -> str | None:
        return None if self.embed is None else str(getattr(self.embed, "name", "your own"))

    @property
    def judge_name(self) -> str | None:
        return self.model.name if self.model else "your own" if self.judge else None

    @property
    def warnings(self) -> list[str]:
        english = {self.embeddings_name, self.judge_name} & {NAMED["small"], LOCAL_JUDGE}
        return [
            f"The answers seem to be in the language {self.language!r}, and {name} reads only English."
            for name in sorted(filter(None, english))
            if self.language != "en"
        ]

    def revisions(self) -> dict[str, str]:
        """The revision of each local model, by its name."""
        local = (each for each in (self.embed, self.model) if isinstance(each, Embedder | EntailmentModel))
        return {each.name: each.revision for each in local}


def open_readers(texts: Sequence[str], embeddings: Any, judge: Any, settings: ModelSettings) -> Readers:
    """The models that the user named, or for `auto` those that suit the language of the texts.

    With no embeddings, `auto` gives no judge either, so that nothing need be downloaded.
    """
    judge = None if judge == "none" or (judge == "auto" and embeddings in (None, "none", "tfidf")) else judge
    language = language_of(texts) if isinstance(judge, str) or embeddings in ("auto", *NAMED) else None
    if embeddings == "auto":
        embeddings = "small" if language == "en" else "multilingual"
    embed = open_embeddings(embeddings, cache=bool(settings.cache), base_url=settings.base_url)
    if judge is None or callable(judge):
        return Readers(language, embed, judge, None)
    if not isinstance(judge, str | os.PathLike):
        raise InputError(
            f"[[--judge]] takes local, an entailment model's name or folder, or none, not {judge!r}."
        )
    name = os.fspath(judge).removeprefix("entailment:")
    usual = LOCAL_JUDGE if language == "en" else MULTILINGUAL_JUDGE
    model = EntailmentModel(usual if name in ("", "auto", "local") else name)
    # Its own ledger, so that a limit on calls to a paid model does not count the judge's.
    return Readers(language, embed, partial(entailment_chances, settings.client_for(model, Ledger())), model)
