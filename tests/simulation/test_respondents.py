import numpy as np
import pytest

import fairslate
from fairslate import Consultation, InputError
from fairslate.core.votes import AGREE, PASS, UNSEEN
from fairslate.scenarios.bundled import town
from fairslate.simulation.consultation.design_file import load_design
from tests.scripted_server import ScriptedServer

TOWN = fairslate.load(town())
DESIGN = {"rounds": 2, "population": {"kind": "respondents", "source": TOWN}, "moderator": {"k": 3}}


def finished(settings=(), design=DESIGN):
    model = Consultation(design, rng=0, **dict(settings))
    model.run_model()
    return model


def real_and_cast(model):
    """For each vote cast that the file also holds: the file's, and the one cast."""
    real = np.full((TOWN.n, TOWN.m), UNSEEN)
    real[TOWN.votes.participant, TOWN.votes.statement] = TOWN.votes.value
    real = real[:, [idea.key for idea in model.truth.ideas]]
    both = (real != UNSEEN) & (model.record.votes != UNSEEN)
    return real[both], model.record.votes[both]


def test_respondents_repeat_their_real_answers_and_carry_their_personae():
    model = finished()
    real, cast = real_and_cast(model)
    assert model.population.n == TOWN.n and np.array_equal(real, cast) and (cast == PASS).any()
    assert model.history()["passes"].iloc[-1] > 0
    theirs, known = model.participants[7].persona, TOWN.persona(7)
    assert (theirs.participant, theirs.attributes) == (known.participant, known.attributes)
    assert {each.statement.text for each in known.opinions} <= {
        each.statement.text for each in theirs.opinions
    }
    assert len(model.scenario_data.persona(7).opinions) < len(theirs.opinions)


def test_influence_changes_some_real_answers_but_not_most():
    real, cast = real_and_cast(finished({"influence.rule": "friedkin-johnsen"}))
    assert 0.01 < np.mean(real != cast) < 0.3


def test_only_the_moderator_finds_what_is_held_back():
    model = finished({"population.held_back": 0.8, "moderator.generates": 2, "behaviour.writing": 1.0})
    held = model.population.respondents.held_back
    origins = {
        each.origin
        for each, idea in zip(model.record.statements, model.truth.ideas, strict=True)
        if idea.key in held
    }
    assert origins == {"generated"}
    assert {each.text for each in model.record.statements} <= {each.text for each in TOWN.statements}


def test_hidden_votes_play_no_part_and_show_no_lift_when_shuffled():
    from dataclasses import replace

    from fairslate.experiments.holdout import shuffle_votes

    hiding = {"population.hidden": 0.5}
    model = finished(hiding)
    hidden = model.population.respondents.hidden[TOWN.votes.statement, TOWN.votes.participant] != UNSEEN
    turned = replace(TOWN.votes, value=np.where(hidden, -TOWN.votes.value, TOWN.votes.value))
    other = finished(hiding | {"population.source": replace(TOWN, votes=turned)})
    assert np.array_equal(other.record.votes, model.record.votes) and other.seats == model.seats
    noise = finished(hiding | {"population.source": shuffle_votes(TOWN, np.random.default_rng(0))})
    lifts = [each.history()["hidden_lift"].iloc[-1] for each in (other, noise, model)]
    assert lifts[0] < 0 and abs(lifts[1]) < 0.1 < lifts[2]


def test_a_figure_on_hidden_votes_says_how_many_it_rests_on():
    few, many = (finished({"population.hidden": share}).history().iloc[-1] for share in (0.05, 0.5))
    assert 0 < few["hidden_votes"] < 0.05 * TOWN.n < many["hidden_votes"] < 0.5 * TOWN.n


def test_a_users_proxy_answers_only_what_the_file_lacks():
    class Agreeable:
        def chances(self, questions):
            return np.ones(len(questions))

    few = TOWN.among(np.arange(60))
    known = Consultation(
        DESIGN, rng=0, **{"population.source": few, "population.proxy": Agreeable()}
    ).population.respondents
    assert np.mean(known.answers[~known.real] == AGREE) > 0.99 > np.mean(known.answers[known.real] == AGREE)


def test_the_size_is_the_files_unless_it_is_set():
    assert "n" not in load_design(load_design(DESIGN), {"rounds": 1}).population.model_fields_set
    assert Consultation(DESIGN, **{"population.n": 50}).population.n == 50
    with pytest.raises(InputError, match="fewer than population"):
        Consultation(DESIGN, **{"population.n": 5000})


def test_made_up_people_pass_only_on_what_they_do_not_approve():
    model = finished({"behaviour.passing": 0.5}, {"rounds": 1, "population": {"n": 60}})
    passed = model.record.votes == PASS
    assert passed.any() and not model.truth.approvals.T[passed].any()


def test_a_model_objects_and_revises_but_neither_rewords_nor_overrules_real_people():
    def script(call):
        if "object to it" in call.last:
            return "I would rather we fixed the bridge."
        if "One person's outlook" in call.last:
            return (
                f"We should {'fix the bridge' if '<objection>' in call.last else 'wait'}, says {call.number}."
            )
        return "Yes" if "fix the bridge" in call.last.rsplit("Statement:", 1)[-1] else "No"

    settings = {
        "population.n": 12,
        "rounds": 2,
        "repeats": 1,
        "moderator.revises": 1,
        "moderator.k": 2,
        "moderator.opening": 4,
    }
    with ScriptedServer(script) as server:
        estimate = fairslate.simulate("town-meeting", settings, llm=server.settings(dry_run=True))
        assert not server.calls
        model = fairslate.simulate("town-meeting", settings, llm=server.settings()).model
    assert estimate.calls[0] <= len(server.calls) <= estimate.calls[1]
    theirs = {each.text for each in model.record.statements if each.origin == "participant"}
    assert theirs <= {each.text for each in TOWN.statements}
    first = model.revisions[0][0]
    assert "fix the bridge" in first.statement.text and first.for_revision == len(first.members)
    assert first.objections[0].text in [
        each.text for each in model.participants[first.objections[0].critic].persona.answers
    ]
    assert all(model.record.votes[each.critic, int(first.draft.id)] != AGREE for each in first.objections)
    assert any("What have you heard" in call.last for call in server.calls)
    known = model.population.respondents
    for number, idea in enumerate(model.truth.ideas[:4]):
        real = known.real[idea.key] & (known.answers[idea.key] == AGREE)
        assert (model.record.votes[real, number] == AGREE).any() or not real.any()
