"""What the results say is so, in Chromium: who is stood for, the verdict, blocs and closed results."""

import re

import pytest

import fairslate
from tests.server.town import SEEDS, opinion_of, slate_on, townspeople

pytestmark = pytest.mark.browser


def test_an_erasure_takes_nobody_elses_votes_and_leaves_a_closed_result_alone(town, phone, organiser):
    site, author = town.organiser(), phone()
    site.configure(review="after")
    assert "it stays even if you erase your data" in author.go("/write")
    author.write("More parks would be lovely.")
    author.vote_on_all(opinion_of("parks", 0))
    people = townspeople(town, 40, votes=13)
    author.write("Nobody has read this one.")
    closing = organiser.press("Close voting")
    assert "The votes are being counted" in closing and "There is none yet" not in closing
    site.wait_for("/organiser", "This result was stored")
    slate, report = slate_on(site.page), site.get("/organiser/report.html").content
    others = town.stored("SELECT * FROM votes WHERE person != 1")

    author.go("/you")
    author.field("Also ask the organiser").check()
    author.field("Erase my votes").check()
    author.press("Erase my data")
    assert town.stored("SELECT * FROM votes") == others
    assert town.stored("SELECT text, author FROM statements WHERE id > 12") == [
        ("More parks would be lovely.", None)
    ]
    town.stop()
    town.start()
    assert (
        slate_on(site.get("/organiser").text) == slate
        and site.get("/organiser/report.html").content == report
    )
    assert "chosen for 41 people" in people[0].get("/results").text
    assert "erased their data since then: 1" in people[0].page

    organiser.go("/organiser")
    organiser.check("erased-since", "1 person has erased their data")
    organiser.press("Count again without them")
    people[0].wait_for("/results", "chosen for 40 people")
    assert "It replaces an earlier result" in people[0].page
    organiser.press(re.compile("Authors have asked"), "link")
    organiser.check("withdrawal", "Its author asks you to withdraw")
    organiser.field("Delete its words").check()
    organiser.press("Withdraw it")
    site.wait_for("/organiser", "This result was stored")
    assert "because a statement was withdrawn" in site.get("/organiser/report.html").text
    assert town.stored("SELECT * FROM votes") == others
    town.stop()
    assert not any(b"lovely" in path.read_bytes() for path in town.folder.iterdir())


def test_the_site_its_report_and_verify_give_one_verdict(town, phone, organiser, tmp_path, cli):
    site, people = town.organiser(), townspeople(town, 40, votes=12)
    organiser.field("End the main round").check()
    organiser.press("Start the final round")
    for person in people[:22]:
        person.vote_on(1, lambda text: "agree")
    site.wait_until_counted()
    assert "Inconclusive: 0 people voted on the whole slate" in site.page

    # Two camps erase their data, so the main round alone would now give another slate.
    slate = re.findall(r'seats?</span></p>\s*<p class="said" dir="auto">(.*?)</p>', site.page)
    for text in ("Build a lido.", "I live in the town."):
        people[0].post("/write", text=text)
        site.approve_first()
    for person in people[2::4] + people[3::4]:
        person.post("/erase", sure=1)
    for person in people[22:] + people[2:22:4]:
        person.vote_on(20, lambda text: "agree" if "lido" in text or "live" in text else "disagree")
    site.wait_until_counted()
    organiser.go("/organiser")
    organiser.check("rejected-verdict", "agree with “Build a lido.” and with nothing on the slate")
    verdict = fairslate.verify(site.download("final-round.zip", tmp_path))
    assert verdict.decision == "rejected" and verdict.verdict() in organiser.text
    assert cli("verify", tmp_path / "final-round.zip").status == 1
    assert "was passed over by these statements" in people[-1].get("/results").text
    report = phone(site.download("report.html", tmp_path).as_uri())
    report.check(
        "report-rejected", f"Of the {verdict.n} people who voted, a group large enough for a seat was"
    )
    assert verdict.verdict() in report.page.text_content("body")
    assert "Passes the audit" not in report.text and "The slate is kept as it was" in report.text
    assert len(slate) >= 3 and all(text in report.page.inner_text(".brief") for text in slate)


def test_someone_whom_nothing_stands_for_writes_what_would_and_it_takes_the_seat(town, phone):
    site, author = town.organiser(), phone()
    for id in range(9, 13):  # Nothing speaks for the libraries.
        site.post("/organiser/moderate", was="shown", rejected=id)
    people = townspeople(town, 39, votes=7)
    author.vote_on_all(opinion_of("libraries", 0, noise=0))
    site.wait_until_counted()
    author.go("/results")
    author.check("nothing-stands", "None of these statements stands for you")
    assert not author.page.locator(".own").count()
    assert not re.search(r"statement \d", site.page)

    votes = town.stored("SELECT person, statement, value FROM votes")
    for number, person in enumerate(people, 1):
        if "card own" in person.get("/results").text:
            cast = [value for *pair, value in votes if pair == [number, int(person.field("statement"))]]
            assert cast == ([] if "A prediction" in person.page else [1])

    author.write(wanted := "The libraries should open late.")
    site.post("/organiser/statements", text="\n".join(f"More trams on route {n}." for n in range(12)))
    site.approve_first()
    site.wait_until_counted()
    for person in people:  # They finish the statement that was on their screen.
        person.vote_on(1, person.opinion)
    first = [wanted in person.page for person in people]
    assert sum(first[3::4]) >= 6 and sum(first) - sum(first[3::4]) <= 6
    for person in people:
        person.vote_on(14, person.opinion)
    site.wait_until_counted()
    assert wanted in slate_on(site.page)
    assert f"Chosen to stand for you, from your votes {wanted}" in author.go("/results")


def test_a_prediction_is_called_one_until_a_vote_outranks_it(town):
    site, person = town.organiser(), town.visitor()
    townspeople(town, 40, votes=12)
    site.wait_until_counted()
    seated = slate_on(site.page)
    for id, text in enumerate(SEEDS, 1):
        if text not in seated:
            person.post("/vote", statement=id, vote="agree" if "parks" in text else "disagree")
    site.wait_until_counted()
    assert "A prediction" in person.get("/results").text
    own = person.field("statement")
    person.post("/vote", statement=own, vote="disagree")
    assert "card own" not in person.get("/results").text or person.field("statement") != own


def test_the_organiser_sees_a_bloc_sets_it_aside_and_brings_it_back(town, organiser, tmp_path):
    site = town.organiser()
    site.post(
        "/organiser/statements",
        text="\n".join(f"More {c} on day {n}." for c in ("trams", "parks", "libraries") for n in range(8)),
    )
    townspeople(town, 60, votes=20)
    site.wait_until_counted()
    honest = slate_on(site.page)
    assert "Blocs" not in site.page
    for _ in range(20):
        (puppet := town.visitor()).vote_on(
            36, lambda text: "agree" if re.search("[1-3]|cheap", text) else "disagree"
        )
    site.wait_until_counted()
    organiser.go("/organiser")
    organiser.check("bloc", "20 people voted almost identically")
    organiser.press("Set these 20 aside")
    site.wait_until_counted()
    assert slate_on(site.page) == honest and "<b>60</b> people" in site.page
    assert "has set your votes aside" in puppet.get("/results").text
    assert "set aside, and who are not counted: 20." in site.get("/organiser/report.html").text
    result = fairslate.run(fairslate.load(site.download("export.zip", tmp_path)), 4)
    assert {entry.text: entry.seats for entry in result.slate} == honest
    assert "80 people voted" in organiser.press("Bring these 20 back")
