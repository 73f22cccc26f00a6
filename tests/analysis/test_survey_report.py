"""One report for a survey with every kind of question."""

import csv
import re
import zipfile
from collections import Counter
from dataclasses import replace

import pytest
from lxml import html

import fairslate
from fairslate.core.errors import ModelError
from fairslate.scenarios import bundled
from tests import full_survey
from tests.analysis.test_true_sentences import numbers_in, text_of
from tests.browsers import serious_faults

TEXT_ALONE = bundled.town().with_name("survey")


def report_on(folder, **options):
    path = full_survey.write_survey(folder / "survey.csv")
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    result = fairslate.run(fairslate.load(path, flip_votes=False), **options)
    return rows, result.save(folder / "out", docx=True)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    return report_on(tmp_path_factory.mktemp("survey"), embeddings="none")


def sections_of(report):
    sections = html.parse(report).getroot().find_class("question")
    return {text_of(each.find("h3/bdi")): each for each in sections}


def test_every_question_is_there_in_order_with_its_real_answers(survey):
    rows, report = survey
    sections = sections_of(report)
    assert list(sections) == list(rows[0])[1:]
    for wording, section in sections.items():
        given = [row[wording] for row in rows if row[wording]]
        assert numbers_in(text_of(section.find("p")))[0] == len(given)
        if legend := section.find_class("legend"):
            assert Counter({text_of(e[0]): numbers_in(e[0].tail)[0] for e in legend[0]}) == Counter(given)
        elif section.find_class("theme"):
            assert len(section.find_class("theme")) > 1
        else:
            counts = {text_of(m[0]): numbers_in(text_of(m[2]))[1] for m in section.find_class("meter")}
            picks = Counter(p for each in given for p in each.split(";")[: 1 if "Rank" in wording else None])
            assert all(picks[label] == count for label, count in counts.items() if label in picks)
            assert sum(counts.values()) == picks.total()
    assert "The model that reads written answers was not used" in report.read_text("utf-8")


def test_a_question_by_age_is_the_real_answers_of_each_age(survey):
    rows, report = survey
    wording, age = f"How far do you agree? [{full_survey.PLANS[0]}]", "What is your age?"
    splits = {text_of(each[0]): each for each in sections_of(report)[wording].iter("details")}
    assert {age, "Which ward do you live in?", "Camps"} <= set(splits) and len(splits[age]) == 5
    for meter in splits[age].find_class("meter"):
        given = [row[wording] for row in rows if row[age] == text_of(meter[0][0]) and row[wording]]
        ends = (full_survey.AGREEMENT[:2], full_survey.AGREEMENT[3:])
        assert numbers_in(text_of(meter[0][1])) == [len(given)]
        assert numbers_in(text_of(meter[2])) == [
            round(100 * sum(a in e for a in given) / len(given)) for e in ends
        ]


def check_nothing_personal(report):
    files = [path for path in report.parent.rglob("*") if path.suffix in (".html", ".csv", ".json", ".svg")]
    published = "".join(path.read_text("utf-8") for path in files if path.name != "masked.csv")
    published += zipfile.ZipFile(report.with_suffix(".docx")).read("word/document.xml").decode()
    published = html.fromstring(f"<p>{published.replace('<', ' ')}").text_content()
    assert [each for each in full_survey.CONTACTS if each in published] == []
    assert sum(each in published for each in full_survey.NAMES) <= len(full_survey.NAMES) / 10
    assert "@example.net" not in published and full_survey.RARE_JOB not in report.read_text("utf-8")
    assert sum(place in published for place in full_survey.PLACES) >= 3
    assert re.search(r"Personal details that were masked: \d\d", published)


def test_nothing_personal_is_published(survey):
    """Few answers are quoted, so those that could have been are searched for names and places too."""
    answers = fairslate.load(survey[1].parents[1] / "survey.csv", flip_votes=False).answers
    quotable = " ".join(answer.text for answer in answers)
    assert all(place in quotable for place in full_survey.PLACES)
    assert [each for each in full_survey.CONTACTS if each in quotable] == []
    assert sum(name in quotable for name in full_survey.NAMES) <= len(full_survey.NAMES) / 10
    check_nothing_personal(survey[1])


@pytest.mark.local
def test_with_the_local_models_written_answers_have_sides(tmp_path):
    rows, report = report_on(tmp_path)
    check_nothing_personal(report)
    wording = "Should Harbour Road be closed to cars? Why?"
    in_favour = sum(bool(re.search("yes,|close it", row[wording], re.IGNORECASE)) for row in rows)
    side = sections_of(report)[wording].find_class("meter")[0]
    assert text_of(side[0]) == "For" and numbers_in(text_of(side[2]))[1] == pytest.approx(in_favour, rel=0.2)


def test_text_alone_gets_a_report_with_no_network(cli, tmp_path, monkeypatch):
    def refuse(*_):
        raise ModelError("The judge could not be downloaded. There is no network.")

    monkeypatch.setattr("fairslate.models.hub.ModelFiles.find", refuse)
    outcome = cli("run", TEXT_ALONE, "--out", "out", "--json")
    assert outcome.status == 0 and outcome.json["slate"] == [] and outcome.json["audit"]["jr"] is None
    assert "could not be downloaded" in outcome.err
    page = text_of(html.parse(tmp_path / "out/report.html").getroot().find(".//main"))
    assert (
        "No slate was chosen" in page and "could not be fetched" in page and "Answered by 30 people" in page
    )
    assert "audit" not in page


def test_the_first_page_has_no_markdown_and_no_flags(tmp_path):
    description = "# Hello\n\n**Vote** on [the plan](https://example.org) ![](a.png)\n\n- `now`<br>"
    scenario = fairslate.Scenario.from_approvals([[1, 0], [0, 1]])
    source = replace(scenario.source, description=description, warnings=("Use --flip-votes.", "Mind this."))
    page = html.parse(fairslate.run(replace(scenario, source=source), 1).save(tmp_path)).getroot()
    first = text_of(page.find_class("first-page")[0])
    assert (
        "Vote on the plan" in first
        and "**" not in first
        and "example.org" not in first
        and "Mind this." in first
        and "--" not in first
    )
    assert "--flip-votes" in text_of(page.get_element_by_id("record"))


@pytest.mark.browser
@pytest.mark.parametrize(("language", "width"), [("en", 1200), ("de", 390), ("zh-Hans", 390)])
def test_it_is_accessible_and_fits_a_phone_and_the_first_sheet(open_page, tmp_path, language, width):
    with open_page(report_on(tmp_path, embeddings="none", language=language)[1], width) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert serious_faults(page) == [] and page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("nav").bounding_box()["y"] < 150
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 695, "height": 1024})  # A4 within its margins.
        assert page.locator(".first-page").bounding_box()["height"] <= 1024
