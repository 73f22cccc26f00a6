"""Personae and proxies fill in unseen votes, wherever a slate is chosen."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairslate
from fairslate.core.persona import Answer, Attribute, Shown
from fairslate.models import connect
from fairslate.oracles.proxies import PROXIES, ApprovalQuestion, ProxyContext, open_proxy
from fairslate.oracles.proxies.forecast import fill_votes
from fairslate.oracles.proxies.votes.pools import model_of
from tests.instances import parties, voting
from tests.scripted_server import ScriptedServer

N, M = 300, 12
CAMP, OWNER = np.random.default_rng(5).permutation(N) % 3, np.arange(M) % 3
TRUTH = CAMP[:, None] == OWNER


def thin(attributes=None, answered=1):
    """Sixty people answer everything, and the others a few statements. A person's ward is their camp."""
    rng = np.random.default_rng(0)
    cast = np.where(TRUTH ^ (rng.random((N, M)) < 0.08), 1.0, -1.0)
    cast[60:][rng.random((N - 60, M)).argsort(axis=1) >= answered] = np.nan
    wards = CAMP if attributes is None else attributes
    return replace(voting(cast), attributes=(Attribute.of("Ward", map(str, wards)),))


def right(scenario, persona):
    return np.mean((model_of(scenario, shown=Shown(persona)).chances().T >= 0.5)[60:] == TRUTH[60:])


def test_each_persona_adds_what_it_knows():
    scores = {persona: right(thin(), persona) for persona in ("none", "implicit", "explicit", "both")}
    assert scores["none"] < 0.68 < scores["implicit"] < 0.85 < 0.97 < min(scores["explicit"], scores["both"])


def test_shuffled_attributes_are_left_out():
    scenario = thin(np.random.default_rng(1).permutation(CAMP))
    model = model_of(scenario)
    assert model.attributes == ()
    assert np.array_equal(model.chances(), model_of(scenario, shown=Shown.IMPLICIT).chances())


def test_a_persons_own_votes_outrank_their_attributes():
    wards = np.where(np.arange(N) % 30 == 0, (CAMP + 1) % 3, CAMP)
    model = model_of(thin(wards, answered=9))
    assert model.attributes == ("Ward",) and np.mean((model.chances().T >= 0.5)[::30] == TRUTH[::30]) > 0.9


def test_the_report_names_the_attributes_and_scores_each_large_group(tmp_path):
    result = fairslate.run(thin(answered=3), 3)
    assert [score.who for score in result.proxy.scores] == ["Everyone", "Ward: 0", "Ward: 1", "Ward: 2"]
    assert all(score.right > score.by_majority + 0.1 for score in result.proxy.scores)
    assert re.search(r"It used these attributes:</b> \S*Ward", result.save(tmp_path).read_text("utf-8"))
    assert fairslate.run(thin(answered=3), 3, persona="implicit").proxy.attributes == ()


class Loves:
    def __init__(self, id):
        self.id, self.asked, self.seen = id, Counter(), set()

    def chances(self, questions):
        self.asked.update((each.persona.participant, each.statement.id) for each in questions)
        self.seen |= {(bool(each.persona.attributes), bool(each.persona.opinions)) for each in questions}
        assert all(past.statement != each.statement for each in questions for past in each.persona.opinions)
        return [0.95 if each.statement.id == self.id else 0.05 for each in questions]


@pytest.mark.parametrize("id", ["4", "9"])
def test_a_users_proxy_changes_the_slate_and_is_asked_each_pair_once(id):
    proxy, scenario = Loves(id), thin()
    result = fairslate.run(scenario, 1, "jr", proxy=proxy)
    assert result.seating.ids == [id] and set(proxy.asked.values()) == {1}
    assert result.proxy.asked == N * M - len(scenario.votes)
    model = fairslate.Deliberation(scenario, 1, "jr", proxy=Loves(id))
    model.run_model()
    assert model.slate.ids == [id]
    assert (
        fairslate.audit(scenario, [id], proxy=Loves(id)).coverage
        > fairslate.audit(scenario, [id]).coverage + 0.1
    )
    known = result.chances().to_numpy()[scenario.votes.participant, scenario.votes.statement]
    assert np.array_equal(known, scenario.votes.value == 1)


@pytest.mark.parametrize(
    ("persona", "seen"), [("explicit", (True, False)), ("implicit", (False, True)), ("none", (False, False))]
)
def test_a_proxy_sees_only_the_persona_that_it_may(persona, seen):
    fairslate.audit(thin(answered=3), ["0"], proxy=(proxy := Loves("0")), persona=persona)
    assert proxy.seen == {seen}


@pytest.mark.parametrize("name", ["votes", "population"])
def test_proxies_that_need_no_model_share_one_interface(name):
    scenario = thin()
    questions = [ApprovalQuestion(scenario.persona(99), each) for each in scenario.statements[:3]]
    assert np.argmax(open_proxy(name, ProxyContext(scenario)).chances(questions)) == CAMP[99]
    assert sorted(OWNER[int(id)] for id in fairslate.run(scenario, 3, proxy=name).seating.ids) == [0, 1, 2]


def test_a_prompting_proxy_needs_a_model():
    with pytest.raises(fairslate.InputError, match="asks a language model"):
        fairslate.run(thin(), 3, proxy="choire")


@pytest.mark.parametrize("name", ["choire", "dio-top8"])
def test_a_prompting_proxy_fills_unseen_votes_through_a_real_client(name):
    """The replies are scripted, so this tests the plumbing alone."""
    scenario = thin(answered=3)
    statements = [replace(each, text=f"Build thing {each.id}.") for each in scenario.statements]
    with ScriptedServer(lambda call: "Answer: A.") as server:
        client = connect(server.settings())
        context = ProxyContext(replace(scenario, statements=tuple(statements)), lambda: client)
        forecast = fill_votes(name, context, most=20)
    everything = np.arange(M), np.arange(N)
    moved = ~np.isclose(forecast.chances(*everything), forecast.model.chances(*everything))
    assert forecast.asked == moved.sum() == 20
    assert not moved[scenario.votes.statement, scenario.votes.participant].any()


def last_only(context):
    return Loves(context.scenario.statements[-1].id)


def test_a_new_proxy_takes_one_line(monkeypatch):
    monkeypatch.setitem(PROXIES, "last", f"{__name__}:last_only")
    assert fairslate.run(thin(), 1, "jr", proxy="last").seating.ids == ["11"]


def test_a_stated_preference_moves_the_slate_with_no_model():
    """Those who voted split evenly. The rest never voted on these, but four in five prefer the tram."""
    tram = np.where(np.arange(N) < 60, np.arange(N) % 2, np.arange(N) % 5 > 0) == 1
    cast = np.where(tram[:, None] == (np.arange(6) % 2 == 1), 1.0, -1.0)
    cast[60:] = np.nan
    cast[0] = np.nan
    slates = []
    for winners in tram, np.where(np.arange(N) < 60, tram, ~tram):
        pairs = [("Tram", "Bus") if each else ("Bus", "Tram") for each in winners]
        stated = tuple(Answer(str(i), "", inferred=True, prefers=pair) for i, pair in enumerate(pairs))
        slates += fairslate.select(replace(voting(cast), answers=stated), 1, "jr")
    assert [int(id) % 2 for id in slates] == [1, 0]


def test_an_agent_is_asked_about_each_statement_once():
    asked = Counter()

    class Counted(fairslate.Participant):
        def approves(self, statement):
            asked[self.index, statement.id] += 1
            return super().approves(statement)

    ballots = fairslate.Scenario.from_approvals(parties(4, 3, 2))
    fairslate.Deliberation(ballots, 3, "jr", classes={0: Counted}, camps=[0] * 9).run_model()
    assert len(asked) == 27 and set(asked.values()) == {1}


def test_generation_goes_by_the_users_approval_oracle():
    class Mine:
        def approval(self, statement, participants):
            return np.full(len(participants), statement.id == "2")

    model = fairslate.Deliberation(
        fairslate.Scenario.from_approvals(parties(6, 2, 1)), 1, "jr", approval=Mine()
    )
    model.run_model()
    assert model.slate.ids == ["2"]


def test_a_simulated_moderator_takes_any_proxy():
    design = {
        "seed": 0,
        "rounds": 1,
        "population": {"n": 80},
        "moderator": {"k": 1, "attention": 4, "process": "jr"},
    }
    model = fairslate.Consultation(design, **{"oracles.approval": Loves("3")})
    model.run_model()
    assert model.seats == [3]


def test_predict_hides_a_persona_from_every_method():
    frame = pd.DataFrame(
        {"id": range(90), "party": ["red", "blue"] * 45, "Do you like tea?": ["Yes", "No"] * 45}
    )
    assert fairslate.predict(frame).accuracy == 1
    assert (
        fairslate.predict(frame, persona="implicit").accuracy
        == fairslate.predict(frame, keep="none").accuracy
        < 0.7
    )


def test_the_study_finds_what_personae_are_worth(tmp_path):
    done = fairslate.experiment(
        "personae", thin(answered=M), quick=True, settings={"k": 3, "kept": 1}, out=tmp_path
    )
    means = done.tables["means"].set_index("persona")
    assert means.auc["none"] == 0.5 and means.auc["implicit"] < means.auc["both"] > 0.85
    assert means.loss["none"] > 0.3 > 0.05 > means.loss["both"]
    assert (means.believed_agreement - means.real_agreement).abs().max() < 0.15
    assert (tmp_path / "figures/personae-agreement.svg").exists()


def test_chances_go_out_of_a_result_and_into_a_scenario():
    first = fairslate.run(thin(answered=3), 3)
    wards = pd.DataFrame({"Ward": CAMP}, index=first.chances().index)[::-1]
    again = fairslate.run(scenario := fairslate.Scenario.from_chances(first.chances(), wards), 3)
    assert np.allclose(again.chances(), first.chances(), atol=2e-3) and again.proxy.name == "given chances"
    assert len(scenario.votes) == len(first.scenario.votes)
    assert [scenario.persona(i).attributes["Ward"] for i in range(9)] == list(map(str, CAMP[:9]))


def test_a_dataframes_names_are_kept():
    frame = pd.DataFrame({"More buses": [1, 1, 0], "Less noise": [0, 0, 1]}, index=["ann", "bo", "cy"])
    (entry,) = fairslate.run(fairslate.Scenario.from_approvals(frame), 1, "jr").slate
    assert (entry.text, entry.members) == ("More buses", ["ann", "bo"])


def test_a_prediction_becomes_a_scenario_without_its_hidden_answers():
    predicted = fairslate.predict(thin(answered=M), history=3)
    scenario = predicted.to_scenario()
    assert len(scenario.votes) == 3 * N
    assert sorted(OWNER[int(id[1:])] for id in fairslate.select(scenario, 3)) == [0, 1, 2]


def test_an_export_can_draw_the_unseen_votes(tmp_path):
    done = [fairslate.export(thin(), tmp_path / f"{seed}.cat", draw=seed) for seed in (None, 0, 1)]
    texts = [each.path.read_text() for each in done]
    assert (
        "likeliest" in texts[0]
        and "drawn by its chance" in texts[1]
        and done[1].approvals != done[2].approvals
    )
    assert done[1].approvals == pytest.approx(done[0].approvals, rel=0.05)
