"""What the trained methods share: masked inputs, mirrored answers, and a folder to live in."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.files import staged_folder, write_json
from fairslate.core.names import import_object
from fairslate.preferences.comparison import (
    CLASSES,
    MIRROR,
    Comparison,
    Examples,
    Judgement,
    Preference,
    likeliest,
)
from fairslate.preferences.masking import Masked, mask
from fairslate.preferences.screening import worth_asking

FORMAT = 1
MANIFEST = "fairslate-model.json"
_SCORERS = {"linear": f"{__package__}.linear:Linear", "encoder": f"{__package__}.encoder:Encoder"}
#: A model judges texts that name one option only if it learnt from this many that take a side.
_ENOUGH_ONE_SIDED = 20


class Scorer(Protocol):
    method: ClassVar[str]

    def score(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        """Probabilities (texts × CLASSES) for Alpha against Beta, and which texts were read only in part."""
        ...

    def write(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Lessons:
    """Masked texts, and for each the position in CLASSES of its label, for Alpha against Beta."""

    texts: list[str]
    classes: np.ndarray
    one_sided: bool

    @classmethod
    def of(cls, examples: Examples) -> Lessons:
        pairs = [(mask(row), row.label) for row in worth_asking(examples.rows) if row.label is not None]
        usable = [(masked, masked.orient(label)) for masked, label in pairs if len(masked.unnamed) < 2]
        if len({label for _, label in usable}) < 2:
            raise InputError(
                f"There is too little to learn from in {examples.origin}. Training needs texts that name "
                "their options and differ in what they say: some with a preference and some without."
            )
        one_sided = sum(bool(masked.unnamed) and label != label.mirrored for masked, label in usable)
        classes = np.array([CLASSES.index(label) for _, label in usable])
        return cls([masked.text for masked, _ in usable], classes, one_sided >= _ENOUGH_ONE_SIDED)


@dataclass(frozen=True)
class TrainedModel:
    """A `linear` or `encoder` model, ready to judge or to be saved."""

    scorer: Scorer
    trained_on: str
    one_sided: bool

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        masks = [mask(comparison) for comparison in comparisons]
        texts = sorted({masked.text for masked in masks if len(masked.unnamed) <= self.one_sided})
        chances, shortened = self.scorer.score(texts) if texts else (np.empty(0), [])
        scored = {text: (chances[row], shortened[row]) for row, text in enumerate(texts)}
        return [
            _judgement(masked, *scored[masked.text])
            if len(masked.unnamed) <= self.one_sided
            else Judgement(Preference.NONE, note=_never_named(masked))
            for masked in masks
        ]

    def save(self, folder: str | Path) -> None:
        """Write the model as JSON and plain arrays, with no pickle."""
        check_model_folder(folder)
        with staged_folder(folder, "compare") as scratch:
            self.scorer.write(scratch)
            facts = {"method": self.scorer.method, "trained_on": self.trained_on, "one_sided": self.one_sided}
            write_json(scratch / MANIFEST, {"format": FORMAT, **facts})


def _judgement(masked: Masked, chances: np.ndarray, shortened: bool) -> Judgement:
    probabilities = tuple((chances[MIRROR] if masked.flipped else chances).tolist())
    notes = [_never_named(masked)] if masked.unnamed else []
    if shortened:
        notes.append("The text is long, so only the passages around the two names were read.")
    return Judgement(likeliest(probabilities), probabilities, " ".join(notes))


def _never_named(masked: Masked) -> str:
    return f"The text never names {' or '.join(sorted(masked.unnamed))}."


def check_model_folder(folder: str | Path) -> None:
    """Refuse to mix a model's files, such as `config.json`, with somebody's own."""
    folder = Path(folder)
    if folder.is_dir() and any(folder.iterdir()) and not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} holds other files. Give [[--save-model]] a new folder, or a saved model's."
        )


def load_model(folder: str | Path) -> TrainedModel:
    """The model that `TrainedModel.save` wrote."""
    folder = Path(folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} holds no saved model: it has no {MANIFEST}. Make one with [[--save-model]]."
        )
    try:
        facts = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if facts["format"] > FORMAT:
            raise InputError(
                f"The model in {folder} has format {facts['format']}, and this fairslate reads up to "
                f"{FORMAT}. Upgrade fairslate, or train the model again."
            )
        scorer = import_object(_SCORERS[facts["method"]]).read(folder)
        return TrainedModel(scorer, str(facts["trained_on"]), bool(facts["one_sided"]))
    except InputError:
        raise
    except Exception as error:  # json, zipfile, numpy and safetensors each have errors of their own.
        raise InputError(f"The model in {folder} is damaged ({error}). Train and save it again.") from error
