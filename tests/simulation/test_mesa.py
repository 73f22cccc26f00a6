import inspect

import mesa
import numpy as np
import pandas as pd
import pytest

import fairslate
from fairslate import ActingParticipant, Consultation, Deliberation, Participant, Scenario

BALLOTS = Scenario.from_approvals([[1, 0, 0]] * 5 + [[0, 1, 0]] * 3 + [[0, 0, 1]] * 2)
SMALL = {"rounds": 2, "population": {"n": 60}, "moderator": {"k": 3}}


def finished(model):
    model.run_model()
    return model


class Contrary(Participant):
    def approves(self, statement):
        return statement.id == "2"


class ActingContrary(ActingParticipant):
    def approves(self, statement):
        return not super().approves(statement)


def test_an_overridden_approval_changes_the_slate_in_both_models():
    assert finished(Deliberation(BALLOTS, 1, "jr")).slate.ids == ["0"]
    model = Deliberation(BALLOTS, 1, "jr", classes={"a": Contrary}, camps="aaaaabbbcc")
    assert finished(model).slate.ids == ["2"]
    model = finished(Consultation(SMALL, rng=0, **{"behaviour.groups.first.participant": ActingContrary}))
    assert model.seats != finished(Consultation(SMALL, rng=0)).seats
    assert {agent.camp for agent in model.agents_by_type[ActingContrary]} == {"first"}


def test_steps_run_and_can_change_a_mind_between_rounds():
    class Fickle(Participant):
        def step(self):
            self.turned = self.model.steps > 1 and self.index > 4

        def approves(self, statement):
            return statement.id == "2" if self.turned else super().approves(statement)

    class Model(Deliberation):
        participant_class = Fickle

    assert finished(Model(BALLOTS, 2, "jr")).slate.ids == ["0", "2"]

    class Leaver(ActingParticipant):
        def step(self):
            if self.model.round == 2 and self.index % 2:
                self.remove()

    model = finished(
        Consultation(SMALL, rng=0, **{"behaviour.participant": Leaver, "verification.panel": 30})
    )
    assert model.history()["present"].tolist() == [60, 30]


def test_agents_can_be_removed_and_added():
    model = Deliberation(BALLOTS, 1, "jr")
    for agent in model.participants[:4]:
        agent.remove()
    assert finished(model).slate.ids == ["1"]

    model = Deliberation(BALLOTS, 2, "jr")
    model.step()
    for agent in model.participants[5:8]:
        agent.remove()
    assert finished(model).slate.ids == ["0", "2"]

    model = Deliberation(BALLOTS, 1, "jr")
    for index in range(10, 14):
        Contrary(model, index)
    assert finished(model).slate.ids == ["2"]

    model = Consultation(SMALL, rng=0)
    model.step()
    newcomer = model.add_participant(like=3)
    assert finished(model).history()["voters"].tolist() == [60, 61] and newcomer.persona.opinions


@pytest.mark.parametrize("name", ["boxes", "intervals", "blocks", "proposition-7"])
def test_deliberation_takes_a_world(name):
    world = fairslate.make_world(name, n=400)
    model = finished(Deliberation(world, 4, "jr"))
    audit = fairslate.audit(world, model.slate.ids, 4)
    last = model.datacollector.get_model_vars_dataframe().iloc[-1]
    assert model.slate.ids == fairslate.select(world, 4, "jr")
    assert (last["coverage"], last["largest_uncovered"]) == pytest.approx(
        (audit.coverage, audit.largest_uncovered)
    )


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (
            Deliberation,
            {"scenario": [fairslate.make_world("boxes", n=200)], "process": "jr", "sample_size": 2},
        ),
        (Consultation, {"design": [SMALL], "moderator.k": 2}),
    ],
)
def test_batch_run_gives_a_column_a_measure_and_iterations_differ(kind, parameters):
    def rows(seeds):
        # In Mesa 3.5, `batch_run` has an `rng` of its own, which overwrites one among the parameters.
        if "rng" in inspect.signature(mesa.batch_run).parameters:
            return pd.DataFrame(mesa.batch_run(kind, parameters, rng=seeds, display_progress=False))
        return pd.DataFrame(mesa.batch_run(kind, parameters | {"rng": seeds}, display_progress=False))

    seeded = rows([0, 1, 2, 2])
    assert seeded["slate"].nunique() == 3 and seeded["coverage"].between(0, 1).all()
    assert rows([None] * 4)["slate"].nunique() > 1


def test_a_users_collector_works_beside_ours():
    model = Consultation(SMALL, rng=np.random.default_rng(1))
    model.datacollector = mesa.DataCollector({"posted": lambda model: len(model.record.statements)})
    history = finished(model).history()
    assert model.datacollector.model_vars["posted"] == history["statements"].tolist()
    assert model.recorder.model_vars["coverage"] == history["coverage"].tolist()
