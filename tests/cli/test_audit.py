import pytest


@pytest.fixture
def ballots(tmp_path):
    """Six people approve statements 0 and 1, and three approve 2 and 3."""
    path = tmp_path / "parties.abc.yaml"
    path.write_text("profile:\n" + "- [0, 1]\n" * 6 + "- [2, 3]\n" * 3 + "num_cand: 4\n")
    return path


def test_a_violation_of_jr_gives_status_1_and_a_witness(cli, ballots):
    outcome = cli("audit", ballots, "--slate", "0,1", "-k", 3, "--json")
    assert (outcome.status, outcome.json["n"], outcome.json["k"]) == (1, 9, 3)
    witness = {"statement": "2", "level": 1, "size": 3, "participants": ["6", "7", "8"]}
    assert outcome.json["audit"]["jr"] == {"holds": False, "witness": witness, "chance": None}
    assert outcome.json["audit"]["bjr"] == {"holds": False, "witness": witness, "chance": None}
    assert "3 people agree with statement 2" in cli("audit", ballots, "--slate", "0,1", "-k", 3).out


def test_k_defaults_to_the_slates_length(cli, ballots):
    outcome = cli("audit", ballots, "--slate", "0,1", "--json")
    assert (outcome.status, outcome.json["k"]) == (0, 2)


@pytest.mark.parametrize("axiom", ["ejr_plus", "EJR+", "ejr"])
def test_other_axioms_set_the_status_only_when_required(cli, ballots, axiom):
    assert cli("audit", ballots, "--slate", "0,2,3").status == 0
    assert cli("audit", ballots, "--slate", "0,2,3", "--require", axiom).status == 1
    assert cli("audit", ballots, "--slate", "0,1,2", "--require", axiom).status == 0
