import csv
import json
import subprocess
import sys
import threading

import pytest

import fairslate
from tests.scripted_server import Failure, ScriptedServer
from tests.scripted_town import is_approval, is_writing, survey, town_model

MARKUP = "We want <script>alert(1)</script> & trams at $5 or $6."


@pytest.fixture
def responses(tmp_path):
    path = tmp_path / "responses.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(
            [("participant", "text"), *((a.participant, a.text) for a in survey(8).answers)]
        )
    return path


def test_a_killed_run_repeats_no_finished_call_and_a_second_full_run_makes_none(responses, tmp_path):
    halfway, killed = threading.Event(), threading.Event()

    def stalling(call):
        if call.number == 20:
            halfway.set()
            killed.wait(600)
        return town_model(call)

    with ScriptedServer(stalling) as server:
        command = ["run", responses, "-k", "3", "--candidates", "2", "--json", *server.options]
        cached = [*command, "--cache", tmp_path / "calls.sqlite"]
        child = subprocess.Popen(
            [sys.executable, "-m", "fairslate", *cached, "--concurrency", "1"], cwd=tmp_path
        )
        while not halfway.wait(0.05):
            assert child.poll() is None
        child.kill()
        child.wait()
        killed.set()

        def run(cache):
            return fairslate.run(
                fairslate.load(responses), 3, candidates=2, **vars(server.settings(cache=cache))
            ).to_json()

        resumed = run(tmp_path / "calls.sqlite")
        sent = len(server.calls)
        again = run(tmp_path / "calls.sqlite")
        assert (
            again["usage"]["model_calls"] == again["usage"]["input_tokens"] == len(server.calls) - sent == 0
        )
        unbroken = run(False)
    assert resumed["slate"] == again["slate"] == unbroken["slate"]
    assert resumed["usage"]["model_calls"] == unbroken["usage"]["model_calls"] - 20 > 0


def test_the_run_folder_marks_what_was_written_and_a_failed_run_leaves_it_whole(cli, responses, tmp_path):
    def script(call):
        if is_writing(call):
            return MARKUP
        return "4" if (answer := town_model(call)) == "5" and "<statement>I want" in call.last else answer

    with ScriptedServer(script) as server:
        command = [
            "run",
            responses,
            "-k",
            "2",
            "--candidates",
            "2",
            "--no-cache",
            "--out",
            "out",
            *server.options,
        ]
        outcome = cli(*command)
        files = {path.name: path.read_text() for path in (tmp_path / "out").iterdir() if path.is_file()}
        usage = json.loads(files["result.json"])["usage"]
        assert (usage["model_calls"], usage["input_tokens"]) == (len(server.calls), server.input_tokens)
        for script, extra, cause in [
            (town_model, ["--max-calls", "5"], "--max-calls"),
            ([Failure(401)], [], "key was refused"),
            (lambda call: "" if is_approval(call) else town_model(call), [], "no usable answer"),
        ]:
            server.script = script
            failed = cli(*command, *extra)
            assert failed.status == 3 and cause in failed.err
    assert "unchecked predictions" in " ".join(outcome.out.split())
    for words in ("written by a model", "Nobody has voted on this", "Written from", "unchecked predictions"):
        assert words in files["report.html"]
    assert "<script>alert" not in files["report.html"]
    assert len(files["transcript.jsonl"].splitlines()) >= usage["model_calls"]
    assert files["predictions.csv"].count(",asked") >= 16
    assert (tmp_path / "out" / "result.json").read_text() == files["result.json"]


def test_a_dry_run_sends_and_writes_nothing_and_brackets_the_real_cost(responses, cli, tmp_path):
    with ScriptedServer(town_model) as server:
        command = [
            "run",
            responses,
            "-k",
            "2",
            "--dry-run",
            "--price-in",
            "2",
            "--price-out",
            "8",
            *server.options,
        ]
        estimate, shown = cli(*command, "--json").json, cli(*command).out
        assert server.calls == [] and [path.name for path in tmp_path.iterdir()] == ["responses.csv"]
        usage = fairslate.run(fairslate.load(responses), 2, **vars(server.settings())).usage
    assert "I want trams" in shown and "nothing was sent" in shown
    for name in ("model_calls", "input_tokens", "output_tokens"):
        assert estimate[name]["low"] <= usage[name] <= estimate[name]["high"]
    cost = (2 * usage["input_tokens"] + 8 * usage["output_tokens"]) / 1e6
    assert estimate["cost"]["low"] <= cost <= estimate["cost"]["high"]
