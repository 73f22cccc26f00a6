import numpy as np
import pytest
from abcvoting import properties
from abcvoting.preferences import Profile

from fairslate import Consultation, Statement
from fairslate.core.pool import Pool
from fairslate.simulation.falsify import chance_of_rejection, put_to_the_vote, strongest_challengers


def tried(agreed, slate, k, voted=None):
    n, m = agreed.shape
    voted = np.ones((n, m), bool) if voted is None else voted
    names = [Statement(str(j)) for j in range(m)]
    return put_to_the_vote(list(map(str, range(n))), names, agreed & voted, voted, slate, k)


def satisfies_jr(agreed, slate, k):
    left_out = [row for row in agreed if not any(row[seat] for seat in slate)]
    return all(sum(row[j] for row in left_out) * k < len(agreed) for j in range(agreed.shape[1]))


def two_camps(first, second):
    return np.repeat([[True, False], [False, True]], [first, second], axis=0)


@pytest.mark.parametrize(
    ("sizes", "k", "decision"),
    [
        ((20, 5), 5, "rejected"),
        ((21, 5), 5, "adopted"),
        ((14, 5), 5, "inconclusive"),
        ((15, 5), 5, "rejected"),
    ],
)
def test_the_counts_are_exact_at_the_quota_and_at_twenty_voters(sizes, k, decision):
    assert tried(two_camps(*sizes), [0], k).decision == decision


def test_only_those_who_voted_on_the_whole_slate_count_and_unseen_is_not_agreement():
    agreed = np.column_stack([two_camps(24, 16), np.zeros(40, bool)])
    voted = np.ones((40, 3), bool)
    assert tried(agreed, [0, 2], 4, voted).decision == "rejected"
    voted[31:, 2] = False
    trial = tried(agreed, [0, 2], 4, voted)
    assert (len(trial.voters), trial.largest.size, trial.decision) == (31, 7, "adopted")
    voted[31:] = [True, False, True]
    trial = tried(agreed, [0, 2], 4, voted)
    assert (len(trial.voters), trial.largest.size, trial.decision) == (40, 7, "adopted")


def test_verdicts_match_a_plain_count_and_fallbacks_satisfy_abcvotings_ejr_plus():
    rejected = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        n, k = rng.integers(20, 50), int(rng.integers(2, 6))
        agreed = (rng.random((4, 10)) < 0.3)[rng.integers(4, size=n)] ^ (rng.random((n, 10)) < 0.05)
        trial = tried(agreed, [0, 1], k)
        assert (trial.decision == "adopted") == satisfies_jr(agreed, [0, 1], k)
        if trial.decision == "rejected" and len(trial.fallback) == k:
            profile = Profile(10)
            profile.add_voters([np.flatnonzero(row).tolist() for row in agreed])
            assert properties.check_EJR_plus(profile, set(trial.fallback))
            rejected += 1
    assert rejected > 10


def test_more_seats_than_voters_still_gives_a_fallback_of_statements_that_someone_agreed_with():
    agreed = np.column_stack([two_camps(15, 5), np.zeros(20, bool)])
    assert tried(agreed, [2], 30).fallback == (0, 1)


def test_a_call_on_the_quota_is_a_toss_up_and_a_wide_one_is_not():
    def chance(*sizes):
        return chance_of_rejection(tried(two_camps(*sizes), [0], 5).pool, [0], 5)

    assert (chance(200, 0), chance(195, 5), chance(100, 100)) == (0, 0, 1)
    assert chance(160, 40) == pytest.approx(0.53, abs=0.08)


def test_challengers_start_with_the_uncovered_and_then_spread_over_the_camps():
    camp = np.repeat([0, 1, 2], [45, 35, 20])
    approvals = camp[:, None] == np.array([0, 1, 0, 0, 0, 1, 2])
    pool = Pool.from_levels(list(map(str, range(100))), [Statement(str(j)) for j in range(7)], approvals)
    chosen = strongest_challengers(pool, [0, 1], 3)
    assert (chosen[0], set(chosen[1:])) == (6, {2, 5})
    assert sorted(strongest_challengers(pool, [0, 1], 50)) == [2, 3, 4, 5, 6]


def test_with_a_garbage_oracle_verification_and_fallback_give_jr_in_every_trial():
    rejected = 0
    for seed in range(30):
        model = Consultation(
            {
                "seed": seed,
                "rounds": 1,
                "population": {"n": 80},
                "moderator": {
                    "k": 3 + seed % 3,
                    "process": ["balanced", "jr", "ejr"][seed // 10],
                    "attention": 6,
                },
                "oracles": {"approval": "garbage"},
                "verification": {"panel": 50},
            }
        )
        model.run_model()
        word, k = model.last_word, model.design.moderator.k
        panel = [int(person) for person in word.trial.pool.participants]
        agreed = model.truth.approvals[np.ix_(word.ballot, panel)].T
        assert len(panel) == 50
        assert len(word.seats) <= k
        assert satisfies_jr(agreed, [word.ballot.index(seat) for seat in word.seats], k)
        unchecked = satisfies_jr(agreed, [word.ballot.index(seat) for seat in model.seats], k)
        assert model.history()["rejected"].iloc[-1] == (not unchecked)
        rejected += not unchecked
    assert 3 <= rejected < 30
