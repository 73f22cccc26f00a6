from dataclasses import replace

import numpy as np
import pytest

import fairslate
from fairslate.agents.procedure import Procedure
from fairslate.analysis.slates.camps import has_camps, likeness
from fairslate.analysis.slates.cautions import cautions
from fairslate.analysis.slates.reruns import cross_validate, rerun
from fairslate.core.scenario import Source
from fairslate.core.statement import Statement
from fairslate.core.votes import Ratings, Votes
from fairslate.experiments.holdout import shuffle_votes
from tests.instances import planted, voting


def test_planted_camps_are_found_and_their_shuffles_earn_nothing():
    scenario = voting(planted((180, 120), 0.15, 0.3)[0])
    real = fairslate.run(scenario)
    assert real.camps.found and real.camps.likeness > 0.35 and real.warnings == ()
    assert real.camps.blind_agreement.low < 0.85 < real.camps.blind_agreement.high + 0.02
    assert real.camps.by_chance == pytest.approx(0.514, abs=0.04)
    assert all(entry.distinctive for entry in real.slate)
    for seed in range(3):
        noise = fairslate.run(shuffle_votes(scenario, np.random.default_rng(seed)))
        assert not noise.camps.found and noise.camps.likeness < 0.01
        assert noise.camps.blind_agreement.estimate == pytest.approx(noise.camps.by_chance, abs=0.08)
        assert noise.warnings[0].startswith("No camps") and not any(e.distinctive for e in noise.slate)


def test_camps_are_found_whatever_the_slate_and_on_ratings_too():
    votes, _ = planted((100, 100), 0.1)
    one_seat = fairslate.run(voting(votes), 1).camps
    assert one_seat.found and one_seat.likeness == pytest.approx(0, abs=0.01)
    stars = Ratings(
        Votes.from_matrix(3 + votes * np.random.default_rng(0).integers(1, 3, votes.shape)), 1, 5, 4
    )
    rated = fairslate.run(replace(voting(votes), votes=None, ratings=stars), 2).camps
    assert rated.found and rated.likeness > 0.4


def test_likeness_is_the_brier_skill_off_the_slate():
    votes, _ = planted((60, 40), 0.2)
    hidden = np.random.default_rng(1).random(votes.shape) < 0.25
    done = rerun(voting(votes), hidden.T.ravel(), Procedure(2), 0)
    knowing = without = 0
    for i, j in zip(*np.nonzero(hidden), strict=True):
        if str(j) not in done.slate.ids:
            seen, yes = ~hidden[:, j], votes[:, j] == 1
            overall = ((seen & yes).sum() + 1) / (seen.sum() + 2)
            mates = seen & (done.slate.assignment == done.slate.assignment[i])
            knowing += (((mates & yes).sum() + 8 * overall) / (mates.sum() + 8) - yes[i]) ** 2
            without += (overall - yes[i]) ** 2
    assert likeness([done]) == pytest.approx(1 - knowing / without)


def test_warnings_name_what_changes_a_result():
    scenario = voting(planted((30, 30), 0)[0])
    assert cautions(scenario, 5, None) == ()
    assert "Too few people: 60 for a slate of 7" in cautions(scenario, 7, None)[0]
    assert (
        "40 of the 100 people"
        in cautions(replace(scenario, source=Source(participants_left_out=40)), 5, None)[0]
    )
    assert "Too few votes" in cautions(voting(planted((30, 30), 0, 0.8)[0]), 5, None)[0]
    opposed = [Statement(str(j), author=str(j + (0 if j % 2 else 30))) for j in range(20)]
    assert "20 of 20 authors disagree" in cautions(replace(scenario, statements=opposed), 5, None)[0]


def test_no_camps_is_said_first_and_a_second_run_loses_nothing(cli, tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"p{i},Idea {j},{rng.choice(['agree', 'disagree'])}" for i in range(90) for j in range(12)]
    (tmp_path / "coins.csv").write_text("\n".join(["participant,statement,vote", *rows]))
    said, out = cli("run", "coins.csv", "--out", "out").out, tmp_path / "out"
    assert said.index("No camps were found") < said.index("Most agreed with") < said.index(" A  ")
    page = (out / "report.html").read_text()
    assert page.index("No camps were found") < page.index('id="common-ground"') < page.index('id="slate"')

    assert cli("verify", "out", "coins.csv", "--out", "out").status == 0
    for name in "ballot.csv", "predictions.csv":
        (out / name).write_text("mine")
    again = cli("run", "coins.csv", "--out", "out", "-k", 3)
    assert "ballot.csv" in again.err and "kept-1" in again.err
    assert {p.name for p in (out / "kept-1").iterdir()} == {
        "ballot.csv",
        "verification.html",
        "verification.json",
    }
    assert (out / "kept-1/ballot.csv").read_text() == (out / "predictions.csv").read_text() == "mine"
    assert (out / "ballot.csv").read_text().startswith("participant") and not (
        out / "verification.html"
    ).exists()


def test_a_short_survey_shows_its_camps_and_its_shuffles_do_not():
    rng = np.random.default_rng(0)
    sides = np.repeat([[1, -1, 1], [-1, 1, 1]], 30, axis=0)
    scenario = voting(sides * np.where(rng.random(sides.shape) < 0.15, -1.0, 1.0))

    def found(each):
        return has_camps(cross_validate(each, Procedure(2, thorough=False), 0), 0)

    assert found(scenario)
    assert sum(found(shuffle_votes(scenario, rng)) for _ in range(10)) == 0
