import numpy as np
import pytest

from fairslate import InputError, Scenario
from fairslate.core.votes import Tally, Votes
from tests.instances import voting

nan = np.nan


@pytest.mark.parametrize("bad", [[], [[]], [1, 0], [[1, 0], [1]], [[1, -1]], [[1, nan]], [["a"]], None])
def test_approvals_that_are_not_a_boolean_matrix_are_refused(bad):
    with pytest.raises(InputError, match="Approvals"):
        Scenario.from_approvals(bad)


def test_the_last_of_repeated_votes_counts():
    votes = Votes.of(2, 1, [1, 0, 1], [0, 0, 0], [1, 0, -1])
    assert [part.tolist() for part in votes.on(0)] == [[0, 1], [0, -1]]


def test_votes_follow_their_people_and_statements():
    scenario = (
        voting([[1, nan, -1], [0, 1, 1], [-1, -1, nan]]).without([1], "excluded").among(np.array([2, 0]))
    )
    assert scenario.participants == ("2", "0")
    assert [(each.statement.id, each.vote) for each in scenario.persona(1).opinions] == [("0", 1), ("2", -1)]
    assert scenario.tally(0) == Tally(agree=1, disagree=1, passed=0)
    assert [part.tolist() for part in scenario.aside_votes.on(0)] == [[0], [-1]]


@pytest.mark.parametrize(("n", "enough"), [(500, 20), (50, 10), (11, 3)])
def test_a_candidate_needs_twenty_votes_or_a_fifth_of_everyone(n, enough):
    matrix = np.full((n, 2), nan)
    matrix[:enough, 0] = matrix[: enough - 1, 1] = 1
    assert [each.statement.id for each in voting(matrix).without_too_new().set_aside] == ["1"]
