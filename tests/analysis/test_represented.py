import numpy as np
import pytest

import fairslate
from fairslate.agents.procedure import Procedure
from fairslate.analysis.slates.reruns import GroupCheck, Rerun, rerun
from fairslate.core.votes import Tally
from tests.instances import gappy, parties, pool_from, voting


def test_the_measure_by_hand():
    # 6 visible agrees, and 3 unseen at 2/4; then 4 visible agrees, and 5 unseen at 1/1.
    checks = [
        GroupCheck(10, Tally(6, 1, 0), 4, 2, Tally(5, 4, 1)),
        GroupCheck(10, Tally(4, 0, 1), 1, 1, Tally(3, 7, 0)),
    ]
    done = Rerun(None, pool_from(parties(20)), None, checks, None, ())
    assert done.represented == pytest.approx((6 + 1.5 + 4 + 5) / 20)
    assert done.lift == pytest.approx(done.represented - (0.5 + 0.3) / 2)


def test_hidden_votes_have_no_say_in_the_slate():
    rng = np.random.default_rng(0)
    matrix = np.where(gappy(rng, 120, 15)[1], 1.0, -1.0)
    hidden = rng.random(matrix.shape) < 0.25
    one, other = (
        rerun(voting(m), hidden.T.ravel(), Procedure(3), 0)
        for m in (matrix, np.where(hidden, -matrix, matrix))
    )
    assert one.slate.ids == other.slate.ids
    assert np.array_equal(one.slate.assignment, other.slate.assignment)
    assert one.represented > other.represented


def test_the_estimate_tracks_the_truth_that_no_vote_revealed():
    errors, covered = [], []
    for seed in range(6):
        scenario, agrees = gappy(np.random.default_rng(seed), 300, 30, seen=0.4)
        result = fairslate.run(scenario, 4)
        truth = sum(agrees[entry.group, int(entry.id)].sum() for entry in result.slate) / 300
        errors.append(result.represented.estimate - truth)
        covered.append(result.represented.low <= truth <= result.represented.high)
        for entry in result.slate:
            assert entry.expected_support.estimate == pytest.approx(agrees[:, int(entry.id)].mean(), abs=0.1)
    assert abs(np.mean(errors)) < 0.03
    assert sum(covered) >= 5


def test_complete_ballots_are_counted_and_not_estimated():
    result = fairslate.run(fairslate.Scenario.from_approvals(parties(50, 45, 5)), 2)
    assert result.represented.to_json() == {"estimate": 0.95, "low": 0.95, "high": 0.95}
    assert result.audit.plausible == {}


def test_the_holdout_study_tells_platitudes_from_representation(cli):
    measures = cli("experiment", "holdout", "--quick", "--json").json["measures"]
    assert measures["balanced"]["lift"] > measures["top"]["lift"] + 0.15
    assert measures["balanced"]["bjr"] == 1
    real, noise = measures["balanced"], measures["balanced, shuffled votes"]
    assert (real["camps_found"], noise["camps_found"]) == (1, 0)
    assert real["likeness"] > 0.1 and noise["likeness"] < 0.01
    assert real["blind_lift"] > 0.3 and abs(noise["blind_lift"]) < 0.1
