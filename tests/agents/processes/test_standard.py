import itertools

import numpy as np
from abcvoting import abcrules, fileio, properties
from abcvoting.preferences import Profile

import fairslate

THEIRS = {"pav": "seqpav", "phragmen": "seqphragmen", "equal-shares": "equal-shares"}


def compare(matrix, k):
    profile = Profile(matrix.shape[1])
    profile.add_voters([np.flatnonzero(row).tolist() for row in matrix])
    scenario = fairslate.Scenario.from_approvals(matrix)
    for name, rule in THEIRS.items():
        exact = {} if name == "pav" else {"algorithm": "standard-fractions"}
        [expected] = abcrules.compute(rule, profile, k, resolute=True, **exact)
        assert set(map(int, fairslate.select(scenario, k, name))) == set(expected), name
    return profile, scenario


def test_the_rules_give_abcvotings_committees_and_pjr_its_verdicts():
    outcomes = set()
    for seed in range(150):
        rng = np.random.default_rng(seed)
        n, m = rng.integers(5, 11), rng.integers(5, 9)
        kinds = rng.random((rng.integers(2, n), m)) < rng.uniform(0.2, 0.6)
        matrix, k = kinds[rng.integers(len(kinds), size=n)], int(rng.integers(2, 6))
        profile, scenario = compare(matrix, k)
        slate = rng.choice(m, k, replace=False).tolist()
        audit = fairslate.audit(scenario, slate, k, ["pjr", "ejr_plus"])
        assert audit.pjr.holds == properties.check_PJR(profile, slate, algorithm="brute-force")
        outcomes.add((audit.pjr.holds, audit.ejr_plus.holds))
    assert outcomes == {(True, True), (True, False), (False, False)}


def test_the_rules_agree_where_people_have_many_different_purses():
    for seed in range(4):
        compare(np.random.default_rng(seed).random((150, 25)) < 0.35, 9)


def test_the_stored_instances(shared):
    paths = sorted((shared / "ballots/abcvoting").glob("*.abc.yaml"))
    assert paths
    for path in paths:
        profile, k, *_ = fileio.read_abcvoting_yaml_file(str(path))
        if profile.has_unit_weights() and k <= len(profile):
            _, scenario = compare(
                np.array([[c in v.approved for c in profile.candidates] for v in profile]), k
            )
            for slate in itertools.islice(
                itertools.combinations(profile.candidates, k), 2 * (len(profile) < 13)
            ):
                verdict = fairslate.audit(scenario, slate, k, "pjr").pjr
                assert verdict.holds == properties.check_PJR(profile, slate, algorithm="brute-force")


def test_a_verdict_is_true_only_if_it_holds_and_an_unchecked_axiom_says_why():
    scenario = fairslate.Scenario.from_approvals([[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 1]])
    audit = fairslate.audit(scenario, ["0", "1"], axioms="jr,bjr")
    assert audit.jr is not None and not audit.jr and fairslate.audit(scenario, ["0", "2"]).jr
    audit = fairslate.audit(scenario, [], 2, axioms="jr,bjr")
    assert audit.unchecked == {"bjr": "the slate is empty"} and "BJR not checked" in repr(audit)
    assert audit.to_frame()["axiom"].tolist() == ["jr", "bjr"]


def test_pjr_reaches_the_report_and_the_exit_status(cli, tmp_path):
    scenario = fairslate.Scenario.from_approvals([[1, 1, 0, 0]] * 4 + [[0, 0, 1, 1]] * 2)
    result = fairslate.run(scenario, 3, "phragmen")
    assert "PJR" in result.save(tmp_path / "out").read_text("utf-8")
    assert result.to_frame()["agree"].tolist() == [4, 4, 2]
    (tmp_path / "a.abc.yaml").write_text(
        f"profile: {[[0, 1]] * 4 + [[2, 3]] * 2}\nnum_cand: 4\ncommitteesize: 3"
    )
    assert cli("audit", "a.abc.yaml", "--slate", "0,2,3").status == 0
    assert cli("audit", "a.abc.yaml", "--slate", "0,2,3", "--require", "pjr").status == 1


def test_one_study_compares_the_rules(tmp_path):
    table = fairslate.experiment("rules", quick=True, out=tmp_path).tables["rules"].set_index("process")
    assert table.loc["equal-shares", "ejr_plus"] == table.loc["phragmen", "pjr"] == 1
    assert table.loc["pav", "coverage"] > table.loc["random", "coverage"]
