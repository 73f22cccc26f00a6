import numpy as np
import pytest

from fairslate import Deliberation, Moderator, Participant, Scenario, Statement, select
from tests.instances import camps, gappy, parties


def test_each_step_is_one_recorded_round():
    model = Deliberation(Scenario.from_approvals(parties(5, 3, 2)), k=3, process="jr")
    model.step()
    assert (len(model.moderator.rounds), model.slate) == (1, None)
    model.run_model()
    rounds = model.datacollector.get_model_vars_dataframe()
    assert rounds["statement"].tolist() == ["0", "1", "2"]
    assert rounds["coverage"].tolist() == pytest.approx([0.5, 0.8, 1])
    assert rounds["largest_uncovered"].tolist() == [3, 2, 0]
    assert rounds["approval_queries"].tolist() == [10, 15, 17]


def test_participants_are_agents_with_personae():
    scenario, _ = gappy(np.random.default_rng(0), 30, 8)
    model = Deliberation(scenario)
    assert (len(model.agents_by_type[Participant]), len(model.agents_by_type[Moderator])) == (30, 1)
    assert sum(len(each.persona.opinions) for each in model.participants) == len(scenario.votes)
    assert model.participants[7].id == "7"


@pytest.mark.parametrize("process", ["balanced", "jr", "ejr", "top", "random"])
def test_the_model_and_select_agree(process):
    scenario = Scenario.from_approvals(camps(np.random.default_rng(3), 90, 15))
    model = Deliberation(scenario, 4, process, rng=11)
    model.run_model()
    assert model.slate.ids == select(scenario, 4, process, seed=11)


def test_a_process_runs_on_the_users_own_oracles():
    class Remainders:
        def approval(self, statement, participants):
            return participants % 3 == int(statement.id)

        def generate(self, participants, excluded=(), rank=None):
            return Statement(str(np.bincount(participants % 3).argmax()))

    model = Deliberation(Scenario(list("abcdef"), ()), 3, approval=Remainders(), generation=Remainders())
    model.run_model()
    assert model.slate.ids == ["0", "1", "2"]
    assert model.slate.assignment.tolist() == [0, 1, 2, 0, 1, 2]
