import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import fairslate
from fairslate.analysis import plots
from fairslate.analysis.left_out import uncovered_graph
from fairslate.simulation.consultation.design_file import examples

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ODD = "<i>$5 … $6</script>"
SCENARIO = f"""
format = 1
question = "Is {ODD} fair?"
rounds = 3
repeats = 2
population = {{ n = 60, camps = {{ big.share = 0.7, "{ODD}" = {{}} }} }}
influence.rule = "friedkin-johnsen"
influence.susceptibility = 0.1
moderator.process = "top"
verification.panel = 40
sweep.moderator.k = [2, 4]
"""


@pytest.fixture(scope="module")
def result():
    return fairslate.simulate(tomllib.loads(SCENARIO), workers=1)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_every_example_runs_by_name_and_reports_what_it_asks_about(path):
    result = fairslate.simulate(path.stem, {"repeats": 1, "rounds": 2, "population.n": 60}, quick=True)
    assert result.failures == ()
    assert result.design.question.endswith("?")
    assert set(result.summary()["measure"]) == set(result.design.report.measures)


def test_examples_are_listed_and_can_be_copied(cli):
    assert len(cli("simulate", "--json").json["examples"]) == len(examples()) >= 6
    assert cli("simulate", "flooding", "--show").out == (EXAMPLES / "flooding.toml").read_text(
        encoding="utf-8"
    )


def test_the_command_writes_what_it_prints_and_names_stay_text(cli, tmp_path):
    (tmp_path / "town.toml").write_text(SCENARIO, encoding="utf-8")
    outcome = cli("simulate", "town.toml", "--quick", "--json", "--seed", 3, "--set", "rounds=2")
    out = tmp_path / "fairslate-town"
    assert outcome.status == 0
    assert outcome.json == json.loads((out / "result.json").read_bytes())
    rounds = pd.read_csv(out / "rounds.csv")
    assert (len(rounds), set(rounds["seed"])) == (8, {3, 4})
    last = rounds[rounds["final"] & (rounds["moderator.k"] == 4)]
    assert outcome.json["results"][1]["measures"]["coverage"]["mean"] == pytest.approx(
        last["coverage"].mean(), abs=1e-5
    )
    page = (out / "report.html").read_text(encoding="utf-8")
    assert ODD not in page
    assert "<i>$5" not in page
    assert "&lt;i&gt;$5 … $6" in (out / "figures" / "simulation-network.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["floding"], "Did you mean `flooding`"),
        (["flooding", "--set", "moderator.kk=2"], "Did you mean `k`"),
        (["flooding", "--set", "rounds"], "KEY=VALUE"),
        (["flooding", "--set", 'report.measures=["seats.floders"]'], "Did you mean 'seats.flooders'"),
        (["few-votes", "--set", "population.source=nowhere"], "nowhere"),
    ],
)
def test_a_mistake_ends_with_status_2_and_writes_nothing(cli, tmp_path, arguments, message):
    outcome = cli("simulate", *arguments)
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert message in outcome.err


def test_any_row_of_a_sweep_can_be_rerun_alone(result):
    alone = fairslate.simulate(tomllib.loads(SCENARIO), {"moderator.k": 2, "seed": 1, "repeats": 1}).rows
    same = result.rows[(result.rows["moderator.k"] == 2) & (result.rows["seed"] == 1)]
    pd.testing.assert_frame_equal(alone, same.drop(columns="moderator.k").reset_index(drop=True))


def test_a_stored_sweep_resumes_and_a_failed_run_loses_no_other(tmp_path):
    log = tmp_path / "started"

    def fussy(n, rng):
        with log.open("a") as file:
            file.write(f"{n} ")
        return fairslate.Population.from_approvals(rng.random((n, 6 if n != 21 else 0)) < 0.5)

    design = {"rounds": 1, "population": {"kind": fussy}, "sweep": {"population.n": [20, 21, 22]}}
    first, again = (fairslate.simulate(design, workers=1, store=tmp_path / "runs.jsonl") for _ in range(2))
    pd.testing.assert_frame_equal(first.rows, again.rows)
    assert first.rows["population.n"].tolist() == [20, 22]
    assert first.failures[0].startswith("population.n = 21, seed = 0: Approvals must")
    assert log.read_text().split() == ["22", "20", "21", "22", "21"]


def test_plots_draw_the_measured_means_on_the_callers_axes(result):
    left, right = Figure().subplots(1, 2)
    assert plots.by_setting(result, "coverage", ax=left) is left
    assert left.lines[0].get_ydata() == pytest.approx(
        result.final.groupby("moderator.k")["coverage"].mean().tolist()
    )
    plots.by_round(result, "margin", ax=right)
    believed = result.rows[result.rows["moderator.k"] == 2].groupby("round")["believed_margin"].mean()
    assert (right.lines[1].get_linestyle(), right.lines[1].get_ydata()) == (
        "--",
        pytest.approx(believed.tolist()),
    )


def test_the_uncovered_graph_joins_people_to_just_what_they_approve(result):
    model = result.model
    graph, approves = uncovered_graph(model), model.truth.approvals
    groups = {node: data["people"] for node, data in graph.nodes(data=True) if data["kind"] == "people"}
    uncovered = np.flatnonzero(~approves[model.seats].any(axis=0))
    assert len(uncovered) > 5
    assert sorted(person for people in groups.values() for person in people) == uncovered.tolist()
    assert nx.is_bipartite(graph)
    for statement in set(graph) - set(groups):
        for group, people in groups.items():
            assert set(approves[int(statement[1:]), people]) == {graph.has_edge(group, statement)}


def test_the_custom_example_sweeps_its_own_parts_in_parallel(tmp_path):
    done = subprocess.run(
        [sys.executable, EXAMPLES / "custom.py", "figure.png", "1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONPATH": str(Path(fairslate.__file__).parents[1])},
    )
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stdout.splitlines()[1:]]
    coverage = {(row[0], row[1]): float(row[3]) for row in rows if row[2] == "coverage"}
    assert len(coverage) == 6
    assert coverage["worst_off_first", "sincere"] > coverage["top", "sincere"]
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.browser
def test_the_slider_replays_the_rounds_on_a_phone(result, tmp_path, open_page):
    result.save(tmp_path)
    frames = result.model.replay.frames
    with open_page(tmp_path / "report.html", width=390) as page:
        places = []
        for frame in frames:
            page.fill("#round", str(frame.round))
            assert page.inner_text("#standing").startswith(f"Round {frame.round}:")
            assert [text.split()[0] for text in page.locator("#slate li").all_inner_texts()] == [
                f"#{s}" for s in frame.seats
            ]
            assert page.locator('.person[fill="#fff"]').count() == np.count_nonzero(~frame.covered)
            places.append(
                page.eval_on_selector_all(".person", "all => all.map(each => each.style.transform)")
            )
        assert places[0] != places[1]
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
