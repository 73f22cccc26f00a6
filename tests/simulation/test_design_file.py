import numpy as np
import pytest

from fairslate import InputError
from fairslate.simulation.consultation.design_file import apply_settings, grid, load_design, parse_setting
from fairslate.simulation.consultation.study import make_quick, runs_of


@pytest.fixture
def written(tmp_path):
    def write(text, first="format = 1\n", encoding="utf-8"):
        path = tmp_path / "scenario.toml"
        path.write_bytes((first + text).encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[moderator]\natention = 3", ["`moderator.atention`", "Did you mean `attention`?"]),
        ("[moderater]\nk = 3", ["`moderater`", "Did you mean `moderator`?"]),
        ("k = 3", ["Did you mean `moderator.k`?"]),
        ("[moderator]\nrounds = 3", ["Did you mean `rounds`?"]),
        ("[behavior]\nturnout = 0.5", ["Did you mean `behaviour`?"]),
        ("population.camps.a = { shair = 1 }", ["`population.camps.a.shair`", "`share`?"]),
        ("behaviour.groups.a.turnuot = 1", ["`turnout`?"]),
        ("bad_actors.flood = { camp = 'a', copys = 1 }", ["`copies`?"]),
        ("bad_actors.flood = { copies = 1 }", ["`bad_actors.flood.camp` is missing"]),
        ("moderator.routing = 'adaptve'", ["`moderator.routing`", "`adaptive`?"]),
        ("moderator.routing = 3", ["`moderator.routing` cannot be 3"]),
        ("moderator.routing = 2024-01-01", ["`moderator.routing` cannot be"]),
        ("moderator.k = 'five'", ["`moderator.k`", "integer"]),
        ("moderator.k = true", ["`moderator.k`"]),
        ("moderator = 3", ["`moderator` is 3, but should be a table"]),
        ("behaviour.turnout = 80", ["`behaviour.turnout` is 80", "less than or equal to 1"]),
        ("influence.confidence = nan", ["`influence.confidence`"]),
        ("population.n = 3", ["moderator.k is larger than population.n"]),
        ("population.kind = 'twin'", ["[population]", "`source`"]),
        ("population.camps = { a.share = 0.5, b.share = 0.2 }", ["add up to 0.7"]),
        ("population.camps.a.centre = [1]", ["camps.a.centre needs 2 numbers"]),
        ("network.kind = 'edges'", ["[network]", "`edges`"]),
        ("oracles.bias = 0.5", ["`biased_against`"]),
        ("[sweep]\nmoderator.atention = [1, 2]", ["in [sweep]", "`attention`?"]),
        ("[sweep]\nmoderator.k = [2, 0]", ["in [sweep]", "`moderator.k` is 0"]),
        ("[sweep]\nmoderator.k = 3", ["`sweep.moderator.k`", "list"]),
        ("[sweep]\nmoderator.k = []", ["`sweep.moderator.k`"]),
        ("[sweep]\nmoderator.k = [3, 3]", ["twice"]),
        ("[sweep]\nrounds.x = [3]", ["`rounds` has no parts"]),
        ("[sweep]\nrepeats = [1, 2]", ["cannot be swept"]),
        ("population.source = 'town'", ['add `kind = "twin"`']),
        ("population.n = 2_000_000\nrounds = 500", ["will not fit in memory"]),
        ("population = { kind = 'world', world = 3 }", ["the name of a world"]),
        ("sweep = 3", ["`sweep`"]),
        ("rounds = = 3", ["not valid TOML", "line 2"]),
    ],
)
def test_a_mistake_is_named_with_its_file_and_its_cure(written, text, expected):
    with pytest.raises(InputError) as caught:
        load_design(written(text))
    for words in ["scenario.toml", *expected] if "no parts" not in expected[0] else expected:
        assert words in str(caught.value)


@pytest.mark.parametrize(("first", "message"), [("", "format = 1"), ("format = 2\nnovel = 1\n", "Upgrade")])
def test_a_file_needs_a_format_that_this_version_reads(written, first, message):
    with pytest.raises(InputError, match=message):
        load_design(written("rounds = 2", first))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_the_same(written, encoding):
    design = load_design(written('question = "Café or crèche?"\r\nrounds = 2\r\n', encoding=encoding))
    assert (design.question, design.rounds) == ("Café or crèche?", 2)


def test_an_unknown_name_suggests_the_nearest_example():
    with pytest.raises(InputError, match="Did you mean `flooding`"):
        load_design("floding")


def test_paths_are_relative_to_the_file(written):
    path = written('population = { kind = "twin", source = "a" }\n[sweep]\npopulation.source = ["b", "demo"]')
    design = load_design(path)
    assert design.population.source == str(path.parent / "a")
    assert design.sweep == {"population.source": [str(path.parent / "b"), "demo"]}


def test_any_setting_can_be_swept_quoted_or_not(written):
    design = load_design(written('[sweep]\n"rounds" = [1, 2]\npopulation.camps.first.spread = [0.1, 0.5]'))
    runs = [apply_settings(design, settings) for settings in grid(design)]
    found = [(run.rounds, run.population.camps["first"].spread) for run in runs]
    assert found == [(1, 0.1), (1, 0.5), (2, 0.1), (2, 0.5)]
    assert {run.population.camps["second"].share for run in runs} == {0.3}


def test_a_required_setting_may_be_given_in_the_sweep_alone():
    design = load_design({"population": {"kind": "twin"}, "sweep": {"population.source": ["a", "b"]}})
    assert [run.design.population.source for run in runs_of(design)] == ["a", "b"]


def test_changing_one_default_camp_keeps_the_others():
    assert len(load_design({}, {"population.camps.first.spread": 0.5}).population.camps) == 3


def test_setting_a_swept_key_fixes_it():
    design = load_design("flooding", {"moderator.process": "jr"})
    assert {run.design.moderator.process for run in runs_of(design)} == {"jr"}


def test_python_may_sweep_over_ranges_and_arrays():
    design = load_design({"sweep": {"rounds": range(1, 3), "behaviour.turnout": np.linspace(0.5, 1, 2)}})
    assert grid(design)[-1] == {"rounds": 2, "behaviour.turnout": 1.0}
    assert load_design({}, {"sweep.rounds": (1, 2), "moderator.k": np.int64(3)}).moderator.k == 3


def test_seeds_count_up_and_namesakes_are_told_apart():
    design = load_design({"seed": 7, "repeats": 2, "sweep": {"influence.rule": [lambda: 0, lambda: 1]}})
    found = [(run.settings["influence.rule"], run.design.seed) for run in runs_of(design)]
    assert found == [("<lambda> 1", 7), ("<lambda> 1", 8), ("<lambda> 2", 7), ("<lambda> 2", 8)]


def test_quick_also_caps_what_is_swept():
    quick = make_quick(load_design({"repeats": 50, "sweep": {"population.n": [1000, 5000, 9000]}}))
    assert [(run.design.population.n, run.design.rounds) for run in runs_of(quick)] == [(200, 3)] * 2


@pytest.mark.parametrize(("text", "value"), [("a.b=4", 4), ("a.b = jr", "jr"), ("a.b=[1, 2]", [1, 2])])
def test_a_setting_on_the_command_line_is_toml_or_a_bare_word(text, value):
    assert parse_setting(text) == ("a.b", value)
