import json
import shutil

import numpy as np
import pandas as pd
import pytest

from fairslate import load
from fairslate.core.errors import InputError
from fairslate.prediction.inputs import read_respondents
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.question_file import read_questions

QUESTIONS = (
    "id,question,choices,topic\ntea,Do you like tea?,Yes|No,Drinks\nbus,How is the "
    "bus?,1=Good|2=Fair|3=Poor,Travel\n"
)
BY_ID = {"tea": {"question": "Do you like tea?", "choices": ["Yes", "No"]}}


@pytest.fixture
def write(tmp_path):
    def written(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode(encoding))
        return path

    return written


def said(survey):
    """Each person's attributes and answers, in words."""
    return {
        person.id: {
            **person.attributes,
            **{id: survey.questions[id].choices[c] for id, c in person.answers.items()},
        }
        for person in survey.respondents
    }


def item(qid, answer, choices=("Yes", "No")):
    return {"qid": qid, "question": f"{qid}?", "choices": list(choices), "answer": answer}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,age,tea,bus\n7,30,Yes,2\n8,,No,\n", "utf-8"),
        ("Spring survey\r\n\r\nBUS;Tea;age;ID\r\n2,0;yes;30,0;7\r\nNA;NO;;8\r\n", "utf-16"),
        ("id,age,Do you like tea?,How is the bus?\n7,30,Yes,Fair\n8,,No,\n", "utf-8-sig"),
        ("participant,age,question,answer\n7,30,tea,Yes\n8,,tea,No\n7,30,bus,2\n", "utf-8"),
    ],
)
def test_a_table_with_a_file_of_questions(write, text, encoding):
    survey = read_respondents(write("people.csv", text, encoding), write("wording.csv", QUESTIONS))
    assert said(survey) == {"7": {"age": "30", "tea": "Yes", "bus": "Fair"}, "8": {"tea": "No"}}
    assert (survey.questions["bus"].text, survey.questions["bus"].topic) == ("How is the bus?", "Travel")


def test_a_table_alone_gives_choices_and_says_what_it_left_out():
    frame = pd.DataFrame(
        {
            "Email": [f"p{n}@example.org" for n in range(24)],
            "weight": 1.5,
            "Gender": ["f", "M", "F", "F"] * 6,
            "Wave": "Spring",
            "More parks": ["Disagree", "Strongly agree", "agree", "Agree"] * 6,
            "Safety": [10, 2, -1, 1] * 6,
            "Transport": ["Car", "Bus", "Tram"] * 8,
            "Why?": [f"Reason {n}" for n in range(24)],
        }
    )
    survey = read_respondents(frame)
    assert {id: (q.choices, q.ordered) for id, q in survey.questions.items()} == {
        "More parks": (("Strongly agree", "Agree", "Disagree"), True),
        "Safety": (("1", "2", "10", "-1"), True),
        "Transport": (("Bus", "Car", "Tram"), False),
    }
    assert survey.respondents[0].attributes == {"Gender": "F"}
    assert all(
        name in " ".join(survey.notes) for name in ("Email", "Wave", "weight", "Why?", "numbered by row")
    )
    options = ReadOptions(attribute_column=("Transport",), ignore_column=("Safety",))
    assert list(read_respondents(frame, None, options).questions) == ["More parks"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "id,tea\n1,Yes\n\n2,Maybe\n",
            r"people.csv, line 4, column 'tea': 'Maybe' is not a choice .*wording.csv, line 2",
        ),
        ("id,tea\n1,Yes\n2,1\n", r"line 3, column 'tea'.*write the choices as 1=Yes"),
        ("id,tea\n1,Yes\n2,No\n1.0,No\n", r"people.csv, line 4: participant '1' is already on line 2"),
        ("id,tea,cake\n1,Yes,No\n", r"people.csv, column 3: unknown question 'cake'"),
        ("id,tea,Do you like tea?\n1,Yes,No\n", r"column 3 repeats the question in column 2"),
        ("id,question,answer\n1,tea,Yes\n1,cake,No\n", r"line 3, column 'question': unknown question 'cake'"),
        ("id,question,answer\n1,tea,Yes\n2,tea,Often\n", r"line 3, column 'answer': 'Often' is not a choice"),
        ("id,question,answer\n1,tea,Yes\n1,tea,No\n", r"line 3: the person '1' answers 'tea' a second time"),
    ],
)
def test_a_tables_faults_are_placed(write, text, message):
    with pytest.raises(InputError, match=message):
        read_respondents(write("people.csv", text), write("wording.csv", QUESTIONS))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (
            {"user_id": 2, "answers": {"tea": "Maybe"}},
            r"users.jsonl, line 2: 'Maybe' is not a choice of 'tea'",
        ),
        ({"user_id": 1, "answers": {}}, r"line 2: the person '1' is repeated.*line 1"),
        ({"user_id": 2, "answers": {"tee": "No"}}, r"line 2: Unknown question 'tee'. Did you mean 'tea'"),
        ({"answers": {}}, r"line 2 has no user_id"),
        ({"user_id": 2, "answers": ["No"]}, r"line 2: answers must be an object"),
        (
            {"user_id": 2, "implicit_persona": [item("tea", "Yes", ["Yes", "Never"])]},
            r"implicit_persona 1: 'tea' has other choices",
        ),
        (
            {"user_id": 2, "implicit_persona": [item("a", "No")], "implicit_questions": [item("a", "No")]},
            r"already answered 'a'",
        ),
    ],
)
def test_a_records_faults_are_placed(write, record, message):
    write("questions.json", BY_ID)
    users = write(
        "users.jsonl", "\n".join(map(json.dumps, [{"user_id": 1, "answers": {"tea": "Yes"}}, record]))
    )
    for source in (users, users.parent):
        with pytest.raises(InputError, match=message):
            read_respondents(source)


def test_a_stray_word_among_numbers_is_pointed_out(write):
    (note,) = read_respondents(write("people.csv", "id,Safety\n1,1\n2,2\n3,(1)\n")).notes
    assert "'Safety': '(1)' is no number" in note


def test_upstreams_json_keeps_its_own_split(write):
    record = {
        "user_id": 5,
        "topic": "Pets",
        "explicit_persona": [{"Age": "65+"}, {"Religion": "nan"}],
        "implicit_persona": [item("cat", "Yes")],
        "implicit_questions": [item("dog", "No")],
    }
    survey = read_respondents(write("users.json", [record]))
    assert said(survey) == {"5": {"Age": "65+", "cat": "Yes", "dog": "No"}}
    assert survey.respondents[0].history == ("cat",) and survey.questions["dog"].topic == "Pets"


def test_waves_as_folders_or_a_zip_join_the_same_person(write, tmp_path):
    for wave, rows in (("26", "1.0,Female,Yes,0.5\n2.0,Male,,1\n"), ("92", "1.0,Female,No,1\n")):
        write(f"pew/W{wave}/info.csv", f""",key,question,references\n0,A_W{wave},Well?,"['Yes', 'No']"\n""")
        write(f"pew/W{wave}/metadata.csv", """,key,options\n0,SEX,"['Male', 'Female']"\n""")
        write(f"pew/W{wave}/responses.csv", f"QKEY,SEX,A_W{wave},WEIGHT\n{rows}")
    for source in (tmp_path / "pew", shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "pew")):
        survey = read_respondents(source)
        assert said(survey) == {
            "1": {"Gender": "Female", "A_W26": "Yes", "A_W92": "No"},
            "2": {"Gender": "Male"},
        }
        assert [question.topic for question in survey.questions.values()] == ["Guns", "Political views"]
    assert list(read_respondents(tmp_path / "pew/W26/responses.csv").questions) == ["A_W26"]
    assert load(tmp_path / "pew").m == 4 and load(tmp_path / "pew/W26").weights.tolist() == [0.5, 1]
    (tmp_path / "pew/W92/responses.csv").unlink()
    with pytest.raises(InputError, match=r"W92.info\.csv has no responses\.csv"):
        read_respondents(tmp_path / "pew")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.json", BY_ID),
        ("q.json", [{"id": "tea", **BY_ID["tea"]}]),
        ("q.jsonl", {"qid": "tea", **BY_ID["tea"]}),
        ("q.json", {"qid": "tea", **BY_ID["tea"]}),
        ("q.csv", "id,question,choice 1,choice 2,choice 3\ntea,Do you like tea?,Yes,No,\n"),
        ("q.csv", "id,question,choices\ntea,Do you like tea?,Yes; No\n"),
    ],
)
def test_the_forms_of_a_file_of_questions(write, name, content):
    question = read_questions(write(name, content))["tea"].question
    assert (question.text, question.choices) == ("Do you like tea?", ("Yes", "No"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,A?,Yes\n", "line 2: .* needs 2 to 200 choices"),
        ("a,A?,Yes|yes\n", "line 2: .* lists a choice twice"),
        ("a,A?,[Yes\n", "line 2: .* cannot be read"),
        ("a,A?,Yes|No\na,B?,Yes|No\n", "line 3: .* already defined"),
    ],
)
def test_faults_in_a_file_of_questions(write, rows, message):
    with pytest.raises(InputError, match=message):
        read_questions(write("q.csv", "id,question,choices\n" + rows))


def test_the_public_data(shared, tmp_path):
    survey = read_respondents(shared / "opinionqa")
    assert (len(survey.respondents), sum(len(p.answers) for p in survey.respondents)) == (525, 18_824)
    upstream = shared / "opinionqa" / "upstream-format"
    (person,) = read_respondents(upstream / "small_sample_user_resp.json").respondents
    assert person.attributes == survey.respondents[0].attributes
    listed = read_questions(upstream / "American_Trends_Panel_W26" / "info.csv")
    assert listed["SAFECRIME_W26"].question.choices == survey.questions["SAFECRIME_W26"].choices
    brexit = read_respondents(shared / "polis" / "brexit-consensus")
    assert len(brexit.respondents) == 189
    assert {question.choices for question in brexit.questions.values()} == {("Agree", "Pass", "Disagree")}


def test_load_makes_each_option_a_statement_that_keeps_its_question(write):
    write("questions.json", {"tea": {"question": "Tea?", "choices": ["Yes", "No", "Refused"]}})
    people = [
        {"user_id": id, "demographics": {"Age": age}, "answers": {"tea": answer}}
        for id, (age, answer) in enumerate([("65+", "Yes"), ("18-29", "Yes"), ("65+", "No"), ("", "Refused")])
    ]
    users = write("users.jsonl", "\n".join(map(json.dumps, people)))
    for scenario in (load(users), load(users.parent)):
        assert [(s.text, s.question) for s in scenario.statements] == [
            ("Tea? [Yes]", "Tea?"),
            ("Tea? [No]", "Tea?"),
        ]
        assert [tuple(scenario.tally(j).to_json().values()) for j in (0, 1)] == [(2, 0, 1), (1, 0, 2)]
        tea, age = scenario.questions
        assert (tea.statements, tea.totals().tolist(), age.kind) == (
            ("tea-1", "tea-2", ""),
            [2, 1, 1],
            "fact",
        )
        assert scenario.among(np.array([2, 0])).questions[0].answers.tolist() == [1, 0]
        assert scenario.persona(1).attributes == {"Age": "18-29"}
