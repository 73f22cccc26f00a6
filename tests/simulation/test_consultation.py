import networkx as nx
import numpy as np
import pandas as pd
import pytest

import fairslate
from fairslate import ActingModerator, ActingParticipant, Consultation, InputError, Population
from fairslate.core.votes import UNSEEN
from fairslate.simulation.consultation.design_file import load_design


def ran(**settings):
    small = {"seed": 0, "rounds": 2, "population": {"n": 100}}
    model = Consultation(load_design(small, {key.replace("__", "."): v for key, v in settings.items()}))
    model.run_model()
    return model


BUSY = {
    "rounds": 3,
    "network__kind": "blocks",
    "influence__rule": "bounded-confidence",
    "influence__slate_pull": 0.1,
    "behaviour__arrival": 0.7,
    "behaviour__dropout": 0.1,
    "moderator__routing": "adaptive",
    "oracles__noise": 0.05,
    "bad_actors": {"flood": {"camp": "first"}, "fakes": {"camp": "third"}, "withhold": {"camp": "second"}},
    "verification__panel": 30,
}


def test_one_seed_gives_one_history():
    first, again, other = ran(**BUSY), ran(**BUSY), ran(**BUSY, seed=1)
    pd.testing.assert_frame_equal(first.history(), again.history(), check_exact=True)
    assert (first.record.votes == again.record.votes).all()
    assert not first.history().equals(other.history())


@pytest.mark.parametrize("routing", ["random", "popular", "adaptive"])
def test_the_moderator_cannot_tell_hidden_opinions_from_the_votes_cast(routing):
    luck = np.random.default_rng(0)
    script, first_truth, second_truth = luck.random((3, 80, 20)) < 0.4

    class Scripted(ActingParticipant):
        def write(self):
            ideas = self.model.population.topic.ideas
            return [ideas[self.index]] if self.index < 20 and self.index % 3 == self.model.round - 1 else []

        def vote(self, statement):
            return 1 if script[self.index, self.model.truth.ideas[int(statement.id)].key] else -1

    def choices(hidden, oracle="vote-model"):
        shown = []

        class Watched(ActingModerator):
            def route(self, people, attention):
                shown.append(super().route(people, attention))
                return shown[-1]

        model = ran(
            rounds=3,
            population__kind=Population.from_approvals(
                hidden, [f"w{j}x" * 3 for j in range(20)], hidden[:, 0]
            ),
            behaviour__participant=Scripted,
            moderator={"routing": routing, "agent": Watched, "opening": 0, "intake": 7, "attention": 3},
            oracles__approval=oracle,
            influence={"rule": "friedkin-johnsen", "slate_pull": 0.2},
        )
        history = model.history()
        made = shown, history["slate"].tolist(), model.moderator.slate.assignment.tolist()
        return made, history["represented"].tolist()

    (first, first_score), (second, second_score) = choices(first_truth), choices(second_truth)
    assert first == second
    assert first_score != second_score
    # The same check does catch a moderator whose oracle peeks.
    assert choices(first_truth, "exact")[0] != choices(second_truth, "exact")[0]


def test_true_measures_match_a_count_by_hand():
    model = ran(behaviour__turnout=0.6, moderator__process="top", moderator__k=4, population__reach=0.5)
    last, approves = model.history().iloc[-1], model.truth.approvals
    uncovered = [i for i in range(100) if not any(approves[seat, i] for seat in model.seats)]
    largest = max(sum(row[i] for i in uncovered) for row in approves)
    assert largest > 0
    assert last["coverage"] == pytest.approx(1 - len(uncovered) / 100)
    assert (last["margin"], last["jr"]) == (pytest.approx(largest / 25), largest < 25)
    belief = model.moderator.belief
    own = [approves[model.seats[seat], i] for seat, i in zip(belief.seat_of, belief.voters, strict=True)]
    assert last["represented"] == pytest.approx(np.mean(own))
    assert last["voters"] == len(own) < 80


def test_when_everyone_votes_on_everything_belief_is_truth():
    last = ran(moderator__attention=50).history().iloc[-1]
    for measure in ("coverage", "represented", "lift", "margin", "jr", "ejr_plus", "seats.third"):
        assert last[f"believed_{measure}"] == pytest.approx(last[measure])


def test_seats_follow_the_shares_of_clear_camps():
    camps = {name: {"share": share, "spread": 0.05} for name, share in (("a", 0.6), ("b", 0.2), ("c", 0.2))}
    last = ran(population__camps=camps, moderator__opening=25, moderator__attention=30).history().iloc[-1]
    assert [last[f"seats.{camp}"] for camp in "abc"] == [3, 1, 1]


def test_groups_arrive_and_drop_out_at_their_own_rates():
    groups = {"first": {"turnout": 0.5}, "second": {"arrival": 0.3}, "third": {"dropout": 0.4}}
    model = Consultation({"seed": 0, "population": {"n": 6000}, "behaviour": {"groups": groups}})
    rounds = np.array([[agent.attends() for agent in model.participants] for _ in range(3)])
    expected = {"first": [0.5] * 3, "second": [0.3, 0.51, 0.657], "third": [1, 0.6, 0.36]}
    for camp, shares in expected.items():
        assert rounds[:, model.population.members(camp)].mean(axis=1) == pytest.approx(shares, abs=0.04)


def test_overlapping_groups_combine_their_rates():
    groups = {"first": {"turnout": 0.1, "writing": 0.2}, "age=old": {"turnout": 0.7}}
    model = Consultation(
        {"population": {"attributes": {"age": ["young", "old"]}}, "behaviour": {"groups": groups}}
    )
    found = {
        (p.camp == "first", p.persona.attributes["age"], p.rates.turnout, p.rates.writing)
        for p in model.participants
    }
    assert found == {
        (1, "old", 0.7, 0.2),
        (1, "young", 0.1, 0.2),
        (0, "old", 0.7, 0.05),
        (0, "young", 1, 0.05),
    }


@pytest.mark.parametrize("routing", ["random", "popular", "adaptive"])
def test_personae_grow_by_the_attention_budget_and_nobody_is_asked_twice(routing):
    moderator = {"attention": 4, "intake": 0, "routing": routing}
    model = Consultation({"seed": 0, "rounds": 4, "population": {"n": 50}, "moderator": moderator})
    sizes = []
    while model.running:
        model.step()
        sizes.append({len(agent.persona.opinions) for agent in model.participants})
    assert sizes == [{4}, {8}, {10}, {10}]
    assert model.history()["votes"].tolist() == [200, 400, 500, 500]


def test_what_people_write_joins_their_persona_up_to_the_intake():
    model = ran(behaviour__writing=1.0, moderator__intake=3)
    assert model.history()["statements"].tolist() == [13, 16]
    assert sum(len(agent.persona.authored) for agent in model.participants) == 6


def test_the_model_applies_its_influence_and_approvals_follow():
    ring = nx.cycle_graph(100)
    model = ran(network__kind=ring, influence={"rule": "friedkin-johnsen", "susceptibility": 0.8})
    start = model.population.opinions
    moved = 0.8 * (np.roll(start, 1, axis=0) + np.roll(start, -1, axis=0)) / 2 + 0.2 * start
    assert model.truth.opinions == pytest.approx(moved)
    assert (model.truth.approvals[:10] != ran().truth.approvals[:10]).mean() > 0.1


@pytest.mark.parametrize("process", ["jr", "ejr", "sampled", "top", "random"])
def test_any_process_publishes_a_slate_each_round(process):
    history = ran(moderator__process=process, moderator__k=3).history()
    assert [len(slate.split()) for slate in history["slate"]] == [3, 3]


@pytest.mark.parametrize(
    "settings", [{"behaviour__turnout": 0.0}, {"moderator": {"opening": 0, "intake": 0}}]
)
def test_with_no_votes_there_is_no_slate_and_no_belief(settings):
    last = ran(**settings, verification__panel=30).history().iloc[-1]
    assert (last["slate"], last["coverage"], last["believed_coverage"]) == ("", 0, None)


def test_flooding_takes_over_a_popularity_vote_unless_duplicates_are_caught():
    def distinct_ideas(deduplicate):
        model = ran(
            bad_actors__flood={"camp": "first", "copies": 8},
            moderator={"process": "top", "attention": 50, "intake": 50, "deduplicate": deduplicate},
        )
        return len({model.truth.ideas[seat].key for seat in model.seats})

    assert distinct_ideas(False) < 3 < distinct_ideas(True)


def test_fake_accounts_vote_as_one_and_count_only_in_the_moderators_belief():
    model = ran(bad_actors__fakes={"camp": "third", "share": 1.0}, moderator={"attention": 50, "opening": 25})
    last, fakes = model.history().iloc[-1], model.record.votes[100:]
    assert len(fakes) == 100
    assert (fakes == fakes[0]).all()
    assert (last["voters"], last["share.third"], last["seats.third"]) == (200, 0.2, 3)


def test_withholders_deny_just_the_popular_statements_that_they_like():
    model = ran(population__platitudes=0.5, bad_actors__withhold={"camp": "third"}, moderator__intake=0)
    third, votes = model.population.members("third"), model.record.votes.T
    lies = (votes != UNSEEN) & ((votes == 1) != model.truth.approvals)
    popular = model.truth.approvals[:, ~third].mean(axis=1) >= 0.4
    assert lies.any()
    assert (lies == popular[:, None] & third & model.truth.approvals).all()


def test_a_biased_oracle_hides_a_group_from_the_moderator():
    def gap(bias):
        model = ran(
            oracles={"approval": "exact", "bias": bias, "biased_against": "third"}, moderator__attention=2
        )
        belief, third = model.moderator.belief, model.population.members("third")
        wrong = belief.chances != model.truth.approvals[:, belief.voters]
        return wrong[:, third[belief.voters]].mean(), wrong[:, ~third[belief.voters]].mean()

    assert max(gap(0.0)) < 0.01
    assert gap(1.0)[0] > 0.25 > 0.01 > gap(1.0)[1]


def test_the_record_is_a_scenario_like_any_other():
    assert len(fairslate.select(ran().scenario_data, k=2, process="jr")) == 2


class Boolean(ActingParticipant):
    def vote(self, statement):
        return self.approves(statement)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"behaviour__participant": Boolean}, r"Boolean\.vote must give 1, 0, -1 or None"),
        ({"behaviour__participant": dict}, "subclass of fairslate.ActingParticipant"),
        ({"behaviour__groups__frist__turnout": 0.5}, "behaviour.groups.*Did you mean 'first'"),
        ({"bad_actors__fakes__camp": "thrid"}, "bad_actors.fakes.camp.*Did you mean 'third'"),
        ({"moderator__process": "balancd"}, "moderator.process.*Did you mean `balanced`"),
        ({"moderator__routing": lambda *given: np.zeros(3)}, "people × statements"),
        (
            {"oracles__approval": lambda votes, voters: np.full((votes.m, votes.n), 2.0)},
            "chances from 0 to 1",
        ),
        ({"population__kind": lambda n, rng: np.eye(n)}, "must give a Population"),
        ({"influence__rule": lambda now, start, ties, design: now[:5]}, "influence.rule must give"),
    ],
)
def test_a_faulty_plug_in_or_name_is_explained(settings, message):
    with pytest.raises(InputError, match=message):
        ran(**settings)
