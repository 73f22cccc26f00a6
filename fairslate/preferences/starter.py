"""Built-in examples, so that the methods work before anyone has labelled a text."""

from __future__ import annotations

import random
import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from fairslate.preferences.comparison import Comparison, Examples, Option, Preference

ORIGIN = "the built-in, model-written examples"
_COPIES = 14
# The best macro F1 on a sample of CompSent-19's training file. With 0, most preferences found were false.
_CAUTION = 1.5
_OPTIONS = {"X": Option("Aster"), "Y": Option("Birch"), "Z": Option("Cedar")}
_LABELS = {"prefers": Preference.A, "equal": Preference.EQUAL, "none": Preference.NONE}


def _patterns() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("starter.toml").read_text(encoding="utf-8"))


def starter_shots() -> tuple[Comparison, ...]:
    """One example for each answer, to show a language model."""
    return tuple(
        Comparison(text, Option(a), Option(b), Preference(label))
        for text, a, b, label in _patterns()["shown"]
    )


@cache
def starter_examples() -> Examples:
    """The patterns of `starter.toml`, filled in the same way on every run."""
    patterns = _patterns()
    slots = {name.lower(): words for name, words in patterns["slots"].items()}
    rng = random.Random(0)

    def filled(pattern: str) -> str:
        text = re.sub(r"\b[XYZ]\b", lambda m: rng.choice(["", "the "]) + _OPTIONS[m.group()].name, pattern)
        text = re.sub(r"\{(\w+)\}", lambda m: rng.choice(slots[m.group(1).lower()]), text)
        closing = "" if text.endswith("?") else rng.choice(patterns["closings"])
        text = rng.choice(patterns["openings"]) + text + closing
        return text[0].upper() + text[1:]

    rows = [
        Comparison(filled(pattern), _OPTIONS["X"], _OPTIONS["Y"], label, others=(_OPTIONS["Z"],))
        for section, label in _LABELS.items()
        for pattern in patterns[section] * _COPIES
    ]
    return Examples(tuple(rows), ORIGIN, _CAUTION)
