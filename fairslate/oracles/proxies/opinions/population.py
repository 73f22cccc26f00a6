"""Predictions from what other people answered, with no language model.

This is a different setting from ChOiRe's, which sees one person at a time.
"""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from threadpoolctl import ThreadpoolController

from fairslate.core.questionnaire import Case, Prediction, Survey, SurveyQuestion
from fairslate.oracles.proxies.opinions.evidence import SOURCES, Evidence
from fairslate.oracles.proxies.opinions.logit import conditional_logit, softmax
from fairslate.oracles.proxies.opinions.tallies import ChoiceLayout, Floats, Ints, Tallies, people_by_cells

FOLDS = 5
# The weights are few, so a few hundred practice runs settle them however large the survey is.
PRACTICE_RUNS = 300
PRACTICE_QUESTIONS = 25
_START = np.array(list(SOURCES.values()))


class Commonest:
    """The answer that the other respondents gave most often; the first listed wins a tie."""

    def __init__(self, survey: Survey) -> None:
        self._people = {person.id: person for person in survey.respondents}
        self._counts = {id: [0] * len(question.choices) for id, question in survey.questions.items()}
        for person in survey.respondents:
            for id, choice in person.answers.items():
                self._counts[id][choice] += 1

    def predict(self, cases: Sequence[Case]) -> list[Prediction]:
        return [self._one(case) for case in cases]

    def _one(self, case: Case) -> Prediction:
        counts = list(self._counts.get(case.question.id, ()))
        person = self._people.get(case.person)
        if person is not None and case.question.id in person.answers:
            counts[person.answers[case.question.id]] -= 1
        total = sum(counts)
        if not total:
            return Prediction(None, "Nobody else answered this question.")
        best = counts.index(max(counts))
        shares = tuple((count + 0.5) / (total + 0.5 * len(counts)) for count in counts)
        return Prediction(best, f"{counts[best]} of {total} others gave this answer.", shares)


class PopulationModel:
    """Calibrated probabilities from other respondents, the person's history and their attributes.

    `Evidence` scores every choice in several ways, from everyone but the person. A conditional logit
    weighs those scores. It is fitted by predicting hidden answers of the people outside the person's
    fold, from tallies that leave the fold out, so nothing that a person answered reaches their own
    prediction except the history in the case.

    `history` is how many answers a practice run shows: a count, or a share of the person's answers.
    It should match the cases, or the probabilities will be too bold or too timid. Folds and practice
    runs are fixed, so one fit serves every seed of an evaluation.
    """

    def __init__(self, survey: Survey, *, history: float = 0.2) -> None:
        self._survey, self._history = survey, history
        self._row_of = {person.id: row for row, person in enumerate(survey.respondents)}
        self._answers = Counter(id for person in survey.respondents for id in person.answers)
        self._weights: dict[tuple[int, bool], Floats] = {}
        self._threads = ThreadpoolController()
        self._count(dict(survey.questions))

    def predict(self, cases: Sequence[Case]) -> list[Prediction]:
        if new := {c.question.id: c.question for c in cases if c.question.id not in self._questions}:
            self._count(self._questions | new)
        predictions: list[Prediction] = []
        # The matrices are small: a second BLAS thread only waits for the first.
        with self._threads.limit(limits=1):
            for key, run in groupby(cases, lambda c: (c.person, c.attributes, c.history, self._is_cold(c))):
                predictions += self._person(list(run), self.fold(key[0]), key[3])
        return predictions

    def predict_without(self, fold: int, cases: Sequence[Case]) -> list[Prediction]:
        """For people outside a fold, as if the fold's people had never answered."""
        self._weights_for(fold, False)
        with self._threads.limit(limits=1), self._tallies.without(self._rows[self._folds == fold]):
            return [prediction for case in cases for prediction in self._person([case], fold, False)]

    def _count(self, questions: dict[str, SurveyQuestion]) -> None:
        self._questions = questions
        self._layout = ChoiceLayout(list(questions.values()), self._survey.respondents)
        self._rows = people_by_cells(self._survey, self._layout)
        self._tallies = Tallies(self._layout, self._rows)

    def _is_cold(self, case: Case) -> bool:
        """Whether nobody else answered the question."""
        row = self._row_of.get(case.person)
        own = row is not None and case.question.id in self._survey.respondents[row].answers
        return self._answers[case.question.id] == own

    def _person(self, cases: list[Case], fold: int, cold: bool) -> Iterator[Prediction]:
        layout, first = self._layout, cases[0]
        weights = self._weights_for(fold, cold)
        targets = np.array([layout.questions[case.question.id] for case in cases])
        known = [past for past in first.history if past.question.id in layout.questions]
        history = layout.answer_cells({past.question.id: past.choice for past in known})
        own = self._own(self._row_of[first.person]) if first.person in self._row_of else history[:0]
        evidence = Evidence(
            layout, self._tallies, own, history, layout.attribute_cells(first.attributes), targets, cold
        ).table()
        sizes = layout.size[targets]
        chances = softmax(evidence @ weights, sizes).tolist()
        shares = np.exp(evidence[:, 0]).tolist()
        for end, size in zip(np.cumsum(sizes).tolist(), sizes.tolist(), strict=True):
            yield _prediction(chances[end - size : end], None if cold else shares[end - size : end])

    def _own(self, row: int) -> Ints:
        return self._rows.indices[self._rows.indptr[row] : self._rows.indptr[row + 1]]

    def fold(self, person: str) -> int:
        return zlib.crc32(person.encode(errors="replace")) % FOLDS

    @cached_property
    def _folds(self) -> Ints:
        return np.array([self.fold(person.id) for person in self._survey.respondents])

    def _weights_for(self, fold: int, cold: bool) -> Floats:
        if (fold, cold) not in self._weights:
            with self._tallies.without(self._rows[self._folds == fold]):
                self._weights[fold, cold] = self._practise(fold, cold)
        return self._weights[fold, cold]

    def _practise(self, fold: int, cold: bool) -> Floats:
        layout = self._layout
        rng = np.random.default_rng(fold)
        evidence, sizes, truth = [], [], []
        for row in np.resize(rng.permutation(np.flatnonzero(self._folds != fold)), self._runs(fold)):
            own = self._own(row)
            is_attribute = layout.is_attribute[layout.item[own]]
            answers = rng.permutation(np.sort(own[~is_attribute]))
            if not len(answers):
                continue
            wanted = round(self._history * len(answers)) if self._history < 1 else int(self._history)
            shown = min(wanted, len(answers) - 1)
            hidden = answers[shown : shown + PRACTICE_QUESTIONS]
            targets = layout.item[hidden]
            evidence.append(
                Evidence(
                    layout, self._tallies, own, answers[:shown], own[is_attribute], targets, cold
                ).table()
            )
            sizes.append(layout.size[targets])
            truth.append(hidden - layout.start[targets])
        if not evidence:
            return _START
        return conditional_logit(
            np.concatenate(evidence), np.concatenate(sizes), np.concatenate(truth), _START
        )

    def _runs(self, fold: int) -> int:
        return min(PRACTICE_RUNS, 3 * int((self._folds != fold).sum()))


def _prediction(chances: list[float], shares: list[float] | None) -> Prediction:
    best = chances.index(max(chances))
    if shares is None:
        explanation = (
            "Nobody else answered this question, "
            "so this rests only on answers to others with the same choices."
        )
    else:
        explanation = (
            f"About {shares[best]:.0%} of people give this answer; "
            f"for this person's attributes and past answers the chance is {chances[best]:.0%}."
        )
    return Prediction(best, explanation, tuple(chances))
