from dataclasses import replace

import numpy as np
import pytest
from abcvoting import fileio
from abcvoting.preferences import Profile, Voter
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from fairslate import Scenario, Statement, load
from fairslate.api.export import export, to_abcvoting
from fairslate.core import bits
from fairslate.oracles.proxies.votes.pools import pool_of
from fairslate.scenarios.bundled import town
from tests.inputs import TABLES, matrix, save

approvals = arrays(np.bool_, array_shapes(min_dims=2, max_dims=2, max_side=9))


@pytest.mark.parametrize("name", ["out.abc.yaml", "out.cat"])
@given(approvals, st.lists(st.text(max_size=9), min_size=9, max_size=9, unique=True), st.text(max_size=9))
def test_writing_then_reading_loses_nothing(tmp_path, name, ballots, texts, title):
    statements = [Statement(f"{text}!", text) for text in texts[: ballots.shape[1]]]
    scenario = Scenario.from_approvals(ballots)
    export(
        replace(scenario, statements=statements, source=replace(scenario.source, title=title)),
        tmp_path / name,
    )
    again = load(tmp_path / name)
    assert [(s.id, s.text) for s in again.statements] == [(s.id, s.text) for s in statements]
    order = sorted if name.endswith(".cat") else list
    assert order(matrix(again)) == order(matrix(scenario))


@given(approvals)
def test_profiles_there_and_back(ballots):
    profile = to_abcvoting(Scenario.from_approvals(ballots))
    assert [set(voter.approved) for voter in profile] == [set(np.flatnonzero(row)) for row in ballots]
    assert matrix(load(profile)) == ballots.astype(int).tolist()


def test_weighted_profiles():
    profile = Profile(2, cand_names="ab")
    profile.add_voters([Voter([0], weight=150_000), Voter([1], weight=2)])
    assert [(set(v.approved), v.weight) for v in to_abcvoting(load(profile))] == [({0}, 150_000), ({1}, 2)]
    profile.add_voter(Voter([1], weight=0.5))
    assert (load(profile).weights % 1).any()


def test_the_fields_own_tools_read_the_files(tmp_path):
    scenario = load(save(tmp_path / "t.csv", TABLES["wide"]))
    export(scenario, tmp_path / "t.abc.yaml", k=2)
    profile, k, _, _ = fileio.read_abcvoting_yaml_file(str(tmp_path / "t.abc.yaml"))
    expected = [[0], [0, 1], [2], [1, 2]]
    assert ([sorted(voter.approved) for voter in profile], k) == (expected, 2)
    export(scenario, tmp_path / "t.cat")
    profile = fileio.read_preflib_file(str(tmp_path / "t.cat"), top_ranks=1)
    assert sorted(sorted(voter.approved) for voter in profile) == sorted(expected)


def test_predictions_are_the_audits_and_are_labelled(cli):
    scenario = load(town())
    done = cli("export", town(), "--out", "all.abc.yaml", "--json").json
    assert (load("all.abc.yaml").ballots == pool_of(scenario).approvals).all()
    assert (
        f"{done['predicted']:,} of the {done['approvals']:,} approvals were predicted"
        in load("all.abc.yaml").source.notes[0]
    )
    assert cli("export", town(), "--out", "real.cat", "--real-only").status == 0
    assert (
        bits.size_of(load("real.cat").ballots)
        == done["approvals"] - done["predicted"]
        == (scenario.votes.value == 1).sum()
    )


def test_refusals(cli, tmp_path):
    texts, votes = (save(tmp_path / f"{shape}.csv", TABLES[shape]) for shape in ("text", "wide"))
    assert "no approvals" in cli("export", texts, "--out", "a.cat").err
    assert "must end in" in cli("export", votes, "--out", "a.csv").err
    cli("export", votes, "--out", "a.cat")
    assert "input itself" in cli("export", "a.cat", "--out", "a.cat").err
    file = tmp_path / "a.cat"
    file.write_bytes(file.read_bytes().replace(b"FORMAT: 1", b"FORMAT: 2"))
    assert "newer fairslate" in cli("inspect", file).err
