import re

import numpy as np
import pytest

import fairslate
from fairslate.agents.processes.jr import jr
from fairslate.agents.revision import Outcome
from fairslate.simulation.consultation.generating import Author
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


def finished(settings):
    model = fairslate.Consultation(FEW, rng=0, **settings)
    model.run_model()
    return model


@pytest.mark.parametrize("population", [{}, {"population.kind": "world"}])
def test_revisions_win_seats_and_no_query_passes_its_limit(population, monkeypatch):
    sizes, generate = [], Author.generate
    monkeypatch.setattr(
        Author,
        "generate",
        lambda self, group, *more: sizes.append(len(group)) or generate(self, group, *more),
    )
    model = finished(population | {"moderator.revises": 2, "generation.limit": 6})
    won = [each for done in model.revisions for each in done if each.outcome is Outcome.SEATED]
    assert max(sizes) == 6 and len(won) == model.history()["revised"].iloc[-1] > 0
    for each in won:
        agreeing = model.truth.approvals[[int(each.draft.id), int(each.statement.id)]][:, each.members].sum(
            axis=1
        )
        assert (
            agreeing.tolist() == pytest.approx([each.for_draft, each.for_revision])
            and agreeing[0] < agreeing[1]
        )
    assert model.history()["coverage"].iloc[-1] > finished(population).history()["coverage"].iloc[-1]
    assert model.history()["believed_jr"].iloc[0]


def test_a_worlds_statements_start_with_its_approvals_which_then_move():
    world = {"population.kind": "world", "population.statements": 8, "moderator.generates": 1}

    def differences(model):
        everyone = np.arange(model.population.n)
        written = [(j, idea) for j, idea in enumerate(model.truth.ideas) if idea.offsets is not None]
        assert written
        return sum(
            np.count_nonzero(
                model.truth.approvals[j] != model.population.world.approval(idea.source, everyone)
            )
            for j, idea in written
        )

    assert differences(finished(world)) == 0
    assert (
        differences(finished(world | {"influence.rule": "friedkin-johnsen", "influence.susceptibility": 0.9}))
        > 0
    )


def test_offline_statements_are_sentences_in_the_words_of_the_axes():
    model = finished(
        {"population.axes": ["trams", "parks"], "population.platitudes": 0.3, "moderator.opening": 12}
    )
    for statement in model.record.statements:
        assert re.fullmatch(r"[A-Z][a-z ]* trams and [a-z ]*parks[a-z ]*\.", statement.text)
