import numpy as np
import pytest

import fairslate
from fairslate.analysis.slates.blocs import find_blocs
from fairslate.scenarios.bundled import town
from tests.instances import voting


def with_bloc(scenario, slips=0.0):
    """A tenth of the ballots agree with the least agreed statement, and disagree with all else."""
    votes, size = scenario.votes, -(-scenario.n // 9)
    target = int(np.argmin(votes.per_statement(1) / votes.per_statement()))
    cast = np.full((votes.n + size, votes.m), np.nan)
    cast[votes.participant, votes.statement] = votes.value
    slipped = np.random.default_rng(0).random((size, votes.m)) < slips
    cast[votes.n :] = np.where((np.arange(votes.m) == target) ^ slipped, 1, -1)
    return voting(cast, [each.text for each in scenario.statements]), str(target), size


def test_a_bloc_wins_no_seat_is_named_and_makes_no_camp(tmp_path):
    honest = fairslate.load(town())
    scenario, target, size = with_bloc(honest)
    result = fairslate.run(scenario)
    assert find_blocs(honest) == () and target not in result.seating.ids
    assert [(bloc["size"], bloc["backs"]) for bloc in result.to_json()["blocs"]] == [(size, [target])]
    assert result.camps.likeness < 0.26 and len(result.without_blocs.seats) == 5
    assert "Without them, the slate would have been" in result.save(tmp_path).read_text("utf-8")


def test_a_bloc_that_changes_a_few_votes_is_still_named():
    scenario, _, size = with_bloc(fairslate.load(town()), slips=0.03)
    assert [bloc.size for bloc in find_blocs(scenario)] == [pytest.approx(size, abs=3)]


@pytest.mark.parametrize("noise", [0.0, 0.02, 0.1])
def test_honest_partisans_are_no_bloc_and_a_fifth_keeps_its_seat(noise):
    rng, owner = np.random.default_rng(1), np.arange(16) % 2
    agrees = np.repeat([0, 1], [240, 60])[:, None] == owner
    scenario = voting(np.where(agrees ^ (rng.random(agrees.shape) < noise), 1.0, -1.0))
    result = fairslate.run(scenario)
    assert result.blocs == () and sum(owner[int(seat.id)] for seat in result.seating.seats) == 1


@pytest.mark.parametrize("people", [20, 40, 60])
def test_the_tight_camps_of_a_small_meeting_are_no_bloc(people):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        agrees = rng.integers(3, size=(people, 1)) == np.arange(12) % 3
        assert find_blocs(voting(np.where(agrees ^ (rng.random(agrees.shape) < 0.03), 1.0, -1.0))) == ()


@pytest.mark.parametrize("name", ["brexit-consensus", "15-per-hour-seattle", "scoop-hivemind.ubi"])
def test_on_real_conversations(shared, name):
    honest = fairslate.load(shared / "polis" / name)
    scenario, target, size = with_bloc(honest)
    assert find_blocs(honest) == () and target not in fairslate.select(scenario)
    assert [bloc.size for bloc in find_blocs(scenario)] == [pytest.approx(size, abs=1)]
