"""The settings of the comparison methods. Light to import, since the command line shows their defaults."""

from __future__ import annotations

import math
from dataclasses import dataclass

from fairslate.core.errors import InputError

BASE_MODEL = "cross-encoder/nli-deberta-v3-base"
#: The paper found that a summary helps only above this many words.
LONG_TEXT = 400


@dataclass(frozen=True)
class MethodSettings:
    """`domain` says in the plural what the options are, such as "colleges".

    `summarise_over` is a number of words, or None for no summaries. `epochs` of None suits the data's size.
    """

    seed: int = 0
    domain: str = "options"
    both_orders: bool = False
    summarise_over: int | None = None
    format_retries: int = 2
    base_model: str = BASE_MODEL
    epochs: int | None = None
    learning_rate: float = 5e-5

    def __post_init__(self) -> None:
        for name, least in {"seed": 0, "summarise_over": 0, "format_retries": 0, "epochs": 1}.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and least <= value < 2**32):
                raise InputError(
                    f"--{name.replace('_', '-')} must be a whole number from {least}, not {value}."
                )
        if not 0 < self.learning_rate < math.inf:
            raise InputError(f"[[--learning-rate]] must be above 0, not {self.learning_rate}.")
        if not self.domain.strip():
            raise InputError('[[--domain]] is empty. Say what the options are, such as "colleges".')
