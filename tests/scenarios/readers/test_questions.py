"""A survey is its questions, and a column is votes only on evidence. Every file here is model-written."""

import io
import sys
import zipfile
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import fairslate
from fairslate import InputError, load
from fairslate.cli import console
from fairslate.cli.options import load_input
from tests.inputs import save
from tests.scenarios.readers.test_forms import (
    FIVE,
    GOALS,
    GRADED,
    IDS,
    ORDERS,
    SAID,
    TICKED,
    WHAT,
    WORDED,
    WORDS,
    YES,
    A,
    B,
    C,
    edit,
    rows_of,
    tallies,
)

REVERSED = (3, 7, 2)
PREFER = "Which option do you prefer?"


@pytest.fixture
def form(tmp_path):
    return lambda columns: save(tmp_path / "form.csv", rows_of(columns))


def test_every_question_is_kept_in_order_with_its_kind_and_answers(form):
    columns = {
        "Age": ["18-29", "65+"] * 6,
        f"Agreed? [{A}]": WORDED,
        f"Agreed? [{B}]": ["Agree", "Don't know", ""] * 4,
        PREFER: ["Bridge", "Tunnel", "Bridge"] * 4,
        "Was the leaflet delivered to you?": YES,
        "What should we fund?": TICKED,
        "Order these": [";".join(order) for order in ORDERS],
        WHAT: SAID,
    }
    scenario = load(form(columns))
    kinds = ["fact", "scale", "scale", "choice", "fact", "ticks", "ranking", "text"]
    assert [(each.wording, each.kind) for each in scenario.questions] == list(
        zip(columns, kinds, strict=True)
    )
    _, first, second, choice, _, ticks, ranking, text = scenario.questions
    assert (first.options, first.votes, first.group) == (tuple(WORDS), (-1, -1, 0, 1, 1), "Agreed?")
    assert (second.options, second.totals().tolist()) == ((*WORDS, "Don't know"), [0, 0, 0, 4, 0, 4])
    assert choice.totals(np.arange(12.0)).tolist() == [44, 22]
    assert (ticks.totals().tolist(), ticks.answers[1].tolist()) == ([8, 6, 5], [1, 0, 0])
    assert (ranking.options, ranking.answers[2].tolist()) == (tuple(GOALS), [3, 1, 2])
    assert text.options[text.answers[3]] == SAID[3]
    option = scenario.statements[scenario.columns[ticks.statements[1]]]
    assert (option.text, option.question) == ("Parks, trees and ponds", "What should we fund?")


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        (f"{A} (1 = poor, 5 = excellent)", FIVE, GRADED),
        (f"{A} (1 = strongly agree)", FIVE, REVERSED),
        (f"{A} With 1 being the best", FIVE, REVERSED),
        (A, [{1: "1 - Very easy", 5: "5 - Very difficult"}.get(v, v) for v in FIVE], REVERSED),
        (A, [{1: "1 - Not at all likely"}.get(v, v) for v in FIVE], GRADED),
        (A, [f"{v}/5" for v in FIVE], GRADED),
        (A, ["★" * v for v in FIVE], GRADED),
        (A, [v - 3 for v in FIVE], GRADED),
        (A, [0, 10, 5, 7, 9, 2] * 2, (6, 4, 2)),
        (
            A,
            ["Not at all important", "Slightly important", "Moderately important", "Very important"] * 3,
            (3, 6, 3),
        ),
    ],
)
def test_what_settles_a_direction(form, header, cells, expected):
    assert tallies(load(form({"id": IDS, header: cells}))) == {header: expected}


@pytest.mark.parametrize("cells", [FIVE, [{1: "1 - Left", 5: "5 - Right"}.get(v, v) for v in FIVE]])
def test_bare_numbers_stop_and_the_answer_turns_only_them(form, cells):
    path = form({A: cells, B: WORDED, C: [0, 10, 5, 7, 9, 2] * 2})
    with pytest.raises(InputError, match="which end approves") as stop:
        load(path)
    assert "--flip-votes" in stop.value.with_flags and "--no-flip-votes" in stop.value.with_flags
    assert tallies(load(path, flip_votes=True)) == {A: REVERSED, B: GRADED, C: (6, 4, 2)}
    assert tallies(load(path, flip_votes=False))[A] == GRADED


def test_a_terminal_is_asked_once_for_each_open_question(form, monkeypatch, capsys):
    monkeypatch.setattr(console, "can_ask", lambda: True)
    monkeypatch.setattr(sys, "stdin", io.StringIO("maybe\n1\nweight2\n"))
    scenario = load_input(form({A: FIVE, B: FIVE, "weight1": [1] * 12, "weight2": [0.5, 1.5] * 6}), {})
    assert (tallies(scenario)[B], scenario.weights[:2].tolist()) == (REVERSED, [0.5, 1.5])
    shown = " ".join(capsys.readouterr().err.split())
    assert shown.count("(1 gave 1, 5 gave 5)") == 1 and "add --flip-votes" in shown


def test_the_advice_of_inspect_works_when_followed(cli, form, tmp_path):
    path = form({A: FIVE, PREFER: ["Bridge", "No, never", "Bridge"] * 4})
    assert cli("inspect", path, "--write-columns", "map.csv").status == 2
    assert cli("inspect", path, "--columns", "map.csv").status == 2
    advice = (tmp_path / "map.csv").read_text(encoding="utf-8")
    assert "'5 to 1' if 1 approves" in advice and "The kind options" in advice
    columns = edit(tmp_path / "map.csv", {A: {"scale": "5 to 1"}, PREFER: {"kind": "options"}})
    expected = {A: REVERSED, f"{PREFER} [Bridge]": (8, 0, 4), f"{PREFER} [No, never]": (4, 0, 8)}
    assert tallies(load(path, columns=columns)) == expected
    assert "Bridge | No, never" in cli("inspect", path, "--columns", columns).out


@pytest.mark.parametrize(
    "odd",
    [
        {"Which party did you vote for?": [1, 2, 3, 4, 5, 1] * 2},
        {"candidate": [1, 2, 3, 4, 5, 1] * 2},
        {"Personen in Ihrem Haushalt": [1, 2, 6, 8] * 3},
        {"Floor of the flat": [1, 2, 3, "5 or higher"] * 3},
        {"Does the bus pass the pier?": ["Yes", "No", "No, and it never has"] * 4},
        {"Gender [Woman]": ["Yes", "No"] * 6, "Gender [Man]": ["No", "Yes"] * 6},
        {"Tranche [18-29]": ["Yes", "No"] * 6, "Tranche [65+]": ["No", "Yes"] * 6},
        {"Are you aware of the speed limit?": YES},
        {"Which modes do you normally use?": ["Bus, Tube", "Bus", "Tube, Rail", "Rail, Bus"] * 3},
        {"Statut ? [Étudiant]": ["Oui", "Non"] * 6, "Statut ? [Salarié]": ["Non", "Oui"] * 6},
        {"Party voted for in 2019": FIVE},
        {"Weight": [61.5, 82, 70] * 4},
    ],
)
def test_a_column_without_evidence_stops_nothing_and_is_not_lost(form, odd):
    scenario = load(form({A: FIVE, B: FIVE} | odd), flip_votes=False)
    assert tallies(scenario) == {A: GRADED, B: GRADED} and scenario.weights is None
    assert [(each.wording, len(each.answered)) for each in scenario.questions[2:]] == [
        (name, 12) for name in odd
    ]


def test_under_codes_only_batteries_are_ratings(form):
    columns = {"Q1_1": FIVE * 5, "Q1_2": FIVE * 5, "Q2": FIVE * 5, "Q3_1": [1, 2] * 30, "Q3_2": [2, 1] * 30}
    assert list(tallies(load(form(columns), flip_votes=True))) == ["Q1_1", "Q1_2"]


def test_a_form_of_nothing_but_choices_offers_its_options(form):
    scenario = load(form({"id": IDS, PREFER: ["Bridge", "Tunnel", "Bridge", "Don't know"] * 3}))
    assert tallies(scenario) == {f"{PREFER} [Bridge]": (6, 0, 3), f"{PREFER} [Tunnel]": (3, 0, 6)}


def test_a_platforms_own_columns_are_nobodys_vote_or_words(form):
    bodies = [f"<p>{text.replace('mend', '<b>mend</b>')}</p>" for text in SAID[:10]] + [
        "<p><br></p>",
        "Not Provided",
    ]
    columns = {
        "id": range(12),
        "title": [f"A short plea about step {number}." for number in range(12)],
        "body": bodies,
        "author/id": [7, 8, 9, ""] * 3,
        "alignment": [1, 0, -1] * 4,
        "followers": FIVE,
        "Is Withdrawn?": ["false", "true"] * 6,
        "cached_votes_up": FIVE,
        "Heading": [
            "The steps should all be mended.",
            "The pier should be lit up.",
            "The ferry should run late.",
        ]
        * 4,
    }
    scenario = load(form(columns))
    assert (scenario.n, scenario.real_votes, [answer.text for answer in scenario.answers]) == (
        5,
        None,
        SAID[:10],
    )


@pytest.mark.parametrize(("suffix", "write"), [("sav", pyreadstat.write_sav), ("dta", pyreadstat.write_dta)])
def test_value_labels_give_order_and_direction(tmp_path, suffix, write):
    frame = pd.DataFrame({"a": [*FIVE, 6], "b": [*FIVE, 1], "party": [*FIVE, 1]})
    labels = {
        "a": {1: "Very important", 5: "Not important", 6: "Refusal"},
        "b": dict(enumerate(["Excellent", "Fine", "Middling", "Weak", "Terrible"], 1)),
        "party": dict(enumerate(["Red", "Blue", "Green", "Teal", "Grey"], 1)),
    }
    write(
        frame,
        str(path := tmp_path / f"form.{suffix}"),
        column_labels=[A, B, None],
        variable_value_labels=labels,
    )
    scenario = load(path)
    assert tallies(scenario) == {A: REVERSED, B: (4, 7, 2)}
    assert scenario.questions[2].options == tuple(labels["party"].values())


def test_a_cell_merged_down_a_column_counts_in_every_row(tmp_path):
    book = openpyxl.Workbook()
    for row in [["participant", "statement", "vote"], ["p", A, 1], [None, B, -1], ["q", A, 1], [None, B, 1]]:
        for column, cell in enumerate(row, 3):
            book.active.cell(book.active.max_row + (column == 3), column, cell)
    for cells in ("C3:C4", "C5:C6"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "form.xlsx")
    assert tallies(load(tmp_path / "form.xlsx")) == {A: (2, 0, 0), B: (1, 1, 0)}


def test_an_opendocument_sheet_with_merged_cells(tmp_path):
    cell = '<table:table-cell office:value-type="string"{1}><text:p>{0}</text:p></table:table-cell>'.format
    gap, down = '<table:table-cell table:number-columns-repeated="2"/>', ' table:number-rows-spanned="2"'
    rows = [cell("participant", "") + cell("statement", "") + cell("vote", "")]
    for who, vote in ("p", "no"), ("q", "yes"):
        rows.append(cell(who, down) + cell(A, "") + cell("yes", ""))
        rows.append("<table:covered-table-cell/>" + cell(B, "") + cell(vote, ""))
    body = f'<table:table-row table:number-rows-repeated="3">{gap}</table:table-row>'
    body += "".join(f"<table:table-row>{gap}{row}</table:table-row>" for row in rows)
    spaces = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "form.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="S">{body}</table:table>'
        archive.writestr(
            "content.xml", f"<office:spreadsheet {' '.join(spaces)}>{sheet}</office:spreadsheet>"
        )
    assert tallies(load(tmp_path / "form.ods")) == {A: (2, 0, 0), B: (1, 1, 0)}


@pytest.mark.parametrize("header", ["days", "Which days do you usually work?", "Which days have you missed?"])
def test_ticks_that_ask_no_opinion_are_a_question_with_options(cli, form, tmp_path, header):
    path = form({A: WORDED, header: ["Mon;Tue", "Tue", "Tue;Wed", "Wed;Mon"] * 3})
    scenario = load(path)
    ticks = scenario.questions[1]
    assert (list(tallies(scenario)), ticks.kind, ticks.statements) == ([A], "ticks", ())
    assert dict(zip(ticks.options, ticks.totals(), strict=True)) == {"Mon": 6, "Tue": 9, "Wed": 6}
    assert "The kind ticks" in cli("inspect", path, "--write-columns", "map.csv").out
    assert load(path, columns=edit(tmp_path / "map.csv", {header: {"kind": "ticks"}})).m == 4
    assert cli("run", path, "-k", 1, "--out", "out").status == 0


def test_words_beside_the_options_are_kept_and_masked(form):
    cells = [f"{TICKED[0]}, A lift, by the pier", "Ask secret@example.org", *TICKED[2:]]
    scenario = load(form({"id": IDS, "What should we fund?": cells}))
    _, other = scenario.questions
    assert (scenario.m, other.kind, other.wording) == (3, "text", "What should we fund? [Other]")
    assert (other.answered.tolist(), other.options[0]) == ([0, 1], "A lift, by the pier")
    assert "secret" not in other.options[1]


def test_no_under_a_question_that_asks_which_is_an_empty_box(form):
    columns = {f"Which should we do? [{A}]": YES, f"Which should we do? [{B}]": ["Yes", "No"] * 6}
    assert tallies(load(form(columns))) == {A: (4, 0, 8), B: (6, 0, 6)}


def test_sentences_that_share_clauses_are_no_ticks(form):
    said = [
        f"{side}, {why}, {text.lower()}"
        for text in SAID
        for side, why in [("Yes", "at last"), ("No", "never")]
    ]
    assert len(load(form({A: WORDED * 2, "Should it close? Why?": said})).answers) == 24


def test_choices_with_a_comma_are_no_ticks(form):
    cells = ["Yes, always", "Yes, at times", "Yes", "No, never", "No, not yet", "No"] * 2
    assert load(form({A: WORDED, "Should the bus stop here?": cells})).m == 1


def test_a_question_in_two_branches_is_one_and_a_repeated_one_stops_nothing(tmp_path):
    rows = [
        [A, B, A, B],
        *([word, word, "", "Agree"] if row % 2 else ["", word, word, ""] for row, word in enumerate(WORDED)),
    ]
    scenario = load(save(tmp_path / "form.csv", rows))
    assert tallies(scenario) == {A: GRADED, f"{B} (column 2)": GRADED, f"{B} (column 4)": (6, 0, 0)}


def test_questions_that_span_their_items_are_no_title(tmp_path):
    top = ["Which boats have you sailed?", "", "Do you agree?", ""]
    rows = [top, *rows_of({"Dinghy": YES, "Yacht": ["Yes", "No"] * 6, A: WORDED, B: WORDED})]
    scenario = load(save(tmp_path / "form.csv", rows))
    assert (list(tallies(scenario)), scenario.questions[1].wording) == ([A, B], f"{top[0]} [Yacht]")


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        ("Trips [Ferry]", ["N", "N", "S"] * 4, "choice"),
        ("Seen by? A", ["Yes", "No"] * 6, "choice"),
        ("Yearly household income", ["Low", "High"] * 6, "fact"),
        ("When is best?", ["At the very start of the week"] * 4 + [""] * 8, "choice"),
        (
            "What is it for?",
            ["Work/Study, Play", "Rest/Sleep", "Work/Study, Art", "Art, Sport/Games"] + [""] * 8,
            "choice",
        ),
    ],
)
def test_a_plain_question_is_neither_votes_nor_left_out(form, header, cells, kind):
    assert [each.kind for each in load(form({A: WORDED, header: cells})).questions] == ["scale", kind]


def test_an_open_question_that_many_answer_alike_is_text(form):
    scenario = load(form({A: WORDED * 2, "Anything else?": [*SAID[:9], *["No", "None", "Nothing"] * 5]}))
    assert [each.kind for each in scenario.questions] == ["scale", "text"]


def test_a_form_of_nothing_but_an_unknown_scale_stops(form):
    with pytest.raises(InputError, match="scale in unknown words"):
        load(form(dict.fromkeys((A, B, C), ["Dire", "Passable", "Superb"] * 4)))


def test_weights_count_by_default_and_two_columns_of_them_stop(form):
    path = form({A: WORDED, "Weight": ["0,5", 1.5] * 6})
    assert load(path).weights.tolist() == [0.5, 1.5] * 6 and load(path, unweighted=True).weights is None
    path = form({A: WORDED, "weight": [0.5, 1.5] * 6, "pweight": [2, 1] * 6})
    with pytest.raises(InputError, match="'weight' and 'pweight' could each be"):
        load(path)
    assert load(path, weight_column="pweight").weights.tolist() == [2, 1] * 6
    assert load(path, unweighted=True).weights is None


def test_weights_reach_export_themes_and_predict(form, tmp_path):
    said = ["Mend the old pier railings.", "Run the ferry in winter."] * 6
    texts = [f"{text} Number {number}." for number, text in enumerate(said)]
    scenario = load(form({A: ["Agree", "Disagree"] * 6, B: WORDED, WHAT: texts, "weight": [1.5, 0.5] * 6}))
    for name in ("out.abc.yaml", "out.cat"):
        fairslate.export(scenario, tmp_path / name)
        agree, total = load(tmp_path / name).agreement(0)
        assert agree / total == pytest.approx(0.75)
    (asked,) = fairslate.themes(scenario, 2, embeddings=None).questions
    assert sorted(theme.share for theme in asked.themes) == pytest.approx([0.25, 0.75])
    # Everyone is predicted to give the commonest answer, which the heavy few do not.
    answers = ["Agree"] * 9 + ["Disagree"] * 3
    path = form({A: answers, "weight": [0.5] * 9 + [2.5] * 3})
    for keywords, expected in ({}, 4.5 / 12), ({"unweighted": True}, 9 / 12):
        (score,) = fairslate.predict(path, method="commonest", **keywords).scores.values()
        assert score.accuracy.estimate == pytest.approx(expected)


def test_a_terminal_without_chinese_gets_no_traceback(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    console.print_table(("Header",), [("公園",)])
    sys.stdout.seek(0)
    assert "??" in sys.stdout.read()


def test_two_options_may_end_in_the_same_clause():
    options = ["More buses, after dark", "More lamps, after dark", "Wider pavements", "Cheaper fares"]
    ticked = [", ".join(pair) for pair in combinations(options, 2)] * 4 + options
    scenario = fairslate.load(pd.DataFrame({"Which of these should the council fund?": ticked}))
    assert {each.text for each in scenario.statements} == set(options) and not scenario.answers
