import re
import shlex
from pathlib import Path

import pytest

import fairslate

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL
    )
    exec("\n".join(blocks), {})
    assert (tmp_path / "out" / "report.html").exists()


@pytest.mark.parametrize(
    "page", ["README.md", "docs/facilitators.md", "docs/researchers.md", "docs/personae.md"]
)
def test_every_command_and_snippet_of_the_guides_runs(page, cli, tmp_path):
    """Lines that set up the environment are run by CI itself."""
    (tmp_path / "fairslate" / "scenarios").mkdir(parents=True)
    (tmp_path / "fairslate/scenarios/bundled").symlink_to(ROOT / "fairslate/scenarios/bundled")
    names = {}
    for language, code in re.findall(
        r"```(sh|python)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL
    ):
        if language == "python":
            exec(code, names)
        for line in code.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            assert program in ("make", "source") or cli(*arguments).status == ("exits with 1" in line), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_headings_find_them(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target if target else page).read_text("utf-8"))
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_export_is_documented_and_loads():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [
        name for name in fairslate.__all__ if name not in text or not callable(getattr(fairslate, name))
    ] == []
