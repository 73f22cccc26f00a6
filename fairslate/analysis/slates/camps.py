"""Whether people fall into camps, and how far the slate's groups follow them. Noise earns none of this."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import chdtrc

from fairslate.agents.search.assignment import equal_groups
from fairslate.agents.search.clusters import free_clusters
from fairslate.analysis.slates.reruns import QUICK_SWEEPS, Rerun, without_votes
from fairslate.core import progress
from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.intervals import Interval, wilson
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.votes import AGREE, PASS
from fairslate.core.weights import whole
from fairslate.oracles.proxies.votes.pools import model_of
from fairslate.oracles.proxies.votes.vote_model import one_thread_each

#: Camps are found if clusters of one of these numbers predict hidden votes with at least this skill,
#: and that is this many standard errors above none.
CLUSTERS, LEAST_SKILL, STANDARD_ERRORS = (2, 3, 5), 0.02, 2.5
#: Up to this many statements, a correlation of this size between two of them can show camps too.
SHORT_SURVEY, STRONG_CORRELATION = 15, 0.3
_BY_LUCK = 0.01
# A small input is placed several times over, since one split into halves leaves much to luck.
_VOTES_PLACED, _MOST_SPLITS = 100_000, 4
# Statements that look good by luck win seats. So blind agreement starts from this many votes at chance.
_VOTES_AT_CHANCE = 2
_PRIOR_VOTES = 8  # A group's rate on a statement starts from everyone's, as if from this many votes.


@dataclass(frozen=True)
class Camps:
    """`found` is about the conversation, and the rest about the slate. None cannot be checked.

    `likeness` is how much knowing someone's group lessens the error in guessing their hidden votes on
    other statements (Brier skill). `blind_agreement` is the share who really agree with their statement,
    when they are placed without their votes on the slate. Placing them by lot gives `by_chance`.
    """

    found: bool
    likeness: float | None
    blind_agreement: Interval | None
    by_chance: float | None

    def to_json(self) -> dict[str, Any]:
        return {
            "found": self.found,
            "likeness": None if self.likeness is None else round(self.likeness, 4),
            "blind_agreement": self.blind_agreement and self.blind_agreement.to_json(),
            "by_chance": None if self.by_chance is None else round(self.by_chance, 4),
        }


def camps_of(
    scenario: Scenario, slate: Slate, reruns: Sequence[Rerun], seed: int, *, same_method: bool = True
) -> Camps | None:
    """None without real votes to hide. Likeness needs reruns by the `same_method` that chose the slate."""
    if not reruns:
        return None
    blind = blind_agreement(scenario, slate, seed) or (None, None)
    return Camps(has_camps(reruns, seed), likeness(reruns) if same_method else None, *blind)


def likeness(reruns: Sequence[Rerun]) -> float | None:
    """The skill of the reruns' groups on hidden agrees and disagrees off their slates."""
    saved, errors = sum(
        _errors(each, _labels(each.groups, each.pool.n), each.pool.columns_of(each.slate.statements))
        for each in reruns
    ) + np.zeros((2, 1))
    return float(saved.sum() / errors.sum()) if errors.any() else None


def has_camps(reruns: Sequence[Rerun], seed: int) -> bool:
    """Whether clusters of any size, made from the visible votes, foretell the hidden ones.

    A short survey leaves too few visible votes to cluster on, so there the votes are also compared directly.
    """
    if reruns[0].visible.m <= SHORT_SURVEY and _votes_go_together(reruns[0]):
        return True
    rng = np.random.default_rng(seed)
    points = [each.pool.positions(np.arange(each.pool.n)) for each in reruns if each.pool.positions]
    for count in CLUSTERS:
        clusters = [free_clusters(each, count, rng) for each in points]
        saved, errors = np.sum([_errors(*pair) for pair in zip(reruns, clusters, strict=True)], axis=0)
        # One person's votes go together, so people are the units of chance.
        if saved.sum() > max(LEAST_SKILL * errors.sum(), STANDARD_ERRORS * saved.std() * len(saved) ** 0.5):
            return True
    return False


def _votes_go_together(rerun: Rerun) -> bool:
    """Whether the correlations between statements are too large for chance, and one of them is strong.

    The options of one question are not compared, since to pick one is often to leave another.
    """
    scenario = rerun.visible
    assert scenario.real_votes is not None
    table = np.full((scenario.n, scenario.m), np.nan)
    for votes in (scenario.real_votes, rerun.hidden):
        table[votes.participant, votes.statement] = votes.value
    asked_in = {id: each.id for each in scenario.questions for id in each.statements}
    correlations, voters = [], []
    for pair in combinations(range(scenario.m), 2):
        both = table[:, pair][~np.isnan(table[:, pair]).any(axis=1)]
        questions = {asked_in.get(scenario.statements[column].id, column) for column in pair}
        # A statement on which a handful dissent can match another by luck.
        varied = all(len(each) - np.bincount(each, minlength=1).max() >= 5 for each in both.T.astype(int) + 1)
        if varied and len(questions) == 2:
            correlations.append(np.corrcoef(both.T)[0, 1])
            voters.append(len(both))
    squares = np.square(correlations)
    strong = squares.max(initial=0) >= STRONG_CORRELATION**2
    return bool(strong and chdtrc(len(squares), squares @ voters) < _BY_LUCK)


def _labels(groups: Sequence[Group], n: int) -> Integers:
    labels = np.full(n, -1)
    for place, members in enumerate(groups):
        labels[members] = place
    return labels


def _errors(rerun: Rerun, group: Integers, skipped: Sequence[int] = ()) -> Floats:
    """For each person: the squared error that knowing their group saves, and the error without it."""
    assert rerun.visible.real_votes is not None
    seen = rerun.visible.real_votes.where(rerun.visible.real_votes.value != PASS)
    asked = rerun.hidden.where((rerun.hidden.value != PASS) & ~np.isin(rerun.hidden.statement, skipped))
    shape = (group.max() + 2, seen.m)
    cells = np.ravel_multi_index((group[seen.participant] + 1, seen.statement), shape)
    weights = (
        np.ones(seen.n) if rerun.pool.weights is None else rerun.pool.weights / rerun.pool.weights.mean()
    )
    own = weights[seen.participant]
    agrees, cast = (
        np.bincount(cells, w, np.prod(shape)).reshape(shape) for w in (own * (seen.value == AGREE), own)
    )
    overall = (agrees.sum(axis=0) + 1) / (cast.sum(axis=0) + 2)
    rates = (agrees + _PRIOR_VOTES * overall) / (cast + _PRIOR_VOTES)
    rates[0] = overall  # Of those in no group, nothing is known.
    without = (overall[asked.statement] - (asked.value == AGREE)) ** 2
    knowing = (rates[group[asked.participant] + 1, asked.statement] - (asked.value == AGREE)) ** 2
    return weights * [np.bincount(asked.participant, each, seen.n) for each in (without - knowing, without)]


def blind_agreement(scenario: Scenario, slate: Slate, seed: int) -> tuple[Interval, float] | None:
    """The share who agree with the seat that their other votes put them in, and the seats' overall rate.

    Each half of the people is placed by a vote model that never saw that half's votes on the slate.
    None if a seat has no real votes, or there are no other votes.
    """
    votes = scenario.real_votes
    if votes is None or not slate.seats or any(each not in scenario.columns for each in slate.ids):
        return None
    seats = np.array([scenario.columns[s.id] for s in (slate.held if slate.words else slate.seats)])
    on_slate, overall = np.isin(votes.statement, seats), [scenario.agreement(seat) for seat in seats]
    if on_slate.all() or not all(cast for _, cast in overall):
        return None
    rng, by_chance = np.random.default_rng(seed), float(np.mean([agree / cast for agree, cast in overall]))
    rates, variances = [], []
    with progress.step("Placing people by their other votes"):
        for _ in range(int(np.clip(_VOTES_PLACED // len(votes), 1, _MOST_SPLITS))):
            placed = _place_blind(scenario, seats, rng.permutation(scenario.n) % 2)
            for seat, (all_agree, all_cast) in zip(seats, overall, strict=True):
                agree, cast = scenario.agreement(seat, np.flatnonzero(placed == seat))
                rates.append((agree + _VOTES_AT_CHANCE * all_agree / all_cast) / (cast + _VOTES_AT_CHANCE))
                variances.append(np.count_nonzero(seats == seat) / max(1, cast))
    # Seats weigh alike, so the one with the fewest votes sets the precision.
    rate, trials = float(np.mean(rates)), len(seats) / float(np.mean(variances))
    low, high = wilson(rate * trials, trials)
    return Interval(rate, min(rate, float(low)), max(rate, float(high))), by_chance


def _place_blind(scenario: Scenario, seats: Integers, half: Integers) -> Integers:
    """The column of each person's statement, in equal groups."""
    assert scenario.real_votes is not None
    on_slate, halves = np.isin(scenario.real_votes.statement, seats), half[scenario.real_votes.participant]
    parts = [without_votes(scenario, on_slate & (halves == each)) for each in (0, 1)]
    chances = np.zeros((len(seats), scenario.n), np.float32)
    with one_thread_each(), ThreadPoolExecutor(2) as threads:
        for each, model in enumerate(threads.map(lambda part: model_of(part, QUICK_SWEEPS), parts)):
            assert model is not None
            chances[:, half == each] = model.chances(seats, np.flatnonzero(half == each))
    return seats[equal_groups(chances, np.arange(scenario.n) % len(seats), whole(scenario.weights))]
