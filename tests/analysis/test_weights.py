"""Survey weights, through the readers, every process and every audit."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairslate
from fairslate import InputError, Scenario
from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.verdicts import audit_slate
from tests.instances import camps, gappy
from tests.scripted_town import camp_of, poll

AXIOMS = ("jr", "ejr_plus", "ejr", "pjr")


def pairs(count, n=8):
    """Weighted ballots, and the same with each row repeated."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        approves, weights = rng.random((n, 7)) < 0.35, rng.integers(1, 5, n)
        weighted = replace(Scenario.from_approvals(approves), weights=weights)
        yield weighted, Scenario.from_approvals(np.repeat(approves, weights, axis=0))


def test_whole_weights_give_the_verdicts_of_repeated_rows():
    seen = Counter()
    for weighted, repeated in pairs(120):
        one, other = (
            fairslate.audit(each, "0,1,2", axioms=(*AXIOMS, "bjr")) for each in (weighted, repeated)
        )
        assert [one.verdicts[a].holds for a in AXIOMS] == [other.verdicts[a].holds for a in AXIOMS]
        assert (one.bjr.holds is False) == (other.bjr.holds is False)
        assert (one.coverage, one.margin) == pytest.approx((other.coverage, other.margin))
        seen.update((axiom, one.verdicts[axiom].holds) for axiom in AXIOMS)
    assert len(seen) == 8


@pytest.mark.parametrize("process", ["jr", "ejr", "pav", "phragmen", "equal-shares", "top", "sampled"])
def test_whole_weights_give_the_slate_of_repeated_rows(process):
    options = {"sample_size": 99} if process == "sampled" else {}
    for weighted, repeated in pairs(60):
        assert fairslate.select(weighted, 3, process, **options) == fairslate.select(
            repeated, 3, process, **options
        )


@pytest.mark.parametrize("process", ["balanced", "exhaustive"])
def test_the_other_processes_keep_their_promises(process):
    for weighted, _ in pairs(40, n=11):
        procedure, pool = Procedure(3, process), weighted.ballot_pool
        slate = procedure.choose(pool)
        assert all(audit_slate(pool, slate, procedure.promises).verdicts.values())
        if slate.assignment is not None:
            sizes = np.bincount(slate.assignment, weighted.weights)
            assert np.abs(sizes - sizes.mean()).max() < weighted.weights.max()


@pytest.mark.parametrize("seed", range(3))
def test_a_fifth_of_the_sample_that_is_three_fifths_of_the_population_gets_three_seats(tmp_path, seed):
    rng, kinds = np.random.default_rng(seed), np.repeat(["trams", "parks"], [80, 320])
    form = pd.DataFrame({"Area": kinds})
    for column, statement in enumerate(poll().statements[:10]):
        agrees = (kinds == camp_of(statement.text)) != (rng.random(400) < 0.1)
        form[f"{statement.text} Plan {column}."] = np.where(agrees, "Agree", "Disagree")
    census = pd.DataFrame({"attribute": "area", "value": ["Trams", "parks"], "share": ["60%", "40%"]})
    for options, seats in (({}, 1), ({"census": census}, 3)):
        result = fairslate.run(fairslate.load(form, **options), seed=seed)
        assert (
            sum(camp_of(each.text) == "trams" for each in result.seating.seats) == seats and result.audit.bjr
        )
    assert result.audit.effective_n == pytest.approx(200) and result.division.shares[0] == pytest.approx(
        0.6, abs=0.02
    )
    assert "as precise as those of 200 unweighted" in result.save(tmp_path).read_text(encoding="utf-8")
    budget = fairslate.run(result.scenario, words=40)
    assert budget.audit.cost_bjr and sum(camp_of(each.text) == "trams" for each in budget.slate) == 3


def test_raking_the_non_voters_meets_its_margins(shared):
    margins = {
        "gender": {"Female": 0.52, "Male": 0.48},
        "educ": {"College": 0.3, "Some college": 0.3, "High school or less": 0.4},
        "race": {"White": 0.6, "Black": 0.13, "Hispanic": 0.18, "Other/Mixed": 0.09},
    }
    rows = [(name, *pair) for name, shares in margins.items() for pair in shares.items()]
    (path,) = (shared / "nonvoters").glob("*.csv")
    census = pd.DataFrame(rows, columns=["attribute", "value", "share"])
    raw = pd.read_csv(path, usecols=list(margins)).assign(
        raked=fairslate.load(path, census=census, flip_votes=True).weights
    )
    for name, shares in margins.items():
        assert (raw.groupby(name).raked.sum() / raw.raked.sum()).to_dict() == pytest.approx(shares, abs=0.001)


def form(weights):
    votes = {
        "Buses should run later.": ["Agree", "Disagree"] * 10,
        "Parking should be free.": ["Disagree", "Agree"] * 10,
    }
    return pd.DataFrame(
        {"Area": ["north", "south"] * 10, "weight": [*weights, *[1.5] * (20 - len(weights))], **votes}
    )


def test_zero_and_extreme_weights_are_pointed_out():
    assert fairslate.load(form([0]), weight_column="weight").n == 19
    heavy = fairslate.load(form([90]), weight_column="weight")
    assert "extreme" in heavy.source.warnings[0]
    with pytest.raises(InputError, match="weighs more than a seat"):
        fairslate.run(heavy, 3)


@pytest.mark.parametrize(
    ("weights", "census", "message"),
    [
        ([-1], None, "a negative number for 1 person"),
        ([2, None], None, "no number for 1 person, first for participant .2"),
        ([], [("Area", "north", 1)], "no share for .south"),
        ([], [("Area", "north", 0.5), ("Area", "south", 0.3)], "add up to 0.8"),
        ([], [("Area", "east", 1)], "no participant has .east"),
        ([], [("Height", "tall", 1)], "names no attributes"),
    ],
)
def test_bad_weights_are_explained(weights, census, message):
    census = census and pd.DataFrame(census, columns=["attribute", "value", "share"])
    with pytest.raises(InputError, match=message):
        fairslate.load(form(weights), weight_column="weight", census=census)


def test_only_keeps_a_subgroup_and_says_so():
    north = fairslate.load(form([]), only="area=North")
    assert north.n == 10 and north.tally(0).agree == 10 and "only the 10 of 20" in north.source.warnings[-1]
    assert fairslate.load(form([]), only=["Area=north", "Area=south"]).n == 20
    with pytest.raises(InputError, match="ATTRIBUTE=VALUE"):
        fairslate.load(form([]), only="north")


@pytest.mark.parametrize("process", ["balanced", "jr", "ejr", "pav", "phragmen", "equal-shares", "top"])
def test_a_weight_of_two_is_two_copies_and_equal_weights_are_none(process):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        approvals, weights = camps(rng, 40, 10), rng.integers(1, 3, 40)
        plain = fairslate.Scenario.from_approvals(approvals)
        copied = fairslate.Scenario.from_approvals(np.repeat(approvals, weights, axis=0))
        weighted = fairslate.select(replace(plain, weights=weights), 4, process)
        assert sorted(weighted) == sorted(fairslate.select(copied, 4, process))
    voted = gappy(rng, 90, 14)[0]
    ones = fairslate.run(replace(voted, weights=np.ones(90)), 4, process).to_json()
    assert ones["slate"] == fairslate.run(voted, 4, process).to_json()["slate"]
