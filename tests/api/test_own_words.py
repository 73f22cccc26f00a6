"""A slate with a judge and no writer. A scripted judge tests the plumbing, and a real one the rest."""

import csv
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import fairslate
from fairslate import InputError
from fairslate.core.votes import Votes
from fairslate.oracles.generative.own_words.carrying import Answers
from fairslate.scenarios.bundled import town
from fairslate.text.tfidf import unit_rows
from tests.scripted_town import CAMPS, REASONS, InProcess, camp_of, camps, poll, survey, town_model

WORDS = [*CAMPS, *REASONS]


def embed(texts):
    rows = unit_rows([*WORDS, *texts])
    rows = (rows[len(WORDS) :] @ rows[: len(WORDS)].T).toarray() + 1e-3
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def run(scenario, k=4, script=town_model, **options):
    return fairslate.run(
        scenario, k, judge=InProcess(script), embeddings=embed, cache=False, per_call=1, **options
    )


def test_everyone_is_counted_from_a_sample_and_the_inference_is_tested(tmp_path):
    scenario = survey(400)
    result = run(scenario, panel=20, people=80)
    assert Counter(camp_of(each.text) for each in result.seating.seats) == Counter(
        trams=2, parks=1, libraries=1
    )
    wanted = dict(zip(scenario.participants, camps(400), strict=True))
    assert sum(wanted[who] == camp_of(each.text) for each in result.slate for who in each.members) >= 390
    facts = result.to_json()["generation"]
    assert facts["proxy_questions"] < 1400 and [each["people"] for each in facts["inference"]] == [60, 320]
    assert (
        all(each["auc"] > 0.95 > 0.8 > each["baseline_auc"] for each in facts["inference"])
        and not facts["notes"]
    )
    page = result.save(tmp_path).read_text(encoding="utf-8")
    assert "Nobody has voted on these" in page and "written by a model" not in page
    with (tmp_path / "predictions.csv").open() as file:
        assert Counter(row["basis"] for row in csv.DictReader(file))["asked"] == facts["proxy_questions"]


def test_a_judge_that_answers_at_random_is_said_to_carry_nothing():
    rng, texts = np.random.default_rng(0), {i: f"I want {CAMPS[i % 3]}, number {i}." for i in range(200)}
    result = run(
        survey(200, texts), script=lambda call: str(rng.choice([1, 5])), panel=20, people=80, concurrency=1
    )
    assert len(result.generation.notes) == 2


def test_seats_go_to_passages_that_stand_alone_word_for_word():
    filler = "It was raining when I went out to the shops last week with my neighbour. " * 4
    wanted = "The council should spend its whole budget on {} before the winter comes."
    texts = {
        i: f"Yes, that is so. {filler}{wanted.format(camp)} {filler}" for i, camp in enumerate(camps(24))
    }
    result = run(survey(24, texts), max_words=20)
    assert {each.text for each in result.slate} == set(map(wanted.format, CAMPS))
    assert all(each.text in each.statement.sources[0] for each in result.slate)


@pytest.mark.parametrize("text", ["Fix the roads.", "👍", "希望增加公交车班次。", "trams " * 50_000])
@pytest.mark.parametrize("n", [1, 12])
def test_odd_answers_get_a_slate(tmp_path, text, n):
    result = run(survey(n, dict.fromkeys(range(n), text)), 1)
    assert len(result.slate[0].text) < 400 and result.save(tmp_path).exists()


def test_what_cannot_work_is_explained():
    with pytest.raises(InputError, match=r"fairslate themes.*--judge local"):
        fairslate.run(survey())
    with pytest.raises(InputError, match="has none"):
        run(poll())
    with pytest.raises(InputError, match="all “n/a”"):
        run(survey(4, dict.fromkeys(range(4), "no comment")))
    assert run(survey(400), dry_run=True).calls[0] > 1000


def test_gaps_are_filled_by_the_answers_that_go_with_them():
    side = np.tile([1.0, -1.0], 30)[:, None] * [2, 2, -2, 0]
    answers = Answers.of(side + np.random.default_rng(0).normal(0, 0.3, side.shape))
    assert answers.anchors(1)[0] != 3
    assert answers.completed(np.array([[2, np.nan, np.nan, np.nan]]))[0] == pytest.approx(
        [2, 1.5, -1.5, 0], abs=0.3
    )


def test_with_few_votes_on_each_text_the_words_carry_the_model(tmp_path):
    from fairslate.core.votes import Votes
    from fairslate.oracles.generative.calibration import auc

    rng, mine = np.random.default_rng(0), np.array(camps(200))
    truth = mine[:, None] == mine
    votes = np.where(
        rng.random(truth.shape) < 0.025, np.where(truth != (rng.random(truth.shape) < 0.1), 1, -1), np.nan
    )
    scenario = replace(survey(200), votes=Votes.from_matrix(votes), sampled=True)
    fairslate.run(scenario, 4).save(tmp_path, save_approvals=True)
    unseen = np.isnan(votes)
    assert auc(np.load(tmp_path / "approvals.npz")["chances"][unseen], truth[unseen]) > 0.9


@pytest.mark.local
def test_the_real_judge_hears_both_sides_of_the_bundled_survey():
    scenario = fairslate.load(town().with_name("survey"))
    result = fairslate.run(scenario, 3, judge="local", candidates=4)
    assert all(any(each.text in answer.text for answer in scenario.answers) for each in result.slate)
    chances = result.pool.chances(result.pool.columns_of(result.seating.statements))
    assert np.corrcoef(chances).min() < 0 and sum(len(each.members) for each in result.slate) == scenario.n


def test_real_votes_on_other_statements_place_those_whose_words_say_nothing():
    texts = {who: f"I want more {camp} here." for who, camp in enumerate(camps(200))}
    written = survey(200, texts | dict.fromkeys(range(100), "Hard to say, really."))
    votes = np.where(np.array(camps(200))[:, None] == list(CAMPS), 1, np.nan)
    voted = replace(
        written,
        statements=tuple(fairslate.Statement(camp, f"More {camp} would be good.") for camp in CAMPS),
        votes=Votes.from_matrix(votes),
    )
    wanted = dict(zip(written.participants, camps(200), strict=True))
    right = [
        sum(wanted[who] == camp_of(each.text) for each in result.slate for who in each.members)
        for result in (run(scenario, panel=30, people=90) for scenario in (written, voted))
    ]
    assert right[0] < 170 and right[1] >= 190
