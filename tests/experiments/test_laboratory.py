"""The five studies of the laboratory, each small enough to check."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import isotonic_regression

from fairslate.agents.processes.jr import jr
from fairslate.agents.processes.sampled import sample_bound
from fairslate.analysis.vc_dimension import vc_dimension
from fairslate.api.experiment import experiment
from fairslate.core.scenario import Scenario
from fairslate.experiments.sampling_curves import Curve, point
from fairslate.experiments.sampling_fit import Need, exponents, failure_rates, falling, needs
from fairslate.report.style import new_figure
from fairslate.scenarios.synthetic.logic import WORKSHOPS
from fairslate.scenarios.synthetic.worlds import make_world
from tests.scripted_server import ScriptedServer
from tests.scripted_town import poll, survey, town_model


def quick(name, inputs=(), llm=None, **settings):
    """The study, with each of its figures drawn on axes of ours."""
    result = experiment(name, inputs, quick=True, settings=settings, llm=llm)
    assert result.failures == [] and result.to_json()["summary"]
    for chart in result.findings.charts:
        ax = new_figure().add_subplot()
        assert chart.draw(ax=ax) is ax and ax.lines and ax.get_xlabel() and ax.get_ylabel()
    return result


def threshold_failure_rate(n, k, d, size):
    """Worked out from the instance's definition: the best decoy ties or beats the entitled group."""
    blocks = [n // (k + 1) // d] * 2 * d
    people = [*blocks, n // k, n - sum(blocks) - n // k]
    drawn = np.random.default_rng(0).multivariate_hypergeometric(people, size, 40_000)
    return (drawn[:, : 2 * d].reshape(-1, d, 2).max(axis=2).sum(axis=1) >= drawn[:, -2]).mean()


def test_measured_failures_match_the_threshold_worlds_exact_law():
    settings = {
        "worlds": "threshold",
        "k": 3,
        "d": 4,
        "n": 4800,
        "scale_n": 480,
        "populations": 8,
        "runs": 30,
    }
    result = quick("sampling-bound", **settings)
    for row in result.tables["rates"].itertuples():
        exact = threshold_failure_rate(row.n, 3, 4, row.sample_size)
        assert abs(row.mean - exact) <= 4 * (exact * (1 - exact) / row.runs) ** 0.5 + 0.005
    scale = result.tables["scale"]
    for row in scale.itertuples():
        assert 0.025 < threshold_failure_rate(row.n, 3, 4, int(row.needed)) < 0.09
        assert row.low <= row.needed <= row.high and row.constant == row.needed / row.bound
    assert scale.n.tolist() == [480, 4800] and scale.needed.is_monotonic_increasing
    assert result.to_json()["measures"]["process_runs"] == result.rows.runs.sum()


def test_the_fit_recovers_known_exponents_and_skips_curves_that_never_fail():
    found = [
        Need("w", k, d, 10**9, "jr", 0.05, 0, np.full(9, 3.0 * (k + 1) ** 2.5 * d**0.5))
        for k in (2, 5, 9)
        for d in (1, 4)
    ]
    fit = exponents([*found, Need("w", 1, 1, 10**9, "jr", 0.05, 1, np.ones(9))]).set_index("term")
    assert fit.exponent.to_dict() == pytest.approx({"k + 1": 2.5, "d": 0.5})
    assert fit.in_the_bound["k + 1"] > 4


def test_falling_curves_equal_scipys():
    rates = np.random.default_rng(0).random((50, 7))
    assert np.allclose(falling(rates), [isotonic_regression(row, increasing=False).x for row in rates])


def test_runs_that_fail_together_widen_the_interval_and_an_unreached_delta_is_not_invented():
    def rows(failures):
        columns = {"world": "w", "k": 2, "d": 1, "n": 99, "sample_size": 8, "runs": 20, "repeat": range(4)}
        return pd.DataFrame({**columns, "jr_failures": failures, "ejr_plus_failures": failures})

    even, lumpy = (failure_rates(rows(each)).iloc[0] for each in ([5, 5, 5, 5], [20, 0, 0, 0]))
    assert even["mean"] == lumpy["mean"] == 0.25 and lumpy.high - lumpy.low > 2 * (even.high - even.low)
    need = needs(rows([5, 5, 5, 5]), [0.05], seed=0)[0]
    assert need.tested == need.sizes[0] == np.inf


def test_sampling_bound_runs_on_ones_own_data_and_other_worlds():
    ballots = Scenario.from_approvals(np.repeat(np.eye(4, dtype=bool), [34, 25, 25, 16], axis=0))
    result = quick("sampling-bound", ballots, worlds="intervals,random,boxes", k=3, d=3, n=300, scale_n=1000)
    advice = result.tables["advice"].query("delta == 0.05").set_index("world")
    assert advice.d.to_dict() == {"data": 1, "intervals": 2, "random": 3, "boxes": 2}
    assert advice.n["data"] == 100 and 20 < advice.needed["data"] <= 100
    assert set(result.rows.query("world == 'data'").n) == {100, 1000}


def test_overshadowing_holds_up_to_each_limit_and_more_queries_end_it():
    result = quick("overshadowing", query_n=96, repeats=3)
    sized = result.rows.query("varied == 't'")
    assert sized.query("t <= limit").violated.all() and sized.instance.nunique() == 3
    assert not sized.query("t > limit and instance != 'theorem-5' and not rebuilt").violated.any()
    assert not sized.query("t > limit and instance == 'proposition-7' and process == 'jr'").violated.any()
    curve = result.tables["by-queries"]["mean"]
    assert curve.is_monotonic_decreasing and (curve.iloc[0], curve.iloc[-1]) == (1, 0)


def test_coverage_on_party_lists_is_known_by_hand():
    rows = quick("coverage", worlds="parties:shares=50/30/20", n=100, k="2,4", writers=100, repeats=2).rows
    at = rows.query("k == 2").groupby(["process", "statements"])[["coverage", "largest_uncovered"]].mean()
    assert at.loc["jr", "generative"].tolist() == pytest.approx([0.8, 0.2])
    assert at.loc["top", "existing"].tolist() == pytest.approx([0.5, 0.3])
    assert rows.query("process == 'top'").groupby("k").jr_violated.mean().tolist() == [0, 1]


def test_coverage_tells_challengers_that_exist_from_those_that_could():
    def mine(n, k, approval, generation):
        yield from jr(n, k, approval, generation)

    def world(n, seed):
        return make_world("parties", n=n, seed=seed, shares=[1, 1])

    rows = quick("coverage", worlds=[world], processes=[mine], n=20, k=2, writers=1, repeats=2).rows
    assert set(rows.source) == {"world"} and "mine" in set(rows.process)
    assert (rows.jr_violated == (rows.statements == "existing")).all() and not rows.jr_violated_existing.any()


def test_coverage_on_votes_says_what_is_predicted():
    result = quick("coverage", poll(), k=3, repeats=2)
    assert (
        set(result.rows.statements) == {"existing"}
        and not result.rows.query("process == 'jr'").jr_violated.any()
    )
    assert "predictions" in " ".join(result.findings.summary)


def test_coverage_with_a_model_sets_generative_beside_existing_and_one_shot():
    with ScriptedServer(town_model) as server:
        result = quick("coverage", survey(12), server.settings(), k=3, processes="jr", writers=1)
    coverage = result.rows.set_index(["process", "statements"]).coverage
    assert coverage["jr", "generative"] == coverage["one-shot", "generative"] == 1
    assert coverage["jr", "existing"] <= 0.5
    assert result.to_json()["usage"]["model_calls"] == len(server.calls) > 0
    assert "no real votes could check" in " ".join(result.findings.summary)


def test_noise_hurts_the_group_that_it_is_biased_against():
    result = quick("noise", world="parties:shares=40/35/25", n=200, k=4, processes="ejr", levels="0,1")
    mean = result.rows.groupby(["error", "level"])[["coverage", "group_coverage", "jr_violated"]].mean()
    assert (mean.xs(0, level="level") == [1, 1, 0]).all(axis=None)
    assert mean.loc["overlooked", 1].tolist() == [0.75, 0, 1]
    assert mean.loc["presumed", 1].tolist() == [0.75, 0, 1]
    assert set(quick("noise", poll(), k=4, errors="random", repeats=2).rows.group_share) == {0.25}


def test_logic_scores_a_model_on_the_baselines_tasks_and_leaves_missing_answers_out(cli, tmp_path):
    def most_named(call):
        wishes = [line for line in call.last.splitlines() if line.startswith("- ")]
        if len(wishes) == 20:
            return "I would rather not say."
        named = re.findall(r"\w+", " ".join(wishes))
        return "OFFER: " + ", ".join(sorted(WORKSHOPS[:10], key=lambda name: -named.count(name))[:5])

    with ScriptedServer(most_named) as server:
        arguments = ["experiment", "logic", "--quick", "--out", "o", "--json", "--no-cache", *server.options]
        assert cli(*arguments, "--dry-run").json["model_calls"]["low"] == 8 and not server.calls
        assert cli(*arguments, "--max-calls", "2").status == 3
        done = cli(*arguments)
    shares = pd.read_csv(tmp_path / "o/results.csv").pivot(
        index=["n", "repeat"], columns="method", values="share"
    )
    model = shares.drop(columns=["frequency", "random"]).squeeze()
    assert model[5].tolist() == shares.frequency[5].tolist() and model[20].isna().all()
    assert "no usable answer to 4 more" in " ".join(done.json["summary"])
    assert "neighbour" in (tmp_path / "o/transcript.jsonl").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sampling-bound --set delta=1", "less than 1"),
        ("sampling-bound --set delta=0.0001", "cannot show a failure rate"),
        ("sampling-bound --set d=40", "at most 16"),
        ("sampling-bound --set n=999999999", "at most 16,777,216"),
        ("sampling-bound --set worlds=boxes:n=5", "varies n itself"),
        ("sampling-bound --set process=top", "asks no queries"),
        ("sampling-bound --set process=exhaustive", "sets its own query size"),
        ("overshadowing --set n=100", "multiple of"),
        ("overshadowing --set sizes=0", "greater than 0"),
        ("overshadowing data.csv", "takes no input"),
        ("coverage --set worlds=cubes", "Unknown world"),
        ("coverage --set k=5000", "more than the"),
        ("coverage --llm local", "Give an input"),
        ("noise --set levels=2", "less than or equal to 1"),
        ("logic --set chosen=11", "cannot choose"),
    ],
)
def test_impossible_requests_are_refused_before_any_cell_runs(cli, tmp_path, arguments, message):
    done = cli("experiment", *arguments.split())
    assert done.status == 2 and message in done.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.browser
def test_a_summary_page_fits_a_phone(cli, tmp_path, open_page):
    assert cli("experiment", "sampling-bound", "--quick", "--out", "o").status == 0
    with open_page(tmp_path / "o/summary.html", width=380) as page:
        assert page.locator("figure svg").count() >= 3
        assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize("sizes", [(8, 60, 45), (8, 60)])
def test_a_bad_or_untestable_fit_gets_no_exponent(sizes):
    for seats in ((3, 5, 8), (2, 7, 10)):
        found = [
            Need("w", k, 6, 10**9, "jr", 0.05, 0, np.full(9, size))
            for k, size in zip(seats, sizes, strict=False)
        ]
        assert exponents(found).empty


def test_sampling_records_agreement_lift_and_who_is_left_out():
    world = make_world("parties:shares=50/30/20", n=100)
    found = point(Curve("parties", 2, 1, 100, "parties", "jr"), world, 100, 1, np.random.default_rng(0))
    assert (found.agreement, found.lift, found.largest_uncovered) == pytest.approx((0.8, 0.46, 0.2))


def test_representation_tells_processes_apart_and_shuffled_votes_earn_nothing():
    settings = {"k": 3, "seats": 3, "sample_size": 30, "query_limit": 1, "proxy_error": 0.5, "repeats": 3}
    settings |= {"processes": ("balanced", "top"), "n": 400, "worlds": "parties:shares=40/30/30"}
    result = experiment("representation", quick=True, settings=settings)
    curves = result.tables["curves"]
    mean = curves.set_index(["measure", "against", "process"])["mean"].to_dict()
    assert mean["lift", "k", "balanced"] > 0.4 > mean["lift", "k", "top"]
    assert abs(mean["lift", "k", "balanced, shuffled votes"]) < 0.08
    assert abs(mean["lift", "proxy_error", "balanced"]) < 0.15
    assert mean["largest_uncovered", "k", "balanced"] == 0 and mean["largest_uncovered", "k", "top"] >= 0.29
    ax = result.findings.charts[-1].draw(ax=new_figure().add_subplot())
    assert len(ax.lines) == 2 and not ax.get_title()


def test_holdout_takes_a_function_for_a_process():
    def mine(n, k, approval, generation):
        return jr(n, k, approval, generation)

    result = experiment("holdout", poll(60), quick=True, settings={"processes": [mine], "k": 2})
    assert result.rows["process"].tolist() == ["mine", "mine, shuffled votes"]


def test_a_dry_run_from_python_sends_nothing():
    with ScriptedServer(town_model) as server:
        estimate = experiment(
            "coverage", survey(), quick=True, llm="openai:m", base_url=server.url, dry_run=True
        )
    assert estimate.calls[1] > 0 and not server.calls


def test_the_vc_dimension_of_scenarios_and_worlds():
    ballots = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [0, 0, 0, 1]])
    found = vc_dimension(Scenario.from_approvals(ballots))
    assert found == vc_dimension(ballots) and found.bound(5) == sample_bound(5, 2, 0.05)
    assert vc_dimension(make_world("threshold", n=400, k=3, d=4)).low == 4
    assert vc_dimension(make_world("intervals", n=50)).high == 2
