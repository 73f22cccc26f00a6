import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from fairslate.scenarios.bundled import town
from tests.instances import slow_jr


def run_elsewhere(out, hash_seed):
    command = [sys.executable, "-m", "fairslate", "run", town(), "--out", out, "--json", "--save-approvals"]
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "PYTHONHASHSEED": hash_seed}
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, run_elsewhere(folder, "1")


def test_the_folder_holds_what_was_printed(finished):
    folder, result = finished
    assert json.loads((folder / "result.json").read_text(encoding="utf-8")) == result
    assert (result["format"], result["k"], result["process"], result["seed"]) == (1, 5, "balanced", 0)
    assert result["represented"]["low"] < result["represented"]["estimate"] < result["represented"]["high"]
    assert result["usage"]["generative_queries"] == 5
    assert result["usage"]["model_calls"] == 0
    figures = {"map.svg", "map.png", "map.pdf"}
    assert {path.name for path in (folder / "figures").iterdir()} == figures
    members = rows_of(folder / "members.csv")
    assert len(members) == result["n"]
    for entry, row in zip(result["slate"], rows_of(folder / "slate.csv"), strict=True):
        own = [member for member in members if member["statement"] == entry["id"]]
        assert (row["id"], row["text"], int(row["agree"])) == (
            entry["id"],
            entry["text"],
            entry["votes"]["agree"],
        )
        assert [member["participant"] for member in own] == entry["members"]
        assert sum(member["vote"] == "agree" for member in own) == entry["member_votes"]["agree"]


def test_anyone_can_redo_the_audit_from_the_saved_approvals(finished):
    folder, result = finished
    saved = np.load(folder / "approvals.npz")
    people, statements = saved["participants"].tolist(), saved["statements"].tolist()
    levels, own = saved["levels"], np.full(result["n"], -1)
    for entry in result["slate"]:
        members = [people.index(each) for each in entry["members"]]
        own[members] = levels[members, statements.index(entry["id"])]
    assert own.min() >= 0
    challengers = levels[:, saved["may_challenge"]]
    for level in 1, 2:
        assert ((challengers >= level) & (own < level)[:, None]).sum(axis=0).max() * 5 < result["n"]
    seated = [
        saved["statements"][saved["may_challenge"]].tolist().index(entry["id"]) for entry in result["slate"]
    ]
    assert slow_jr(challengers >= 1, seated, 5)
    assert result["promise_kept"] == {"bjr": True, "jr": True} and result["audit"]["jr"]["chance"] > 0.95
    first = result["slate"][0]
    assert saved["voted"][:, statements.index(first["id"])].sum() == sum(first["votes"].values())


def test_every_file_is_the_same_on_another_hash_seed(finished, tmp_path):
    run_elsewhere(tmp_path, "2")
    assert files_in(tmp_path) == files_in(finished[0])


def test_the_demo_shows_the_slate_and_says_that_it_is_fiction(cli, finished, tmp_path):
    outcome = cli("demo")
    shown = " ".join(outcome.out.split())
    assert outcome.status == 0
    assert "fictional" in shown
    assert all(entry["text"] in shown for entry in finished[1]["slate"])
    assert "fictional" in (tmp_path / "fairslate-demo" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run", "missing.csv"], "missing.csv"),
        (["run", "empty.csv"], "empty"),
        (["run", "blank.csv"], "vote"),
        (["run", town(), "-k", 0], "from 1 up"),
        (["run", town(), "-k", 9999], "more than the"),
        (["run", town(), "--exclude", "no-such"], "no-such"),
        (["run", town(), "--process", "balancd"], "Did you mean 'balanced'"),
        (["run", town(), "--out", "empty.csv/out"], "Cannot write"),
        (["audit", town(), "--slate", "no-such"], "no-such"),
        (["audit", town(), "--slate", ","], "empty"),
        (["audit", town(), "--slate", "20,21", "-k", 1], "k = 1"),
        (["audit", town(), "--slate", "20", "--require", "xjr"], "xjr"),
    ],
)
def test_a_mistake_gets_status_2_and_one_message(cli, tmp_path, arguments, named):
    (tmp_path / "empty.csv").write_text("")
    (tmp_path / "blank.csv").write_text("participant,statement,vote\na,x,\nb,y,\n")
    outcome = cli(*arguments)
    errors = [line for line in outcome.err.splitlines() if line.startswith("Error: ")]
    assert (outcome.status, outcome.out, len(errors)) == (2, "", 1)
    assert named in errors[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blank.csv", "empty.csv"]


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(28, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failed_run_leaves_the_earlier_result_whole(cli, finished, monkeypatch, fault, status):
    def fail(*arguments):
        raise fault

    folder, before = finished[0], files_in(finished[0])
    monkeypatch.setattr("fairslate.pipeline.write.write_csv", fail)
    assert cli("run", town(), "-k", 2, "--process", "jr", "--out", folder).status == status
    assert files_in(folder) == before


def test_help_imports_nothing_heavy():
    script = "import sys; from fairslate.cli import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "demo" in loaded
    assert not {"numpy", "pandas", "mesa", "matplotlib", "langchain", "pydantic"} & set(loaded)
