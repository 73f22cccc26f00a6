"""Every prompting method is one setting of the same four steps."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from fairslate.core.errors import InputError
from fairslate.core.options import (
    check_options,
    option,
)

Attributes = Literal["filter", "all", "random", "none"]
Opinions = Literal["rank", "similar", "random", "none"]
Reasoning = Literal["opinions", "steps", "direct"]
# These flags have no default of their own, since they change whichever method is named.
_TEXT, _WHOLE, _NUMBER = ({"typed_as": kind | None} for kind in (str, int, float))


@dataclass(frozen=True)
class PromptRecipe:
    """How to prompt. The defaults are ChOiRe, with the paper's sampling settings.

    An answer is asked `samples` times for each K in `top_k`, revised `revisions` times, and the
    majority wins. `rankings` above 1 ranks further shuffles, only to measure how far they agree.
    `answer_first` asks for the answer before the reasons, which survives a low `reply_tokens`.
    """

    keep: Attributes = option(
        "filter",
        "Step 1, the attributes to show: filter, all, random or none.",
        "HOW",
        choices=get_args(Attributes),
        **_TEXT,
    )
    pick: Opinions = option(
        "rank",
        "Step 2, the opinions to show: rank, similar, random or none.",
        "HOW",
        choices=get_args(Opinions),
        **_TEXT,
    )
    reasoning: Reasoning = option(
        "opinions",
        "Step 3: opinions (each in turn), steps or direct.",
        "HOW",
        choices=get_args(Reasoning),
        **_TEXT,
    )
    top_k: tuple[int, ...] = option(
        (8, 10, 12), "Opinions to show. ChOiRe votes over 8,10,12.", "K,K", **_TEXT
    )
    samples: int = option(1, "Answers to sample for each K.", "N", least=1, most=100, **_WHOLE)
    revisions: int = option(0, "Rounds of self-refinement.", "N", least=0, most=100, **_WHOLE)
    rankings: int = option(1, "Shuffles to rank, to see how they agree.", "N", least=1, most=100, **_WHOLE)
    temperature: float = option(0.3, "Default: 0.3.", "T", least=0.0, most=2, **_NUMBER)
    top_p: float = option(0.95, "Default: 0.95.", "P", least=0.01, most=1, **_NUMBER)
    reply_tokens: int = option(1024, "The longest reply. Default: 1024.", "N", least=8, **_WHOLE)
    answer_first: bool = option(False, "Ask for the answer before the reasons, which suits small models.")

    def __post_init__(self) -> None:
        check_options(self)
        if not self.top_k or not all(isinstance(k, int) and k >= 1 for k in self.top_k):
            raise InputError("[[--top-k]] takes whole numbers of 1 or more, such as 8,10,12.")


@dataclass(frozen=True)
class MethodAids:
    """The cheaper models that a method leans on, and how `hybrid` weighs a language model."""

    persona: str | None = option(
        None, "What every method may see: both, explicit (attributes), implicit (past answers) or none.",
        "PARTS", choices=("both", "explicit", "implicit", "none"),
    )  # fmt: skip
    judge: Any = option(None, "A cheaper model to filter attributes and rank opinions.", "SPEC")
    embeddings: Any = option(None, "For similarity: auto, none, small, multilingual or a model.", "SPEC")
    unsure_below: float | None = option(None, "hybrid asks the model under this chance. Default: 0.5.", "P")
    trust: float | None = option(None, "hybrid multiplies the odds of the model's answer by this: 2.", "X")
    practice: int | None = option(None, "hybrid learns its trust from this many questions.", "N", least=0)

    def __post_init__(self) -> None:
        check_options(self)


# DIO is the paper's name for demographics, ideology and opinions.
_DIO = PromptRecipe(keep="all", pick="similar", reasoning="direct", top_k=(8,))

RECIPES = {
    "no-persona": replace(_DIO, keep="none", pick="none"),
    "dio-top8": _DIO,
    "dio-top8-refine": replace(_DIO, revisions=2),
    "dio-top8-cot": replace(_DIO, reasoning="steps"),
    "dio-top8-sc": replace(_DIO, reasoning="steps", samples=5),
    "dio-top8-fea": replace(_DIO, keep="filter"),
    "dio-top8-coo": replace(_DIO, reasoning="opinions"),
    "dio-llmtop8": replace(_DIO, pick="rank"),
    "dio-llmtop8-fea": replace(_DIO, keep="filter", pick="rank"),
    "dio-llmtop8-fea-coo": PromptRecipe(top_k=(8,)),
    "random-attributes": replace(_DIO, keep="random"),
    "random-opinions": replace(_DIO, pick="random"),
    "choire": PromptRecipe(),
}
