"""Form exports, column by column. Every file here is model-written."""

import csv
import random

import pandas as pd
import pyreadstat
import pytest

import fairslate
from fairslate import InputError, load
from fairslate.prediction.inputs import read_respondents
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.vocabulary import meaning
from tests.inputs import RESAVES, attributes, content, save

A, B, C = "Dogs should be allowed on the beach.", "The pier needs new railings.", "Keep the ferry running."
FIVE = [1, 2, 3, 4, 5, 5, 4, 5, 3, 5, 5, 2]  # 7 agree, 3 disagree, 2 neutral
GRADED = (7, 3, 2)
WORDS = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
WORDED = [WORDS[level - 1] for level in FIVE]
YES = ["Yes", "No", "No"] * 4
SAID = [f"Please mend the steps by gate {number} before winter." for number in range(12)]
TIMES = [f"2025-04-{day + 10} 09:00:00" for day in range(12)]
MAIL = [f"secret{number}@example.org" for number in range(12)]
NAMES = [f"Kim Secret{letter}" for letter in "abcdefghijkl"]
IPS = [f"192.0.2.{number}" for number in range(12)]
IDS = [f"r{number}" for number in range(12)]
OWN = ["Dire", "Weak", "Passable", "Fine", "Superb"]
WHAT = "What would you change first?"
GOALS = ["Clean water", "Quiet nights", "Lower fares"]
ORDERS = [GOALS[turn:] + GOALS[:turn] for turn in (0, 0, 1, 2) * 3]
RANKED = {"Clean water": (6, 3, 3), "Quiet nights": (3, 3, 6), "Lower fares": (3, 6, 3)}
TICKED = ["Clean water, Parks, trees and ponds", "Clean water", "Parks, trees and ponds, Lower fares"] * 3
TICKED += ["Lower fares, Clean water", "Lower fares", "Clean water"]


def rows_of(columns, *below):
    return [list(columns), *below, *map(list, zip(*columns.values(), strict=True))]


def tallies(scenario):
    return {s.text: tuple(scenario.tally(j).to_json().values()) for j, s in enumerate(scenario.statements)}


def edit(path, changes):
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = [line | changes.get(line["header"], {}) for line in csv.DictReader(file)]
    return save(path, [list(lines[0]), *(line.values() for line in lines)], delimiter=";")


#: Each is the rows, the statements' tallies, and the number of written answers. All have 12 people.
FORMS = {
    "scales side by side": (
        rows_of(
            {A: FIVE, B: [0, 10, 5, 7, 9, 2] * 2, C: [3, 97, 50, 51, 20, 80] * 2, "Should we dredge it?": YES}
        ),
        {A: GRADED, B: (6, 4, 2), C: (6, 4, 2), "Should we dredge it?": (4, 8, 0)},
        0,
    ),
    "a stated scale": (
        rows_of({f"{A} (1 to 5)": [3] * 12, B: [1, 3, 4] * 4}),
        {f"{A} (1 to 5)": (0, 0, 12), B: (4, 4, 4)},
        0,
    ),
    "LimeSurvey codes": (
        rows_of({f"G01Q01[SQ00{n}]. Agreed? [{text}]": WORDED for n, text in enumerate((A, B))}),
        {A: GRADED, B: GRADED},
        0,
    ),
    "from 0 and from 1": (
        rows_of({A: [0, 2, 3, 5] * 3, B: [1] * 10 + [3, 5]}),
        {A: (6, 6, 0), B: (1, 10, 1)},
        0,
    ),
    "labelled ends": (rows_of({A: ["1 Strongly disagree", 4, 6, "7 Strongly agree"] * 3}), {A: (6, 3, 3)}, 0),
    "a slider beside hours": (
        rows_of({A: [-9, 20, 50, 90] * 3, "Hours worked a week": [20, 60] * 6}),
        {A: (3, 3, 3)},
        0,
    ),
    "head count": (rows_of({A: FIVE, "How many live with you?": [0, 1, 8, 250] * 3}), {A: GRADED}, 0),
    "missing codes": (rows_of({A: FIVE, B: [-9, 99, "Don't know", *FIVE[3:]]}), {A: GRADED, B: (7, 1, 1)}, 0),
    "long labels": (rows_of({A: [f"{v} - {'quite long ' * 3 * v}label" for v in FIVE]}), {A: GRADED}, 0),
    "1 is best": (rows_of({A: [{5: "1 - Strongly agree"}.get(v, 6 - v) for v in FIVE]}), {A: GRADED}, 0),
    "branches": (rows_of({A: FIVE[:6] + [""] * 6, B: [""] * 6 + FIVE[6:]}), {A: (3, 2, 1), B: (4, 1, 1)}, 0),
    "averages": ([*rows_of({"Timestamp": TIMES, A: FIVE}), ["", 3.667]], {A: GRADED}, 0),
    "don't know": (
        rows_of({"¿Hay que dragar?": ["Sí", "No", "Ns/Nc"] * 4}),
        {"¿Hay que dragar?": (4, 4, 4)},
        0,
    ),
    "tick sheet": (rows_of({"id": IDS, A: [1, "", ""] * 4, B: ["", 1] * 6}), {A: (4, 0, 8), B: (6, 0, 6)}, 0),
    "Google tick boxes": (
        rows_of({"Timestamp": TIMES, "What should we fund?": TICKED}),
        {"Clean water": (8, 0, 4), "Parks, trees and ponds": (6, 0, 6), "Lower fares": (5, 0, 7)},
        0,
    ),
    "Microsoft ranking": (
        rows_of(
            {
                "ID": range(12),
                "Email": MAIL,
                "Name": NAMES,
                "Order these": [";".join(o) + ";" for o in ORDERS],
            }
        ),
        RANKED,
        0,
    ),
    "LimeSurvey ranking": (
        rows_of({"Last page": [2] * 12} | {f"Order [Rank {p}]": [o[p] for o in ORDERS] for p in range(3)}),
        RANKED,
        0,
    ),
    "numbered ranks": (
        rows_of({f"Order - {goal}": [o.index(goal) + 1 for o in ORDERS] for goal in GOALS}),
        {f"Order - {goal}": counts for goal, counts in RANKED.items()},
        0,
    ),
    "ranking beside answers": (
        rows_of(
            {f"Order [Rank {p}]": [o[p] + " for all" * 7 for o in ORDERS] for p in range(3)} | {WHAT: SAID}
        ),
        dict.fromkeys(SAID, (0, 0, 0)),
        12,
    ),
    "consent": (
        rows_of(
            {
                "Go on?": ["I have read all of the above, and I am content to take part today."] * 12,
                WHAT: SAID,
            }
        ),
        dict.fromkeys(SAID, (0, 0, 0)),
        12,
    ),
    "codes above questions": (
        rows_of({"Q1": ["Alone", "As a club"] * 6, "Q2": SAID}, ["How are you replying?", WHAT]),
        dict.fromkeys(SAID, (0, 0, 0)),
        12,
    ),
    "SurveyMonkey": (
        rows_of(
            {"Respondent ID": IDS, "IP Address": IPS, "Do you agree?": WORDED, "": WORDED, WHAT: SAID},
            ["", "", A, B, "Open-Ended Response"],
        ),
        {A: GRADED, B: GRADED},
        12,
    ),
    "Qualtrics with numbers": (
        [
            *rows_of(
                {
                    "StartDate": TIMES,
                    "Status": [0] * 12,
                    "T_Click Count": FIVE,
                    "Q_RecaptchaScore": [1, 0] * 6,
                }
                | {"LocationAccuracy": [-1] * 12, "Q1_DO_1": FIVE, "Q1": FIVE},
                ["Start Date", "Response Type", "Timing - Click Count", "", "", f"{A} - Display Order", A],
            ),
            [TIMES[0], 1, 1, 1, -1, 1, 1],
        ],
        {A: GRADED},
        0,
    ),
    "legacy Qualtrics": (
        rows_of(
            {"V1": IDS, "V3": NAMES, "V6": IPS, "V7": [0] * 12, "V10": [1] * 12, "Q1_1": FIVE, "Q1_2": FIVE},
            ["ResponseID", "Name", "IPAddress", "Status", "Finished", f"Agree?-{A}", f"Agree?-{B}"],
        ),
        {A: GRADED, B: GRADED},
        0,
    ),
    "Typeform": (
        rows_of(
            {"#": IDS, A: FIVE, B: [B, ""] * 6, "Submit Date (UTC)": TIMES, "Network ID": ["secret"] * 12}
        ),
        {A: GRADED, B: (6, 0, 6)},
        0,
    ),
    "KoboToolbox": (
        rows_of(
            {"start": TIMES, "Fund?": [f"{A} {B}", B] * 6, f"Fund?/{A}": [1, 0] * 6, f"Fund?/{B}": [1] * 12}
            | {C: WORDED, "_id": range(900, 912), "_status": ["submitted_via_web"] * 12, "_index": range(12)}
        ),
        {A: (6, 0, 6), B: (12, 0, 0), C: GRADED},
        0,
    ),
    "Citizen Space": (
        rows_of(
            {"Response ID": IDS, "What is your name? - Name": NAMES, A: ["Not Answered", *WORDED[1:]]}
            | {
                WHAT: ["Not Answered", *SAID[1:]],
                "IP Address": IPS,
                "Citizen Space Version": ["v7.2"] * 12,
                B: YES,
            }
        ),
        {A: (7, 2, 2), B: (4, 8, 0)},
        11,
    ),
    "Tally": (
        rows_of(
            {"Submission ID": range(12), "Respondent ID": IDS, "Submitted at": TIMES, "Fund?": [A, B, B] * 4}
            | {f"Fund? ({A})": ["true", "false", "false"] * 4, f"Fund? ({B})": ["false", "true", "true"] * 4}
        ),
        {A: (4, 8, 0), B: (8, 4, 0)},
        0,
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_is_read_rightly_and_the_same_through_its_own_map(cli, tmp_path, name):
    rows, expected, answers = FORMS[name]
    scenario = load(form := save(tmp_path / "form.csv", rows), flip_votes=False)
    assert (scenario.n, tallies(scenario), len(scenario.answers)) == (12, expected, answers)
    assert cli("inspect", form, "--no-flip-votes", "--write-columns", "map.csv").status == 0
    assert content(load(form, columns=tmp_path / "map.csv")) == content(scenario)
    shown = repr(content(scenario)) + (tmp_path / "map.csv").read_text(encoding="utf-8")
    assert "secret" not in shown.lower() and "192.0" not in shown


@pytest.mark.parametrize(
    "scale",
    [
        "Stimme überhaupt nicht zu|Ich stimme eher nicht zu|Weder noch|Stimme zu|Stimme vollständig zu",
        "Pas du tout d’accord|Plutôt pas d'accord|Ni d'accord ni pas d'accord|D'accord|Tout à fait d'accord",
        "Muy en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Totalmente de acuerdo",
        "Discordo totalmente|Discordo|Não concordo nem discordo|Concordo parcialmente|Concordo totalmente",
        "Per niente d'accordo|Poco d'accordo|Né d'accordo né in disaccordo|D'accordo|Molto d'accordo",
        "Helemaal niet mee eens|Oneens|Neutraal|Mee eens|Zeer mee eens",
        "Not at all satisfied|Not very satisfied|Neither satisfied nor dissatisfied|Satisfied|Very satisfied",
    ],
)
def test_languages(scale):
    assert list(map(meaning, scale.split("|"))) == [("agreement", grade) for grade in range(-2, 3)]


def test_words_and_numbers_give_one_slate_and_a_midpoint_is_neutral(cli, tmp_path):
    rng = random.Random(0)
    numbers = {f"Build the bridge at site {j}": rng.choices(range(1, 6), k=60) for j in range(6)}
    words = {text: [WORDS[level - 1] for level in levels] for text, levels in numbers.items()}
    one, other = (
        load(save(tmp_path / "form.csv", rows_of(form)), flip_votes=False) for form in (numbers, words)
    )
    assert list(fairslate.select(one, k=3)) == list(fairslate.select(other, k=3))
    assert [passes for *_, passes in tallies(one).values()] == [v.count(3) for v in numbers.values()]
    assert cli("run", "form.csv", "-k", 2, "--out", "out").status == 0
    assert " neutral." in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert content(load(tmp_path / "form.csv", columns=tmp_path / "out/columns.csv")) == content(other)


def test_a_scale_in_unknown_words_stops_and_the_map_settles_it_for_every_command(cli, tmp_path):
    own = [OWN[level - 1] for level in FIVE]
    form = save(tmp_path / "form.csv", rows_of({"Q1": own, "Q2": own, "Q3": FIVE[::-1], WHAT: SAID}))
    stop = cli("inspect", form, "--ignore-column", "Q3", "--write-columns", "map.csv")
    assert stop.status == 2 and all(part in stop.err for part in ("'Q1'", "unknown words", "--columns"))
    assert cli("inspect", form, "--columns", "map.csv").status == 2
    changes = {
        "Q1": {"kind": "rating", "scale": " | ".join(OWN), "wording": A},
        "Q2": {"kind": "rating", "scale": " | ".join(OWN), "approves": "superb", "missing": "Dire"},
        "Q3": {"kind": "rating", "scale": "5 to 1"},
    }
    columns = edit(tmp_path / "map.csv", changes)
    assert tallies(load(form, columns=columns)) == {A: GRADED, "Q2": (5, 2, 4), "Q3": (3, 7, 2)}
    question = read_respondents(form, None, ReadOptions(columns=columns))
    assert (question.questions["Q1"].text, question.questions["Q1"].choices) == (A, tuple(OWN[::-1]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ([A, "stars", ""], "'stars' is no kind"),
        (["Gone", "rating", ""], "no columns headed 'Gone'"),
        ([A, "rating", "05-Jan"], "'05-Jan' is no scale"),
        ([A, "rating", "1 to 4"], "line 6.*'5' is outside the scale"),
    ],
)
def test_faults_in_a_map(tmp_path, line, message):
    columns = save(tmp_path / "map.csv", [["header", "kind", "scale"], line])
    with pytest.raises(InputError, match=message):
        load(save(tmp_path / "form.csv", rows_of({A: FIVE, B: FIVE})), columns=columns, flip_votes=False)


def test_a_transcripts_speakers_are_numbered_and_addresses_leave_the_answers(tmp_path):
    said = ["Write to secret@example.org about the pier.", *SAID[1:]]
    form = {"id": range(12), "speaker": NAMES[:3] * 4, "comment": said}
    scenario = load(save(tmp_path / "talk.csv", rows_of(form)))
    assert (scenario.n, len(scenario.answers)) == (3, 12) and "secret" not in repr(content(scenario)).lower()


def test_spss_labels_and_missing_values(tmp_path):
    frame = pd.DataFrame({"q1": [*FIVE, 9], "q2": [*FIVE, 1], "sex": [1, 2] * 6 + [1]})
    labels = {"q1": dict(enumerate(WORDS[::-1], 1)), "q2": {1: "Awful", 5: "Great"}, "sex": {1: "F", 2: "M"}}
    path = tmp_path / "form.sav"
    pyreadstat.write_sav(
        frame, str(path), column_labels=[A, B, None], variable_value_labels=labels, missing_ranges={"q1": [9]}
    )
    scenario = load(path)
    assert (tallies(scenario), attributes(scenario)["sex"][:2]) == ({A: (3, 7, 2), B: (7, 4, 2)}, ["F", "M"])
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="not a readable SPSS file"):
        load(path)


def test_remesh_keeps_authors_questions_and_votes_and_no_inference(tmp_path):
    top = [["Name", "Pier"], ["Title", "The pier"], ["", ""]]
    written = [["q", WHAT, who, f"t{who}", text] for who, text in zip("ab", (A, B), strict=True)]
    names = ["Question ID", "Question Text", "Participant ID", "Thought ID", "Thought Text"]
    save(tmp_path / "x_verbatim_map.csv", [*top, names, *written])
    votes = [["q", "c", "ta", "Agree"], ["q", "b", "ta", "Disagree"], ["q", "a", "tb", "Agree"]]
    save(tmp_path / "x_binary.csv", [*top, ["Question ID", "Participant ID", "Thought ID", "Vote"], *votes])
    names = ["", "Participant Id", "Sample Provider Id", "Side", WHAT, "Sentiment", "All (%agree)"]
    people = [["", who, "secret", "East", A, "Positive", "71%", C, "Neutral"] for who in "ad"]
    save(tmp_path / "x_participants.csv", [*top, [*names, "And then?", "Sentiment"], *people])
    scenario = load(tmp_path)
    assert (scenario.source.title, sorted(scenario.participants)) == ("The pier", list("abcd"))
    assert tallies(scenario) == {A: (1, 1, 0), B: (1, 0, 0)} and list(attributes(scenario)) == ["Side"]
    assert [(s.id, s.author, s.question) for s in scenario.statements] == [
        ("ta", "a", WHAT),
        ("tb", "b", WHAT),
    ]
    assert [answer.text for answer in scenario.answers] == [A, B, C, C]


#: The answers of each kind of column, and the vote that each stands for.
KINDS = [
    {level: (level > 3) - (level < 3) for level in range(1, 6)} | {-9: None},
    {level: (level > 4) - (level < 4) for level in range(1, 8)} | {"": None},
    {level: (level > 5) - (level < 5) for level in range(11)},
    {level: (level > 50) - (level < 50) for level in range(101)},
    {level: (level > 0) - (level < 0) for level in range(-2, 3)},
    dict(zip(WORDS, (-1, -1, 0, 1, 1), strict=True)) | {"": None},
    {"Ja": 1, "Nee": -1, "Geen mening": 0},
    {1: 1, 0: 0, -1: -1},
    {"x": 1, "": 0},
]


@pytest.mark.parametrize("seed", range(60))
def test_random_forms_in_random_dialects_give_back_what_was_put_in(tmp_path, seed):
    rng = random.Random(seed)
    n, columns, expected = rng.randint(90, 150), [], {}
    for number in range(rng.randint(2, 7)):
        kind = rng.choice(KINDS)
        columns.append((f"The town should fund plan {number}.", cells := rng.choices(list(kind), k=n)))
        expected[columns[-1][0]] = tuple([kind[cell] for cell in cells].count(vote) for vote in (1, -1, 0))
    others = [
        ("Email", [f"secret{i}@example.org" for i in range(n)]),
        ("How many cars do you own?", rng.choices(range(5), k=n)),
        ("What is your age?", rng.choices(range(18, 90), k=n)),
        (WHAT, [f"Please mend lamp {i}, and soon." for i in range(n)]),
    ]
    columns += [("Respondent ID", range(n)), *rng.sample(others, rng.randint(0, 4))]
    rng.shuffle(columns)
    ways = [way for way in RESAVES if way not in ("upper case", "spaced")]
    scenario = load(
        RESAVES[rng.choice(ways)](tmp_path / "form", rows_of(dict(columns))), min_votes=0, flip_votes=False
    )
    assert (scenario.n, tallies(scenario)) == (n, expected)
    assert len(scenario.answers) == n * (WHAT in dict(columns)) and "secret" not in repr(content(scenario))


def test_public_exports(shared):
    for name, sizes in ("campus_protests", (315, 1225, 6066)), ("foreign_intervention", (323, 915, 4525)):
        scenario = load(shared / "remesh" / name)
        assert (scenario.n, scenario.m, len(scenario.votes)) == sizes
    scenario = load(shared / "nonvoters" / "nonvoters_data.csv", flip_votes=True)
    raw = pd.read_csv(shared / "nonvoters" / "nonvoters_data.csv")
    assert scenario.weights.tolist() == pytest.approx(raw["weight"].tolist())
    assert scenario.tally(scenario.columns["Q2_3"]).total == (raw["Q2_3"] > 0).sum()
    army = scenario.agreement(scenario.columns["Q9_4"])
    given = raw[raw["Q9_4"] > 0]
    assert army[0] / army[1] == pytest.approx(
        given["weight"][given["Q9_4"] <= 2].sum() / given["weight"].sum()
    )
    kinds = {question.id: question.kind for question in scenario.questions}
    assert [kinds[id] for id in ("Q23", "Q30", "Q10_1", "Q19", "race")] == ["choice"] * 3 + ["ticks", "fact"]
