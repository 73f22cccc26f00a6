from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import fairslate
from fairslate.analysis import plots
from fairslate.cli.run_summary import show_result
from fairslate.core.scenario import Source
from fairslate.scenarios.bundled import town
from tests.instances import voting

HOSTILE = [
    "<script>document.title='run'</script><img src=x onerror=alert(1)> & {{ 7 * 7 }}",
    "=HYPERLINK(1) costs $15 to $20 [bold red]now[/] \x1b[2J",
    "نحتاج إلى المزيد من الحافلات في المساء",
    "政府應該開放共乘服務" + "x" * 200,
]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    scenario = voting(np.repeat(2 * np.eye(4) - 1, 10, axis=0), HOSTILE)
    result = fairslate.run(replace(scenario, source=Source(title="</title><i>T</i>")), 4)
    return result, result.save(tmp_path_factory.mktemp("hostile"))


def test_peoples_text_stays_text(hostile, capsys):
    result, report = hostile
    page = report.read_text(encoding="utf-8")
    assert not any(raw in page for raw in ("<script>document.title", "<img", "<i>T", "\x1b"))
    assert page.count("<script") == 1  # The appendix's own.
    assert "{{ 7 * 7 }}" in page
    assert "'=HYPERLINK" in (report.parent / "slate.csv").read_text(encoding="utf-8")
    assert {entry.text for entry in result.slate} == set(HOSTILE)
    show_result(result, report)
    shown = capsys.readouterr().out
    assert "[bold red]now[/]" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("name", ["opinion_map", "group_heatmap", "coverage_by_k", "uncovered_by_k"])
def test_a_plot_draws_on_the_callers_axes(hostile, name):
    ax = Figure().add_subplot()
    assert getattr(plots, name)(hostile[0], ax=ax) is ax
    assert ax.has_data()


def test_every_plot_name_resolves():
    assert all(callable(getattr(plots, name)) for name in plots.__all__)


@pytest.mark.parametrize(("approvals", "process"), [([[1]], "balanced"), ([[0, 0], [0, 0]], "jr")])
def test_the_smallest_inputs_get_a_report(tmp_path, approvals, process):
    result = fairslate.run(fairslate.Scenario.from_approvals(approvals), 1, process, fill=False)
    assert "Is it fair?" in result.save(tmp_path).read_text(encoding="utf-8")


@pytest.mark.browser
@pytest.mark.parametrize("width", [360, 1200])
def test_the_report_in_a_browser(open_page, hostile, tmp_path, width):
    result = fairslate.run(fairslate.load(town()))
    with open_page(result.save(tmp_path), width) as page:
        shown = page.locator(".card blockquote").all_inner_texts()
        assert sorted(shown) == sorted(entry.text for entry in result.slate)
        for entry in result.slate:
            card = page.locator(".card").filter(has=page.locator("blockquote", has_text=entry.text))
            assert f"{entry.votes.agree} agree," in card.locator(".votes").first.inner_text()
        assert page.locator("figure svg").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    with open_page(hostile[1], width) as page:
        quotes = page.locator(".card blockquote bdi")
        assert page.title() == "</title><i>T</i>"
        order = quotes.all_inner_texts()
        assert HOSTILE[0] in order
        assert (
            quotes.nth(order.index(HOSTILE[2])).evaluate("element => getComputedStyle(element).direction")
            == "rtl"
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= width
