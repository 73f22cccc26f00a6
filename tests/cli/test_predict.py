import csv
import json
import shutil
from dataclasses import replace

import pytest

from fairslate.api.predict import predict
from fairslate.core.errors import InputError
from fairslate.oracles.proxies.opinions import population
from fairslate.prediction.protocol import hold_out
from fairslate.scenarios.bundled import town
from tests.opinion_surveys import camps, obedient, step_of, write_table
from tests.scripted_server import ScriptedServer

WORDS = ("--embeddings", "tfidf")


@pytest.fixture(autouse=True)
def little_practice(monkeypatch):
    monkeypatch.setattr(population, "PRACTICE_RUNS", 60)


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "people.csv", camps(24))


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_methods_are_compared_in_files_that_agree(cli, table, tmp_path):
    done = cli("predict", table, "--method", "population,commonest", "--seeds", 2, "--out", "out", "--json")
    result, out = done.json, tmp_path / "out"
    assert done.status == 0 and result == json.loads((out / "result.json").read_text())
    marks = [int(row["correct"]) for row in rows(out / "predictions.csv") if row["method"] == "population"]
    assert result["answers"] == len(marks) == 2 * 24 * 10
    assert (
        result["accuracy"] == sum(marks) / len(marks) == float(rows(out / "scores.csv")[0]["accuracy"]) > 0.8
    )
    assert result["gaps"][0]["difference"]["high"] < 0
    assert {path.suffix for path in (out / "figures").iterdir()} == {".svg", ".png", ".pdf"}
    assert "different setting from the paper" in (out / "report.html").read_text()
    second = cli("predict", table, "--seed", 1, "--json").json
    assert second["accuracy"] == result["methods"][0]["by_seed"]["1"]["accuracy"]


def test_hidden_answers_never_reach_a_prompt():
    survey = camps(1, 20)
    person = survey.respondents[0]
    past = {answer.question.id for answer in hold_out(survey, [person], seed=0, history=13)[0].case.history}

    def sent(changed):
        answers = {id: (c + 1) % 4 if changed(id) else c for id, c in person.answers.items()}
        with ScriptedServer(obedient()) as server:
            settings = vars(server.settings()) | {"embeddings": "tfidf", "history": 13, "max_questions": 1}
            predict(replace(survey, respondents=(replace(person, answers=answers),)), "prompting", **settings)
        return sorted(call.prompt for call in server.calls)

    assert sent(lambda id: id not in past) == sent(lambda id: False) != sent(lambda id: id in past)


def test_a_cheaper_model_filters_and_ranks(cli, table):
    with ScriptedServer(obedient(keep="Answer: []")) as server:
        options = [
            *server.options,
            *WORDS,
            "--no-cache",
            "--judge",
            "openai:cheap",
            "--people",
            2,
            "--max-questions",
            2,
        ]
        result = cli("predict", table, "--method", "choire", *options, "--json").json
    assert {(step_of(call.prompt), call.body["model"]) for call in server.calls} == {
        ("filter", "cheap"),
        ("rank", "cheap"),
        ("answer", "scripted"),
    }
    (score,) = result["methods"]
    assert score["calls"] == result["usage"]["model_calls"] == len(server.calls) == 5 * 4
    assert score["input_tokens"] == server.input_tokens
    assert score["filtering"]["dropped"] == {"party": 1}


def test_each_step_can_be_switched_off(cli, table):
    switches = ["--keep", "all", "--pick", "similar", "--reasoning", "direct", "--top-k", 1]
    with ScriptedServer(obedient()) as server:
        cli(
            "predict",
            table,
            "--method",
            "choire",
            *server.options,
            *WORDS,
            *switches,
            "--people",
            1,
            "--max-questions",
            1,
            "--no-cache",
        )
    (call,) = server.calls
    assert call.prompt.count("→") == 1 and "party" in call.prompt and "in turn" not in call.prompt


def test_an_interrupted_evaluation_resumes(cli, table):
    def run(server, cache, *more):
        sample = ["--people", 2, "--max-questions", 2, "--history", 9]
        return cli(
            "predict",
            table,
            "--method",
            "choire",
            *server.options,
            *WORDS,
            *sample,
            "--cache",
            cache,
            "--json",
            *more,
        )

    with ScriptedServer(obedient(lambda prompt: f"Answer: {'ABCD'[len(prompt) % 4]}")) as server:
        assert run(server, "calls.db", "--max-calls", 11).status == 3
        resumed = run(server, "calls.db").json
        assert resumed["usage"]["model_calls"] == 9 and len(server.calls) == 20
        assert resumed["methods"] == run(server, "fresh.db").json["methods"]


def test_a_dry_run_sends_nothing(cli, table):
    with ScriptedServer(obedient()) as server:
        done = cli("predict", table, "--method", "choire", *server.options, "--dry-run", "--json")
        assert cli("predict", table, "--method", "choire", "--dry-run", "--json").json == done.json
    assert done.json["model_calls"]["low"] == 5 * 24 * 10 and not server.calls


def test_new_questions_have_predictions_and_no_score(cli, tmp_path):
    nasty = "<script>x</script> $5 or $6"
    (tmp_path / "people.csv").write_text("id,age\n=1+1,30\nbo,70\n")
    (tmp_path / "new.csv").write_text(f"question,choices\n{nasty},@yes|no\n")
    with ScriptedServer(
        obedient(lambda prompt: f"<b>So</b>\nAnswer: {'A' if '30' in prompt else 'B'}")
    ) as server:
        options = ["--ask", "new.csv", "--method", "dio-top8", *server.options, "--no-cache"]
        result = cli("predict", "people.csv", *options, "--out", "out", "--json").json
        assert "@yes 50%, no 50%" in cli("predict", "people.csv", *options).out
    assert result["accuracy"] is None
    assert [(p["participant"], p["predicted"]) for p in result["predictions"]] == [
        ("=1+1", "@yes"),
        ("bo", "no"),
    ]
    first = rows(tmp_path / "out" / "predictions.csv")[0]
    assert (first["participant"], first["predicted"], first["real_answer"]) == ("'=1+1", "'@yes", "")
    page = (tmp_path / "out" / "report.html").read_text()
    assert "<script>" not in page and "<b>So" not in page and "not votes" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "chore"], "Did you mean 'choire'"),
        (["--method", "choire"], "--llm"),
        (["--method", "finetuned:./nowhere"], "no folder ./nowhere"),
        (["--history", -1], "--history must be"),
        (["--people", 0], "--people must be"),
        (["--top-k", "8,ten"], "--top-k takes"),
        (["--keep", "some"], "Unknown --keep"),
        (["--temperature", "nan"], "--temperature must be"),
        (["--trust", 0], "--trust"),
        (["--ask", "missing.csv"], "does not exist"),
        (["--out", "people.csv"], "not a folder"),
    ],
)
def test_mistakes_are_named(cli, table, arguments, message):
    done = cli("predict", table, *arguments)
    assert done.status == 2 and message in done.err


def test_a_polis_export_by_any_of_its_files_and_one_with_no_votes(cli, tmp_path):
    folder = shutil.copytree(town(), tmp_path / "town")
    results = [
        cli("predict", path, "--method", "commonest", "--people", 5, "--json").json
        for path in (folder, folder / "comments.csv")
    ]
    assert results[0] == results[1] and results[0]["people"] == 5
    (folder / "participants-votes.csv").unlink()
    silent = cli("predict", folder)
    assert silent.status == 2 and "--ask" in silent.err


def test_a_users_own_method():
    def loyal(case):
        return "Strongly agree" if ("Side", "left") in case.attributes else 3

    survey = camps(10, 1, noise=0)
    assert predict(survey, [loyal, "commonest"]).scores["loyal"].accuracy.estimate == 1
    assert list(predict(survey, loyal).to_frame()["predicted"][:2]) == ["Strongly agree", "Strongly disagree"]
    with pytest.raises(InputError, match="answered 'Perhaps' to q0"):
        predict(survey, lambda case: "Perhaps")


def test_population_beats_commonest_on_opinionqa(shared, monkeypatch):
    monkeypatch.setattr(population, "PRACTICE_RUNS", 150)
    (gap,) = predict(shared / "opinionqa", ["commonest", "population"]).gaps
    assert gap.difference.estimate >= 0.015 and gap.p < 0.01


@pytest.mark.browser
def test_the_report_fits_a_phone(cli, table, tmp_path, open_page):
    cli("predict", table, "--method", "commonest,population", "--out", "out")
    with open_page(tmp_path / "out" / "report.html", width=380) as page:
        assert page.locator("figure svg").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_wide_comparison_is_printed_without_folding_a_name(cli, table):
    with ScriptedServer(obedient()) as server:
        options = [*server.options, *WORDS, "--no-cache", "--people", 1, "--max-questions", 1]
        printed = cli("predict", table, "--method", "choire,dio-llmtop8-fea-coo,commonest", *options).out
    assert printed.count("\ndio-llmtop8-fea-coo ") == 2 and "Tokens each" in printed


def test_a_filter_that_fails_is_reported():
    with ScriptedServer(obedient(keep="Who knows?")) as server:
        result = predict(camps(2, 1), "dio-top8-fea", **vars(server.settings()))
    assert any("For 2 predictions the filter's reply could not be read" in note for note in result.notes)
