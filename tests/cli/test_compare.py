import csv
import json
import runpy
from html import escape
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from fairslate.api.compare import compare
from fairslate.preferences import methods
from tests.comparisons import PROPOSALS, labelled_rows, write_rows
from tests.scripted_server import ScriptedServer
from tests.scripted_town import is_approval

GROUP = (PROPOSALS / "comments.csv", "--options", PROPOSALS / "options.csv")


@pytest.fixture
def rows(tmp_path):
    return write_rows(tmp_path / "rows.csv", labelled_rows())


@pytest.fixture
def texts(tmp_path):
    return write_rows(tmp_path / "texts.csv", [row[:3] for row in labelled_rows()])


def knows_the_labels(call):
    phrases = {"a": "Prefers A", "b": "Prefers B", "equal": "Likes both equally", "none": "No preference"}
    return next(phrases[label] for text, _, _, label in labelled_rows() if text in call.last)


def test_linear_meets_its_target_on_compsent(cli, shared):
    folder = shared / "comparisons" / "compsent19"
    result = cli("compare", folder / "held-out-data.csv", "--train", folder / "data.csv", "--json").json
    assert result["macro_f1"] >= 0.69
    assert (result["n"], result["four_class"]) == (1440, None)


def test_train_save_and_reuse(cli, rows, texts):
    trained = cli("compare", rows, "--train", rows, "--save-model", "model", "--out", "out", "--json").json
    assert (trained["macro_f1"], trained["four_class"]["macro_f1"]) == (1, 1)
    assert any("training file has the same text: 35 rows" in note for note in trained["notes"])
    assert json.loads(Path("out/result.json").read_text(encoding="utf-8")) == trained

    reused = cli("compare", texts, "--method", "model", "--out", "out", "--json").json
    assert (reused["predictions"], reused["macro_f1"]) == (trained["predictions"], None)
    assert not list(Path("out/figures").iterdir())
    assert cli("compare", rows, "--train", "out/predictions.csv", "--json").json["macro_f1"] == 1


def test_cross_validation_never_trains_on_a_text_that_it_asks(monkeypatch):
    def remembering(examples, _):
        seen = {row.text for row in examples.rows}
        return methods.FromFunction(lambda text, a, b: "b" if text in seen else "a")

    monkeypatch.setitem(methods.TRAINED, "linear", remembering)
    rows = [(f"Post {number}", "x", other, "a") for number in range(100) for other in "yz"]
    result = compare(pd.DataFrame(rows, columns=["text", "a", "b", "label"]))
    assert (result.reading.folds, result.scores.n, result.micro_f1) == (5, 200, 1)


def test_few_shot_examples_are_kept_out_of_the_test(cli, rows):
    with ScriptedServer(knows_the_labels) as server:
        result = cli("compare", rows, "--method", "few-shot", *server.options, "--no-cache", "--json").json
    shown = {message["content"] for message in server.calls[0].messages[1:-1:2]}
    assert len(shown) == len(result["kept_out"]) == 4
    assert not shown & {call.last for call in server.calls}
    assert (result["n"], result["macro_f1"], result["usage"]["model_calls"]) == (31, 1, 31)
    assert result["usage"]["input_tokens"] == server.input_tokens


def test_unreadable_replies_retries_and_bias_are_reported(cli, rows):
    with ScriptedServer(lambda call: "Who knows" if "Do you know" in call.prompt else "Prefers A") as server:
        flags = ("--method", "zero-shot", "--both-orders", "--format-retries", 1, "--no-cache", "--json")
        result = cli("compare", rows, *flags, *server.options).json
    assert (result["counts"]["unreadable"], result["retries"]) == (5, 10)
    assert result["position_bias"] == {
        "n": 30, "consistent": 0, "first_share": 1, "always_first": 30, "always_second": 0
    }  # fmt: skip


def test_a_student_learns_from_a_teachers_labels(cli, rows, texts):
    with ScriptedServer(knows_the_labels) as server:
        flags = ("--train", texts, "--teacher", "zero-shot", "--no-cache", "--json")
        result = cli("compare", rows, *flags, *server.options).json
    assert result["macro_f1"] == 1
    assert result["trained_on"] == "texts.csv, labelled by zero-shot with openai:scripted"


def test_a_dry_run_sends_and_writes_nothing_and_a_budget_holds(cli, rows):
    with ScriptedServer(["Prefers A"]) as server:
        command = ("compare", rows, "--method", "ensemble", "--sample", 6, "--out", "out", *server.options)
        assert cli(*command, "--dry-run", "--json").json["model_calls"]["low"] == 12
        assert server.calls == []
        assert cli(*command, "--max-calls", 3, "--no-cache").status == 3
    assert len(server.calls) == 3
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--method", "liner"], "Did you mean 'linear'"),
        (["--method", "few-shot"], "--llm"),
        (["--method", "encoder"], "--train FILE"),
        (["--method", "ensemble"], "--members"),
        (["--method", "."], "holds no saved model"),
        (["--llm", "local"], "would do nothing"),
        (["--train", "texts.csv"], "has no labels"),
        (["--train", "absent.csv"], "absent.csv"),
        (["--teacher", "linear"], "--train"),
        (["--folds", 1], "--folds must be from 2"),
        (["--folds", 3, "--train", "rows.csv"], "no --train"),
        (["--sample", 0], "--sample"),
        (["--epochs", 0], "--epochs"),
        (["--a-column", "text"], "three different columns"),
        (["--out", "texts.csv"], "is a file"),
    ],
)
def test_mistakes_get_a_message(cli, rows, texts, flags, message):
    outcome = cli("compare", rows, *flags)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_one_faulty_pair_is_counted_and_nothing_but_faulty_pairs_is_an_error(cli):
    rows = [("Tea is tea.", "tea", "Tea", "none"), ("C is faster than C++.", "C++", "C", "b")]
    result = cli("compare", write_rows("some.csv", rows), "--json").json
    assert (result["counts"]["invalid"], result["three_class"]["n"], result["micro_f1"]) == (1, 1, 1)
    assert "same option" in cli("compare", write_rows("all.csv", rows[:1])).err


def test_a_function_is_a_method_and_options_lend_their_aliases():
    frame = pd.DataFrame(
        [("Light rail beats a bus.", "Bus", "Tram")], columns=["text", "option_a", "option_b"]
    )
    assert compare(frame, lambda text, a, b: "equal").preferences == ["equal"]
    assert compare(frame).preferences == ["none"]
    assert compare(frame, options={"Tram": ["light rail"], "Bus": []}).preferences == ["b"]


def test_comments_become_a_ranking_with_evidence(cli):
    outcome = cli("compare", *GROUP, "--out", "out")
    assert "Tram is the Condorcet winner" in outcome.out
    assert nx.read_graphml("out/preferences.graphml").out_degree("Tram") == 3
    written = dict(pd.read_csv(GROUP[0], dtype=str)[["participant", "text"]].to_numpy())
    with Path("out/evidence.csv").open(encoding="utf-8") as file:
        evidence = list(csv.DictReader(file))
    assert len(evidence) > 25
    assert all(row["quote"] == written[row["participant"]] for row in evidence)


def test_options_that_no_one_names_are_pointed_out(cli):
    Path("options.txt").write_text("Zeppelin\nMonorail")
    outcome = cli("compare", GROUP[0], "--options", "options.txt", "--out", "out")
    assert outcome.status == 0
    assert "No text names Zeppelin, Monorail" in outcome.out


def test_run_shows_the_preferences_to_the_proxies(cli):
    def script(call):
        return "5" if is_approval(call) else "The town should build a tram before anything else."

    with ScriptedServer(script) as server:
        outcome = cli("run", *GROUP, "-k", 1, *server.options, "--no-cache", "--json")
    assert outcome.status == 0, outcome.err
    assert len(outcome.json["slate"]) == 1
    asked = [call.prompt for call in server.calls if is_approval(call)]
    assert any("trust rails" in prompt and "Prefers Tram to Bus lanes." in prompt for prompt in asked)


def test_the_example_ends_in_a_slate(capsys):
    runpy.run_path(str(PROPOSALS / "slate.py"))
    assert "  Tram: " in capsys.readouterr().out


@pytest.mark.browser
def test_peoples_text_stays_text_in_the_report(tmp_path, open_page):
    name = "<b>$5 or $6</b>"
    texts = [
        f"=1+1 <script>alert(1)</script> {name} is better than Bus, as number {n} says." for n in range(3)
    ]
    # Tags are dropped on reading, so these answers are HTML that spells the tags out.
    exported = [f"<p>{escape(text)}</p>" for text in texts]
    compare(pd.DataFrame({"text": exported}), options=[name, "Bus"]).save(tmp_path)
    with open_page(tmp_path / "report.html", width=380) as page:
        assert page.locator("script, b").count() == 0
        assert page.locator("blockquote").first.inner_text() == texts[0]
        assert page.locator("svg text", has_text=name).count() == 2
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert "'=1+1" in (tmp_path / "evidence.csv").read_text()
