import csv
import json

import numpy as np
import pandas as pd
import pytest

import fairslate
from fairslate.analysis.verification.ballot import ballot_of
from fairslate.core.files import write_json
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate
from fairslate.scenarios.bundled import town

TEXTS = {
    "10": "Build the bypass, and don’t wait.",
    "2": "=Keep the lido open all year.",
    "31": "Add <b>cycle lanes</b> on every main road.",
    "4": "Freeze council tax for three years.",
}
WRITE_IN = "Give the allotments back to the people who farmed them."


@pytest.fixture
def run(tmp_path):
    """A run with k = 3 whose slate is 10 and 2, and which expected 60%, 30%, 10% and 10% to agree."""
    statements = [fairslate.Statement(id, text) for id, text in TEXTS.items()]
    approvals = np.repeat([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1]], [6, 3, 1], axis=0)
    pool = Pool.from_levels(list("abcdefghij"), statements, approvals)
    ballot_of(pool, Slate(3, tuple(statements[:2])), challengers=1).save(tmp_path / "run")
    slate = [{"id": s.id, "text": s.text} for s in statements[:2]]
    write_json(tmp_path / "run" / "result.json", {"format": 1, "k": 3, "slate": slate})
    return tmp_path / "run"


def votes(**camps):
    """Each person agrees with one statement, and disagrees with the other three."""
    names = {"bypass": "10", "lido": "2", "cycling": "31", "allotments": WRITE_IN}
    favourites = [names[camp] for camp, size in camps.items() for _ in range(size)]
    return [
        (f"p{i}", name, 1 if name == best else -1)
        for i, best in enumerate(favourites)
        for name in names.values()
    ]


def save(path, header, rows, **dialect):
    with path.open("w", newline="", encoding=dialect.pop("encoding", "utf-8")) as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def long(folder, rows, name=lambda id: id):
    return save(
        folder / "votes.csv", ["participant", "statement", "vote"], [(p, name(s), v) for p, s, v in rows]
    )


def wide(folder, rows, titles, **dialect):
    table = (
        pd.DataFrame(rows)
        .pivot(index=0, columns=1, values=2)[list(titles)]
        .map({1: "agree", -1: "disagree"}.get)
    )
    return save(folder / "sheet.csv", ["participant", *titles.values()], table.itertuples(), **dialect)


def polis(folder, rows):
    """A fresh conversation, whose comment 2 is not the run's statement 2."""
    (folder := folder / "polis").mkdir()
    ids = {"2": 0, "10": 1, "31": 2, WRITE_IN: 10}
    comments = [(number, 0, 1, TEXTS.get(name, name)) for name, number in ids.items()]
    save(folder / "comments.csv", ["comment-id", "author-id", "moderated", "comment-body"], comments)
    cast = [(1700000000, ids[name], person[1:], vote) for person, name, vote in rows]
    save(folder / "votes.csv", ["timestamp", "comment-id", "voter-id", "vote"], cast)
    return folder


def sheet_titles(folder):
    with (folder / "run" / "ballot.csv").open(encoding="utf-8") as file:
        return dict(zip(["10", "2", "31"], next(csv.reader(file))[1:], strict=True)) | {WRITE_IN: WRITE_IN}


FORMS = {
    "long, by id": long,
    "long, by text": lambda folder, rows: long(folder, rows, lambda id: TEXTS.get(id, id)),
    "long, retyped": lambda folder, rows: long(
        folder, rows, lambda id: TEXTS.get(id, id).upper().replace("’", "'").replace(" ", "  ").rstrip(".")
    ),
    "long, both ways": lambda folder, rows: long(
        folder, [(p, TEXTS.get(s, s) if i % 3 else s, v) for i, (p, s, v) in enumerate(rows)]
    ),
    "the sheet": lambda folder, rows: wide(folder, rows, sheet_titles(folder)),
    "the sheet, from Excel": lambda folder, rows: wide(
        folder, rows, sheet_titles(folder), delimiter=";", encoding="cp1252"
    ),
    "wide, by id": lambda folder, rows: wide(folder, rows, {id: id for id in ("31", "2", "10", WRITE_IN)}),
    "a form's grid": lambda folder, rows: wide(
        folder, rows, {id: f"Do you agree? [{TEXTS.get(id, id)}]" for id in ("10", "2", "31", WRITE_IN)}
    ),
    "polis": polis,
    "polis, one file": lambda folder, rows: polis(folder, rows) / "votes.csv",
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_the_votes_gives_the_same_counts(cli, run, tmp_path, form):
    outcome = cli("verify", run, form(tmp_path, votes(bypass=10, lido=6, cycling=3, allotments=11)), "--json")
    result = outcome.json
    counts = {(each["role"], each["votes"]["agree"], each["uncovered"]) for each in result["statements"]}
    assert counts == {("slate", 10, 0), ("slate", 6, 0), ("challenger", 3, 3), ("write-in", 11, 11)}
    assert (outcome.status, result["n"], result["audit"]["jr"]["witness"]["size"]) == (1, 30, 11)


def test_a_violation_shows_its_witness_and_a_fallback(cli, run, tmp_path):
    path = long(tmp_path, votes(bypass=14, lido=6, cycling=10))
    result = cli("verify", run, path, "--json").json
    witness = result["audit"]["jr"]["witness"]
    assert (witness["statement"], witness["participants"]) == ("31", [f"p{i}" for i in range(20, 30)])
    assert [each["id"] for each in result["fallback"]] == ["10", "31", "2"]
    outcome = cli("verify", run, path, "--out", "checked")
    assert outcome.status == 1
    assert "Witness: [31] Add <b>cycle lanes</b>" in outcome.out
    assert "exactly the 10 that reject a slate" in " ".join(outcome.out.split())
    page = (tmp_path / "checked" / "verification.html").read_text(encoding="utf-8")
    assert "Add &lt;b&gt;cycle" in page
    assert "<b>" not in page


def test_one_short_of_the_quota_is_adopted_and_said_to_be_close(cli, run, tmp_path):
    outcome = cli("verify", run, long(tmp_path, votes(bypass=15, lido=6, cycling=9)), "--json")
    result, close = outcome.json, outcome.json["closeness"]
    assert (outcome.status, result["decision"], result["fallback"]) == (0, "adopted", None)
    assert (close["largest"], close["quota"], close["margin"]) == (9, 10, pytest.approx(0.9))
    assert 0.3 < close["resamples_rejecting"] < 0.5
    assert result["predictions"] == pytest.approx(
        {"coverage": 0.9, "mean_error": 0.4 / 3, "largest_error": 0.2}
    )


def test_only_people_who_voted_on_the_whole_slate_count(cli, run, tmp_path):
    rows = [row for row in votes(bypass=19, cycling=30) if row[1] != "2" or int(row[0][1:]) < 19]
    outcome = cli("verify", run, long(tmp_path, rows), "--json")
    result = outcome.json
    assert (outcome.status, result["n"], result["left_out"], result["audit"]["jr"]["holds"]) == (
        4,
        19,
        30,
        None,
    )
    assert cli("verify", run, long(tmp_path, [*rows, ("p19", "2", 0)])).status == 0


def test_a_write_in_with_few_votes_is_counted_and_the_missing_ones_are_pointed_out(run, tmp_path):
    rows = [row for row in votes(bypass=15, allotments=15) if row[1] != WRITE_IN or row[0] in ("p28", "p29")]
    result = fairslate.verify(run, pd.DataFrame(rows, columns=["participant", "statement", "vote"]))
    assert (result.decision, result.closeness.largest, result.closeness.at_most) == ("adopted", 2, 15)
    assert any("Missing votes could change this" in remark for remark in result.remarks())


def test_a_mistyped_slate_statement_is_not_guessed_at(cli, run, tmp_path):
    path = long(tmp_path, votes(bypass=30), lambda id: "Keep the lido open all years." if id == "2" else id)
    outcome = cli("verify", run, path)
    assert outcome.status == 4
    assert "Nobody voted on slate statement 2. If 'Keep the lido" in outcome.out


def test_two_spellings_of_a_write_in_are_pointed_out(run, tmp_path):
    rows = [*votes(bypass=30), ("p0", WRITE_IN.replace("allotments", "alotments"), 1)]
    assert any("count apart" in note for note in fairslate.verify(run, long(tmp_path, rows)).notes)


def test_another_runs_sheet_is_not_matched_by_its_ids(cli, run, tmp_path):
    titles = {"10": "[10] Paint the town hall a bright pink.", "2": "[2] Close the library on Sundays."}
    assert cli("verify", run, wide(tmp_path, votes(bypass=30), titles)).status == 4


def test_two_spellings_with_opposite_votes_are_refused(cli, run, tmp_path):
    outcome = cli("verify", run, long(tmp_path, [*votes(bypass=30), ("p3", TEXTS["10"], -1)]))
    assert outcome.status == 2
    assert "'p3' voted in two ways" in outcome.err


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("result.json", None, "holds no result.json"),
        ("result.json", "{", "not as `fairslate run` wrote it"),
        ("result.json", '{"format": 1, "question": "a simulation"}', "k: Field required"),
        ("result.json", '{"format": 2}', "Upgrade"),
        ("ballot.json", '{"format": 2}', "Upgrade"),
    ],
)
def test_a_damaged_or_newer_run_is_refused(cli, run, tmp_path, name, text, message):
    (run / name).unlink() if text is None else (run / name).write_text(text)
    outcome = cli("verify", run, long(tmp_path, votes(bypass=30)))
    assert outcome.status == 2
    assert message in outcome.err


def test_the_blank_sheet_and_a_bad_cell_are_named(cli, run, tmp_path):
    assert "no rows" in cli("verify", run, run / "ballot.csv").err
    path = wide(tmp_path, votes(bypass=30), sheet_titles(tmp_path))
    path.write_text(path.read_text(encoding="utf-8").replace(",agree", ",agreee", 1), encoding="utf-8")
    assert "line 2" in cli("verify", run, path).err


def test_the_published_slate_is_the_one_checked(run, tmp_path):
    edited = {"format": 1, "k": 3, "slate": [{"id": id, "text": TEXTS[id]} for id in ("10", "31")]}
    write_json(run / "result.json", edited)
    path = long(tmp_path, votes(bypass=15, lido=15))
    assert fairslate.verify(run, path).jr.witness.statement == "2"
    (run / "ballot.json").unlink()
    assert fairslate.verify(run, path).jr.witness.statement == "2"


def test_the_seeds_for_polis_are_no_formulas_and_still_match(run, tmp_path):
    with (run / "ballot-polis.csv").open(encoding="utf-8") as file:
        seeds = [row["comment_text"] for row in csv.DictReader(file)]
    assert seeds == [TEXTS["10"], "'" + TEXTS["2"], TEXTS["31"]]
    path = wide(tmp_path, votes(bypass=30), dict(zip(["10", "2", "31"], seeds, strict=True)))
    assert fairslate.verify(run, path).n == 30


def test_a_vote_that_has_only_begun_is_inconclusive(run, tmp_path):
    rows = [(f"p{i}", list(TEXTS)[i % 4], 1 if i % 3 else -1) for i in range(28)]
    rows += [(f"q{i}", WRITE_IN, 1) for i in range(8)]
    checked = fairslate.verify(run, long(tmp_path, rows))
    assert (checked.decision, checked.n) == ("inconclusive", 0)


def test_a_real_run_writes_a_ballot_that_verify_reads(cli, tmp_path):
    assert cli("run", town(), "-k", 2, "--out", tmp_path).status == 0
    asked = [
        e for e in json.loads((tmp_path / "ballot.json").read_bytes())["statements"] if e["role"] != "other"
    ]
    checked = fairslate.verify(tmp_path, town())
    assert len(asked) == 12
    assert [each.id for each in checked.statements if each.role == "slate"] == [
        e["id"] for e in asked if e["role"] == "slate"
    ]
    assert checked.n > 100
    assert max(map(abs, checked.gaps.values())) < 0.15
    too_new = {each.statement.text for each in fairslate.load(town()).set_aside if each.reason == "too-new"}
    assert {each.text for each in checked.statements if each.role == "write-in"} == too_new


def test_a_slate_that_one_statement_carries_is_called_unsupported(cli, tmp_path):
    slate = [{"id": "a", "seats": 1}, {"id": "b", "seats": 2}, {"id": "c"}, {"id": "d"}]
    (tmp_path / "result.json").write_text(json.dumps({"format": 1, "k": 5, "slate": slate}))
    rows = [f"p{i},1,{int(i < 19)},{int(i < 10)},0".replace(",0", ",-1") for i in range(50)]
    (tmp_path / "votes.csv").write_text("\n".join(["participant,[a],[b],[c],[d]", *rows]))
    plain = cli("verify", ".", "votes.csv", "--out", "checked")
    assert plain.status == 0 and plain.out.startswith("Unsupported: too few people agree with 2 of")
    assert "2 statements lack support" in (tmp_path / "checked/verification.html").read_text()
    strict = cli("verify", ".", "votes.csv", "--require", "support", "--json")
    assert (strict.status, strict.json["decision"], strict.json["unsupported"]) == (1, "adopted", ["b", "d"])
    assert [each["required"] for each in strict.json["statements"]] == [10, 20, 10, 10]


@pytest.mark.parametrize("seed", range(12))
def test_whole_weights_give_the_verdict_of_repeated_rows(run, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        np.where(rng.random((30, 4)) < [0.3, 0.3, 0.6, 0.5], "agree", "disagree"), columns=list(TEXTS)
    )
    table.iloc[:4, 3] = None
    table.iloc[4, 0] = None
    weights = rng.choice([1, 2, 5], 30)

    weighted = fairslate.verify(run, table.assign(times=weights), weight_column="times")
    repeated = fairslate.verify(run, table.loc[table.index.repeat(weights)].reset_index(drop=True))

    assert (weighted.n, weighted.decision, weighted.unsupported) == (
        29,
        repeated.decision,
        repeated.unsupported,
    )
    assert [s.id for s in weighted.fallback] == [s.id for s in repeated.fallback]
    assert [s.share for s in weighted.statements] == pytest.approx([s.share for s in repeated.statements])
    assert weighted.coverage == pytest.approx(repeated.coverage)
    assert weighted.closeness.margin == pytest.approx(repeated.closeness.margin)
    assert weighted.closeness.at_most == pytest.approx(repeated.closeness.at_most / repeated.n)


def test_a_small_group_that_weighs_a_seat_rejects_the_slate(run, tmp_path):
    favourites = ["10"] * 20 + ["2"] * 20 + ["31"] * 10
    table = pd.DataFrame({id: ["agree" if id == best else "disagree" for best in favourites] for id in TEXTS})
    table["weight"] = [1] * 40 + [6] * 10

    result = fairslate.verify(run, table, weight_column="weight")

    assert fairslate.verify(run, table, unweighted=True).decision == "adopted"
    assert (result.decision, result.unsupported, result.effective_n) == ("rejected", ("10", "2"), 25)
    assert "60.0% of them agree with “Add <b>cycle lanes</b>" in result.verdict()
    assert result.jr.witness.size == 10
    assert 0.9 < result.closeness.resamples_rejecting < 1
    result.save(tmp_path / "out")
    assert "shares are weighted" in (tmp_path / "out" / "verification.html").read_text(encoding="utf-8")
