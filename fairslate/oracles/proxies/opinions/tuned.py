"""A fine-tuned model as a method, and the record of what it was trained on."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.files import write_json
from fairslate.core.questionnaire import Case, Prediction, Respondent, Survey
from fairslate.models import CostEstimate, render
from fairslate.models.cache import Cache
from fairslate.models.prompts import defuse
from fairslate.models.request import Completion
from fairslate.oracles.proxies.opinions.choire import estimate_selection
from fairslate.oracles.proxies.opinions.networks import Network
from fairslate.oracles.proxies.opinions.recipe import RECIPES, PromptRecipe
from fairslate.oracles.proxies.opinions.selection import Selection, Selector

FORMAT = 1
RECORD = "fairslate.json"


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Training:
    """How a model's inputs were made, and digests of the ids of the people whom it has seen."""

    base: str
    keep: str
    pick: str
    top_k: int
    embeddings: str
    people: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, base: str, selector: Selector, people: Iterable[Respondent], earlier: Training | None
    ) -> Training:
        """`earlier` is the base's own record, if fairslate trained that too."""
        recipe = selector.recipe
        seen = {digest(person.id) for person in people}.union(earlier.people if earlier else ())
        return cls(
            base, recipe.keep, recipe.pick, recipe.top_k[0], selector.similarity.spec, tuple(sorted(seen))
        )

    @classmethod
    def read(cls, source: str) -> Training | None:
        """The record in a model's folder. None for a model that fairslate did not train."""
        path = Path(source) / RECORD
        if not path.is_file():
            if source.startswith((".", "/", "~")) and not Path(source).is_dir():
                raise InputError(
                    f"There is no folder {source}. Name the one that `fairslate finetune --out` wrote."
                )
            return None
        try:
            record = json.loads(path.read_text(encoding="utf-8"))
            version = int(record.pop("format"))
            if version <= FORMAT:
                return cls(**record | {"people": tuple(record["people"])})
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"{path} is damaged. Train the model again.") from None
        raise InputError(
            f"{path} has format {version}, and this fairslate reads up to {FORMAT}. Upgrade fairslate."
        )

    def write(self, folder: Path) -> None:
        write_json(folder / RECORD, {"format": FORMAT, **asdict(self)})

    def recipe(self) -> PromptRecipe:
        return replace(RECIPES["dio-top8"], keep=self.keep, pick=self.pick, top_k=(self.top_k,))  # type: ignore[arg-type]

    def seen(self, survey: Survey) -> set[str]:
        """The ids of the survey's people whom the model was trained on, in this wave or another."""
        people = set(self.people)
        return {person.id for person in survey.respondents if digest(person.id) in people}


def identity_of(source: str) -> str:
    """A digest of a model's name and, since a folder's weights can change under its name, of those."""
    contents = []
    for path in sorted(Path(source).glob("*.safetensors")):
        with path.open("rb") as file:
            contents.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(source, contents)


def model_input(case: Case, selection: Selection, top_k: int) -> str:
    """Attributes, opinions, question and choices. The output to learn is the answer's own words."""
    values = {
        "attributes": selection.attributes,
        "opinions": selection.opinions[:top_k],
        "question": case.question,
    }
    return render(__name__.rpartition(".")[0], "example.jinja", **values)[0].content


def fitted_input(network: Network, case: Case, selection: Selection, top_k: int) -> tuple[str, int]:
    """The input with as many of the top K opinions as the model's window holds, and their number."""
    count = min(top_k, len(selection.opinions))
    while not network.fits(text := model_input(case, selection, count)) and count:
        count -= 1
    return text, count


class Tuned:
    """Picks the choice that a sequence-to-sequence or causal model is likeliest to write.

    Scores go in `cache`, so an interrupted evaluation resumes. `loaded` is `source`, if it is in memory.
    """

    def __init__(
        self, source: str, selector: Selector, cache: Cache | None = None, loaded: Network | None = None
    ) -> None:
        self._loaded = loaded
        self._source, self._selector, self._cache = source, selector, cache or Cache(None)

    @cached_property
    def _identity(self) -> str:
        return identity_of(self._source)

    @cached_property
    def _network(self) -> Network:
        return self._loaded or Network(self._source)

    def predict(self, cases: Sequence[Case]) -> list[Prediction]:
        return [self._one(*pair) for pair in zip(cases, self._selector.select(cases), strict=True)]

    def estimate(self, cases: Sequence[Case]) -> CostEstimate:
        return estimate_selection(self._selector, cases)

    def _one(self, case: Case, selection: Selection) -> Prediction:
        top_k = self._selector.recipe.top_k[0]
        key = digest(self._identity, model_input(case, selection, top_k), case.question.choices)
        stored = self._cache.get(key)
        if stored is None:
            text, count = fitted_input(self._network, case, selection, top_k)
            scores = self._network.log_chances(text, [defuse(choice) for choice in case.question.choices])
            self._cache.put([(key, stored := Completion(json.dumps([count, scores])))])
        count, scores = json.loads(stored.text)
        odds = np.exp(np.array(scores) - max(scores))
        return Prediction(
            int(odds.argmax()),
            "The choice that the model was likeliest to write.",
            tuple((odds / odds.sum()).tolist()),
            kept=selection.kept,
            rankings=selection.rankings,
            nearest=selection.nearest,
            unfiltered=selection.unfiltered,
            shown=tuple(past.question.id for past in selection.opinions[:count]),
        )
