import shutil

import pandas as pd
import pytest

from fairslate import InputError, load
from tests.inputs import POLIS, STATEMENTS, VOTES, attributes, content, matrix, save, save_polis

COMMENTS, LISTED, MATRIX = POLIS["comments"], POLIS["votes"], POLIS["participants-votes"]


def notes(scenario):
    return " ".join(scenario.source.notes)


def reasons(scenario):
    return {aside.statement.id: aside.reason for aside in scenario.set_aside}


def test_statements_come_in_id_order_and_the_latest_vote_counts(tmp_path):
    scenario = load(save_polis(tmp_path))
    assert [(s.id, s.text) for s in scenario.statements] == list(zip("012", STATEMENTS, strict=True))
    assert matrix(scenario) == VOTES
    assert "1 vote repeats" in notes(scenario)


@pytest.mark.parametrize(
    ("first", "second", "counts"),
    [
        (1500000009000, 1500000009000, 0),
        (1500000009, 1500000008, -1),
        (1500000009, 1500000008000, -1),
        ("2024-03-02T10:00:00Z", "2024-03-01T10:00:00Z", -1),
        ("Mon Jul 17 02:17:32 WIB 2017", "Tue Jul 04 02:17:32 WIB 2017", -1),
        ("13/01/2024 10:00", "02/02/2024 10:00", 0),
    ],
)
def test_times(tmp_path, first, second, counts):
    votes = [LISTED[0], *LISTED[2:-1], [first, 0, 1, -1], [second, 0, 1, 0]]
    assert matrix(load(save_polis(tmp_path, votes=votes)))[0][0] == counts


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("1.5E+12", "1.5E+12", "rounded"),
        ("01/02/2024", "02/01/2024", "day or the month"),
        ("", 5, "not a time"),
    ],
)
def test_times_that_cannot_order_a_changed_vote(tmp_path, first, second, cause):
    folder = save_polis(tmp_path, votes=[LISTED[0], *LISTED[2:-1], [first, 0, 1, -1], [second, 0, 1, 0]])
    with pytest.raises(InputError, match=cause):
        load(folder)
    assert matrix(load(folder, ignore_column="timestamp"))[0][0] == 0


@pytest.mark.parametrize("evidence", ["totals", "matrix"])
def test_reversed_votes_stop_until_the_user_decides(tmp_path, evidence):
    flipped = [LISTED[0], *([*row[:3], -row[3]] for row in LISTED[1:])]
    if evidence == "totals":
        folder = save_polis(tmp_path, votes=flipped)
    else:
        folder = save_polis(tmp_path, *POLIS, votes=flipped, comments=[[r[1], r[-1]] for r in COMMENTS])
    with pytest.raises(InputError, match="`flip_votes=True`"):
        load(folder)
    assert matrix(load(folder, flip_votes=True)) == VOTES
    assert "contradict" in notes(load(folder, flip_votes=False))


def test_moderation(tmp_path):
    comments = [
        COMMENTS[0],
        *([*row[:5], state, row[6]] for row, state in zip(COMMENTS[1:], (-1, 0, 1), strict=True)),
    ]
    folder = save_polis(tmp_path, comments=comments)
    assert reasons(load(folder)) == {"2": "moderated"}
    assert "1 statement has not been moderated" in notes(load(folder))
    with pytest.raises(InputError, match="rejected by the conversation's moderator"):
        load(folder, candidate="2")


@pytest.mark.parametrize(("column", "true"), [("is-meta", "true"), ("is_meta", "True"), ("is-meta", 1)])
def test_meta_statements_are_attributes(tmp_path, column, true):
    flags = [column, "false", true, "False"]
    folder = save_polis(tmp_path, comments=[[*row, flag] for row, flag in zip(COMMENTS, flags, strict=True)])
    assert reasons(load(folder)) == {"0": "profile"}
    assert attributes(load(folder)) == {STATEMENTS[0]: ["yes", "yes", "no", None]}
    assert reasons(load(folder, candidate=["0"], profile=1, exclude="2")) == {"1": "profile", "2": "excluded"}


def test_empty_votes_unknown_statements_and_extra_columns(tmp_path):
    votes = [[*row, "important"] for row in LISTED[:1]] + [
        [*row, 0] for row in [*LISTED[1:], [1, 0, 9, ""], [1, 77, 1, 1]]
    ]
    scenario = load(save_polis(tmp_path, votes=votes), min_votes=0)
    assert matrix(scenario) == VOTES
    assert scenario.source.participants_left_out == 0
    assert "1 vote on unknown statements" in notes(scenario)


def test_matrix_columns_are_matched_by_name_and_xid_goes_nowhere(tmp_path):
    save_polis(tmp_path, "comments")
    save(tmp_path / "participant-votes.csv", [[row[i] for i in (6, 1, 0, 4)] for row in MATRIX])
    scenario = load(tmp_path, min_votes=2)
    assert matrix(scenario) == [[row[0], row[2]] for row in VOTES]
    assert reasons(scenario) == {"1": "too-new"}
    assert "secret" not in repr((content(scenario), scenario.source))


def test_every_vote_counts_toward_seven(tmp_path):
    comments = [["comment-id", "moderated", "comment-body"]]
    comments += [[j, -1 if j == 8 else 1, "I am a student" if j == 0 else f"Idea {j}"] for j in range(9)]
    cast = {1: range(9), 2: [0, 1, 2, 3, 4, 5, 8], 3: range(1, 7)}
    votes = [["voter-id", "comment-id", "vote"], *([who, j, 1] for who in cast for j in cast[who])]
    scenario = load(save_polis(tmp_path, comments=comments, votes=votes))
    assert (list(scenario.participants), scenario.source.participants_left_out) == (["1", "2"], 1)
    assert load(tmp_path, min_votes=6).n == 3
    with pytest.raises(InputError, match=r"no usable votes.*`min_votes`"):
        load(tmp_path, min_votes=10)


def test_without_votes_the_texts_remain(tmp_path):
    for source in (save_polis(tmp_path, "comments"), tmp_path / "comments.csv"):
        scenario = load(source)
        assert (scenario.real_votes, scenario.m, list(scenario.participants)) == (None, 3, ["1"])
        assert "--llm" in notes(scenario)


def test_a_summary_gives_the_topic_and_a_broken_one_only_a_note(tmp_path):
    save(
        save_polis(tmp_path) / "summary.csv", [["topic", "Our town"], ["conversation-description", "A,\n\nB"]]
    )
    assert (load(tmp_path).source.title, load(tmp_path).source.description) == ("Our town", "A,\n\nB")
    (tmp_path / "summary.csv").write_text("")
    assert "summary.csv could not be read" in notes(load(tmp_path))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"votes": LISTED}, "no comments.csv"),
        ({"participants-votes": MATRIX}, "no comments.csv"),
        ({"comments": COMMENTS, "votes": LISTED[:1]}, "no usable votes"),
        (
            {"comments": COMMENTS, "votes": [*LISTED, [1, 0, 1, 2]]},
            "line 15, column 'vote': '2' is not a vote",
        ),
        ({"comments": [*COMMENTS, [1, 0, 1, 0, 0, 1, "Other"]], "votes": LISTED}, "'0' is already on line 4"),
        ({"comments": COMMENTS, "participants-votes": [*MATRIX, MATRIX[1]]}, "'1' is already on line 2"),
        ({"comments": COMMENTS, "a-votes": LISTED, "b-votes": LISTED}, "two files of the same kind"),
    ],
)
def test_faults(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load(_saved(tmp_path, files))


def _saved(folder, files):
    for name, rows in files.items():
        save(folder / f"{name}.csv", rows)
    return folder


@pytest.mark.parametrize("name", ["brexit-consensus", "london.youth.policing", "scoop-hivemind.ubi"])
def test_real_exports_agree_with_their_matrix_and_with_pandas(shared, tmp_path, name):
    folder = shared / "polis" / name
    scenario = load(folder)
    for file in ("comments.csv", "participants-votes.csv"):
        shutil.copy(folder / file, tmp_path)
    votes = pd.read_csv(folder / "votes.csv").dropna(subset="vote").sort_values("timestamp", kind="stable")
    votes = votes.drop_duplicates(["voter-id", "comment-id"], keep="last")
    votes = votes[votes.groupby("voter-id")["vote"].transform("size") >= 7]
    agrees = votes[votes["vote"] == 1]["comment-id"].value_counts()
    assert scenario.n == votes["voter-id"].nunique()
    assert all(scenario.tally(j).agree == agrees.get(int(s.id), 0) for j, s in enumerate(scenario.statements))
    assert matrix(load(tmp_path)) == matrix(scenario)


def test_participants_csv_gives_attributes_and_a_negative_author_is_nobody(tmp_path):
    (tmp_path / "comments.csv").write_text(
        "comment-id,author-id,comment-body\n0,-1,Trees\n1,,Buses\n2,7,Parks\n"
    )
    (tmp_path / "votes.csv").write_text("comment-id,voter-id,vote\n0,7,1\n1,8,1\n2,9,-1\n")
    (tmp_path / "participants.csv").write_text("voter-id,Ward,xid\n9,East,a\n7,West,b\n5,North,c\n")
    scenario = load(tmp_path, min_votes=0)
    assert [statement.author for statement in scenario.statements] == [None, None, "7"]
    assert [scenario.persona(i).attributes for i in range(3)] == [{"Ward": "West"}, {}, {"Ward": "East"}]
