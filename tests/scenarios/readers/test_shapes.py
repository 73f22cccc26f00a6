import pandas as pd
import pytest

import fairslate
from fairslate import InputError, load
from tests.inputs import ANSWERS, PEOPLE, QUESTIONS, RATINGS, TABLES, VOTES, attributes, content, matrix, save

IDEAS = ["Build a new swimming pool", "Close the high street", "Freeze the council tax"]


@pytest.fixture
def read(tmp_path):
    return lambda rows, **options: load(save(tmp_path / "survey.csv", rows), **options)


def wide(values, header=IDEAS):
    return [["id", *header], *([f"p{i}", *row] for i, row in enumerate(values))]


def everything(scenario):
    return repr((content(scenario), scenario.source.notes, [scenario.persona(i) for i in range(scenario.n)]))


def test_long_and_wide_say_the_same(read):
    assert matrix(read(TABLES["long"])) == VOTES
    assert attributes(read(TABLES["long"])) == {"district": ["Nörth", "South", "South", "Nörth"]}
    assert content(read(TABLES["long"])) == content(read(TABLES["wide"]))
    assert content(read(TABLES["text"])) == content(read(TABLES["wide text"]))
    assert matrix(read(TABLES["ratings"])) == matrix(read(TABLES["wide ratings"])) == RATINGS


@pytest.mark.parametrize(
    "words",
    [
        ("Agree", "pass", "DISAGREE"),
        ("yes", "unsure", "no"),
        ("TRUE", "0", "FALSE"),
        ("Strongly agree", "Neither agree nor disagree", "Somewhat disagree"),
        ("5 - Strongly agree", "3 - Neutral", "Strongly disagree (1)"),
        ("Stimme voll zu", "teils/teils", "Stimme eher nicht zu"),
        ("同意", "普通", "非常不同意"),
    ],
)
def test_votes_in_words(read, words):
    assert matrix(read(wide([[words[1 - vote] for vote in row] for row in VOTES]))) == VOTES


def test_empty_is_unseen_and_only_people_who_skip_everything_are_left_out(read):
    rows = wide([*VOTES, [1, "", "N/A"], ["", "", ""]])
    assert (read(rows).source.participants_left_out, matrix(read(rows))[-1]) == (1, [1, None, None])
    assert read(rows, min_votes=3).source.participants_left_out == 2


@pytest.mark.parametrize("odd", ["Agre", "2", "#REF!"])
def test_one_odd_cell_is_no_vote_and_stops_only_a_column_that_the_user_named(read, odd):
    rows = wide([*VOTES * 3, [1, odd, 1]])
    scenario = read(rows)
    assert matrix(scenario) == [*VOTES * 3, [1, None, 1]]
    assert f"such as '{odd}' on line 14" in scenario.source.warnings[0]
    assert scenario.questions[1].options[-1] == odd and scenario.questions[1].votes == (-1, 0, 1, None)
    with pytest.raises(InputError, match=f"line 14, column 'Close the high street': '{odd}' is not a vote"):
        read(rows, statement_column="Close the high street")


def test_a_column_mostly_in_unknown_words_is_a_plain_question(read):
    scenario = read(wide([["Agree", cell, "Agree"] for cell in ("Sort of", "Sort of", "Disagree", "Meh")]))
    assert (scenario.m, [each.kind for each in scenario.questions]) == (2, ["scale", "choice", "scale"])
    assert "'Sort of' is no point of a known scale" in scenario.source.warnings[0]


def test_ids_are_typeable_and_do_not_depend_on_order(read):
    texts = [
        "We believe that buses, not cars, come first",
        "We believe that cars come first",
        "Parks!",
        "parks",
    ]
    ids = {s.text: s.id for s in read(wide([[1, 0, 1, -1]] * 2, texts)).statements}
    assert ids == {s.text: s.id for s in read(wide([[1, 0, 1, -1]] * 2, texts[::-1])).statements}
    assert (ids[texts[0]], ids[texts[1]], len(set(ids.values()))) == ("buses-not-cars", "cars-come-first", 4)
    assert read(wide([[1, 0, 1, -1]] * 2, texts), exclude=texts[0]).set_aside[0].statement.text == texts[0]


def test_a_long_table_with_ids_texts_and_changed_votes(read):
    rows = [
        ["voter", "statement_id", "statement", "vote", "time"],
        ["a", "07", "Buses", 1, 9],
        ["a", "07", "", -1, 3],
    ]
    assert [(s.id, s.text) for s in read(rows).statements] == [("07", "Buses")]
    assert matrix(read(rows)) == [[1]]
    assert matrix(read([row[:4] for row in rows])) == [[-1]]


def test_google_forms(read):
    grid = [f"How far do you agree? [{idea}]" for idea in IDEAS]
    header = ["Timestamp", "Email Address", "What is your name?", "Age", "Homeowner", *grid, QUESTIONS[0]]
    words = {1: "Strongly agree", 0: "Neutral", -1: "Disagree"}
    rows = [
        [
            f"3/{i + 1}/2024 9:00:00",
            f"kim{i}@example.org",
            f"Kim Secret{i}",
            30 + i,
            "Yes",
            *map(words.get, VOTES[i]),
            ANSWERS[i][0],
        ]
        for i in range(4)
    ]
    scenario = read([header, *rows])
    assert [s.text for s in scenario.statements] == IDEAS
    assert matrix(scenario) == VOTES
    assert list(attributes(scenario)) == ["Age", "Homeowner"]
    assert [(a.question, a.text) for a in scenario.answers] == [(QUESTIONS[0], row[0]) for row in ANSWERS]
    assert not any(word in everything(scenario) for word in ("Secret", "example.org", "2024"))
    assert matrix(read([header, *rows], shape="ratings"))[0] == [5, 2, 3]


@pytest.mark.parametrize("import_ids", [True, False])
def test_qualtrics(read, import_ids):
    names = [
        "StartDate",
        "Status",
        "IPAddress",
        "Finished",
        "ResponseId",
        "RecipientLastName",
        "LocationLatitude",
        "Q1_1",
        "Q1_2",
        "Q1_3",
        "Q2",
    ]
    wording = [
        "Start Date",
        "Response Type",
        "IP Address",
        "Finished",
        "Response ID",
        "Recipient Last Name",
        "Location Latitude",
    ]
    wording += [*(f"Do you agree? - {idea}" for idea in IDEAS), "Where do you live?"]
    words = {1: "Somewhat agree", 0: "Neither agree nor disagree", -1: "Strongly disagree"}
    rows = [
        [
            "2024-03-01 09:00:00",
            status,
            f"192.0.2.{i}",
            "True",
            f"R_{i}",
            "Secret",
            "51.5",
            *map(words.get, VOTES[i % 4]),
            "North",
        ]
        for i, status in enumerate(["IP Address"] * 4 + ["Survey Preview"])
    ]
    third = [[f'{{"ImportId":"{name}"}}' for name in names]] * import_ids
    scenario = read([names, wording, *third, *rows])
    assert (list(scenario.participants), matrix(scenario)) == (["R_0", "R_1", "R_2", "R_3"], VOTES)
    assert [s.text for s in scenario.statements] == IDEAS
    assert list(attributes(scenario)) == ["Where do you live?"]
    assert not any(word in everything(scenario) for word in ("Secret", "192.0", "51.5"))
    assert attributes(read([names, wording, *third, *rows], ignore_column="Q2")) == {}


@pytest.mark.parametrize(
    ("column", "spelling"), [("participant", "{}@example.org"), ("participant", "Kim {}"), ("name", "{}")]
)
@pytest.mark.parametrize("shape", ["ratings", "text"])
def test_names_and_addresses_that_link_rows_become_numbers(read, shape, column, spelling):
    header, *rows = TABLES[shape]
    named = [[spelling.format("Secret" + "abcd"[int(row[0]) - 1]), *row[1:]] for row in rows]
    assert content(read([[column, *header[1:]], *named])) == content(read(TABLES[shape]))


def test_contact_details_under_any_header_are_not_read(read):
    rows = wide(
        [[*row, f"+44 20 7946 000{i}", f"x{i}@example.org"] for i, row in enumerate(VOTES)],
        [*IDEAS, "Q8", "Q9"],
    )
    assert attributes(read(rows)) == {}


def test_statements_and_questions_that_mention_names_are_not_private(read):
    header = [
        "Change the park name",
        "Email us less often",
        "Fix every street",
        "How should we address traffic?",
    ]
    scenario = read(wide([[*VOTES[i], ANSWERS[i][0]] for i in range(4)], header))
    assert (scenario.m, len(scenario.answers)) == (3, 4)


def test_census_columns_become_attributes(read):
    scenario = read(wide(VOTES, ["I rent my home", *IDEAS[1:]]))
    assert attributes(scenario) == {"I rent my home": ["yes", "yes", "no", None]}


@pytest.mark.parametrize(
    ("values", "options", "scale"),
    [
        ([2, 3, 5], {}, (1, 5, 4)),
        ([0, 3, 6], {}, (0, 6, 4)),
        ([-2, 0, 1], {}, (-2, 2, 1)),
        ([1, 2, 4], {"scale": "1-7"}, (1, 7, 5)),
        ([1, 2, 4], {"scale": (-5, 5), "approving": 3}, (-5, 5, 3)),
        ([0, 35, 100], {}, (0, 100, 51)),
    ],
)
def test_scales(read, values, options, scale):
    rows = [["participant", "statement", "rating"], *([i, "s", value] for i, value in enumerate(values))]
    ratings = read(rows, **options).ratings
    assert (ratings.lowest, ratings.highest, ratings.approving) == scale


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, 3, 5, 99], {}, "line 5.*'99' is outside the scale of 1 to 5"),
        ([1, 3, 5, -1], {}, "'-1' is outside the scale"),
        ([1, 3, 5, -99], {}, "'-99' is outside the scale"),
        ([1, 2.5], {}, "'2.5' is not a rating"),
        ([1, 2], {}, "which end approves"),
        ([1, 5], {"approving": 9}, "from 2 to 5"),
        ([1, 5], {"scale": "5-1"}, "`flip_votes=True`"),
    ],
)
def test_unclear_scales(read, values, options, message):
    with pytest.raises(InputError, match=message):
        read(
            [["participant", "statement", "rating"], *([i, "s", v] for i, v in enumerate(values))], **options
        )


def test_reversed_ratings(read):
    assert matrix(read(TABLES["ratings"], flip_votes=True)) == [
        [6 - value for value in row] for row in RATINGS
    ]


def test_grades_decide_the_slate_where_yes_and_no_could_not(read):
    scenario = read(
        wide([[4, 5, 4]] * 5 + [[4, 4, 5]] * 5, ["mild", "left", "right"]), scale="1-5", flip_votes=False
    )
    assert sorted(fairslate.select(scenario, k=2)) == ["left", "right"]


def test_questions_can_be_left_out(read):
    for choice in (2, "2", "KEEP", QUESTIONS[1]):
        scenario = read(TABLES["text"], skip_question=choice)
        assert {answer.question for answer in scenario.answers} == {QUESTIONS[0]}
        assert [(s.text, s.author) for s in scenario.statements] == [
            (ANSWERS[i][0], PEOPLE[i]) for i in range(4)
        ]
    with pytest.raises(InputError, match="matches 2 questions"):
        read(TABLES["text"], skip_question="what should")


def test_a_list_of_demands_gives_a_statement_for_each(read):
    texts = ["- More buses\n- A pool,\nheated", "Never do these:\n- Tolls\n- Flats"]
    scenario = read([["text"], *([text] for text in texts)])
    assert [(s.author, s.text) for s in scenario.statements] == [
        ("1", "More buses"),
        ("1", "A pool,\nheated"),
        ("2", texts[1]),
    ]
    assert [answer.text for answer in scenario.answers] == texts


@pytest.mark.parametrize("rows", [[["We need more buses."], ["Fewer cars."], ["A pool."]], VOTES[:3]])
def test_a_file_without_a_header_does_not_lose_its_first_row(read, rows):
    with pytest.raises(InputError, match="`header_row=0`"):
        read(rows)
    assert read(rows, header_row=0).n == 3


def test_a_title_as_wide_as_the_table(read):
    assert matrix(read([["Survey", "Town", "March", "2024"], *wide(VOTES)])) == VOTES


def test_votes_under_headers_that_usually_mean_something_else(read):
    assert matrix(read(wide(VOTES, ["Time", "Status", "Income"]))) == VOTES


def test_consent_follow_up_and_unlabelled_names_are_not_opinions(read):
    header = ["Wer", "I consent to take part", "Are you happy to be contacted?", "Has a garden", *IDEAS[:2]]
    rows = [
        [f"Kim S{letter}", "Yes", yes, yes, "Agree", "Disagree"]
        for letter, yes in zip("abcd", ["Yes", "No"] * 2, strict=True)
    ]
    scenario = read([header, *rows])
    assert ([s.text for s in scenario.statements], list(attributes(scenario))) == (
        IDEAS[:2],
        ["Has a garden"],
    )


def test_options_name_the_columns(read):
    rows = [["wer", "was", "wie", "wo"], *TABLES["long"][1:]]
    with pytest.raises(InputError, match="`statement_column`"):
        read(rows)
    assert matrix(read(rows, participant_column="wer", statement_column="2", vote_column="WIE")) == VOTES
    scenario = read(wide(VOTES), attribute_column="swimming", ignore_column="4")
    assert ([s.text for s in scenario.statements], list(attributes(scenario))) == ([IDEAS[1]], [IDEAS[0]])


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([*wide(VOTES), ["p0", 1, 1, 1]], {}, "line 6.*already has a row.*`ignore_column='id'`"),
        ([row[1:3] for row in TABLES["long"]], {}, "`participant_column`"),
        (
            [["participant", "statement", "mark"], *(r[:3] for r in TABLES["long"][1:])],
            {},
            "`vote_column='mark'`",
        ),
        (
            [["participant", "statement", "vote"], *(r[:3] for r in TABLES["ratings"][1:])],
            {},
            "shape='ratings'",
        ),
        ([["size", "colour"], [100, "red"], [250, "red"]], {}, "no votes, ratings or free text"),
        (wide(VOTES), {"exclude": "nope"}, "`exclude`: there is no statement with the id 'nope'"),
        (wide(VOTES), {"exclude": IDEAS}, "no candidate statement left"),
        ([["statement", "ann", "bob", "cy"], *([IDEAS[j], *VOTES[j]] for j in range(3))], {}, "Transpose"),
        (wide(VOTES), {"shape": "tall"}, "Unknown shape"),
        (wide(VOTES), {"text_column": "nope"}, "no column called 'nope'"),
    ],
)
def test_faults(read, rows, options, message):
    with pytest.raises(InputError, match=message):
        read(rows, **options)


def test_a_folder_joins_ratings_and_answers_by_participant(tmp_path):
    save(tmp_path / "ratings.csv", TABLES["ratings"])
    save(
        tmp_path / "responses.csv",
        [TABLES["text"][0], ["9", QUESTIONS[0], "Late idea."], *TABLES["text"][:0:-1]],
    )
    scenario = load(tmp_path)
    assert (matrix(scenario), scenario.source.participants_left_out) == (RATINGS, 1)
    assert {answer.text for answer in scenario.persona(1).answers} == set(ANSWERS[1])
    assert scenario.persona(1).opinions[0].explanation == "I’d say 4, no more."
    assert load(tmp_path, min_votes=0).persona(4).answers[0].text == "Late idea."


def test_a_summary_beside_a_survey_gives_its_title(tmp_path):
    save(tmp_path / "responses.csv", TABLES["text"])
    save(tmp_path / "summary.csv", [["topic", "Quay Street"], ["fictional", "true"]])
    assert (load(tmp_path).source.title, load(tmp_path).source.fictional) == ("Quay Street", True)


def test_a_frame_of_booleans_with_a_labelled_index():
    scenario = load(
        pd.DataFrame([[True, False], [False, None]], index=["a", "b"], columns=["x", "y"]), min_votes=1
    )
    assert (list(scenario.participants), matrix(scenario)) == (["a", "b"], [[1, -1], [-1, None]])


def test_a_users_own_reader(tmp_path):
    scenario = load(
        tmp_path / "x", format=lambda path: fairslate.Scenario.from_approvals([[1, 0]]), exclude="0"
    )
    assert matrix(scenario) == [[0]]


@pytest.mark.parametrize(("name", "m", "highest"), [("abortion", 5, 6), ("chatbots", 6, 4)])
def test_public_surveys(shared, name, m, highest):
    scenario = load(shared / "surveys" / name)
    assert (scenario.n, scenario.m, scenario.ratings.lowest, scenario.ratings.highest) == (100, m, 0, highest)
    assert all(answer.question for answer in scenario.answers)
