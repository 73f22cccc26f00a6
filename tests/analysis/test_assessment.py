import numpy as np
import pytest

import fairslate
from fairslate.analysis.slates.profiles import traits_of
from fairslate.core.persona import Attribute
from tests.instances import parties, voting


def test_members_of_other_slates_are_approvers_and_there_is_no_bjr():
    result = fairslate.run(fairslate.Scenario.from_approvals(parties(3, 2, 1)), 2, "jr")
    assert [entry.members for entry in result.slate] == [["0", "1", "2"], ["3", "4"]]
    assert result.to_json()["audit"]["bjr"] is None
    assert (result.audit.coverage, result.audit.margin) == pytest.approx((5 / 6, 1 / 3))


def test_a_safe_seat_is_stable_and_a_close_one_is_not():
    safe, close = fairslate.run(fairslate.Scenario.from_approvals(parties(120, 41, 40)), 2, "jr").slate
    assert safe.stability.same_statement == safe.stability.resamples
    assert 2 < close.stability.same_statement < close.stability.resamples - 2


def test_a_close_verdict_holds_in_only_some_completions():
    # Half of 100 people are owed a seat. Of those who voted on the second statement, half agreed.
    matrix = np.full((100, 2), -1.0)
    matrix[:20, 1], matrix[40:, 1] = 1, np.nan
    assert 0.2 < fairslate.audit(voting(matrix), ["0"], 2).plausible["jr"] < 0.8
    matrix[:20, 1] = -1
    assert fairslate.audit(voting(matrix), ["0"], 2).plausible["jr"] == 1


def test_a_statement_too_new_to_be_seated_can_still_be_audited():
    matrix = np.full((50, 2), 1.0)
    matrix[3:, 1] = np.nan
    scenario = voting(matrix).without_too_new()
    assert fairslate.audit(scenario, ["1"]).checked == 2
    with pytest.raises(fairslate.InputError, match="`exclude`"):
        fairslate.audit(voting(matrix).without([1], "excluded"), ["1"])


def test_common_ground_needs_every_group():
    scenario = voting(
        np.repeat([[1, 1, -1, -1], [1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]], [40, 40, 15, 5], axis=0)
    )
    result = fairslate.run(scenario, 1, "top")
    assert result.division.shared(3) == [0]


@pytest.mark.parametrize(
    ("young", "shown"),
    [
        ((200, 40, 20), [True, True, True]),
        # One hidden cell could be found by subtraction, so a second goes.
        ((200, 9, 20), [False, False, True]),
        ((291, 9, 20), [False, False, True]),  # 291 of 300 leaves a complement of 9.
        ((9, 0, 0), [False, False, False]),
    ],
)
def test_small_cells_and_their_complements_are_hidden(young, shown):
    ages = Attribute.of(
        "age", ["young" if place < count else "old" for count in young for place in range(300)]
    )
    traits = traits_of(np.split(np.arange(900), 3), [ages])
    assert [bool(each) for each in traits] == shown
