import inspect

import pytest

from fairslate import load
from fairslate.cli.commands.inspect import command
from fairslate.scenarios.inspection import OVERRULED_BY
from tests.inputs import BALLOTS, POLIS, TABLES, save, save_polis


def test_json_counts_candidates_and_kept_participants_only(cli, tmp_path):
    folder = save_polis(tmp_path / "export", votes=[*POLIS["votes"], [1, 0, 9, 1]])
    found = cli("inspect", folder, "--json", "--profile", "1", "--exclude", "2").json
    expected = {
        "participants": 4,
        "statements": 1,
        "votes": {"agree": 2, "disagree": 1, "pass": 1},
        "support": {"0": 2},
        "profile_statements": ["1"],
        "left_out": {"participants": 1, "statements": 1},
    }
    assert {key: found[key] for key in expected} == expected
    assert cli("inspect", folder, "--json", "--min-votes", "0").json["participants"] == 5


def test_each_guess_comes_with_the_option_that_overrules_it(cli, tmp_path):
    file = save(tmp_path / "t.csv", TABLES["ratings"], "cp1252", delimiter=";")
    lines = [" ".join(line.split()) for line in cli("inspect", file).out.splitlines()]
    for line in (
        "encoding windows-1252 --encoding",
        "delimiter semicolon --delimiter",
        "scale 1 to 5 --scale",
    ):
        assert line in lines
    assert cli("inspect", file, "--scale", "0-10", "--json").json["scale"] == {
        "lowest": 0,
        "highest": 10,
        "approving": 6,
    }


def test_the_command_line_and_load_have_the_same_options(cli):
    keywords = set(inspect.signature(load).parameters) - {"source", "limits"}
    assert keywords <= set(inspect.signature(command).parameters)
    usage = cli("inspect", "--help").out
    assert all(flag in usage for flags in OVERRULED_BY.values() for flag in flags.split(", "))


def test_questions_are_listed_by_the_number_that_skips_them(cli, tmp_path):
    file = save(tmp_path / "t.csv", TABLES["text"])
    assert "2. What should it keep, and why?" in cli("inspect", file).out
    assert cli("inspect", file, "--skip-question", "2", "--json").json["answers"] == 4


def test_text_stays_text_in_the_terminal(cli, tmp_path):
    file = save(tmp_path / "t.csv", [["[bold]Buses[/bold] \x1b[2J", "I am a student \x1b]0;x\x07"], [1, 1]])
    shown = cli("inspect", file, "--statements").out
    assert "[bold]Buses[/bold]" in shown
    assert "\x1b" not in shown


def test_ballots(cli, tmp_path):
    (tmp_path / "a.cat").write_text(BALLOTS["a.cat"], encoding="utf-8")
    assert cli("inspect", "a.cat", "--json").json["support"] == {"1": 2, "2": 1, "3": 2}
    assert cli("inspect", "a.cat", "--limit", "participants=3").status == 2


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.csv", "does not exist"),
        ("empty.csv", "is empty"),
        ("empty", "no Polis export"),
        ("x" * 300, "cannot be read"),
    ],
    ids=["missing", "empty file", "empty folder", "long name"],
)
def test_bad_input_is_one_message(cli, tmp_path, name, cause):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "empty").mkdir()
    outcome = cli("inspect", name)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err
