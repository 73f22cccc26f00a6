from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit
from scipy.stats import binomtest

from fairslate.preferences.group import group_preferences
from fairslate.preferences.ranking import PRIOR_SPREAD, bradley_terry
from fairslate.preferences.stated import Stance


def said(views):
    """Each of "a>b a=c" is a person: one prefers a to b, and one puts a and c level."""
    return [
        Stance(str(who), view[0], view[2], view[1] == "=", view) for who, view in enumerate(views.split())
    ]


def group(views, options="abc"):
    return group_preferences(said(views), dict.fromkeys(options, 1))


def test_a_condorcet_winner_and_its_margins():
    found = group("b>a a>b a>b a>b a=b a>c c>b")
    assert (found.condorcet_winner, found.cycles) == ("a", ())
    assert found.graph["a"]["b"] == {"margin": 2, "wins": 3, "losses": 1, "ties": 1}
    assert found.margins[0].p_value == pytest.approx(binomtest(3, 4).pvalue)
    assert [stance.quote for stance in found.margins[0].evidence] == ["a>b", "a>b", "a>b", "b>a", "a=b"]


def test_a_narrow_lead_is_called_narrow():
    assert group("a>b " * 9 + "a>c").verdict[1] == "Its lead is small enough to be chance against c."


def test_a_cycle_may_lie_below_a_winner():
    assert (group("a>b b>c c>a").condorcet_winner, group("a>b b>c c>a").cycles) == (None, (("a", "b", "c"),))
    below = group("a>c c>b b>a d>a d>b d>c", "abcd")
    assert (below.condorcet_winner, below.cycles) == ("d", (("a", "c", "b"),))


@pytest.mark.parametrize("views", ["a>b b>c", "a>b", "a>b a=c"])
def test_no_one_wins_a_pair_that_is_level_or_was_never_compared(views):
    assert group(views).condorcet_winner is None
    assert "a" in group(views).unbeaten


def test_options_that_no_comparison_connects_are_ranked_apart():
    found = group("a>b b>c e>d", "abcdef")
    assert [[s.option for s in ranking] for ranking in found.rankings] == [["a", "b", "c"], ["e", "d"]]
    assert found.never_compared == ("f",)
    assert group("").rankings == ()


def test_strengths_are_the_posterior_mode():
    stances = said("a>b a>b b>a b>c c=a d>a d>c")

    def loss(values):
        s = dict(zip("abcd", values, strict=True))
        gaps = np.array([s[x.winner] - s[x.loser] for x in stances])
        won = np.array([0.5 if x.tie else 1 for x in stances])
        return -(won @ log_expit(gaps) + (1 - won) @ log_expit(-gaps)) + values @ values / 2 / PRIOR_SPREAD**2

    expected = dict(zip("abcd", minimize(loss, np.zeros(4)).x, strict=True))
    assert {s.option: s.strength for s in bradley_terry(stances)} == pytest.approx(expected, abs=1e-4)


def test_one_voice_proves_nothing_and_a_landslide_stays_finite():
    assert bradley_terry(said("a>b"))[0].low < 0
    assert 0 < bradley_terry(said("a>b " * 3000))[0].low < 10


def test_intervals_cover_the_truth_when_each_person_ranks_every_pair():
    rng = np.random.default_rng(0)
    truth = np.linspace(-0.75, 0.75, 6)
    covered = []
    for _ in range(60):
        # Gumbel noise gives Bradley–Terry chances, and makes one person's answers depend on each other.
        tastes = truth + rng.gumbel(size=(40, 6))
        stances = [
            Stance(str(who), *map(str, sorted(pair, key=lambda i: -taste[i])), False, "")
            for who, taste in enumerate(tastes)
            for pair in combinations(range(6), 2)
        ]
        covered += [s.low <= truth[int(s.option)] <= s.high for s in bradley_terry(stances)]
    assert 0.9 <= np.mean(covered) <= 0.99
