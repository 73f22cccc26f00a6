"""The report's counts, camps, topics and differences, and the organiser's hand in it."""

import csv
import re
import shutil
from collections import Counter
from dataclasses import replace

import docx
import numpy as np
import pytest
from lxml import html

import fairslate
from fairslate.analysis.slates.differences import compare_attributes
from fairslate.analysis.slates.profiles import describe_people, traits_of, turnout_of
from fairslate.core.persona import Attribute
from fairslate.pipeline.page.sentences import voices
from fairslate.scenarios.bundled import town
from tests.browsers import serious_faults
from tests.instances import voting
from tests.scripted_town import camp_of, poll


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def numbers(text):
    return [int(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", text)]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("council")
    (folder / "foreword.md").write_text(
        "# Dear council\n\n**Read** <script>x</script> ![](http://127.0.0.1/a.png)"
    )
    result = fairslate.run(fairslate.load(town()))
    return result, result.save(folder, docx=True, foreword=folder / "foreword.md")


def test_every_count_in_the_page_the_word_copy_and_the_csv_is_the_raw_exports(saved):
    result, report = saved
    ids = [row["comment-id"] for row in table(town() / "comments.csv")]
    everyone = table(town() / "participants-votes.csv")
    people = {row["participant"]: row for row in everyone if sum(bool(row.get(id)) for id in ids) >= 7}
    camp = dict(zip(result.scenario.participants, result.division.camp.tolist(), strict=True))
    camps = sorted(set(camp.values()))
    members = table(report.parent / "members.csv")
    assert {row["participant"]: int(row["camp"]) - 1 for row in members} == camp

    def tally(id, among=people):
        cast = Counter(people[who].get(id) for who in among)
        return [cast["1"], cast["-1"], cast["0"]]

    def by_camp(id):
        return [tally(id, [who for who in people if camp[who] == each]) for each in camps]

    rows = table(report.parent / "statements.csv")
    assert sorted(row["id"] for row in rows) == sorted(ids) and all(row["why"] for row in rows)
    census = {each.statement.id for each in result.scenario.set_aside if each.reason == "profile"}
    for row in rows:
        counts = [
            [row[f"{start}{vote}"] for vote in ("agree", "disagree", "pass")]
            for start in ("", *(f"camp_{c + 1}_" for c in camps))
        ]
        theirs = [["", "", ""]] * len(camps) if row["id"] in census else by_camp(row["id"])
        assert counts == [[*map(str, each)] for each in (tally(row["id"]), *theirs)]

    page, word = html.parse(report).getroot(), docx.Document(report.with_suffix(".docx"))
    listed = page.xpath("//section[@id='appendix']//tbody/tr")
    rejected = {each.statement.id for each in result.scenario.set_aside if each.reason == "moderated"}
    assert {row.get("data-id") for row in listed} == set(ids) - census - rejected
    for row, copy in zip(listed, word.tables[-1].rows[1:], strict=True):
        id = row.get("data-id")
        for cells in ([cell.text_content() for cell in row], [cell.text for cell in copy.cells]):
            assert numbers(" ".join(cells[1:4])) == tally(id)
            assert [numbers(cell) for cell in cells[5:]] == [[each[0], sum(each)] for each in by_camp(id)]

    def squeeze(text):
        return "".join(text.replace("█", "").split())

    in_word = squeeze("".join(each.text for each in word.paragraphs))
    findings = page.xpath("//*[@class='meter' or @class='votes' or @class='trust' or @class='camp']")
    assert len(findings) > 40 and all(squeeze(each.text_content()) in in_word for each in findings)
    whole = " ".join(page.text_content().split())
    for entry in result.slate:
        assert "Real votes: {} agree, {} disagree, {} pass.".format(*tally(entry.id)) in whole
    assert f"This report counts {len(people)} people" in whole
    assert f"{len(everyone) - len(people)} people: They answered too little" in whole
    for number, size in Counter(camp.values()).items():
        assert f"Camp {number + 1}: {size / len(people):.0%} ({size} people)" in whole


def test_the_word_copy_has_real_parts_and_the_foreword_stays_text(saved):
    page, word = saved[1].read_text(encoding="utf-8"), docx.Document(saved[1].with_suffix(".docx"))
    headings = [each.text for each in word.paragraphs if each.style.name.startswith("Heading")]
    assert {"What most agree on", "Dear council", "Topics", "Every statement"} <= set(headings)
    assert len(word.inline_shapes) == 1 and len(word.tables) >= 2
    assert "<strong>Read</strong> &lt;script&gt;" in page and "<img" not in page


def test_planted_camps_have_their_real_sizes_and_their_own_platforms():
    result = fairslate.run(poll(400), 4)
    division = result.division
    assert division.shares == pytest.approx([0.5, 0.25, 0.25], abs=0.03)
    platforms = [{camp_of(result.pool.statements[j].text) for j in division.platform(c, 5)} for c in range(3)]
    assert platforms[0] == {"trams"} and sorted(map(sorted, platforms[1:])) == [["libraries"], ["parks"]]
    assert [voice.seats for voice in result.audit.voices] == [2, 1, 1] and result.audit.one_sided is False


def test_random_votes_get_no_camps_and_no_verdict_on_sides(tmp_path):
    scenario = voting(np.random.default_rng(0).choice([-1, 1], (300, 30)))
    page = fairslate.run(scenario).save(tmp_path).read_text(encoding="utf-8")
    assert "Camp 1" not in page and "No camps were found" in page
    assert fairslate.audit(scenario, "0,1,2", axioms="bjr").one_sided is None


def test_the_audit_names_the_camp_with_no_voice_and_reports_on_anybodys_slate(tmp_path):
    audit = fairslate.audit(poll(400), "0,1,2,5,6", axioms="bjr", out=tmp_path)
    (unheard,) = (voice for voice in audit.voices if voice.left_out)
    assert audit.one_sided and camp_of(unheard.text) == "libraries" and audit.bjr.holds is False
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"Nothing on the slate speaks for {unheard.camp}." in page and "Somebody else chose" in page


def test_a_camp_that_nothing_speaks_for_is_not_called_heard():
    audit = fairslate.run(poll(400), 4).audit
    first, second, _ = audit.voices
    assert voices(replace(audit, voices=(first, second))).title == "Both sides are heard"
    silent = replace(second, statement=None, text="", seats=0, owed=1.5)
    assert "Nothing on offer speaks for Camp 2" in voices(replace(audit, voices=(first, silent))).text


def test_the_search_for_equal_groups_agrees_with_trying_them_all():
    from itertools import permutations

    rng, outcomes = np.random.default_rng(0), Counter()
    for _ in range(150):
        approves = rng.random((6, 5)) < 0.4
        seats = set(permutations([0, 0, 1, 1, 2, 2]))
        possible = any(
            approves[~approves[np.arange(6), each]].sum(axis=0).max(initial=0) < 2 for each in seats
        )
        verdict = fairslate.audit(fairslate.Scenario.from_approvals(approves), "0,1,2", axioms="bjr").bjr
        outcomes[possible, verdict.holds] += 1
    assert set(outcomes) <= {(True, True), (False, False), (False, None)} and len(outcomes) == 3


@pytest.mark.parametrize(
    ("slate", "unheard"),
    [("83,20,86,87,221", "NO to the"), ("83,387,89,323,16", "needs a fairness ordinance")],
)
def test_bowling_greens_one_sided_slates(shared, cli, slate, unheard):
    source = shared / "polis" / "american-assembly.bowling-green"
    scope = cli("audit", source, "--slate", slate, "--json").json["audit_scope"]
    assert scope["one_sided"] and [
        unheard in each["text"] for each in scope["camps"] if not each["heard"]
    ] == [True]


@pytest.mark.parametrize("process", ["balanced", "ejr", "equal-shares"])
def test_a_pin_takes_a_seat_in_the_open(tmp_path, process):
    scenario = poll(200)
    free = fairslate.run(scenario, 4, process)
    pin = next(each.id for each in scenario.statements if each.id not in free.seating.ids)
    result = fairslate.run(scenario, 4, process, pin=pin)
    assert [each.id for each in result.slate if each.pinned] == [pin] and len(result.seating.seats) == 4
    assert result.to_json()["without_pins"]["slate"] == free.seating.ids and not result.procedure.promises
    assert Counter(camp_of(each.text) for each in result.seating.seats) == Counter(
        trams=2, parks=1, libraries=1
    )
    page = result.save(tmp_path).read_text(encoding="utf-8")
    assert "pinned by the organiser" in page and "lost its seat" in page


def test_bad_pins_and_forewords_are_explained(cli):
    assert "No statement has the id '999'" in cli("demo", "--pin", 999).err
    assert "2 statements for 1 seats" in cli("demo", "--pin", "1,2", "-k", 1).err
    assert "nowhere.md" in cli("demo", "--foreword", "nowhere.md").err


def surveyed(seed, gap):
    rng, old = np.random.default_rng(seed), np.arange(600) % 2
    chances = np.tile(rng.uniform(0.1, 0.9, 40), (600, 1))
    chances[:, 0] = 0.4 + gap * old
    others = [Attribute.of(f"Q{n}", map(str, rng.integers(n + 2, size=600))) for n in range(4)]
    scenario = voting(np.where(rng.random(chances.shape) < chances, 1, -1))
    return replace(
        scenario, attributes=(Attribute.of("Age", np.array(["young", "old"])[old].tolist()), *others)
    )


def test_a_planted_gap_is_found_and_shuffled_attributes_earn_none():
    found = [compare_attributes(surveyed(seed, 0.2))[0].differences for seed in range(40)]
    assert sum([(d.statement.id, d.most.label) for d in each[:1]] == [("0", "old")] for each in found) >= 33
    claims = 0
    for seed in range(200):
        scenario = surveyed(seed, 0)
        traits = traits_of(
            np.array_split(np.random.default_rng(seed + 999).permutation(600), 5), scenario.attributes
        )
        claims += any(each.differences for each in compare_attributes(scenario)) or any(traits)
    assert claims <= 10


def test_census_statements_read_as_attributes_and_small_counts_cannot_be_worked_out():
    aged = Attribute("I am aged 30 to 55.", ("no", "yes"), np.arange(100) % 2)
    region = Attribute.of("Region", ["north"] * 60 + ["south"] * 37 + ["isles"] * 3)
    scenario = voting(np.ones((100, 1)))
    assert describe_people(aged, 1) == "aged 30 to 55"
    assert [(each.label, each.people) for each in turnout_of(scenario, aged)] == [("These people", 50)]
    assert [(each.label, each.people) for each in turnout_of(scenario, region)] == [
        ("north", 60),
        ("Other answers", 40),
    ]
    assert turnout_of(scenario, replace(aged, codes=(np.arange(100) < 2).astype(int))) == []


def test_counts_that_differ_from_the_exports_say_why(tmp_path):
    export = shutil.copytree(town(), tmp_path / "town", copy_function=shutil.copyfile)
    rows = table(export / "comments.csv")
    cast = Counter(row[rows[0]["comment-id"]] for row in table(export / "participants-votes.csv"))
    with (export / "comments.csv").open("w", encoding="utf-8", newline="") as file:
        rows[0] |= {"agrees": cast["1"] + 3, "disagrees": cast["-1"]}
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    fairslate.run(fairslate.load(export, min_votes=20), 2, "top").save(tmp_path)
    (row,) = (each for each in table(tmp_path / "statements.csv") if each["id"] == rows[0]["comment-id"])
    gone = cast["1"] + cast["-1"] - int(row["agree"]) - int(row["disagree"])
    assert f"counting {gone} by people left out and 3 repeated" in row["difference_from_export"]


@pytest.mark.browser
@pytest.mark.parametrize("width", [390, 1200])
def test_the_appendix_searches_and_sorts_and_print_loses_nothing_else(open_page, saved, width):
    with open_page(saved[1], width) as page:
        assert serious_faults(page) == [] and page.evaluate("document.documentElement.scrollWidth") <= width
        page.get_by_role("button", name="Agree", exact=True).click()
        agrees = numbers(" ".join(page.locator("#appendix tbody td:nth-child(2)").all_inner_texts()))
        assert agrees == sorted(agrees, reverse=True) and len(set(agrees)) > 10
        page.get_by_label("Search").fill(saved[0].slate[0].text.upper())
        assert "On the slate as A" in page.locator("#appendix tbody tr:visible").inner_text()
        disagree = page.locator("#appendix th").nth(2).bounding_box()
        assert disagree["x"] + disagree["width"] <= width
        texts = [each.text for each in saved[0].scenario.statements]
        word = next(word for text in texts for word in text.split() if re.search(r"\w['’]\w", word))
        for typed in ("parking", word.replace("’", "'"), word.replace("'", "’")):
            page.get_by_label("Search").fill(typed)
            having = sum(re.sub("['’]", "", typed).lower() in re.sub("['’]", "", t).lower() for t in texts)
            assert page.locator("#appendix tbody tr:visible:has(mark)").count() == having > 0
            assert page.locator("#appendix tbody tr:visible").count() == having
        link = page.locator(".topic a").first
        link.click()
        assert [page.locator("#appendix tbody tr:visible").count()] == numbers(link.inner_text())
        page.emulate_media(media="print")
        hidden = "[...document.querySelectorAll('main :is(p,li,td,svg)')].filter(e => !e.checkVisibility())"
        assert page.evaluate(f"{hidden}.filter(e => !e.closest('#appendix,.on-screen')).length") == 0
