"""What a prompting method did along the way: its votes, the attributes it dropped and its rankings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from fairslate.core.questionnaire import Prediction
from fairslate.prediction.protocol import HiddenAnswer
from fairslate.prediction.statistics import kendall_tau, overlap

TOP = 8


@dataclass(frozen=True)
class Filtering:
    """Over the cases with a usable list: the mean number kept, and the share that dropped each attribute."""

    cases: int
    offered: float
    kept: float
    dropped: dict[str, float]
    most_dropped_by_topic: dict[str, list[str]]


@dataclass(frozen=True)
class Ranking:
    """The model's own rankings, before repair, against the order by similarity and against one another.

    Overlap is of the top 8, over the histories longer than that. The last two need `rankings` above 1.
    """

    cases: int
    complete: float
    unusable: float
    tau_with_similarity: float | None
    overlap_with_similarity: float | None
    tau_between_shuffles: float | None
    overlap_between_shuffles: float | None


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def consistency(predictions: Sequence[Prediction]) -> float | None:
    """Of the cases that were asked several times, the share with one and the same answer every time."""
    return _mean(len(set(p.votes)) == 1 and None not in p.votes for p in predictions if len(p.votes) > 1)


def unanswered_by_attempt(predictions: Sequence[Prediction]) -> list[float]:
    """The share with no answer at each K, or each sample, before the vote."""
    voted = [p.votes for p in predictions if len(p.votes) > 1]
    return [attempt.count(None) / len(attempt) for attempt in zip(*voted, strict=False)]


def filtering(trials: Sequence[HiddenAnswer], predictions: Sequence[Prediction]) -> Filtering | None:
    filtered = [(t.case, p.kept) for t, p in zip(trials, predictions, strict=True) if p.kept is not None]
    if not filtered:
        return None
    offered: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    dropped: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for case, kept in filtered:
        for topic in (None, case.question.topic):
            offered[topic].update(name for name, _ in case.attributes)
            dropped[topic].update(name for name, _ in case.attributes if name not in kept)

    def rates(topic: str | None) -> dict[str, float]:
        shares = {name: dropped[topic][name] / count for name, count in sorted(offered[topic].items())}
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    by_topic = {
        t: [name for name, rate in rates(t).items() if rate][:3] for t in sorted(filter(None, offered))
    }
    count, total = len(filtered), offered[None].total()
    return Filtering(count, total / count, (total - dropped[None].total()) / count, rates(None), by_topic)


def ranking(predictions: Sequence[Prediction]) -> Ranking | None:
    ranked = [p for p in predictions if p.rankings]
    if not ranked:
        return None
    long = [p for p in ranked if len(p.nearest) > TOP]
    return Ranking(
        len(ranked),
        sum(len(p.rankings[0]) == len(p.nearest) for p in ranked) / len(ranked),
        sum(not p.rankings[0] for p in ranked) / len(ranked),
        _mean(kendall_tau(p.rankings[0], p.nearest) for p in ranked),
        _mean(overlap(p.rankings[0], p.nearest, TOP) for p in long),
        _mean(kendall_tau(*pair) for p in ranked for pair in combinations(p.rankings, 2)),
        _mean(overlap(*pair, TOP) for p in long for pair in combinations(p.rankings, 2)),
    )
