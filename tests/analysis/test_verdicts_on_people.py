"""Where votes are predicted, a verdict is about what the people would really have said."""

import numpy as np
import pytest

import fairslate
from fairslate.analysis.audit.completions import audit_people
from fairslate.core.slate import Slate
from fairslate.oracles.proxies.votes.pools import likeliest_approvers, pool_of
from tests.instances import latent_chances, voting


def margin(agrees, slate):
    return agrees[~agrees[:, slate].any(axis=1)].sum(axis=0).max() * len(slate) / len(agrees)


@pytest.fixture(scope="module")
def half_hidden():
    rng = np.random.default_rng(3)
    agrees = rng.random((600, 30)) < latent_chances(rng, 600, 30) ** 2.5
    cast = np.where(agrees, 1.0, -1.0)
    cast[80:, ::2] = np.nan
    return agrees, voting(cast)


def test_verdicts_are_as_sure_as_they_say_and_most_are_decided(half_hidden):
    agrees, scenario = half_hidden
    pool, rng, said, inside = pool_of(scenario), np.random.default_rng(0), [], []
    for _ in range(60):
        seats = rng.choice(30, 4, replace=False)
        slate = Slate(4, tuple(scenario.statements[seat] for seat in seats))
        verdict, real = audit_people(pool, slate, 0, strict=True).jr, margin(agrees, seats)
        said.append((real < 1, verdict.holds))
        inside.append(verdict.margin.low - 0.02 <= real <= verdict.margin.high + 0.02)
    assert {(True, True), (False, False)} <= set(said)
    assert said.count((True, False)) + said.count((False, True)) <= 1
    assert sum(holds is None for _, holds in said) < 26 and np.mean(inside) > 0.9


def minority(share):
    """Camp 1 backs statement 1 alone, and only every fourth person saw that statement."""
    backs = np.arange(200) < 200 * share
    cast = np.where(np.column_stack([~backs, backs, ~backs]), 1.0, -1.0)
    cast[(np.arange(200) % 4 > 0), 1] = np.nan
    return cast


class Unsure:
    def chances(self, questions):
        return [0.9 * (each.persona.opinions[0].vote < 0) for each in questions]


def test_a_close_verdict_names_the_votes_that_would_settle_it():
    result = fairslate.run(voting(minority(0.55)), 2, "top", pin="0,2", proxy=Unsure())
    verdict = result.audit.jr
    assert (verdict.holds, verdict.settle) == (None, ("1",)) and 0.05 < verdict.chance < 0.95
    assert "1" in [entry.id for entry in result.ballot().asked]


@pytest.mark.parametrize(("share", "holds", "status"), [(0.3, True, 0), (0.51, None, 0), (0.7, False, 1)])
def test_only_a_failure_ends_with_status_1(cli, tmp_path, share, holds, status):
    words = {1: "agree", -1: "disagree"}
    rows = [f"p{i}," + ",".join(words.get(vote, "") for vote in row) for i, row in enumerate(minority(share))]
    (tmp_path / "votes.csv").write_text("\n".join(["participant,a,b,c", *rows]))
    done = cli("audit", "votes.csv", "--slate", "a,c", "--min-votes", 1, "--json")
    assert (done.json["audit"]["jr"]["holds"], done.status) == (holds, status)


def test_a_minority_of_unlikely_supporters_keeps_its_size():
    chances = np.tile(np.float32([0.4, 0.1, 0.1, 0.0, 0.4]), (1, 200))
    approves = likeliest_approvers(chances)
    assert approves.sum() == pytest.approx(200, abs=2) and set(chances[approves]) == {np.float32(0.4)}


def test_complete_votes_give_exact_verdicts():
    audit = fairslate.audit(voting(np.nan_to_num(minority(0.5), nan=-1)), ["0", "2"])
    assert (audit.jr.holds, audit.jr.chance, audit.on_levels, audit.coverage) == (True, None, {}, 0.5)
