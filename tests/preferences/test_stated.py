import pytest

from fairslate.core.errors import InputError
from fairslate.core.persona import Answer
from fairslate.core.scenario import Scenario
from fairslate.core.statement import SetAside, Statement
from fairslate.preferences.comparison import Judgement, Option, Preference
from fairslate.preferences.personae import with_preferences
from fairslate.preferences.stated import mentioned_pairs, quote, stances
from tests.comparisons import ask

OPTIONS = [Option("Tram", ("light rail",)), Option("Bus"), Option("Bus museum"), Option("Ferry")]


def test_only_the_pairs_that_a_text_names_are_classified():
    texts = ["Light rail, a bus or a ferry", "The bus museum and a tram", "Just a ferry", "Nothing"]
    rows, mentions = mentioned_pairs([Answer(str(i), text) for i, text in enumerate(texts)], OPTIONS)
    assert [(row.id, row.a.name, row.b.name) for row in rows] == [
        ("0", "Tram", "Bus"),
        ("0", "Tram", "Ferry"),
        ("0", "Bus", "Ferry"),
        ("1", "Tram", "Bus museum"),
    ]
    assert mentions == {"Tram": 2, "Ferry": 2, "Bus": 1, "Bus museum": 1}


def test_a_person_counts_once_however_often_they_write():
    said = [("loud", "b")] * 5 + [
        ("loud", "a"),
        ("torn", "a"),
        ("torn", "b"),
        ("mute", "none"),
        ("lost", None),
    ]
    rows, _ = mentioned_pairs([Answer(who, f"tram bus {view}") for who, view in said], OPTIONS)
    found = stances(rows, [Judgement(view and Preference(view)) for _, view in said])
    assert [(s.participant, s.winner, s.tie, s.quote) for s in found] == [
        ("loud", "Bus", False, "tram bus b"),
        ("torn", "Tram", True, "tram bus a / tram bus b"),
    ]


def test_a_long_text_is_quoted_where_the_options_meet():
    text = "Tea is old. " + "So it goes. " * 90 + "I like tea more than coffee. " + "So it goes. " * 90
    assert quote(ask(text)) == "… I like tea more than coffee. …"


def test_preferences_reach_the_persona_once_and_marked_as_inferred():
    scenario = Scenario(
        ("ann", "bo", "cy"),
        (Statement("1", "The ferry is slower than the bus.", author="bo"),),
        answers=(Answer("ann", "I prefer light rail to the bus."),),
        set_aside=(SetAside(Statement("2", "The tram is better than the bus.", author="cy"), "moderated"),),
    )
    enriched = with_preferences(with_preferences(scenario, OPTIONS), OPTIONS)
    assert [[a.text for a in enriched.persona(i).answers if a.inferred] for i in range(3)] == [
        ["Prefers Tram to Bus."],
        ["Prefers Bus to Ferry."],
        [],
    ]
    assert enriched.answers[0] == scenario.answers[0]


def test_ballots_have_no_words_to_read():
    with pytest.raises(InputError, match="no text with a known author"):
        with_preferences(Scenario.from_approvals([[1, 0]]), OPTIONS)
