"""How statements are written and judged."""

from dataclasses import dataclass, fields, replace
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.options import (
    build_options,
    check_options,
    flag_of,
    keywords_of,
    option,
)
from fairslate.models.settings import ModelSettings, check_model, is_local
from fairslate.oracles.proxies import PER_CALL, PERSONAE, PROXIES, check_proxy

PROMPTS = ("few-shot", "chain-of-thought", "plain")
_HOSTED = {
    "prompt": "few-shot",
    "candidates": 8,
    "context": 4000,
    "panel": 160,
    "people": 200,
}
_LOCAL = {"prompt": "plain", "candidates": 3, "context": 360, "panel": 60, "people": 100}


@dataclass(frozen=True)
class GenerationSettings:
    """A setting left at None gets the default for the kind of model, which is smaller for a local one.

    `proxy` may also be your own object with `chances`, or a function that makes one.
    """

    judge: Any = option(
        None, "The proxies' model: as --llm, or entailment:MODEL. Alone, it picks people's own words.", "SPEC"
    )
    judge_base_url: str | None = option(None, "The judge's server, if not --base-url.", "URL")
    proxy: Any = option(None, f"What predicts unseen votes: {', '.join(PROXIES)}.", "NAME")
    persona: str = option(
        "both", "What the proxy may see: both, explicit (attributes), implicit (votes and words) or none.",
        "PARTS", choices=PERSONAE,
    )  # fmt: skip
    per_call: int = option(PER_CALL, "The most statements in one call to a hosted proxy.", "N", least=1)
    prompt: str | None = option(None, f"The writer's prompt: {', '.join(PROMPTS)}.", "FORM", choices=PROMPTS)
    candidates: int | None = option(None, "The most drafts for each seat: 8, or 3 if local.", "N", least=1)
    revises: int = option(0, "Seats that proxies criticise and the model then revises.", "N", least=0)
    max_words: int = option(50, "The most words in a written statement.", "N", least=5)
    context: int | None = option(
        None, "Tokens of texts in a writer's prompt: 4000; 360 if local.", "N", least=50
    )
    panel: int | None = option(
        None, "With votes, proxies asked of a winner: 160; 60 if local.", "N", least=10
    )
    people: int | None = option(None, "With no votes, the sample's size: 200; 100 if local.", "N", least=1)
    held_out: int = option(200, "Real votes on which to test the judge.", "N", least=40)
    ask_unseen: int = option(
        2000, "With --llm, the unseen votes that a named proxy is asked about.", "N", least=0
    )
    ask_everyone: bool = option(False, "Put every candidate to every proxy. The cost then grows with n.")
    place_everyone: bool = option(
        False, "Also match people outside the sample to the slate, at k calls each."
    )
    judge_api_key_env: str | None = option(None, "As --api-key-env, for the judge.", "NAME")

    def __post_init__(self) -> None:
        check_options(self)
        check_proxy(self.proxy)
        if self.judge is not None:
            check_model(self.judge, "[[--judge]]")
        if self.ask_everyone and (self.panel or self.people):
            raise InputError(
                "[[--ask-everyone]] leaves no sample to size. Drop it, or drop [[--panel]] and [[--people]]."
            )

    def most_asked(self, model: ModelSettings) -> int | None:
        """How many unseen votes the proxy may be asked about, where that can cost money. None is all."""
        free = model.llm is None or self.proxy in ("population", "commonest")
        return None if (free or self.ask_everyone) and self.ask_unseen else self.ask_unseen


@dataclass(frozen=True)
class Sizes:
    """The settings that depend on the kind of model, with none left open."""

    prompt: str
    candidates: int
    context: int
    panel: int
    people: int

    @classmethod
    def of(cls, options: GenerationSettings, model: ModelSettings) -> "Sizes":
        defaults: dict[str, Any] = _LOCAL if is_local(model.llm) else _HOSTED
        return cls(**{name: getattr(options, name) or default for name, default in defaults.items()})


def take_model_options(keywords: dict[str, Any]) -> tuple[ModelSettings, GenerationSettings]:
    """Remove the keywords that concern a model, leaving the process's own settings."""
    model, options = build_options(ModelSettings, keywords), build_options(GenerationSettings, keywords)
    for name in keywords_of(ModelSettings, GenerationSettings):
        keywords.pop(name, None)
    # Limits are harmless with no model, so that a script can always set them.
    wanted = [each.name for each in fields(options) if getattr(options, each.name) != each.default]
    wanted = [name for name in wanted if name not in ("proxy", "persona")]
    wanted += ["dry_run"] * (model.dry_run and options.proxy is None)
    if options.judge is not None:
        wanted = [name for name in wanted if name in ("prompt", "context", "place_everyone", "revises")]
    if model.llm is None and wanted:
        raise InputError(f"[[{flag_of(wanted[0])}]] needs a language model. Add [[--llm]].")
    if model.base_url and is_local(model.llm) and options.judge is None:
        raise InputError(
            "[[--llm local]] uses no server. Drop [[--base-url]], or write [[--llm openai:MODEL]]."
        )
    return model, options


def judge_settings(options: GenerationSettings, model: ModelSettings) -> ModelSettings:
    """The writer's key goes to the judge only if they have one endpoint."""
    judge = model.llm if options.judge is None else options.judge
    base_url = options.judge_base_url or model.base_url
    providers = {str(each).partition(":")[0] for each in (judge, model.llm) if each is not None}
    shared = base_url == model.base_url and (base_url is not None or len(providers) == 1)
    key = options.judge_api_key_env or (
        model.api_key_env if shared or model.llm is None or model.api_key_env == "none" else None
    )
    return replace(model, llm=judge, base_url=base_url, api_key_env=key)
