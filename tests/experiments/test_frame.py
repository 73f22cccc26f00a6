import json
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fairslate.analysis.repeats import means, rates
from fairslate.api.experiment import experiment
from fairslate.core.scenario import Scenario
from fairslate.experiments import STUDIES
from fairslate.experiments.settings import Chance, Count, Counts
from fairslate.experiments.study import Chart, Findings, ResultTable, Study

NASTY = "=cmd() <script>alert(1)</script>"


@dataclass(frozen=True)
class Settings:
    k: Annotated[Counts, "seats"] = (1, 2, 4)
    delta: Annotated[Chance, "chance of failing"] = 0.05
    repeats: Annotated[Count, "runs"] = 5


def cell(k, seed):
    return {"share": np.random.default_rng(seed).random() / (k - 3), "note": NASTY, "gap": float("nan")}


def draw(table, ax):
    ax.plot(table["k"], table["mean"])
    return ax


def run(settings, lab):
    rows = lab.sweep(cell, {"k": settings.k}, repeats=settings.repeats)
    table = means(rows, ["k", "note"], "share")
    charts = [Chart("share", "Share by k", partial(draw, table))]
    return Findings(rows, ["It falls."], [ResultTable("share", "Share", table)], charts, {"gap": np.nan})


STUDY = Study(Settings, run, {"repeats": 2}, "Does it fall?", inputs=True)


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    monkeypatch.setitem(STUDIES, "toy", f"{__name__}:STUDY")


def test_a_study_writes_its_folder_and_resumes_from_it(cli, tmp_path):
    done = cli("experiment", "toy", "--quick", "--out", "o", "--set", "k=2,5", "--json")
    assert done.status == 0
    assert done.json == json.loads((tmp_path / "o/result.json").read_text())
    assert done.json["settings"] == {"k": [2, 5], "delta": 0.05, "repeats": 2}
    assert done.json["measures"] == {"gap": None}
    assert {p.name for p in (tmp_path / "o/figures").iterdir()} == {
        f"toy-share.{e}" for e in ("svg", "png", "pdf")
    }
    rows = pd.read_csv(tmp_path / "o/results.csv")
    assert rows.k.tolist() == [2, 2, 5, 5] and set(rows.note) == {"'" + NASTY}
    page = (tmp_path / "o/summary.html").read_text()
    assert "<svg" in page and "It falls." in page and "<script>" not in page and "&lt;script&gt;" in page
    assert "4 finished cells" in cli("experiment", "toy", "--quick", "--out", "o", "--set", "k=2,5,6").out


def test_a_failed_cell_is_reported_and_the_rest_are_saved(cli, tmp_path):
    done = cli("experiment", "toy", "--quick", "--out", "o", "--set", "k=2,3")
    assert done.status == 2 and "2 cells failed" in done.err and "Traceback" not in done.err
    assert pd.read_csv(tmp_path / "o/results.csv").k.tolist() == [2, 2]
    assert "ZeroDivisionError" in (tmp_path / "o/summary.html").read_text()
    before = (tmp_path / "o/results.csv").read_text()
    assert "Every cell" in cli("experiment", "toy", "--quick", "--out", "o", "--set", "k=3").err
    assert (tmp_path / "o/results.csv").read_text() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tooy"], "Did you mean 'toy'?"),
        (["toy", "--set", "delt=0.1"], "Did you mean 'delta'?"),
        (["toy", "--set", "delta=1"], "delta cannot be '1': it should be less than 1"),
        (["toy", "--set", "delta=nan"], "delta cannot be"),
        (["toy", "--set", "k=2,0"], "k cannot be '0'"),
        (["toy", "--set", "k="], "at least 1 item"),
        (["toy", "--set", "k"], "NAME=VALUE"),
        (["toy", "--llm", "local"], "asks no language model"),
        (["toy", "--min-votes", "3"], "but no input"),
        (["toy", "missing.csv"], "missing.csv"),
        (["toy", "--dry-run"], "asks no model"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(cli, tmp_path, arguments, message):
    done = cli("experiment", *arguments)
    assert done.status == 2 and message in done.err
    assert list(tmp_path.iterdir()) == []


def test_settings_are_listed_with_their_meanings(cli):
    assert "chance of failing" in cli("experiment", "toy", "--settings").out
    assert cli("experiment", "toy", "--settings", "--quick", "--json").json["settings"]["repeats"] == 2


def test_ones_own_study_runs_on_scenarios():
    scenario = Scenario.from_approvals([[1, 0]])
    result = experiment(STUDY, [scenario, scenario], settings={"k": 4}, workers=1)
    assert [dataset.name for dataset in result.lab.datasets] == ["data", "data (2)"]
    assert result.tables["share"]["runs"].tolist() == [5]


def test_inputs_are_read_with_the_usual_options(cli, tmp_path, monkeypatch):
    def count(settings, lab):
        return Findings(pd.DataFrame(), measures={d.name: d.scenario.m for d in lab.datasets})

    monkeypatch.setitem(globals(), "STUDY", Study(Settings, count, inputs=True))
    (tmp_path / "votes.csv").write_text("participant,statement,vote\n1,a,1\n1,b,-1\n2,a,-1\n2,b,1\n")
    assert cli("experiment", "toy", "votes.csv", "--json").json["measures"] == {"votes.csv": 2}
    assert cli("experiment", "toy", "votes.csv", "--json", "--exclude", "a").json["measures"] == {
        "votes.csv": 1
    }


def test_intervals_equal_scipys():
    rows = pd.DataFrame({"g": 1, "x": [0.1, 0.5, 0.3, 0.9], "hit": [True, False, False, False]})
    mean, rate = means(rows, ["g"], "x").iloc[0], rates(rows, ["g"], "hit").iloc[0]
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(rows.x, 0).confidence_interval())
    assert (rate.low, rate.high) == pytest.approx(stats.binomtest(1, 4).proportion_ci(method="wilson"))
