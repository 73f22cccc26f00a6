"""The manual of release 2a4cb1d still runs, and what that release stored still opens.

That commit wrote everything in `stored-2a4cb1d/`, from model-written texts and simulated votes.
"""

import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

import fairslate
from tests.server.town import Server

STORED = Path(__file__).parent / "stored-2a4cb1d"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", sorted((STORED / "manual").iterdir()), ids=lambda page: page.name)
def test_the_manuals_examples_run(page, stored):
    shutil.copytree(fairslate.__path__[0] + "/scenarios/bundled", "fairslate/scenarios/bundled")
    exec(page.read_text(encoding="utf-8"), {})


def test_a_run_folder_is_verified(stored, cli):
    verdict = cli("verify", "run", "form.csv", "--json").json
    assert (verdict["decision"], verdict["n"], verdict["k"]) == ("adopted", 36, 3)


def test_a_column_map_gives_the_same_votes(stored):
    before = json.loads((stored / "run/result.json").read_text(encoding="utf-8"))["slate"]
    now = fairslate.run(fairslate.load("form.csv", columns="columns.csv"), 3).to_json()["slate"]
    assert {e["id"]: e["votes"] for e in now} == {e["id"]: e["votes"] for e in before}


def test_a_theme_list_still_applies(stored):
    listed = (stored / "theme-list.csv").read_text(encoding="utf-8")
    (stored / "theme-list.csv").write_text(
        listed.replace('buses","late, morning, buses"', 'buses",Late buses')
    )
    found = fairslate.themes(fairslate.load("form.csv"), 3, embeddings="none", theme_list="theme-list.csv")
    assert "Late buses" in [theme["label"] for theme in found.to_json()["questions"][0]["themes"]]


def test_a_consultation_opens_with_every_vote(stored):
    def votes(archive):
        rows = csv.DictReader(zipfile.Path(archive, "votes.csv").read_text("utf-8-sig").splitlines())
        return {(r["voter-id"], r["comment-id"], r["vote"]) for r in rows if int(r["comment-id"]) <= 13}

    with Server(stored / "consultation") as server:
        organiser = server.organiser()
        assert votes(io.BytesIO(organiser.get("/organiser/export.zip").content)) == votes("export.zip")
        report = organiser.get("/organiser/report.html").text
    assert "30 people" in report and "- more trees" in report and "&#39;- more trees" not in report
    assert "Age Young" not in report


def test_a_scenario_with_divisive_routing_opens_with_random_routing():
    model = fairslate.Consultation({"population": {"n": 30}, "moderator": {"routing": "divisive"}})
    assert model.design.moderator.routing == "random"
