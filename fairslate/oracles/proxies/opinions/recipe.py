"""Every prompting method is one setting of the same four steps."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

from fairslate.core.errors import InputError
from fairslate.core.names import unknown

Attributes = Literal["filter", "all", "random", "none"]
Opinions = Literal["rank", "similar", "random", "none"]
Reasoning = Literal["opinions", "steps", "direct"]


@dataclass(frozen=True)
class Recipe:
    """How to prompt. The defaults are ChOiRe, with the paper's sampling settings.

    An answer is asked `samples` times for each K in `top_k`, revised `revisions` times, and the
    majority wins. `rankings` above 1 ranks further shuffles, only to measure how far they agree.
    `answer_first` asks for the answer before the reasons, which survives a low `reply_tokens`.
    """

    keep: Attributes = "filter"
    pick: Opinions = "rank"
    reasoning: Reasoning = "opinions"
    top_k: tuple[int, ...] = (8, 10, 12)
    samples: int = 1
    revisions: int = 0
    rankings: int = 1
    temperature: float = 0.3
    top_p: float = 0.95
    reply_tokens: int = 1024
    answer_first: bool = False

    def __post_init__(self) -> None:
        for name, kind in (("keep", Attributes), ("pick", Opinions), ("reasoning", Reasoning)):
            if getattr(self, name) not in get_args(kind):
                raise unknown(f"--{name}", str(getattr(self, name)), get_args(kind))
        if not self.top_k or not all(isinstance(k, int) and k >= 1 for k in self.top_k):
            raise InputError("--top-k takes whole numbers of 1 or more, such as 8,10,12.")
        ranges = {
            "samples": (1, 100),
            "revisions": (0, 100),
            "rankings": (1, 100),
            "temperature": (0, 2),
            "top_p": (0.01, 1),
            "reply_tokens": (8, math.inf),
        }
        for name, (low, high) in ranges.items():
            if not low <= getattr(self, name) <= high:
                bounds = f"{low} or more" if high == math.inf else f"from {low} to {high}"
                raise InputError(f"--{name.replace('_', '-')} must be {bounds}, not {getattr(self, name)}.")


# DIO is the paper's name for demographics, ideology and opinions.
_DIO = Recipe(keep="all", pick="similar", reasoning="direct", top_k=(8,))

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
    "dio-llmtop8-fea-coo": Recipe(top_k=(8,)),
    "random-attributes": replace(_DIO, keep="random"),
    "random-opinions": replace(_DIO, pick="random"),
    "choire": Recipe(),
}
