import re

import pytest
import yaml
from abcvoting import properties
from abcvoting.preferences import Profile

import fairslate
from fairslate import InputError, load
from fairslate.agents.procedure import Procedure
from fairslate.oracles.proxies.votes.pools import pool_of
from tests.inputs import BALLOTS, attributes, matrix

ABC, CAT, PB = BALLOTS.values()


@pytest.fixture
def read(tmp_path):
    def reader(text, **options):
        name = "a.pb" if "META" in text else "a.cat" if text.startswith("#") else "a.abc.yaml"
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load(tmp_path / name, **options)

    return reader


def test_abc_sets_weights_and_missing_num_cand(read):
    assert matrix(read(ABC)) == [[1, 0, 1, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]]
    assert matrix(read("profile: [&a {2,0}, {}, *a, !!set {1: null}]")) == [
        [1, 0, 1],
        [0, 0, 0],
        [1, 0, 1],
        [0, 1, 0],
    ]


def test_cat_counts_singletons_and_empty_sets(read):
    assert matrix(read(CAT)) == [[1, 0, 1], [1, 0, 1], [0, 1, 0], [0, 0, 0]]
    assert [(s.id, s.text) for s in read(CAT).statements] == [("1", "Café"), ("2", "Pool"), ("3", "Park")]


def test_the_approving_category_is_told_by_its_name(read):
    last = CAT.replace(": Yes", ": Disapproved").replace(": No", ": Approved")
    assert matrix(read(last))[0] == [0, 1, 0]
    unclear = CAT.replace(": Yes", ": Red").replace(": No", ": Blue")
    with pytest.raises(InputError, match=r"`approving` one or more of: 1 \(Red\), 2 \(Blue\)"):
        read(unclear)
    assert matrix(read(unclear, approving="blue"))[0] == [0, 1, 0]
    assert matrix(read(unclear, approving="1,2"))[0] == [1, 1, 1]


def test_pb_keeps_empty_ballots_and_notes_the_costs(read):
    scenario = read(PB, min_votes=7)
    assert (list(scenario.participants), matrix(scenario)) == (
        ["a", "b", "c"],
        [[1, 0, 1], [0, 1, 0], [0, 0, 0]],
    )
    assert attributes(scenario) == {"sex": ["F", "M", "F"]}
    assert "costs" in " ".join(scenario.source.notes)


def test_fractional_weights_are_survey_weights(read):
    scenario = read(ABC.replace("[2, 1,", "[1.3, 0,"))
    assert (scenario.n, scenario.weights.tolist()) == (3, [1.3, 1, 1])


def test_pb_weights(read):
    weighted = PB.replace(";sex", ";weight;sex").replace(";F", ";2;F").replace(";M", ";1;M")
    assert attributes(read(weighted)) == {"sex": ["F", "F", "M", "F", "F"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ABC.replace("[2, 1,", "[-2, 1,"), "weight is '-2'"),
        (ABC.replace("[2, 1,", "[1,"), "one weight for each of the 4 ballots"),
        (ABC.replace("num_cand: 4", "num_cand: 2"), "candidate 2, but num_cand is 2"),
        (ABC + "profile: []", "a key twice"),
        ("profile: &a [*a]", r"must be a whole number"),
        ("profile: [1, 2]", "not a list"),
        ("title: x", "no `profile`"),
        (CAT.rsplit("1: {}", 1)[0], "declares 4 voters but holds 3"),
        (CAT[:-3], "line 13.*cut short"),
        (CAT.replace("2,{1,3}", "2,{1,4}"), "line 12: alternative 4"),
        (CAT.replace("2,{1,3}", "2,{1,2}"), "line 12 lists an alternative twice"),
        (CAT.replace("TYPE: cat", "TYPE: soi"), "type 'soi'"),
        (PB.replace("c;;F\n", ""), "declares 3 voters but holds 2"),
        (PB.replace("b;8", "b;80"), "line 15.*project '80'"),
        (PB.replace("b;8", "a;8"), "line 15.*already on line 14"),
        (PB.replace("approval", "ordinal"), "'ordinal' votes"),
    ],
)
def test_faults(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_public_files_load_with_the_counts_that_they_declare(shared):
    declared = {
        "preflib/*.cat": (r"NUMBER VOTERS: (\d+)", r"NUMBER ALTERNATIVES: (\d+)"),
        "pabulib/*.pb": (r"num_votes;(\d+)", r"num_projects;(\d+)"),
    }
    for pattern, fields in declared.items():
        for file in (shared / "ballots").glob(pattern):
            scenario, text = load(file), file.read_text(encoding="utf-8")
            assert [scenario.n, scenario.m] == [int(re.search(field, text)[1]) for field in fields]
    assert [load(shared / f"ballots/abcvoting/test{n}.abc.yaml").m for n in (6, 8)] == [6, 6]
    assert (load(shared / "ballots/abcvoting/test7.abc.yaml").weights % 1).any()


def test_preflib_00069_approves_in_its_last_category(shared):
    scenario = load(shared / "ballots/preflib/00069-00000012.cat")
    assert [s.id for s, yes in zip(scenario.statements, matrix(scenario)[0], strict=True) if yes] == [
        "26",
        "28",
        "32",
        "34",
    ]


def test_austrias_largest_party_gets_two_seats_of_five(shared):
    pool = pool_of(load(shared / "ballots/preflib/00057-00000002.cat"))
    assert [statement.id for statement in Procedure(5).choose(pool, 0).seats].count("1") == 2


@pytest.mark.parametrize("size", ["S", "M", "L", "VL"])
def test_abcvotings_stored_instances(shared, size):
    files = sorted((shared / "ballots/abcvoting").glob(f"instance{size}0*.abc.yaml"))
    assert files
    for file in files:
        stored = yaml.load(file.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        scenario, k = load(file), stored["committeesize"]
        assert (scenario.n, scenario.m) == (len(stored["profile"]), stored["num_cand"])
        profile = Profile(stored["num_cand"])
        profile.add_voters(stored["profile"])
        results = [
            (rule["rule_id"], tuple(c)) for rule in stored["compute"] for c in rule.get("result") or ()
        ]
        for committee in {committee for _, committee in results}:
            audit = fairslate.audit(scenario, committee, k=k)
            assert audit.jr.holds == properties.check_JR(profile, set(committee))
            assert audit.ejr_plus.holds == properties.check_EJR_plus(profile, set(committee))
        if greedy := [set(committee) for rule, committee in results if rule == "seqcc"]:
            chosen = set(map(int, fairslate.select(scenario, k, "jr", fill=False)))
            assert any(chosen <= committee for committee in greedy), file.name
            assert len(chosen) == k or all(chosen & set(ballot) for ballot in stored["profile"] if ballot)
