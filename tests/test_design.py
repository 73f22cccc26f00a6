"""The shape of the package, and what it promises to whoever extends or calls it."""

import grimp
import networkx as nx
import pytest

import fairslate
from fairslate.agents import rules
from fairslate.core.quota import Quota
from fairslate.core.scenario import Scenario
from fairslate.pipeline import write as run_folder
from fairslate.scenarios.readers import load as readers
from fairslate.scenarios.readers.reading import RawInput
from tests.instances import parties, voting

BALLOTS = Scenario.from_approvals(parties(6, 3))


def test_no_files_import_each_other_in_a_loop():
    """This counts imports under TYPE_CHECKING and inside functions too."""
    modules = grimp.build_graph("fairslate", cache_dir=None)
    graph = nx.DiGraph(
        (m, other) for m in modules.modules for other in modules.find_modules_directly_imported_by(m)
    )
    assert [loop for loop in nx.strongly_connected_components(graph) if len(loop) > 1] == []


def last(n, k, approval, generation, *, pool):
    yield fairslate.Round(pool.statements[-1], True, n, 0)


LAST = rules.Rule(last, "The last statement won.")


def read_parties(file, options):
    return RawInput(Scenario.from_approvals(parties(*map(int, file.read().split()))))


def test_a_rule_a_reader_and_an_output_each_take_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(rules.RULES, "last", f"{__name__}:LAST")
    monkeypatch.setitem(
        readers.FORMATS, "sizes", readers.Format(f"{__name__}:read_parties", opening=rb"^\d+ \d+$")
    )
    monkeypatch.setitem(run_folder.OUTPUTS, "n.txt", lambda result, path: path.write_text(str(result.n)))
    (tmp_path / "input").write_text("6 3")
    assert (
        cli("run", "input", "-k", 1, "--process", "last", "--out", "out", "--json").json["slate"][0]["id"]
        == "1"
    )
    assert "The last statement won." in (tmp_path / "out/report.html").read_text()
    assert (tmp_path / "out/n.txt").read_text() == "9"


def test_the_quota_takes_weights_and_costs():
    words = Quota(total=1000.5, budget=150)
    assert (words.owes(200.1, cost=30), words.owes(200, cost=30), words.needed(30)) == (True, False, 201)


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: fairslate.run(BALLOTS, 2, proces="jr"), "process"),
        (lambda: fairslate.run(BALLOTS, 2, max_call=3), "max_calls"),
        (lambda: fairslate.select(BALLOTS, 2, "sampled", detla=0.1), "delta"),
        (lambda: fairslate.select(BALLOTS, 2, sed=1), "seed"),
        (lambda: fairslate.load("votes.csv", min_vote=3), "min_votes"),
    ],
)
def test_a_misspelt_keyword_gets_the_nearest_right_one(call, meant):
    with pytest.raises(fairslate.InputError, match=f"Did you mean '{meant}'"):
        call()


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("Lower the bar with [[--min-votes]].", "Lower the bar with `min_votes`."),
        ("Add [[--llm local]]. Lower [[-k]].", "Add `llm='local'`. Lower `k`."),
        ("Raise it with [[--limit lines=12]] or more.", "Raise it with `limits={'lines': 12}` or more."),
        (
            "Use [[--flip-votes]], or [[--no-flip-votes]] to go on.",
            "Use `flip_votes=True`, or `flip_votes=False` to go on.",
        ),
        (
            "Try [[--ignore-column 'a b']], or [[--header-row 0]].",
            "Try `ignore_column='a b'`, or `header_row=0`.",
        ),
        ("`fairslate inspect --statements` lists a--b.", "`fairslate inspect --statements` lists a--b."),
    ],
)
def test_the_library_names_keywords_and_the_command_line_flags(flags, keywords):
    error = fairslate.InputError(flags)
    assert (error.with_flags, str(error)) == (flags.replace("[[", "").replace("]]", ""), keywords)


def test_a_users_text_in_a_message_is_left_alone():
    with pytest.raises(fairslate.InputError, match="my votes --final 2024"):
        fairslate.load("my votes --final 2024.csv")


def test_records_are_short_in_a_terminal_and_tables_in_a_notebook():
    result = fairslate.run(voting(2.0 * parties(6, 3) - 1, ["<b>Buses</b>", "Parks " * 99]), 3)
    for record in result, result.seating, result.audit, result.scenario:
        assert len(repr(record)) < 100 and record._repr_html_().startswith("<table")
        assert "<b>" not in record._repr_html_()
    assert "&lt;b&gt;Buses" in result._repr_html_() and len(repr(result.slate)) < 200
