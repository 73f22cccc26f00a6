"""The `linear` method: TF-IDF of words by their place around the options, and logistic regression."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from fairslate.core.files import write_json
from fairslate.core.progress import step
from fairslate.preferences.comparison import CLASSES, Examples, Preference
from fairslate.preferences.features import features
from fairslate.preferences.trained import Lessons, TrainedModel

# Cross-validation on CompSent-19's training file is flat from 4 to 16.
_INVERSE_PENALTY = 6.0
# From this many texts on, a feature seen once is noise and only makes the model larger.
_MANY_TEXTS = 1000


@dataclass(frozen=True, eq=False)
class Linear:
    """`weights` is features × CLASSES. A class that training never showed has a bias of minus infinity."""

    method: ClassVar[str] = "linear"
    vectoriser: TfidfVectorizer
    weights: np.ndarray
    bias: np.ndarray

    def score(self, texts: Sequence[str]) -> tuple[np.ndarray, Sequence[bool]]:
        with step("Reading the texts"):
            logits = self.vectoriser.transform(texts) @ self.weights + self.bias
        return softmax(logits, axis=1), [False] * len(texts)

    def write(self, folder: Path) -> None:
        write_json(folder / "features.json", self.vectoriser.get_feature_names_out().tolist())
        np.savez_compressed(
            folder / "weights.npz", idf=self.vectoriser.idf_, weights=self.weights, bias=self.bias
        )

    @classmethod
    def read(cls, folder: Path) -> Linear:
        names = json.loads((folder / "features.json").read_text(encoding="utf-8"))
        vectoriser = TfidfVectorizer(analyzer=features, sublinear_tf=True, vocabulary=names)
        with np.load(folder / "weights.npz", allow_pickle=False) as arrays:
            vectoriser.idf_ = arrays["idf"]
            weights, bias = arrays["weights"], arrays["bias"]
        if weights.shape != (len(names), len(CLASSES)) or bias.shape != (len(CLASSES),):
            raise ValueError("its weights do not fit its features")
        return cls(vectoriser, weights, bias)


def train_linear(examples: Examples) -> TrainedModel:
    # The matrices are small, so more threads would only wait for each other.
    with step("Training the linear model"), threadpool_limits(1):
        lessons = Lessons.of(examples)
        least = 2 if len(lessons.texts) >= _MANY_TEXTS else 1
        vectoriser = TfidfVectorizer(analyzer=features, sublinear_tf=True, min_df=least)
        regression = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
        regression.fit(vectoriser.fit_transform(lessons.texts), lessons.classes)
    weights = np.zeros((regression.coef_.shape[1], len(CLASSES)))
    bias = np.full(len(CLASSES), -np.inf)
    bias[regression.classes_] = 0
    # With two classes scikit-learn keeps one row, for the second against the first.
    fitted = regression.classes_[-len(regression.coef_) :]
    weights[:, fitted], bias[fitted] = regression.coef_.T, regression.intercept_
    bias[CLASSES.index(Preference.NONE)] += examples.caution
    return TrainedModel(Linear(vectoriser, weights, bias), examples.origin, lessons.one_sided)
