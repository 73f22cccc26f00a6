"""The sample answers here are model-written, and every detail in them is invented."""

import pandas as pd
import pytest

import fairslate
from fairslate.privacy.contacts import blank_out, find_contacts
from fairslate.privacy.names import NameFinder
from tests.scripted_server import MODEL, ScriptedServer
from tests.scripted_town import town_model

QUESTION = "What would you change about the town?"
FILLER = [f"We need {count} more benches and a better bus service in the evenings." for count in range(2, 42)]


def survey(tmp_path, answers, **options):
    texts = [*answers, *FILLER]
    votes = [("Agree", "Disagree")[row % 2] for row in range(len(texts))]
    columns = {
        "Keep the Florence Nightingale statue": votes,
        "Build more homes": votes[::-1],
        QUESTION: texts,
    }
    pd.DataFrame(columns).to_csv(tmp_path / "survey.csv", index=False)
    return fairslate.load(tmp_path / "survey.csv", **options)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to j.doe+town@example.co.uk, please.", "Write to [email], please."),
        ("I am jdoe [at] example [dot] org", "I am [email]"),
        ("Ring 07700 900123 or (202) 555-0147.", "Ring [number] or [number]."),
        ("Tel. +49 30 901820", "Tel. [number]"),
        ("Flat 3, 14 Orchard Close floods.", "[address] floods."),
        ("outside 9 mill lane again", "outside [address] again"),
        ("The lamp outside 2 The Paddocks is out.", "The lamp outside [address] is out."),
        ("Come to Yew Cottage, Church Lane.", "Come to [address]."),
        ("Reach me at al dot bo at example dot org soon", "Reach me at [email] soon"),
        ("We are at ZZ9 9ZZ.", "We are at [address]."),
        ("Ich wohne in der Lindenstraße 12.", "Ich wohne in der [address]."),
        ("J'habite 4 rue des Lilas.", "J'habite [address]."),
        ("Follow @town_grumbler", "Follow [contact]"),
    ],
)
def test_contact_details_and_addresses_are_masked(text, masked):
    assert blank_out(text, find_contacts(text)) == masked


@pytest.mark.parametrize(
    "text",
    [
        "It cost £1,250,000 between 2019 - 2023.",
        "The meeting on 12/03/2024 ran 18.30-20.00.",
        "Make Station Road a 20 mph street.",
        "The 42 bus stops at Victoria Park, near St Mary's Church.",
        "Budget 10 000 000 for Albert Road and King George Street.",
        "Mark the crossing, and Grant money to the library in May.",
        "Rusty ladders scare us.",
        "The mean was 3.333333333.",
        "We fought Nazi Germany and Imperial Japan.",
        "The law changed after Roe v. Wade was decided.",
        "Grüne Dächer und mehr Busse für die Stadt.",
    ],
)
def test_sums_dates_and_places_stay(text):
    details = [*find_contacts(text), *NameFinder([text, "mark the grant"])(text)]
    assert details == []


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Margaret Okafor has cancer.", "[name] has cancer."),
        ("My neighbour Gary dumps rubbish.", "My neighbour [name] dumps rubbish."),
        ("Ask Mrs. Hill about it.", "Ask Mrs. [name] about it."),
        ("my name is priya sharma and i cycle", "my name is [name] and i cycle"),
        ("It is bad. Gary parks on the verge.", "It is bad. [name] parks on the verge."),
        ("Mend it. Regards, A. Quillfeather", "Mend it. Regards, [name]"),
        ("Fix the lights. - Dave", "Fix the lights. - [name]"),
        ("Jan van der Berg parks there.", "[name] parks there."),
        ("我的邻居王小明乱停车。", "我的邻居[name]乱停车。"),
        ("田中さんが困っています。", "[name]さんが困っています。"),
    ],
)
def test_names_are_masked(text, masked):
    assert blank_out(text, NameFinder([text])(text)) == masked


def test_among_german_answers_two_nouns_are_no_name():
    texts = [
        "Mehr Busse für die Stadt.",
        "Virtuelle Arbeitsplatzbesichtigung",
        "Bitte fragt Sabine Schneider",
    ]
    find = NameFinder(texts)
    assert [blank_out(text, find(text)) for text in texts[1:]] == [texts[1], "Bitte fragt [name]"]


def test_a_name_stays_when_many_use_it_or_it_was_put_to_the_vote(tmp_path):
    shared = [f"Angela Brandt should hear point {count} of ours." for count in range(6)]
    copies = ["Peter Novak never pays."] * 8
    scenario = survey(tmp_path, [*shared, *copies, "Florence Nightingale deserves it."])
    texts = {each.text for each in scenario.answers}
    assert {*shared, "[name] never pays.", "Florence Nightingale deserves it."} <= texts
    assert scenario.source.masking.count == 8


def test_details_are_kept_only_on_request(tmp_path):
    answer = "Call Margaret Okafor on 07700 900123."
    assert survey(tmp_path, [answer]).answers[0].text == "Call [name] on [number]."
    assert survey(tmp_path, [answer], keep_details=True).answers[0].text == answer


def test_the_officers_list_finds_the_answer_and_holds_no_detail(tmp_path):
    scenario = survey(tmp_path, ["Call Margaret Okafor on 07700 900123."])
    scenario.source.masking.save(tmp_path)
    (row,) = pd.read_csv(tmp_path / "masked.csv", dtype=str).to_dict("records")
    assert (row["participant"], row["masked"]) == (scenario.participants[0], "name, number")
    assert "Okafor" not in str(row)


def test_insults_and_names_that_cannot_be_told_are_not_quotable(tmp_path):
    may_quote = survey(tmp_path, []).source.masking.may_quote
    assert may_quote("The council should listen.") and may_quote("公交车太少了。")
    assert not may_quote("The council are IDIOTS.")
    assert not may_quote("陈建国总是乱停车。")


@pytest.mark.parametrize("size", [1, 9, 31, 39])
def test_only_refuses_a_small_group_and_a_small_remainder(tmp_path, size):
    roles = ["Staff"] * size + ["Resident"] * (40 - size)
    votes = ["Agree", "Disagree"] * 20
    table = pd.DataFrame({"Role": roles, "Build more homes": votes, "Close the pool": votes[::-1]})
    table.to_csv(tmp_path / "survey.csv", index=False)
    with pytest.raises(fairslate.InputError, match="fewer than 10"):
        fairslate.load(tmp_path / "survey.csv", only="Role=Staff")


def test_themes_count_an_insult_but_publish_neither_it_nor_a_detail(tmp_path):
    answers = ["Margaret Okafor needs more benches, ring 07700 900123.", *["Benches, you idiots."] * 12]
    found = fairslate.themes(survey(tmp_path, answers), embeddings=None)
    folder = found.save(tmp_path / "out").parent
    written = " ".join(path.read_text("utf-8") for path in folder.iterdir())
    assert found.questions[0].people == 53 and (folder / "masked.csv").exists()
    assert [word for word in ("Okafor", "900123", "idiots") if word in written] == []


def test_no_detail_goes_to_a_hosted_model(tmp_path):
    texts = [f"More trams, says Margaret Okafor{'a' * at} on 07700 9001{at}7." for at in range(8)]
    pd.DataFrame({QUESTION: texts}).to_csv(tmp_path / "answers.csv", index=False)
    pairs = pd.DataFrame({"text": ["Tea beats coffee, ring 07700 900123."], "a": ["tea"], "b": ["coffee"]})
    with ScriptedServer(town_model) as server:
        hosted = {"llm": MODEL, "base_url": server.settings().base_url, "cache": False}
        fairslate.run(fairslate.load(tmp_path / "answers.csv"), k=2, **hosted)
        fairslate.compare(pairs, "zero-shot", **hosted)
    sent = " ".join(call.prompt for call in server.calls)
    assert "More trams, says [name] on [number]." in sent and "Tea beats coffee" in sent
    assert "Okafor" not in sent and "07700" not in sent


def test_a_run_lists_what_was_masked_and_quotes_no_withheld_answer(tmp_path):
    scenario = survey(tmp_path, ["Ring 07700 900123.", *["The only vet here overcharges us."] * 12])

    def written(**options):
        folder = fairslate.run(scenario, k=2, embeddings="none", **options).save(tmp_path / "out").parent
        assert "Ring [number]." in (folder / "masked.csv").read_text("utf-8")
        return " ".join(path.read_text("utf-8") for path in folder.glob("*.*"))

    assert "overcharges" in written() and "overcharges" not in written(withhold=["only vet"])
    with pytest.raises(fairslate.InputError, match="no written answer holds 'only vat'"):
        written(withhold=["only vat"])
