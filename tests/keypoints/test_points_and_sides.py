"""Key points, sides and code books. Most tests use a judge that goes by rules, and need no model."""

import json

import numpy as np
import pandas as pd
import pytest

import fairslate
from fairslate import InputError
from fairslate.core.persona import Answer
from fairslate.keypoints import finding, sides
from fairslate.keypoints.candidates import Point
from fairslate.keypoints.merging import follow_points
from fairslate.keypoints.passages import passages_of
from fairslate.text.claims import negation_of, proposal_in
from tests.keypoints.planted import LANE, VIEWS, lane_answers, rule_judge, table_of, themes
from tests.scripted_server import ScriptedServer

TEXTS, SIDES = lane_answers()


def lane(texts=TEXTS, *number, **options):
    return themes(texts, *number, **{"question": LANE, "judge": rule_judge} | options)


def points_of(found):
    return {(p.text, p.side, p.people.estimate) for theme in found.themes for p in theme.points}


def test_a_theme_holds_opposite_points_and_shows_its_split():
    (found,) = lane().questions
    assert points_of(found) == {(f"{view}.", side, count) for view, side, count in VIEWS}
    assert [each.side for each in found.placings] == SIDES
    safety = found.themes[0]
    assert (safety.label, safety.people, safety.points[0].author) == (f"{VIEWS[0][0]}.", 20, "0")
    assert {side: count.estimate for side, count in safety.sides.items()} == {
        "for": 14,
        "against": 6,
        "neither": 0,
    }
    assert found.sides["for"].low < 14 < found.sides["for"].high


def test_an_answer_that_does_not_make_a_point_is_left_unplaced():
    (found,) = lane([*TEXTS, "Cycling with children is my hobby, on any lane."]).questions
    last = found.placings[-1]
    assert [mention.point for mention in last.mentions] == [None] and found.under_a_point == len(TEXTS)


def test_an_open_question_has_no_sides_until_a_proposal_gives_it_some():
    (found,) = lane(question="What do you think?").questions
    assert not found.sides and {each.side for each in found.placings} == {""}
    (found,) = lane(question="What do you think?", proposal="We should build the cycle lane.").questions
    assert [each.side for each in found.placings] == SIDES
    with pytest.raises(InputError, match="needs a judge"):
        themes(TEXTS, proposal="We should build the cycle lane.")


def test_one_complaint_in_two_wordings_is_one_theme():
    same = ["Nobody collects the rubbish here.", "Our bins are never emptied."]
    texts = [*same, "The library needs longer hours."] * 5

    def judge(pairs):
        alike = [any(each in text for each in same) and claim in same for text, claim in pairs]
        return np.where(np.array(alike, bool)[:, None], [0.98, 0.01, 0.01], rule_judge(pairs))

    assert [theme.people for theme in themes(texts).questions[0].themes] == [5, 5, 5]
    assert [theme.people for theme in themes(texts, judge=judge).questions[0].themes] == [10, 5]


def test_a_sentence_that_only_repeats_the_proposal_or_the_subject_is_no_point():
    empty = {"The council should build the cycle lane": LANE, "The lane is a lane for cycling": "What next?"}

    def judge(pairs):
        given = [claim[:-1] in empty and (text == claim or "about" in text) for text, claim in pairs]
        held = [text.startswith(claim[:-1]) for text, claim in pairs]
        return np.where(np.logical_or(given, held)[:, None], [0.98, 0.01, 0.01], rule_judge(pairs))

    for sentence, question in empty.items():
        texts = [*TEXTS, f"{sentence}.", *(f"{sentence}, says {who}." for who in ("Al", "Bo", "Cy", "Di"))]
        (found,) = lane(texts, question=question, judge=judge).questions
        assert {text for text, _, _ in points_of(found)} == {f"{view}." for view, _, _ in VIEWS}


def test_a_theme_joins_the_one_whose_point_its_people_make():
    passages = passages_of([Answer(str(at), f"Answer number {at}.") for at in range(12)])
    theme = np.repeat([0, 1, 2], 4)
    points = [Point("A", 1, 4, members=[0, 1, 4, 5, 8]), Point("B", 2, 9, members=[9, 10])]
    followed, kept = follow_points(theme, points, passages)
    assert (followed.tolist(), kept) == ([0] * 9 + [1] * 3, [1, 2])


@pytest.mark.parametrize(
    ("answer", "side"),
    [
        ("Definitely not. It would be lovely for a week.", "against"),
        ("No the money would be better spent on buses.", "against"),
        ("I don't think so, as it would cost a lot.", "against"),
        ("Yes it would not cost much.", "for"),
        ("I'm not sure what to make of it.", "neither"),
    ],
)
def test_a_stated_reply_settles_the_side(answer, side):
    assert lane([*TEXTS, answer]).questions[0].placings[-1].side == side


def test_a_bare_no_has_a_side_but_no_theme():
    (found,) = lane([*TEXTS, "No", "No.", "None"]).questions
    assert found.people == 30 and found.sides["against"].estimate == 18 and found.placings[-1].side == ""


def test_a_sample_is_judged_and_carried_to_the_rest(monkeypatch):
    monkeypatch.setattr(sides, "MOST_JUDGED", 100)
    monkeypatch.setattr(finding, "MOST_CHECKED", 100)
    views = np.random.default_rng(0).choice([0, 2], 1000, p=[0.85, 0.15])
    asked = []
    texts = [f"{VIEWS[view][0]} {'.'.join(str(at)) * (at % 4 > 0)}" for at, view in enumerate(views)]
    (found,) = lane(texts, judge=lambda pairs: asked.extend(pairs) or rule_judge(pairs)).questions
    assert len(asked) < 600 and found.checked < 0.2
    assert (
        np.mean([each.side == VIEWS[view][1] for each, view in zip(found.placings, views, strict=True)])
        > 0.93
    )
    for count in (found.sides["for"], found.themes[0].points[0].people):
        assert count.low <= (views == 0).sum() <= count.high < 1.5 * count.low


def test_weights_move_shares_and_leave_counts():
    table = table_of(TEXTS, LANE).assign(weight=[4.0] * 14 + [1.0] * 16)
    scenario = fairslate.load(table, weight_column="weight")
    (found,) = fairslate.themes(scenario, embeddings=None, judge=rule_judge).questions
    assert found.sides["for"].estimate == 14
    assert found.side_shares["for"].estimate == pytest.approx(56 / 72) == found.themes[0].points[0].share


def test_opposite_entries_of_a_code_book_get_opposite_people():
    book = ["Supports the cycle lane", "Opposes the cycle lane"]
    texts = [text.replace("The lane", "The cycle track") for text in TEXTS[:20]]
    (found,) = lane(texts, question="Any thoughts?", theme_list=book).questions
    assert [found.themes[each.mentions[0].theme].label for each in found.placings] == [book[0]] * 14 + [
        book[1]
    ] * 6


def test_a_models_point_is_checked_and_marked(tmp_path):
    written = [["Cycling safer.", "Everyone wants a tram."], []]
    with ScriptedServer([json.dumps({"names": ["Safety", "Shops"], "points": written})]) as server:
        result = lane([text for text in TEXTS if "goes" in text], **vars(server.settings()))
    drafted = [(p.text, p.people.estimate) for p in result.questions[0].themes[0].points if p.generated]
    assert drafted == [("Cycling safer.", 13)]
    assert "written by a model" in result.save(tmp_path).read_text(encoding="utf-8")


def test_one_answer_is_moved_and_the_edit_outlives_a_rerun(tmp_path):
    texts = [*TEXTS, TEXTS[0]]
    lane(texts).save(tmp_path)
    rows = pd.read_csv(tmp_path / "themes.csv")
    rows.loc[rows.participant == 30, ["theme", "side"]] = f"{VIEWS[2][0]}.", "Against"
    rows.to_excel(tmp_path / "edited.xlsx", index=False)
    lane(texts, edits=tmp_path / "edited.xlsx").save(tmp_path)
    (found,) = lane(texts, edits=tmp_path / "themes.csv").questions
    assert [theme.people for theme in found.themes] == [20, 11] and found.sides["against"].estimate == 17
    assert found.themes[0].points[0].people.estimate == 14 and found.placings[0].side == "for"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"participant": 99, "side": "for"}, "wrote no answer"),
        ({"participant": 1, "side": "pro"}, "Write for"),
    ],
)
def test_a_mistyped_edit_is_explained(row, message):
    with pytest.raises(InputError, match=message):
        lane(edits=pd.DataFrame([row]))


def test_a_withheld_text_is_counted_and_appears_in_no_file(tmp_path):
    (tmp_path / "withhold.txt").write_text('"LOSS of  parking"\n', encoding="utf-16")
    result = lane(withhold=tmp_path / "withhold.txt")
    result.save(tmp_path / "out")
    assert [theme.people for theme in result.questions[0].themes] == [20, 10]
    assert not any("parking" in path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir())


def test_a_mistyped_withheld_text_stops_the_run_since_the_answer_would_be_quoted():
    with pytest.raises(InputError, match="no written answer holds 'loss of praking'"):
        lane(withhold=["loss of praking"])


@pytest.mark.parametrize(
    ("question", "proposal", "opposite"),
    [
        (LANE, "The council should build the cycle lane.", "The council should not build the cycle lane."),
        (
            "Do you think abortion should be legal or illegal? Why?",
            "Abortion should be legal.",
            "Abortion should not be legal.",
        ),
        ("Do you support or oppose the new bridge?", "I support the new bridge.", "I oppose the new bridge."),
        ("Zoos shouldn't be funded", "Zoos shouldn't be funded", "Zoos should be funded"),
        (
            "Should Quay Street, in the old town, shut at night?",
            "Quay Street should shut at night.",
            "Quay Street should not shut at night.",
        ),
        ("What actions, if any, should the council take?", "", None),
        ("To cut traffic, should we toll cars?", "We should toll cars.", "We should not toll cars."),
        ("What should the council do first?", "", None),
        ("Please say what is wrong", "", None),
        ("Any other comments?", "", None),
        ("Do you have any comments?", "", None),
    ],
)
def test_the_proposal_that_a_question_puts(question, proposal, opposite):
    assert proposal_in(question) == proposal
    assert not proposal or negation_of(proposal) == opposite


@pytest.mark.local
@pytest.mark.parametrize(
    ("language", "proposal", "texts"),
    [
        (
            "en",
            "The council should build the cycle lane.",
            [
                "Build it, my children could finally ride to school.",
                "It is a waste of money and must be stopped.",
            ],
        ),
        (
            "zh",
            "政府應該興建自行車道。",
            ["我非常贊成興建自行車道，騎車會更安全。", "我反對興建自行車道，這是浪費錢。"],
        ),
    ],
)
def test_the_real_models_follow_the_language_and_read_the_sides(language, proposal, texts):
    result = themes(texts, embeddings="auto", proposal=proposal)
    assert [each.side for each in result.questions[0].placings] == ["for", "against"]
    assert result.language == language and not result.warnings
    assert ("multilingual" in result.judge) == ("multilingual" in result.embeddings) == (language != "en")
    assert [len(revision) for revision in result.revisions.values()] == [40, 40]
