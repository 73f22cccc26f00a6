"""Everyone writes, and each answer gets a few votes. The answers are model-written."""

from dataclasses import replace

import numpy as np
import pytest

import fairslate
from fairslate import InputError
from fairslate.core.persona import Answer
from fairslate.core.statement import Statement
from fairslate.core.votes import Votes
from tests.keypoints.planted import VIEWS, lane_answers, rule_judge

OTHERS = "Why might others disagree with you?"


def dialogue(voters=4, n=60):
    """Each of 30 answers gets so many votes from its own camp, and one about other people gets everyone's."""
    texts, sides = lane_answers()
    asked = [*(("What do you think?", text) for text in texts), (OTHERS, "Some people hate all change.")]
    camp, rng = np.where(np.arange(n) % 2, "for", "against"), np.random.default_rng(0)
    votes = np.full((n, len(asked)), np.nan)
    for column, side in enumerate(sides):
        votes[rng.choice(np.flatnonzero(camp == side), voters, replace=False), column] = 1
    votes[:, -1] = 1
    return fairslate.Scenario(
        [str(who) for who in range(n)],
        [Statement(f"t{at}", text, author=str(at), question=q) for at, (q, text) in enumerate(asked)],
        votes=Votes.from_matrix(votes),
        answers=tuple(Answer(str(at), text, question) for at, (question, text) in enumerate(asked)),
        sampled=True,
    )


def test_points_pool_real_votes_and_count_a_voter_once(monkeypatch, tmp_path):
    from fairslate.keypoints.readers import Readers
    from fairslate.pipeline.evidence import thin_votes

    monkeypatch.setattr(thin_votes, "open_readers", lambda *_: Readers("en", None, rule_judge, None))
    scenario = dialogue()
    result = fairslate.run(scenario, 2, judge="local")
    assert [each.text for each in result.scenario.statements] == [f"{view}." for view, _, _ in VIEWS]
    voters = set(scenario.votes.participant[scenario.votes.statement < 14].tolist())
    assert result.scenario.tally(0).agree == len(voters) < 14 * 4
    page = result.save(tmp_path, save_approvals=True).read_text(encoding="utf-8")
    assert "other wordings" in page and "which make the same point" in page
    saved = np.load(tmp_path / "approvals.npz")
    assert saved["chances"].shape == (60, 31) and saved["may_challenge"].sum() <= 3


def test_a_seat_needs_ten_real_votes_on_the_writers_own_view():
    with pytest.raises(InputError, match="10 real votes"):
        fairslate.run(dialogue(9), 2)
    scenario = dialogue(10)
    thinned = replace(scenario, votes=scenario.votes.where(np.arange(len(scenario.votes)) > 0))
    aside = fairslate.run(thinned, 2).scenario.set_aside
    assert {each.statement.id: each.reason for each in aside} == {"t30": "second-hand", "t0": "too-new"}


def test_a_withheld_answer_takes_no_seat(tmp_path):
    scenario = dialogue(12)
    seated = next(each.text for each in fairslate.run(scenario, 2).slate if "goes for" in each.text)
    result = fairslate.run(scenario, 2, withhold=[seated])
    result.save(tmp_path)
    texts = [path for path in tmp_path.rglob("*.*") if path.suffix in (".html", ".json", ".csv", ".txt")]
    assert len(result.slate) == 2 and len(texts) > 3
    assert [path.name for path in texts if seated in path.read_text(encoding="utf-8")] == []
