import numpy as np
import pytest

import fairslate
from fairslate.agents.record import PublicRecord
from fairslate.agents.routing import at_random, by_popularity


def test_popular_statements_are_drawn_by_the_square_of_their_agree_rate():
    record = PublicRecord(98)
    for column, agrees in enumerate((79, 39)):
        record.post("")
        record.votes[:, column] = np.where(np.arange(98) < agrees, 1, -1)
    people, rng = np.zeros(5000, int), np.random.default_rng(0)
    assert (by_popularity(record, None, people, 1, rng).argmax(axis=1) == 0).mean() == pytest.approx(
        0.8, abs=0.02
    )
    assert (at_random(record, None, people, 1, rng).argmax(axis=1) == 0).mean() == pytest.approx(
        0.5, abs=0.02
    )


def test_voters_keep_their_places_as_others_join():
    record = PublicRecord(5)
    record.post("first", author=3)
    assert record.voters().tolist() == [3]
    for _ in range(20):
        record.post("another", author=1)
    assert record.voters().tolist() == [3, 1]
    assert record.votes_of(record.voters()).per_participant().tolist() == [1, 20]


def test_with_few_votes_for_many_statements_only_adaptive_routing_reaches_a_slate():
    def seats(routing):
        moderator = {"routing": routing, "attention": 2, "opening": 100}
        model = fairslate.Consultation({"seed": 0, "population": {"n": 200}, "moderator": moderator})
        model.step()
        return len(model.seats)

    assert (seats("random"), seats("adaptive")) == (0, 5)


def represented(source, routing, attention, repeats):
    settings = {"population.source": str(source), "population.n": 300, "repeats": repeats}
    fixed = {"moderator.routing": routing, "moderator.attention": attention}
    final = fairslate.simulate("few-votes", settings | fixed, workers=1).final
    assert set(final["votes_per_voter"]) == {5 * attention}
    return final["represented"].mean()


# On Brexit the two tie, so two seeds need some slack. Random routing with the fewer votes is 0.08 behind.
@pytest.mark.parametrize(
    ("name", "slack"), [("brexit-consensus", 0.04), ("american-assembly.bowling-green", 0)]
)
def test_adaptive_routing_needs_half_the_votes_on_twins_of_real_conversations(shared, name, slack):
    source = shared / "polis" / name
    assert (
        represented(source, "adaptive", 2, repeats=2) >= represented(source, "random", 4, repeats=2) - slack
    )


def test_adaptive_routing_asks_people_about_the_seat_that_they_were_given():
    def asked_about_own_seat(routing):
        moderator = {"routing": routing, "attention": 2, "opening": 10}
        model = fairslate.Consultation({"seed": 0, "population": {"n": 150}, "moderator": moderator})
        model.step()
        belief = model.moderator.belief
        own = np.array(belief.seats)[belief.seat_of]
        shown = model.moderator.route(belief.voters, 2)
        return np.mean([statement in theirs for statement, theirs in zip(own, shown, strict=True)])

    assert asked_about_own_seat("adaptive") > 2 * asked_about_own_seat("random")
