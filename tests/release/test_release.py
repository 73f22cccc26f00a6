"""Programs written against a release keep working, and what it stored still opens.

Each JSON file is what `surface.py` printed at that commit. 67fdf15 wrote everything in `stored/`.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fairslate
from fairslate.models import Message, ModelSettings, Request, connect
from fairslate.simulation.sweep.journal import Journal
from tests.release import surface

HERE = Path(__file__).parent
RELEASES = [json.loads((HERE / f"{commit}.json").read_text()) for commit in ("67fdf15", "2a4cb1d")]
#: The changelog gives the upgrade step for each.
DROPPED = {"--routing", "fairslate.analysis.plots:represented_against_lift"}
ANSWERS = json.loads((HERE / "stored" / "answers.json").read_text())
EXAMPLES = [
    "biased-proxy",
    "echo-chambers",
    "fake-accounts",
    "few-votes",
    "flooding",
    "minority-turnout",
    "withholding",
]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.copytree(HERE / "stored", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("released", RELEASES)
def test_every_flag_is_still_there(released):
    now = surface.flags()
    assert {
        name: lost
        for name, old in released["flags"].items()
        if (lost := {*old.split()} - DROPPED - {*now[name].split()})
    } == {}


@pytest.mark.parametrize("released", RELEASES)
def test_every_name_keeps_its_arguments_in_order_and_its_members(released):
    now = surface.names()
    for name, shape in released["names"].items():
        if name in DROPPED:
            continue
        old, new = shape.split(), now[name].split()
        positional = [part for part in old if part[0] not in "*."]
        assert new[: len(positional)] == positional, name
        assert {part.lstrip("*") for part in old} <= {part.lstrip("*") for part in new}, name


def test_the_released_example_program_runs(stored):
    program = (stored / "custom.py.txt").read_text().replace('"repeats": 10', '"repeats": 1')
    (stored / "custom.py").write_text(program)
    subprocess.run([sys.executable, "custom.py", "figure.png"], check=True)
    assert (stored / "figure.png").stat().st_size


def test_scenario_files_open_and_the_examples_keep_their_names(stored, cli):
    assert all(name in cli("simulate").out for name in EXAMPLES)
    assert fairslate.simulate("scenario.toml", quick=True).summary("coverage")["mean"].between(0.3, 1).all()


def test_a_run_folder_is_verified_and_survives_a_new_run(stored, cli):
    before = {path.name: path.read_bytes() for path in (stored / "run").iterdir()}
    verdict = cli("verify", "run", "votes.csv", "--json").json
    assert (verdict["decision"], verdict["n"], verdict["unsupported"]) == ("adopted", 30, [])
    new = cli("run", "votes.csv", "-k", 3, "--out", "run", "--json").json
    old = json.loads(before["result.json"])
    assert old.keys() <= new.keys() and old["slate"][0].keys() <= new["slate"][0].keys()
    assert set(before.values()) <= {path.read_bytes() for path in (stored / "run").rglob("*.*")}


def test_a_sweep_store_opens_whole_and_takes_more(stored):
    before = Journal(stored / "sweep.jsonl").finished
    assert list(before.values()) == [({"twice": 2},), ({"twice": 4},)]
    fairslate.sweep(lambda k, seed: {"twice": 2 * k}, {"k": [3]}, workers=1, store="sweep.jsonl")
    assert before.items() < Journal(stored / "sweep.jsonl").finished.items()


def test_a_model_cache_still_answers(stored):
    class Silent:
        name = identity = "stored"
        in_process = True

        def batches(self, requests):
            return iter([list(range(len(requests)))] if requests else [])

    client = ModelSettings(cache="cache.sqlite", max_calls=0).client_for(Silent())
    assert client.ask(Request((Message("user", "More buses?"),))).text == "Yes, more buses."


def test_a_hosted_models_cache_still_answers_through_the_real_client(stored):
    settings = ModelSettings(
        "openai:stored", base_url="http://127.0.0.1:42923/v1", cache="hosted.sqlite", max_calls=0
    )
    assert connect(settings).ask(Request((Message("user", "More buses?"),))).text == "Yes, more buses."


@pytest.mark.parametrize("model", ["linear", pytest.param("encoder", marks=pytest.mark.local)])
def test_a_model_of_preferences_answers_as_it_did(stored, model):
    assert fairslate.compare("pairs.csv", f"./{model}").preferences == ANSWERS[model]


@pytest.mark.local
def test_a_fine_tuned_model_answers_as_it_did(stored):
    assert (
        list(fairslate.predict("votes.csv", "finetuned:tuned", cache=False).to_frame().predicted)
        == ANSWERS["tuned"]
    )
