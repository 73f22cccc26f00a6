"""How statements are written and judged."""

from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.names import unknown
from fairslate.oracles.llm.settings import ModelSettings, check_model, is_local
from fairslate.oracles.proxies import PROXIES

#: Proxies whose names go on to give the folder of a trained model.
SAVED_PROXIES = ("finetuned:", "hybrid:")
PROMPTS = ("few-shot", "chain-of-thought", "plain")
_LEAST = {"candidates": 1, "max_words": 5, "context": 50, "panel": 10, "people": 1, "held_out": 40}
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

    Attributes:
        judge: the model behind the proxies, if not the writer: as `llm`, or `entailment:MODEL`.
        judge_base_url: the judge's server, if not the writer's.
        proxy: how a proxy predicts: a name, your own object with `chances`, or a function that makes one.
        prompt: the form of the writer's prompt.
        candidates: statements written for each generative query.
        max_words: the longest that a written statement may be.
        context: tokens of participants' texts in a writer's prompt.
        panel: proxies asked about each query's winner, where there are votes to extrapolate by.
        people: the size of the sample on which a slate is chosen, where there are no votes.
        held_out: real votes on which the judge is scored.
        ask_everyone: put every candidate to every proxy.
        place_everyone: also ask the proxies of those outside the sample about the slate.
    """

    judge: Any = None
    judge_base_url: str | None = None
    proxy: Any = None
    prompt: str | None = None
    candidates: int | None = None
    max_words: int = 50
    context: int | None = None
    panel: int | None = None
    people: int | None = None
    held_out: int = 200
    ask_everyone: bool = False
    place_everyone: bool = False

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise InputError(
                    f"--{name.replace('_', '-')} must be a whole number from {least} up, not {value!r}."
                )
        if self.prompt is not None and self.prompt not in PROMPTS:
            raise unknown("prompt", str(self.prompt), PROMPTS)
        if (
            isinstance(self.proxy, str)
            and self.proxy not in PROXIES
            and not self.proxy.startswith(SAVED_PROXIES)
        ):
            raise unknown("proxy", self.proxy, PROXIES)
        if not (isinstance(self.proxy, str | None) or callable(self.proxy) or hasattr(self.proxy, "chances")):
            raise InputError("A proxy is a name, an object with `chances`, or a function that makes one.")
        if self.judge is not None:
            check_model(self.judge, "--judge")
        if self.ask_everyone and (self.panel or self.people):
            raise InputError(
                "--ask-everyone leaves no sample to size. Drop it, or drop --panel and --people."
            )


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
    of_model, of_generation = (
        {field.name: keywords.pop(field.name) for field in fields(kind) if field.name in keywords}
        for kind in (ModelSettings, GenerationSettings)
    )
    model, options, default = (
        ModelSettings(**of_model),
        GenerationSettings(**of_generation),
        GenerationSettings(),
    )
    # Limits are harmless with no model, so that a script can always set them.
    wanted = [name for name, value in of_generation.items() if value != getattr(default, name)]
    if model.llm is None and (wanted := wanted + ["dry_run"] * model.dry_run):
        raise InputError(f"--{wanted[0].replace('_', '-')} needs a language model. Add --llm.")
    if model.base_url and is_local(model.llm) and options.judge is None:
        raise InputError("--llm local uses no server. Drop --base-url, or write --llm openai:MODEL.")
    return model, options


def judge_settings(options: GenerationSettings, model: ModelSettings) -> ModelSettings:
    if options.judge is None and options.judge_base_url is None:
        return model
    judge = model.llm if options.judge is None else options.judge
    return replace(model, llm=judge, base_url=options.judge_base_url or model.base_url)
