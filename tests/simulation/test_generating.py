import pytest

import fairslate
from fairslate.agents.processes.jr import jr
from tests.scripted_server import ScriptedServer

FEW = {"rounds": 3, "repeats": 3, "population": {"n": 120}, "moderator": {"k": 3, "opening": 1, "intake": 0}}


def coverage(settings):
    return fairslate.simulate(FEW, settings, workers=1).final["coverage"].mean()


@pytest.mark.parametrize(
    "population", [{}, {"population.kind": "world"}, {"population.kind": "twin", "population.source": "demo"}]
)
def test_what_the_moderator_generates_is_voted_on_and_raises_coverage(population):
    study = fairslate.simulate(FEW, population | {"sweep.moderator.generates": [0, 1]}, workers=1)
    without, with_ = study.final.groupby("moderator.generates").mean(numeric_only=True).to_dict("records")
    assert (without["generated"], with_["generated"]) == (0, 3) and with_["generated_seats"] >= 1
    assert with_["coverage"] > without["coverage"] + 0.1
    assert ("universe_jr" in with_) == (population.get("population.kind") == "world")
    record = study.model.record
    assert record.statements[-1].origin == "generated" and record.tally()[1][-1] == 120


@pytest.mark.parametrize("fault", [{"sample_size": 1}, {"limit": 1}, {"noise": 1.0}, {"strength": 0.1}])
def test_a_faulty_query_costs_coverage(fault):
    world = {"population.kind": "world", "moderator.generates": 1}
    assert coverage(world | {"generation": fault}) < coverage(world) - 0.03


def test_filling_can_be_turned_off():
    design = {"rounds": 2, "moderator": {"process": "sampled", "sample_size": 1, "opening": 20}}
    rows = fairslate.simulate(design, {"sweep.moderator.fill": [True, False]}, workers=1).final
    assert rows["filled"].iloc[0] > 0 == rows["filled"].iloc[1]


def test_own_measures_and_process_settings_are_swept_and_summarised():
    def few(n, k, approval, generation, *, most=1):
        return jr(n, most, approval, generation)

    settings = {
        "moderator": {"process": few, "fill": False},
        "sweep.moderator.settings.most": [1, 2],
        "measures.deficit": lambda model: len(model.seats) - 5,
        "report.measures": ["deficit"],
    }
    study = fairslate.simulate(FEW, settings, workers=1)
    assert study.summary()["mean"].tolist() == study.summary()["low"].tolist() == [-4, -3]
    assert len(study.to_frame().query("measure == 'deficit'")) == 18


def test_a_language_model_writes_for_the_group():
    def script(call):
        if "One person's outlook" in call.last:
            return "The town should plant more trees."
        return "Yes" if "plant more trees" in call.last.rsplit("Statement:", 1)[-1] else "No"

    design = {
        "rounds": 1,
        "population": {"n": 8},
        "moderator": {"k": 2, "opening": 0, "intake": 0, "generates": 1},
    }
    with ScriptedServer(script) as server:
        study = fairslate.simulate(design, llm=server.settings())
    assert [each.text for each in study.model.record.statements] == ["The town should plant more trees."]
    assert study.final[["coverage", "generated_seats"]].to_numpy().tolist() == [[1, 2]]
