"""Accuracy and the rest, for each method, each topic and each group, and the gaps between methods."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fairslate.core.arrays import Floats
from fairslate.core.intervals import Interval
from fairslate.core.weights import effective_size
from fairslate.oracles.proxies.opinions.tallies import number_bands
from fairslate.prediction import statistics, steps
from fairslate.prediction.protocol import HiddenAnswer
from fairslate.prediction.runs import MethodRun

#: A group, or the rest, of fewer people than this could be recognised, so it is not shown.
SMALLEST_GROUP = 10
_MOST_VALUES = 20


@dataclass(frozen=True)
class Part:
    """The score on one topic, or of one group of people."""

    people: int
    answers: int
    accuracy: float
    collapsed_accuracy: float


@dataclass(frozen=True)
class Score:
    """One method's results. An unanswered question counts as wrong.

    The measures that need true answers are None, or empty, where there are none.
    """

    method: str
    setting: str
    accuracy: Interval | None
    collapsed_accuracy: Interval | None
    unanswered: float
    unanswered_by_attempt: list[float]
    consistency: float | None
    log_loss: float | None
    calibration_error: float | None
    calls: int
    input_tokens: int
    output_tokens: int
    by_seed: dict[str, Part]
    by_topic: dict[str, Part]
    by_group: dict[str, dict[str, Part]]
    filtering: steps.Filtering | None
    ranking: steps.Ranking | None


@dataclass(frozen=True)
class Gap:
    """The accuracy of `method` less that of `other`, on the same answers.

    `p_holm` corrects `p` for all the pairs of methods in the comparison.
    """

    method: str
    other: str
    difference: Interval
    p: float
    p_holm: float
    same_setting: bool


class Marking:
    """Marks runs against the trials' true answers. Each answer counts by its person's survey weight."""

    def __init__(self, trials: Sequence[HiddenAnswer], runs: Sequence[MethodRun]) -> None:
        self._trials, self._runs = trials, runs
        self._known = bool(trials) and all(trial.truth is not None for trial in trials)
        if not self._known:
            return
        ids, self._person = np.unique([trial.case.person for trial in trials], return_inverse=True)
        self._ids = ids.tolist()
        # Two columns a run: exactly right, and right once collapsed.
        self._marks = np.array([mark for run in runs for mark in self._mark(run)], float).T
        self._weights = np.array([trial.weight for trial in trials])
        self._marks *= self._weights[:, None]
        self._answers, self._counts = (
            np.bincount(self._person),
            np.bincount(self._person, self._weights).astype(float),
        )
        self._hits = np.array([np.bincount(self._person, column) for column in self._marks.T], float).T
        self._rates = statistics.resample_rates(self._hits, self._counts)

    def scores(self) -> list[Score]:
        trials = self._trials
        seeds = self._parts([str(trial.seed) for trial in trials])
        topics = self._parts([trial.case.question.topic for trial in trials])
        groups = self._groups() if self._known else {}
        return [
            Score(
                run.method,
                run.setting,
                self._interval(2 * i),
                self._interval(2 * i + 1),
                sum(p.choice is None for p in run.predictions) / len(trials),
                steps.unanswered_by_attempt(run.predictions),
                steps.consistency(run.predictions),
                *self._calibration(run),
                run.cost.calls,
                run.cost.input_tokens,
                run.cost.output_tokens,
                {seed: parts[i] for seed, parts in seeds.items()},
                {topic: parts[i] for topic, parts in sorted(topics.items()) if topic},
                {
                    name: {value: parts[i] for value, parts in values.items()}
                    for name, values in groups.items()
                },
                steps.filtering(trials, run.predictions),
                steps.ranking(run.predictions),
            )
            for i, run in enumerate(self._runs)
        ]

    def gaps(self) -> list[Gap]:
        pairs = list(combinations(range(len(self._runs)), 2))
        if not (self._known and pairs):
            return []
        differences = np.column_stack([self._hits[:, 2 * b] - self._hits[:, 2 * a] for a, b in pairs])
        p_values = statistics.sign_flip_p(differences)
        gaps = []
        for (a, b), total, p, corrected in zip(
            pairs, differences.sum(0), p_values, statistics.holm(p_values), strict=True
        ):
            low, high = np.quantile(self._rates[:, 2 * b] - self._rates[:, 2 * a], [0.025, 0.975]).tolist()
            first, second = self._runs[a], self._runs[b]
            difference = Interval(float(total / self._weights.sum()), low, high)
            gaps.append(
                Gap(
                    second.method,
                    first.method,
                    difference,
                    float(p),
                    float(corrected),
                    first.setting == second.setting,
                )
            )
        return gaps

    def _mark(self, run: MethodRun) -> tuple[list[bool], list[bool]]:
        given = [
            (t.case.question, t.truth, p.choice) for t, p in zip(self._trials, run.predictions, strict=True)
        ]
        exact = [choice == truth for _, truth, choice in given]
        return exact, [c is not None and t is not None and q.side(c) == q.side(t) for q, t, c in given]

    def _interval(self, column: int) -> Interval | None:
        if not self._known:
            return None
        size = effective_size(self._weights)
        hits = self._hits[:, column].sum() * (size / self._weights.sum())
        return statistics.share_interval(hits, size, self._rates[:, column])

    def _calibration(self, run: MethodRun) -> tuple[float | None, float | None]:
        sure = [
            (p.probabilities[t.truth], p.probabilities[p.choice], p.choice == t.truth, t.weight)
            for t, p in zip(self._trials, run.predictions, strict=True)
            if p.probabilities and p.choice is not None and t.truth is not None
        ]
        if not sure:
            return None, None
        of_truth, confidence, correct, weights = np.array(sure, float).T
        log_loss = np.average(-np.log(np.maximum(of_truth, 1e-12)), weights=weights)
        return float(log_loss), statistics.calibration_error(confidence, correct, weights=weights)

    def _parts(self, labels: Sequence[str]) -> dict[str, list[Part]]:
        if not self._known:
            return {}
        rows = defaultdict(list)
        for row, label in enumerate(labels):
            rows[label].append(row)
        return {
            label: self._part(
                len(np.unique(self._person[own])),
                len(own),
                self._marks[own].sum(0) / self._weights[own].sum(),
            )
            for label, own in rows.items()
        }

    @staticmethod
    def _part(people: int, answers: int, rates: Floats) -> list[Part]:
        return [Part(people, answers, exact, collapsed) for exact, collapsed in rates.reshape(-1, 2).tolist()]

    def _groups(self) -> dict[str, dict[str, list[Part]]]:
        attributes = {trial.case.person: trial.case.attributes for trial in self._trials}
        values: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for person, id in enumerate(self._ids):
            for name, value in attributes[id]:
                values[name][person] = value
        groups = {}
        for name, own in sorted(values.items()):
            shown = {
                value: self._part(
                    len(members),
                    int(self._answers[members].sum()),
                    self._hits[members].sum(0) / self._counts[members].sum(),
                )
                for value, members in _showable(own, len(self._ids)).items()
            }
            if shown:
                groups[name] = shown
        return groups


def _showable(values: dict[int, str], everyone: int) -> dict[str, list[int]]:
    """An attribute's groups, less any that is small or from which a small one could be worked out."""
    counts = Counter(values.values())
    bands = number_bands(counts) if len(counts) > _MOST_VALUES else {}
    members = defaultdict(list)
    for person, value in values.items():
        members[bands.get(value, value)].append(person)
    shown = {
        value: own
        for value, own in sorted(members.items())
        if SMALLEST_GROUP <= len(own) <= everyone - SMALLEST_GROUP
    }
    # The overall score less the groups shown is the score of everyone else.
    if shown and 0 < everyone - sum(map(len, shown.values())) < SMALLEST_GROUP:
        del shown[min(shown, key=lambda value: len(shown[value]))]
    return shown
